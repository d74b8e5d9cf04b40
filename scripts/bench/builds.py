"""The CPU time that tracing adds to real builds."""

import shutil
from functools import partial
from pathlib import Path

from bench.measure import Bench, estimate, print_added, verdict
from bench.per_process import reported_overhead_s, rivals
from harness.workloads import REAL_BY_NAME, TINYCONFIG, Command, Workload

BASELINE = "no tracing"


def run(workload: Workload, rounds: int, limit_percent: float, with_rivals: bool,
        bench: Bench) -> bool:
    """Whole builds vary by more than the target, so the verdict goes by the cost of the events."""
    print(f"{workload.name}: CPU time")
    folder = bench.prepare(workload)
    if not folder:
        return True
    prepared = folder.rename(bench.scratch / "prepared")
    reported_percent = []

    def build(folder: Path, prefix: Command) -> float:
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(prepared, folder, symlinks=True)
        cpu_s = bench.time(("env", "-C", str(folder), *prefix, *workload.command)).cpu_s
        if bench.trace_path.exists():
            reported_percent.append(100 * reported_overhead_s(bench.trace_path) / cpu_s)
        return cpu_s

    prefixes = {BASELINE: (), "proctrace-run": bench.launcher()}
    if with_rivals:
        empty = bench.compile("empty_preload", "-shared", "-fPIC")
        prefixes["empty preload"] = ("env", f"LD_PRELOAD={empty}")
    variants = {name: partial(build, folder, words) for name, words in prefixes.items()}
    results = bench.interleave(variants, rounds, warm_up=False)
    # These are far enough off for one run to show it.
    if with_rivals:
        results |= {name: [build(folder, words)] for name, words in rivals(bench).items()}
    print_added(results, BASELINE)
    by_events = estimate(reported_percent)
    print(f"By the cost of its events (overhead_cpu_us): {by_events:+.2f}%")
    return verdict(by_events.median, limit_percent, "+{}%")


configure = partial(run, REAL_BY_NAME["libiberty-configure"], 7, 3, True)
googletest = partial(run, REAL_BY_NAME["googletest-ninja"], 6, 1, False)
tinyconfig = partial(run, TINYCONFIG, 3, 1, False)
