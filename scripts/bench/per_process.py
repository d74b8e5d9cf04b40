"""The cost per process, on a loop that does nothing but spawn /bin/true and wait for it."""

import json
import shutil
import statistics
from collections.abc import Callable
from pathlib import Path

from bench.measure import Bench, Cost, estimate, verdict
from harness.product import LIBRARY
from harness.strace import strace_prefix
from harness.table import Table
from harness.trace import require
from harness.workloads import Command

PROCESSES = 1000
# The other tracers are slow enough to measure on a shorter loop.
RIVAL_PROCESSES = 20
BASELINE = "no tracing"
TARGETED = ("proctrace-run", "LD_PRELOAD")


def reported_overhead_s(trace: Path) -> float:
    summary = trace.read_text().splitlines()[-2]
    return float(json.loads(summary)["args"]["overhead_cpu_us"]) / 1e6


def rivals(bench: Bench) -> dict[str, Command]:
    """The words that run a command under each other tracer that is installed."""
    prefixes = {
        "strace -f --seccomp-bpf": tuple(strace_prefix(bench.scratch / "strace.log")),
        "Bear": ("bear", "--output", str(bench.scratch / "commands.json"), "--"),
    }
    for name, prefix in list(prefixes.items()):
        if not shutil.which(prefix[0]):
            print(f"{prefix[0]} is not installed, so its row is left out.")
            del prefixes[name]
    return prefixes


def variants(bench: Bench, reported_s: list[float]) -> dict[str, Callable[[], Cost]]:
    """Each gives the cost of one process."""
    loop = bench.compile("spawn_loop")
    empty = bench.compile("empty_preload", "-shared", "-fPIC")

    def variant(prefix: Command = (), count: int = PROCESSES, traced: bool = False,
                **variables: str) -> Callable[[], Cost]:
        def measure() -> Cost:
            cost = bench.time((*prefix, loop, str(count)), **variables)
            if traced:
                found = bench.trace_path.read_text().count('"exe":"/bin/true"')
                require(found == count, "processes are missing")
                reported_s.append(reported_overhead_s(bench.trace_path) / count)
            return Cost(cost.wall_s / count, cost.cpu_s / count)
        return measure

    return {
        BASELINE: variant(),
        "empty preload": variant((), PROCESSES, False, LD_PRELOAD=empty),
        "proctrace-run": variant(bench.launcher(), traced=True),
        "LD_PRELOAD": variant((), PROCESSES, True, LD_PRELOAD=str(LIBRARY),
                              PROCTRACE_OUTPUT=str(bench.trace_path)),
        **{name: variant(prefix, RIVAL_PROCESSES) for name, prefix in rivals(bench).items()},
    }


def run(bench: Bench) -> bool:
    print(f"Per process: {PROCESSES} spawns of /bin/true, writing the trace included")
    reported_s: list[float] = []
    results = bench.interleave(variants(bench, reported_s), 41)
    table = Table(24, "", "wall us", "added CPU us".rjust(22), "wall ratio".rjust(22))
    worst = 0.0
    measured_us = []
    for name, costs in results.items():
        pairs = list(zip(costs, results[BASELINE]))
        ratio = estimate(cost.wall_s / base.wall_s for cost, base in pairs)
        added = estimate((cost.cpu_s - base.cpu_s) * 1e6 for cost, base in pairs)
        table.row(name, f"{estimate(cost.wall_s * 1e6 for cost in costs).median:.0f}",
                  *(() if name == BASELINE else (f"{added:.0f}", f"{ratio:.2f}")))
        if name in TARGETED:
            worst = max(worst, ratio.median)
            measured_us.append(added.median)
    reported_us = estimate(seconds * 1e6 for seconds in reported_s)
    error = 100 * (reported_us.median / statistics.mean(measured_us) - 1)
    print(f"overhead_cpu_us says, per process: {reported_us:.0f}, which is {error:+.0f}% off")
    return all([verdict(worst, 1.2, "{} times the untraced time"),
                verdict(abs(error), 25, "{}% off")])
