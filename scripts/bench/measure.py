"""Running variants in interleaved rounds, and the statistics of the results."""

import math
import os
import random
import resource
import statistics
import subprocess
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from harness.product import LAUNCHER, REPOSITORY, clean_environment
from harness.table import Table
from harness.workloads import Command, Workload, run_quietly

Result = TypeVar("Result")


@dataclass(frozen=True)
class Cost:
    wall_s: float
    cpu_s: float


@dataclass(frozen=True)
class Estimate:
    """A median and its 95% confidence interval. Format it like a number."""

    median: float
    low: float
    high: float

    def __format__(self, spec: str) -> str:
        return f"{self.median:{spec}} [{self.low:{spec}}, {self.high:{spec}}]"


def estimate(values: Iterable[float]) -> Estimate:
    """Uses order statistics, because timings are far from normally distributed.

    With under six values no interval reaches 95%, and this gives their range.
    """
    ordered = sorted(values)
    count = len(ordered)
    dropped = 0
    while sum(math.comb(count, below) for below in range(dropped + 2)) / 2**count <= 0.025:
        dropped += 1
    return Estimate(statistics.median(ordered), ordered[dropped], ordered[-1 - dropped])


def verdict(measured: float, limit: float, what: str) -> bool:
    """Prints whether a target is met. `what` has {} where the limit goes."""
    met = measured <= limit
    print(f"Target, at most {what.format(limit)}: {'met' if met else 'MISSED'}", flush=True)
    return met


def print_added(cpu_s: Mapping[str, list[float]], baseline: str) -> dict[str, Estimate]:
    """Prints and returns the percentage that each variant adds to the baseline."""
    table = Table(24, "", "CPU s", "added %".rjust(24))
    added = {}
    for name, times in cpu_s.items():
        added[name] = estimate(100 * (own / base - 1) for own, base in zip(times, cpu_s[baseline]))
        table.row(name, f"{estimate(times).median:.2f}",
                  "" if name == baseline else f"{added[name]:+.1f}")
    return added


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


class Bench:
    """A scratch folder and a clean environment for one benchmark."""

    def __init__(self, scratch: Path, rounds: int | None) -> None:
        self.scratch = scratch
        self.rounds = rounds
        self.environment = clean_environment(scratch)
        self.trace_path = scratch / "trace.json"

    def compile(self, name: str, *flags: str) -> str:
        """Compiles NAME.c of this folder, and returns the output's path."""
        output = self.scratch / name
        source = Path(__file__).with_name(f"{name}.c")
        compiler = ["cc", "-O2", "-D_GNU_SOURCE", f"-I{REPOSITORY}"]
        subprocess.run([*compiler, *flags, source, "-o", output], check=True)
        return str(output)

    def prepare(self, workload: Workload) -> Path | None:
        """Returns a folder that is ready for the workload's command, or says why there is none."""
        if reason := workload.why_unavailable():
            print(f"Left out: {reason}. Run scripts/setup real-builds.")
            return None
        folder = self.scratch / "work"
        folder.mkdir()
        workload.prepare(folder, self.environment)
        return folder

    def launcher(self, *options: str) -> Command:
        """Returns the words that trace a command into `trace_path`."""
        return (str(LAUNCHER), "-q", "-o", str(self.trace_path), *options, "--")

    def time(self, command: Command, **variables: str) -> Cost:
        self.trace_path.unlink(missing_ok=True)
        wall_s, cpu_s = time.perf_counter(), children_cpu_s()
        run_quietly(command, self.scratch, {**self.environment, **variables})
        return Cost(time.perf_counter() - wall_s, children_cpu_s() - cpu_s)

    def share_a_core(self, commands: Mapping[str, Command], rounds: int,
                     warm_up: bool = True,
                     prepare: Callable[[Path], None] | None = None) -> dict[str, list[float]]:
        """Returns CPU seconds from rounds in which all commands run at once on one core.

        They take turns every few milliseconds, so even quick changes in the machine's speed reach
        all alike. Each works in a folder of its own, which `prepare` gets before each round.
        """
        core = {max(os.sched_getaffinity(0))}
        folders = {name: self.scratch / f"folder{number}" for number, name in enumerate(commands)}

        def start(name: str) -> subprocess.Popen[bytes]:
            return subprocess.Popen(commands[name], cwd=folders[name], env=self.environment,
                                    stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL,
                                    preexec_fn=lambda: os.sched_setaffinity(0, core))

        def finish(process: subprocess.Popen[bytes]) -> float:
            before_s = children_cpu_s()
            if process.wait():
                raise subprocess.CalledProcessError(process.returncode, process.args)
            return children_cpu_s() - before_s

        def run_all() -> dict[str, float]:
            for folder in folders.values():
                folder.mkdir(exist_ok=True)
                if prepare:
                    prepare(folder)
            running = {name: start(name) for name in random.sample(list(commands), len(commands))}
            return {name: finish(process) for name, process in running.items()}

        results = self.interleave({"": run_all}, rounds, warm_up)[""]
        return {name: [result[name] for result in results] for name in commands}

    def output(self, command: Command) -> str:
        return subprocess.run(command, cwd=self.scratch, env=self.environment, check=True,
                              stdout=subprocess.PIPE, text=True).stdout

    def interleave(self, variants: Mapping[str, Callable[[], Result]], rounds: int,
                   warm_up: bool = True) -> dict[str, list[Result]]:
        """Runs each variant once a round, in a new order, so that drift reaches all alike.

        `rounds` holds unless the user chose a number. A round to warm up is not counted.
        """
        rounds = self.rounds or rounds
        print(f"({rounds} rounds)", flush=True)
        results: dict[str, list[Result]] = {name: [] for name in variants}
        for _ in range(rounds + warm_up):
            for name in random.sample(list(variants), len(variants)):
                results[name].append(variants[name]())
        return {name: values[warm_up:] for name, values in results.items()}
