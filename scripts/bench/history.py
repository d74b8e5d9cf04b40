"""How well `history` finds changes in seeded series, and what a long history costs."""

import json

from bench.measure import Bench, verdict
from bench.scale import proctrace
from harness.nightly import commit_of, write_series
from harness.product import PROCTRACE
from harness.table import Table

NIGHTS = 30
SERIES = 400
FEWEST_ON_A_SIDE = 8


def changes(bench: Bench, seed: int, steps: int, first_slow: int | None) -> list[dict[str, str]]:
    write_series(bench.scratch / "nights", seed, NIGHTS, steps, first_slow)
    found: list[dict[str, str]] = json.loads(
        bench.output((str(PROCTRACE), "history", "nights", "--format=json")))["changes"]
    return found


def is_found(bench: Bench, seed: int, steps: int) -> bool:
    first = FEWEST_ON_A_SIDE + seed % (NIGHTS - 2 * FEWEST_ON_A_SIDE + 1)
    near = [commit_of(night) for night in (first - 1, first, first + 1)]
    return any(change.get("key") == "s0.o" and change["first_commit"] in near
               for change in changes(bench, seed, steps, first))


def accuracy(bench: Bench) -> bool:
    print(f"{SERIES} series of {NIGHTS} builds with 10% noise, with and without a step of 30%")
    table = Table(8, "steps", "missed %", "false alarms %")
    rows = []
    for steps in 1, 10, 100:
        missed = sum(not is_found(bench, seed, steps) for seed in range(SERIES))
        alarms = sum(bool(changes(bench, SERIES + seed, steps, None)) for seed in range(SERIES))
        rows.append((100 * missed / SERIES, 100 * alarms / SERIES))
        table.row(str(steps), *(f"{share:.1f}" for share in rows[-1]))
    return all([verdict(max(row[0] for row in rows), 5, "{}% missed"),
                verdict(max(row[1] for row in rows), 5, "{}% of false alarms")])


def size(bench: Bench) -> bool:
    print("1,000 builds of 5,000 steps")
    write_series(bench.scratch / "nights", 0, 1000, 5000, 500)
    usage = proctrace(bench, "history", bench.scratch / "nights")
    print(f"{usage.peak_mib:.0f} MiB, {usage.cpu_us / 1e6:.0f} s")
    return verdict(usage.peak_mib, 500, "{} MiB")
