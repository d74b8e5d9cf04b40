"""Measures what tracing costs. Figures are medians of interleaved rounds, with 95% intervals."""

import argparse
import os
import platform
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import per_process, per_sample
from bench.measure import Bench
from harness.table import parse_with_rows

# Each prints its table, and returns whether its target, if it has one, is met.
BENCHMARKS: dict[str, Callable[[Bench], bool]] = {
    "process": per_process.run,
    "sample": per_sample.run,
}
# With fewer, not even the extremes bound the median with 95% confidence.
FEWEST_ROUNDS = 6


def main() -> int:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("--rounds", type=int, default=11, help="default: %(default)s")
    options = parse_with_rows(parser, list(BENCHMARKS))
    if options.rounds < FEWEST_ROUNDS:
        parser.error(f"--rounds must be at least {FEWEST_ROUNDS}")

    print(f"Linux {platform.release()}, {platform.machine()}, "
          f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}. "
          f"Medians of {options.rounds} interleaved rounds [95% interval].")
    met = True
    for name in options.rows:
        print()
        with tempfile.TemporaryDirectory(prefix="proctrace-") as scratch:
            met &= BENCHMARKS[name](Bench(Path(scratch), options.rounds))
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
