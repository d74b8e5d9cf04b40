"""Writing and reporting on builds too large to run, from made-up journals."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Bench, verdict
from harness.product import PROCTRACE
from harness.table import Table
from harness.trace import require

SIZES = (10_000, 100_000, 1_000_000)
LONG_COMMAND_KB = 4
COMPILES, READS = 30_000, 1_500
THREE_HOURS_OF_SAMPLES = 3 * 3600 * 10
# As in big_journal.c.
COUNTERS = 65
PEAK_VALUE = 1000000007


@dataclass(frozen=True)
class Usage:
    cpu_us: float
    peak_mib: float


def proctrace(bench: Bench, *arguments: str | Path) -> Usage:
    process = subprocess.Popen([PROCTRACE, *arguments], env=bench.environment,
                               stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    require(status == 0, f"proctrace {arguments[0]} failed")
    return Usage((usage.ru_utime + usage.ru_stime) * 1e6, usage.ru_maxrss / 1024)


def write_trace(bench: Bench, *shape: int) -> tuple[Path, Usage]:
    journal = bench.scratch / "big.journal"
    trace = journal.with_suffix(".json")
    trace.unlink(missing_ok=True)
    with journal.open("wb") as out:
        subprocess.run([bench.compile("big_journal"), *map(str, shape)], stdout=out, check=True)
    os.utime(journal, (0, 0))  # or its build might still be running
    return trace, proctrace(bench, "recover", bench.scratch)


def processes(bench: Bench) -> bool:
    print("Writing the trace, and report: CPU us per process and peak MiB, one run each")
    table = Table(28, "processes", "write us", "report us", "write MiB", "report MiB")
    rows = []
    for count, kb in (*((size, 0) for size in SIZES), (SIZES[1], LONG_COMMAND_KB)):
        trace, write = write_trace(bench, count, kb * 1000, 0, 0)
        report = proctrace(bench, "report", trace)
        rows.append((write.cpu_us / count / (1 + kb), report.cpu_us / count / (1 + kb),
                     max(write.peak_mib, report.peak_mib) if count == SIZES[-1] else 0))
        table.row(f"{count:,}" + (f", {kb} KB commands" if kb else ""),
                  f"{write.cpu_us / count:.1f}", f"{report.cpu_us / count:.1f}",
                  f"{write.peak_mib:.0f}", f"{report.peak_mib:.0f}")
    write_us, report_us, peak_mib = (max(column) for column in zip(*rows))
    return all([verdict(write_us, 10, "{} us to write, and as much again per KB"),
                verdict(report_us, 15, "{} us to report, likewise"),
                verdict(peak_mib, 500, "{} MiB for a million")])


def reads(bench: Bench) -> bool:
    print(f"{COMPILES:,} compiles of {READS:,} reads each")
    without = write_trace(bench, 3 * COMPILES, 0, 0, 0)[0].stat().st_size
    trace, write = write_trace(bench, 3 * COMPILES, 0, 0, READS)
    report = proctrace(bench, "report", trace)
    each = (trace.stat().st_size - without) / (COMPILES * READS)
    print(f"{each:.2f} bytes of trace for each read. Writing: {write.peak_mib:.0f} MiB, "
          f"{write.cpu_us / 1e6:.1f} s. Report: {report.peak_mib:.0f} MiB, "
          f"{report.cpu_us / 1e6:.1f} s")
    return all([verdict(each, 4, "{} bytes"),
                verdict(max(write.peak_mib, report.peak_mib), 1024, "{} MiB")])


def counters(bench: Bench) -> bool:
    print(f"Three hours of {COUNTERS} noisy counters, each with one peak")
    trace, _ = write_trace(bench, 3, 0, THREE_HOURS_OF_SAMPLES, 0)
    peaks = sum(event["ph"] == "C" and PEAK_VALUE in event["args"].values()
                for event in json.loads(trace.read_text()))
    size_mb = trace.stat().st_size / 1e6
    print(f"{size_mb:.1f} MB in the trace; {peaks} peaks kept")
    return verdict(size_mb, 20, "{} MB") and peaks == COUNTERS
