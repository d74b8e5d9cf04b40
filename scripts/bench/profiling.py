"""What call stacks cost: sampling a compile, and exporting the samples of a whole build."""

import shutil
import time
from functools import partial

from bench.builds import WORKLOADS
from bench.measure import Bench, estimate, verdict
from harness.product import PROCTRACE
from harness.table import Table
from harness.workloads import run_quietly

BASELINE = "proctrace-run"
LIMITS_PERCENT = {"--cpu-profile": 4, "--heap-profile": 5}
EXPORT_LIMIT_S = 10
SOURCE = """#include <regex>
bool matches(const char *text) { return std::regex_match(text, std::regex("a+b")); }
"""


def sampling(bench: Bench) -> bool:
    print("g++ on <regex>: CPU time with call stacks")
    if not shutil.which("g++"):
        print("Left out: g++ is not installed.")
        return True
    (bench.scratch / "regex.cc").write_text(SOURCE)
    compiler = ("g++", "-c", "regex.cc")
    commands = {BASELINE: (*bench.launcher(), *compiler)}
    commands |= {flag: (*bench.launcher(flag), *compiler) for flag in LIMITS_PERCENT}
    if shutil.which("heaptrack"):
        # heaptrack does not follow children, so the driver is told to run each under it.
        commands["heaptrack"] = (*compiler, "-wrapper", "heaptrack,-o,heaptrack-data")
    else:
        print("heaptrack is left out: it is not installed.")

    results = bench.interleave({name: partial(bench.time, command)
                                for name, command in commands.items()}, 15)
    table = Table(24, "", "CPU s", "added %".rjust(24))
    added = {}
    for name, costs in results.items():
        added[name] = estimate(100 * (cost.cpu_s / base.cpu_s - 1)
                               for cost, base in zip(costs, results[BASELINE]))
        table.row(name, f"{estimate(cost.cpu_s for cost in costs).median:.2f}",
                  "" if name == BASELINE else f"{added[name]:+.1f}")
    return all([verdict(added[flag].median, limit, f"+{{}}% for {flag}")
                for flag, limit in LIMITS_PERCENT.items()])


def export(bench: Bench) -> bool:
    workload = WORKLOADS["googletest-ninja"]
    print(f"{workload.name} with both profiles: symbolizing and exporting")
    if reason := workload.why_unavailable():
        print(f"Left out: {reason}. Run scripts/setup real-builds.")
        return True
    folder, copy = bench.scratch / "work", bench.scratch / "copy.json"
    folder.mkdir()
    workload.prepare(folder, bench.environment)
    run_quietly((*bench.launcher(*LIMITS_PERCENT), *workload.command), folder, bench.environment)

    def symbolize_and_export() -> float:
        shutil.copy(bench.trace_path, copy)
        start_s = time.perf_counter()
        for words in (("symbolize", str(copy)), ("pprof", str(copy), "-o", "profiles")):
            run_quietly((str(PROCTRACE), *words), bench.scratch, bench.environment)
        return time.perf_counter() - start_s

    wall_s = estimate(bench.interleave({"": symbolize_and_export}, 3, warm_up=False)[""])
    print(f"{wall_s:.2f} s, for a trace of {bench.trace_path.stat().st_size / 1e6:.1f} MB")
    return verdict(wall_s.median, EXPORT_LIMIT_S, "{} s")
