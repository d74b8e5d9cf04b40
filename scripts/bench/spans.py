"""How fast `proctrace spans` reads babeltrace's text."""

from pathlib import Path

from bench.measure import Bench, estimate, verdict
from harness.product import PROCTRACE
from harness.trace import require

CPUS = 4
SLICES = 200_000
# One slice of a thread. The lines are as long as those of a real trace.
EVENTS = (
    ("sched_switch", 'prev_comm = "swapper/{cpu}", prev_tid = 0, prev_prio = 20, prev_state = 0, '
                     'next_comm = "beam.smp", next_tid = {tid}, next_prio = 20'),
    ("syscall_entry_openat", 'dfd = -100, filename = "/usr/lib/erlang/bin", flags = 0, mode = 0'),
    ("kmem_cache_alloc", "call_site = 0xFFFFFFFF8121A4B6, ptr = 0xFFFF88003C5E1000, "
                         "bytes_req = 4096, bytes_alloc = 4096, gfp_flags = 37748928"),
    ("syscall_exit_openat", "ret = 3"),
    ("sched_switch", 'prev_comm = "beam.smp", prev_tid = {tid}, prev_prio = 20, prev_state = 1, '
                     'next_comm = "swapper/{cpu}", next_tid = 0, next_prio = 20'),
)
LINES = SLICES * len(EVENTS)


def write_text(path: Path) -> None:
    with path.open("w") as text:
        for line in range(LINES):
            number, step = divmod(line, len(EVENTS))
            name, payload = EVENTS[step]
            cpu = number % CPUS
            text.write(f"[12:00:00.{line * 900:09}] (+0.000000900) builder {name}: "
                       f"{{ cpu_id = {cpu} }}, {{ {payload.format(cpu=cpu, tid=100 + cpu)} }}\n")


def run(bench: Bench) -> bool:
    print(f"spans on {LINES:,} made-up lines, with every thread in the map")
    write_text(bench.scratch / "text")
    (bench.scratch / "map").write_text("".join(f"{cpu} {100 + cpu}\n" for cpu in range(CPUS)))
    command = (str(PROCTRACE), "spans", "--input", "text", "map", "out")
    costs = bench.interleave({"spans": lambda: bench.time(command)}, 7)["spans"]
    written = sum(path.read_text().count('"cl"') for path in bench.scratch.glob("out/*"))
    require(written == 2 * SLICES, "spans are missing")
    rate = estimate(LINES / cost.wall_s / 1e6 for cost in costs)
    cpu_rate = estimate(LINES / cost.cpu_s / 1e6 for cost in costs)
    print(f"Million lines a second: {rate:.2f}; a second of CPU: {cpu_rate:.2f}")
    return verdict(1 / rate.median, 1, "{} s for a million lines")
