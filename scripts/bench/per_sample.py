"""The CPU cost per sample: the same idle build at two intervals differs only in its samples."""

from functools import partial

from bench.measure import Bench, estimate
from harness.trace import Trace, require

LIVE_PROCESSES = 20
DURATION_S = 1.5
DEFAULT_INTERVAL_S = 0.1
BUILD = ("sh", "-c", f"sleep {DURATION_S} & " * LIVE_PROCESSES + "wait")


def cpu_and_samples(bench: Bench, interval: str) -> tuple[float, int]:
    cost = bench.time(bench.launcher("--interval", interval) + BUILD)
    return cost.cpu_s, len(Trace(bench.trace_path).counters["memory.free"])


def run(bench: Bench) -> bool:
    print(f"Per sample: {LIVE_PROCESSES} live processes, --interval 0.01 less --interval 0.5")
    results = bench.interleave({
        "often": partial(cpu_and_samples, bench, "0.01"),
        "seldom": partial(cpu_and_samples, bench, "0.5"),
    })
    costs_s = []
    for (more_cpu_s, more), (less_cpu_s, fewer) in zip(results["often"], results["seldom"]):
        require(more > fewer, "the interval made no difference to the number of samples")
        costs_s.append((more_cpu_s - less_cpu_s) / (more - fewer))
    print(f"CPU us per sample, writing it included: {estimate(s * 1e6 for s in costs_s):.0f}")
    share = estimate(100 * s / DEFAULT_INTERVAL_S for s in costs_s)
    print(f"Percent of one core at the default interval: {share:.2f}")
    return True
