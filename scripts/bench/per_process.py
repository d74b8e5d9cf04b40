"""The cost per process, on a loop that does nothing but spawn /bin/true and wait for it."""

import shutil
from collections.abc import Callable

from bench.measure import Bench, Cost, estimate
from harness.product import LIBRARY
from harness.strace import strace_prefix
from harness.table import Table
from harness.trace import Trace, require
from harness.workloads import Command

PROCESSES = 2000
TARGET_RATIO = 1.5
BASELINE = "no tracing"
TARGETED = ("proctrace-run", "LD_PRELOAD")


def variants(bench: Bench) -> dict[str, Callable[[], Cost]]:
    loop = (bench.compile("spawn_loop"), str(PROCESSES))
    empty = bench.compile("empty_preload", "-shared", "-fPIC")

    def traced(command: Command, **variables: str) -> Cost:
        cost = bench.time(command, **variables)
        require(len(Trace(bench.trace_path).find("true")) == PROCESSES, "processes are missing")
        return cost

    rows = {
        BASELINE: lambda: bench.time(loop),
        "empty preload": lambda: bench.time(loop, LD_PRELOAD=empty),
        "proctrace-run": lambda: traced(bench.launcher() + loop),
        "LD_PRELOAD": lambda: traced(
            loop, LD_PRELOAD=str(LIBRARY), PROCTRACE_OUTPUT=str(bench.trace_path)),
    }
    if shutil.which("strace"):
        strace = strace_prefix(bench.scratch / "strace.log")
        rows["strace -f --seccomp-bpf"] = lambda: bench.time((*strace, *loop))
    else:
        print("strace is not installed, so its row is left out.")
    return rows


def run(bench: Bench) -> bool:
    print(f"Per process: {PROCESSES} spawns of /bin/true, writing the trace included")
    results = bench.interleave(variants(bench))
    table = Table(24, "", "wall us", "CPU us", "added wall us".rjust(20), "wall ratio".rjust(20))
    to_us = 1e6 / PROCESSES
    met = True
    for name, costs in results.items():
        pairs = list(zip(costs, results[BASELINE]))
        ratio = estimate(cost.wall_s / base.wall_s for cost, base in pairs)
        added = estimate((cost.wall_s - base.wall_s) * to_us for cost, base in pairs)
        table.row(
            name,
            f"{estimate(cost.wall_s * to_us for cost in costs).median:.0f}",
            f"{estimate(cost.cpu_s * to_us for cost in costs).median:.0f}",
            *(() if name == BASELINE else (f"{added:.0f}", f"{ratio:.2f}")),
        )
        met &= name not in TARGETED or ratio.median <= TARGET_RATIO
    print(f"Target: a ratio of at most {TARGET_RATIO}: {'met' if met else 'MISSED'}")
    return met
