"""The cost of sampling: the same idle build at two intervals differs only in its samples."""

import subprocess
from functools import partial

from bench.measure import Bench, Estimate, estimate, verdict
from harness.trace import Trace, require

LIVE_PROCESSES = 20
OTHER_PROCESSES = 2000
BUILD = ("sh", "-c", "sleep 1.5 & " * LIVE_PROCESSES + "wait")
IDLE_S = 60


def cpu_and_samples(bench: Bench, interval: str) -> tuple[float, int]:
    cost = bench.time(bench.launcher("--interval", interval) + BUILD)
    return cost.cpu_s, len(Trace(bench.trace_path).counters["memory.free"])


def cost_us(bench: Bench) -> Estimate:
    results = bench.interleave({
        "often": partial(cpu_and_samples, bench, "0.01"),
        "seldom": partial(cpu_and_samples, bench, "0.5"),
    }, 6, warm_up=False)
    costs_us = []
    for (more_cpu_s, more), (less_cpu_s, fewer) in zip(results["often"], results["seldom"]):
        require(more > fewer, "the interval made no difference to the number of samples")
        costs_us.append((more_cpu_s - less_cpu_s) / (more - fewer) * 1e6)
    return estimate(costs_us)


def run(bench: Bench) -> bool:
    print(f"Per sample: {LIVE_PROCESSES} live processes, --interval 0.01 less --interval 0.5")
    alone = cost_us(bench)
    print(f"CPU us per sample, writing it included: {alone:.0f}")
    others = [subprocess.Popen(["sleep", "600"]) for _ in range(OTHER_PROCESSES)]
    try:
        crowded = cost_us(bench)
    finally:
        for process in others:
            process.kill()
            process.wait()
    print(f"With {OTHER_PROCESSES} other processes on the machine: {crowded:.0f}")
    return verdict(max(alone.median, crowded.median), 400, "{} us")


def idle(bench: Bench) -> bool:
    print(f"Idle build: sleep {IDLE_S}, start-up and writing the trace included")
    sleep = partial(bench.time, (*bench.launcher(), "sleep", str(IDLE_S)))
    costs = bench.interleave({"traced": sleep}, 1, warm_up=False)["traced"]
    share = estimate(100 * cost.cpu_s / cost.wall_s for cost in costs)
    print(f"Percent of one core: {share:.2f}")
    return verdict(share.median, 0.3, "{}%")
