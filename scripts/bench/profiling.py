"""What call stacks cost: sampling a compile, and exporting the samples of a whole build."""

import shutil
import time

from bench.builds import WORKLOADS
from bench.measure import Bench, Estimate, estimate, verdict
from harness.product import LAUNCHER, PROCTRACE
from harness.table import Table
from harness.workloads import Command, run_quietly

BASELINE = "proctrace-run"
LIMITS_PERCENT = {"--cpu-profile": 4, "--heap-profile": 5}
EXPORT_LIMIT_S = 10
SOURCE = """#include <regex>
bool matches(const char *text) { return std::regex_match(text, std::regex("a+b")); }
"""


def print_added(cpu_s: dict[str, list[float]]) -> dict[str, Estimate]:
    """Prints and returns the percentage that each variant adds to the baseline."""
    table = Table(24, "", "CPU s", "added %".rjust(24))
    added = {}
    for name, times in cpu_s.items():
        added[name] = estimate(100 * (own / base - 1) for own, base in zip(times, cpu_s[BASELINE]))
        table.row(name, f"{estimate(times).median:.2f}",
                  "" if name == BASELINE else f"{added[name]:+.1f}")
    return added


def sampling(bench: Bench) -> bool:
    print("g++ on <regex>: CPU time with call stacks")
    if not shutil.which("g++"):
        print("Left out: g++ is not installed.")
        return True
    source = bench.scratch / "regex.cc"
    source.write_text(SOURCE)
    compiler = ("g++", "-c", str(source))
    launcher = (str(LAUNCHER), "-q")
    commands: dict[str, Command] = {BASELINE: (*launcher, *compiler)}
    commands |= {flag: (*launcher, flag, *compiler) for flag in LIMITS_PERCENT}
    added = print_added(bench.share_a_core(commands, 15))

    # Apart, since it would outlast the others and then have the core to itself.
    if shutil.which("heaptrack"):
        # heaptrack does not follow children, so the driver is told to run each under it.
        heaptrack = (*compiler, "-wrapper", "heaptrack,-o,heaptrack-data")
        print_added(bench.interleave({BASELINE: lambda: bench.time(commands[BASELINE]).cpu_s,
                                      "heaptrack": lambda: bench.time(heaptrack).cpu_s}, 7))
    else:
        print("heaptrack is left out: it is not installed.")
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
