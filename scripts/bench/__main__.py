"""Measures what tracing costs. Figures are medians of interleaved rounds, with 95% intervals."""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import (
    builds, ctf, history, per_process, per_sample, profiling, scale, small_costs, spans,
)
from bench.measure import Bench
from harness.table import parse_with_rows

# Each prints its table, and returns whether its target, if it has one, is met.
BENCHMARKS: dict[str, Callable[[Bench], bool]] = {
    "process": per_process.run,
    "outside": small_costs.outside_a_build,
    "open": small_costs.open_and_close,
    "no-op": small_costs.nothing_to_do,
    "sample": per_sample.run,
    "idle": per_sample.idle,
    "memory": small_costs.root_memory,
    "journal": small_costs.journal_writers,
    "scale": scale.processes,
    "reads-scale": scale.reads,
    "reads-cost": profiling.file_use,
    "counters": scale.counters,
    "history-accuracy": history.accuracy,
    "history-scale": history.size,
    "busy": builds.busy,
    "configure": builds.configure,
    "googletest": builds.googletest,
    "tinyconfig": builds.tinyconfig,
    "profile-cost": profiling.sampling,
    "profile-export": profiling.export,
    "ctf": ctf.cpu,
    "spans": spans.run,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--rounds", type=int, help="default: a number that suits each row")
    options = parse_with_rows(parser, list(BENCHMARKS))
    if options.rounds is not None and options.rounds < 1:
        parser.error("--rounds must be at least 1")

    print(f"Linux {platform.release()}, {platform.machine()}, "
          f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}. "
          "Medians of interleaved rounds [95% interval; with under 6 rounds, the range].")
    met = True
    for name in options.rows:
        print()
        with tempfile.TemporaryDirectory(prefix="proctrace-") as scratch:
            met &= BENCHMARKS[name](Bench(Path(scratch), options.rounds))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
