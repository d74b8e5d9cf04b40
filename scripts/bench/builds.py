"""The CPU time that tracing adds to real builds."""

import shutil
from functools import partial

from bench.measure import Bench, estimate, verdict
from bench.per_process import reported_overhead_s, rivals
from harness.table import Table
from harness.workloads import REAL, TINYCONFIG, Command, Workload

BASELINE = "no tracing"
WORKLOADS = {workload.name: workload for workload in REAL}


def run(workload: Workload, rounds: int, limit_percent: float, with_rivals: bool,
        bench: Bench) -> bool:
    """Whole builds vary by more than the target, so the verdict goes by the cost of the events."""
    print(f"{workload.name}: CPU time")
    if reason := workload.why_unavailable():
        print(f"Left out: {reason}. Run scripts/setup real-builds.")
        return True
    prepared, folder = bench.scratch / "prepared", bench.scratch / "work"
    folder.mkdir()
    workload.prepare(folder, bench.environment)
    folder.rename(prepared)
    reported_percent = []

    def build(prefix: Command) -> float:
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
    results = bench.interleave({name: partial(build, words) for name, words in prefixes.items()},
                               rounds, warm_up=False)
    # These are far enough off for one run to show it.
    if with_rivals:
        results |= {name: [build(words)] for name, words in rivals(bench).items()}
    table = Table(24, "", "CPU s", "added %".rjust(24))
    for name, times in results.items():
        more = estimate(100 * (time / base - 1) for time, base in zip(times, results[BASELINE]))
        table.row(name, f"{estimate(times).median:.1f}", "" if name == BASELINE else f"{more:+.1f}")
    by_events = estimate(reported_percent)
    print(f"By the cost of its events (overhead_cpu_us): {by_events:+.2f}%")
    return verdict(by_events.median, limit_percent, "+{}%")


configure = partial(run, WORKLOADS["libiberty-configure"], 7, 3, True)
googletest = partial(run, WORKLOADS["googletest-ninja"], 6, 1, False)
tinyconfig = partial(run, TINYCONFIG, 3, 1, False)
