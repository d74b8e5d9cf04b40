"""The CPU time that tracing adds to real builds."""

import json
import shutil
from functools import partial
from pathlib import Path

from bench.measure import Bench, print_added, verdict
from bench.per_process import BASELINE, reported_overhead_s, rivals
from harness.workloads import REAL_BY_NAME, TINYCONFIG, Command, Workload

TRACED = "proctrace-run"
USUAL_INTERVAL_S = 0.1


def run(workload: Workload, cores: int, rounds: int, limit_percent: float, with_rivals: bool,
        bench: Bench) -> bool:
    """`cores` is how many the build keeps busy when it has the machine to itself."""
    print(f"{workload.name}: CPU time, with the builds running at once on one core")
    if reason := workload.why_unavailable():
        print(f"Left out: {reason}. Run scripts/setup real-builds.")
        return True

    def compare(prefixes: dict[str, Command], count: int) -> dict[str, list[float]]:
        """Each round starts from a copy of the folder as it was prepared, under the same name."""
        def prepare(folder: Path) -> None:
            kept = folder.with_name(f"prepared-{folder.name}")
            shutil.rmtree(folder)
            if kept.exists():
                shutil.copytree(kept, folder, symlinks=True)
            else:
                folder.mkdir()
                workload.prepare(folder, bench.environment)
                shutil.copytree(folder, kept, symlinks=True)

        commands = {name: (*words, *workload.command) for name, words in prefixes.items()}
        return bench.share_a_core(commands, count, warm_up=False, prepare=prepare)

    # The builds take longer like this, and must still get their usual number of samples.
    interval = str(USUAL_INTERVAL_S * 2 * cores)
    results = compare({BASELINE: (), TRACED: bench.launcher("--interval", interval)}, rounds)
    added = print_added(results, BASELINE)[TRACED]
    reported = 100 * reported_overhead_s(bench.trace_path) / results[BASELINE][-1]
    print(f"The estimate in the last trace (overhead_cpu_us): {reported:+.2f}%")
    if with_rivals:
        empty = bench.compile("empty_preload", "-shared", "-fPIC")
        others = rivals(bench) | {"empty preload": ("env", f"LD_PRELOAD={empty}")}
        for name, words in others.items():
            print_added(compare({BASELINE: (), name: words}, 1), BASELINE)
    return verdict(added.median, limit_percent, "+{}%")


configure = partial(run, REAL_BY_NAME["libiberty-configure"], 1, 7, 5, True)
googletest = partial(run, REAL_BY_NAME["googletest-ninja"], 2, 3, 0.5, False)
tinyconfig = partial(run, TINYCONFIG, 2, 3, 1.5, False)


def busy(bench: Bench) -> bool:
    """The sampler's thread is the root's second, and the kernel has counted its time."""
    workload = REAL_BY_NAME["googletest-ninja"]
    print(f"{workload.name}: the sampler's share of a core, and the size of the counters")
    if not (folder := bench.prepare(workload)):
        return True
    script = ('"$@" >/dev/null; for task in /proc/$$/task/*; do '
              '[ "${task##*/}" = $$ ] || cat "$task/schedstat"; done')
    printed = bench.output((*bench.launcher(), "env", "-C", str(folder), "sh", "-c", script, "sh",
                            *workload.command))
    lines = bench.trace_path.read_text().splitlines()
    wall_s = json.loads(lines[-2])["args"]["end_us"] / 1e6
    share = 100 * int(printed.split()[0]) / 1e9 / wall_s
    megabytes = sum(len(line) + 1 for line in lines if '"ph":"C"' in line) / 1e6 * 60 / wall_s
    print(f"{share:.2f}% of a core, and {megabytes:.2f} MB a minute")
    return all([verdict(share, 0.5, "{}% of a core"), verdict(megabytes, 1, "{} MB a minute")])
