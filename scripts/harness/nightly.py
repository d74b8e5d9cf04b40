"""Made-up traces of nightly builds, whose steps take the times that the caller gives."""

import json
import random
from collections.abc import Mapping
from datetime import datetime, timedelta, timezone
from pathlib import Path

FIRST_NIGHT = datetime(2026, 3, 1, 2, tzinfo=timezone.utc)


def commit_of(night: int) -> str:
    return f"c{night:04}"


def write_night(path: Path, night: int, cpu_s: Mapping[str, float],
                flags: Mapping[str, str] | None = None) -> None:
    """A `make` that compiles each of these sources in turn, some with another flag than -O1."""
    slices = []
    now = 0
    for number, (source, seconds) in enumerate(cpu_s.items(), 2):
        length = round(seconds * 1e6)
        slices.append({
            "name": f"cc {source}.c", "cat": "process", "ph": "X", "ts": now, "dur": length,
            "args": {"id": number, "parent": 1, "cwd": "/src", "user_us": length, "system_us": 0,
                     "argv": ["cc", (flags or {}).get(source, "-O1"), "-c", f"{source}.c"],
                     "outputs": [f"/src/{source}.o"], "exit_code": 0}})
        now += length
    start = (FIRST_NIGHT + timedelta(days=night)).isoformat()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps([
        {"name": "system_profiler_metadata", "ph": "M",
         "args": {"version": 1, "start_time": start, "host:cores": 2,
                  "commit": commit_of(night)}},
        {"name": "make", "cat": "process", "ph": "X", "ts": 0, "dur": now,
         "args": {"id": 1, "argv": ["make"], "cwd": "/src", "user_us": 1000, "system_us": 0,
                  "exit_code": 0}},
        *slices,
        {"name": "proctrace_summary", "ph": "M", "args": {"complete": True, "exit_code": 0}},
    ]))


def write_series(folder: Path, seed: int, nights: int, steps: int, first_slow: int | None) -> None:
    """Each step has 10% of noise. From `first_slow` on, s0 takes 30% longer."""
    chance = random.Random(seed)
    usual = [chance.uniform(1, 5) for _ in range(steps)]
    for night in range(nights):
        times = {f"s{n}": seconds * chance.gauss(1, 0.1) for n, seconds in enumerate(usual)}
        if first_slow is not None and night >= first_slow:
            times["s0"] *= 1.3
        write_night(folder / f"{night}.json", night, times)
