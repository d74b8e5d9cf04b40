"""Costs that are each a difference between two ways to run one small command."""

import re
from collections.abc import Callable
from functools import partial

from bench.measure import Bench, Estimate, estimate, verdict
from harness.product import LIBRARY
from harness.workloads import Command


def added(bench: Bench, rounds: int, base: Callable[[], float],
          other: Callable[[], float]) -> Estimate:
    results = bench.interleave({"base": base, "other": other}, rounds)
    print(f"Without: {estimate(results['base']).median:.2f}")
    difference = estimate(more - less for less, more in zip(results["base"], results["other"]))
    print(f"Added: {difference:.2f}")
    return difference


def added_by_launcher(bench: Bench, rounds: int, measure: Callable[[Command], float],
                      *options: str) -> Estimate:
    return added(bench, rounds, lambda: measure(()), lambda: measure(bench.launcher(*options)))


def outside_a_build(bench: Bench) -> bool:
    print("Outside any build: us per spawn of /bin/true, the probe against an empty preload")
    count = 40
    loop = (bench.compile("spawn_loop"), str(count))
    empty = bench.compile("empty_preload", "-shared", "-fPIC")

    def measure(library: str) -> float:
        return bench.time(loop, LD_PRELOAD=library).wall_s * 1e6 / count

    cost = added(bench, 301, lambda: measure(empty), lambda: measure(str(LIBRARY)))
    return verdict(cost.median, 15, "{} us")


def open_and_close(bench: Bench) -> bool:
    print("An open and close of an old file, in us")
    loop = (bench.compile("open_loop"), "/bin/true", "50000")
    cost = added_by_launcher(bench, 21, lambda prefix: float(bench.output(prefix + loop)) / 1e3)
    return verdict(cost.median, 0.5, "{} us")


def nothing_to_do(bench: Bench) -> bool:
    print("proctrace-run around a ninja with nothing to do, in ms")
    (bench.scratch / "build.ninja").write_text("rule t\n  command = touch $out\nbuild a: t\n")
    cost = added_by_launcher(bench, 101, lambda prefix: bench.time((*prefix, "ninja")).wall_s * 1e3)
    return verdict(cost.median, 3, "{} ms")


def root_memory(bench: Bench) -> bool:
    print("The root's peak memory, in MiB, after 3,000 children and some thousands of samples")
    script = f"{bench.compile('spawn_loop')} 3000; sleep 2; cat /proc/$$/status; exit"

    def measure(prefix: Command) -> float:
        status = bench.output((*prefix, "sh", "-c", script))
        return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) / 1024

    return verdict(added_by_launcher(bench, 1, measure, "--interval", "0.001").median, 4, "{} MiB")


def journal_writers(bench: Bench) -> bool:
    print("Thousands of records a second that one journal takes from writers that do nothing else")
    loop, total = bench.compile("append_loop"), 128_000

    def measure(writers: int) -> float:
        return total / 1e3 / bench.time((loop, "j", str(writers), str(total // writers))).wall_s

    rows = {f"{writers} writers": partial(measure, writers) for writers in (1, 2, 64)}
    for name, rates in bench.interleave(rows, 6, warm_up=False).items():
        print(f"{name}: {estimate(rates):.0f}")
    return True
