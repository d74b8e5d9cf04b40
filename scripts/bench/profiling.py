"""What recording costs a compile, and what it takes to export the call stacks of a whole build."""

import shutil
import time

from bench.measure import Bench, estimate, print_added, verdict
from harness.product import LAUNCHER, PROCTRACE
from harness.workloads import REAL_BY_NAME, Command, run_quietly

BASELINE = "proctrace-run"
LIMITS_PERCENT = {"--cpu-profile": 4, "--heap-profile": 5}
EXPORT_LIMIT_S = 10
SOURCE = """#include <regex>
bool matches(const char *text) { return std::regex_match(text, std::regex("a+b")); }
"""


def file_use(bench: Bench) -> bool:
    print("g++ on <regex>: CPU time with every read recorded")
    source = bench.scratch / "regex.cc"
    source.write_text(SOURCE)
    commands = {name: (str(LAUNCHER), "-q", *flags, "g++", "-c", str(source))
                for name, flags in (("--no-files", ("--no-files",)), (BASELINE, ()))}
    added = print_added(bench.share_a_core(commands, 15), "--no-files")
    return verdict(added[BASELINE].median, 0.3, "+{}%")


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
    added = print_added(bench.share_a_core(commands, 15), BASELINE)

    # Apart, since it would outlast the others and then have the core to itself.
    if shutil.which("heaptrack"):
        # heaptrack does not follow children, so the driver is told to run each under it.
        heaptrack = (*compiler, "-wrapper", "heaptrack,-o,heaptrack-data")
        print_added(bench.interleave({BASELINE: lambda: bench.time(commands[BASELINE]).cpu_s,
                                      "heaptrack": lambda: bench.time(heaptrack).cpu_s}, 7),
                    BASELINE)
    else:
        print("heaptrack is left out: it is not installed.")
    return all([verdict(added[flag].median, limit, f"+{{}}% for {flag}")
                for flag, limit in LIMITS_PERCENT.items()])


def export(bench: Bench) -> bool:
    workload = REAL_BY_NAME["googletest-ninja"]
    print(f"{workload.name} with both profiles: symbolizing and exporting")
    folder = bench.prepare(workload)
    if not folder:
        return True
    copy = bench.scratch / "copy.json"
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
