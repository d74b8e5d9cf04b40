"""The time to chart a kernel trace, against the time that babeltrace2 takes only to decode it."""

import shutil

from bench.measure import Bench, estimate, verdict
from harness.product import BUILD, PROCTRACE, REFERENCE


def cpu(bench: Bench) -> bool:
    print("proctrace cpu on a CTF trace of 134,500 events, against babeltrace2 -o dummy")
    trace = REFERENCE / "lttng/traces/build-2.10"
    if not (trace.exists() and shutil.which("babeltrace2")
            and (BUILD / "lib/proctrace/ctf.so").exists()):
        print("Skipped: it needs ../shared/lttng, babeltrace2 and libbabeltrace2-dev")
        return True

    times = bench.interleave({
        "babeltrace2": lambda: bench.time(("babeltrace2", "-o", "dummy", str(trace))).wall_s,
        "proctrace": lambda: bench.time((str(PROCTRACE), "cpu", "-f", "json", str(trace))).wall_s,
    }, 21)
    for name, values in times.items():
        print(f"{name}: {estimate(values):.3f} s")
    pairs = zip(times["proctrace"], times["babeltrace2"])
    ratio = estimate(ours / theirs for ours, theirs in pairs)
    print(f"Ratio: {ratio:.2f}")
    return verdict(ratio.median, 1.3, "{}x")
