"""What a row of toolchains/ is made of, and what it is given to work with."""

import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from answers import debian
from harness.trace import Trace
from harness.workloads import Command, run_quietly

Step = dict[str, Any]


@dataclass
class Site:
    """An empty folder to build in, with room beside it, and the build's environment."""

    folder: Path
    environment: dict[str, str]
    cache: Path

    def run(self, *command: str) -> None:
        run_quietly(command, self.folder, self.environment)

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def remove(self, *patterns: str) -> None:
        for path in [path for pattern in patterns for path in self.folder.glob(pattern)]:
            self.run("rm", "-rf", str(path))

    def unpack_debian_source(self, package: str) -> None:
        self.run("cp", "-a", f"{debian.fetch(package, self.cache)}/.", ".")

    def use_conda(self, package: str) -> Path:
        """Puts a package of conda-forge first in PATH, and returns its folder."""
        folder = self.cache / "conda" / package.replace("=", "-")
        if not any(folder.glob("conda-meta/*.json")):
            run_quietly(("micromamba", "create", "-qy", "-p", str(folder), "-c", "conda-forge",
                         package), self.folder, dict(os.environ))
        self.environment["PATH"] = f"{folder}/bin:{self.environment['PATH']}"
        return folder

    def use_npm(self, *packages: str) -> None:
        """Puts the commands of these packages first in PATH."""
        folder = self.cache / "npm" / "+".join(packages)
        if not (folder / "package-lock.json").exists():
            folder.mkdir(parents=True, exist_ok=True)
            run_quietly(("npm", "install", "--prefix", ".", *packages), folder, dict(os.environ))
        self.environment["PATH"] = f"{folder}/node_modules/.bin:{self.environment['PATH']}"

    def need(self, *commands: str) -> None:
        for command in commands:
            if not shutil.which(command, path=self.environment["PATH"]):
                raise RuntimeError(f"{command} is not installed: run scripts/setup toolchains")


@dataclass
class Run:
    """One traced build. Its files are still in the site's folder."""

    site: Site
    trace: Trace
    report: dict[str, Any]
    output: str  # all that the build printed

    @property
    def steps(self) -> list[Step]:
        return list(self.report["steps"])

    def step(self, name: str) -> Step:
        found = [step for step in self.steps if step["name"] == name]
        if len(found) != 1:
            names = sorted({step["name"] for step in self.steps})
            raise RuntimeError(f"{len(found)} steps are named '{name}' among {names}")
        return found[0]

    def waits_for(self, later: Step, earlier: Step) -> bool:
        """Whether edges lead from one to the other, however indirectly."""
        by_id = {step["id"]: step for step in self.steps}
        reached: set[int] = set()
        todo = [later]
        while todo:
            new = {edge["id"] for edge in todo.pop()["after"]} - reached
            reached |= new
            todo += [by_id[number] for number in new]
        return earlier["id"] in reached

    def expect_partial(self, is_partial: bool, remedy: str = "") -> Iterator[str]:
        """The totals are partial, with one warning that names the remedy, or neither."""
        warnings = [warning for warning in self.report["warnings"] if "partial" in warning]
        if (self.report["partial"], [remedy in text for text in warnings]) != (
                is_partial, [True] * is_partial):
            yield f"partial is {self.report['partial']}, with the warnings {warnings}"

    @staticmethod
    def compare_time(step: Step, seconds: float, slack_s: float = 0.05) -> Iterator[str]:
        """`seconds` is what the tool says, which includes its own time to start the step."""
        if abs(step["wall_s"] - seconds) > slack_s + 0.05 * seconds:
            yield f"{step['name']} took {step['wall_s']} s, and the tool says {seconds} s"


def nothing(site: Site) -> None:
    del site


@dataclass(frozen=True)
class Toolchain:
    name: str
    command: Command
    # Fills the folder, once. It alone may download.
    prepare: Callable[[Site], None]
    # Runs before each build, so that all do the same work.
    clean: Callable[[Site], None]
    # Compares a build with the tool's own timings or graph, and describes each difference.
    judge: Callable[[Run], Iterable[str]]
    # Runs after each build, to stop a server that it left.
    stop: Callable[[Site], None] = nothing
    # Traced with LD_PRELOAD alone, and not by the launcher. The run under strace never is.
    automatic: bool = False
    # Its sandboxes have pid namespaces, so programs are compared with strace's by name alone.
    has_own_pids: bool = False
    # The share of strace's programs that the trace must have. Polling misses short ones.
    least_programs: float = 1.0
    # The share of the CPU time that the steps must hold, unless the report places the rest.
    least_cpu_in_steps: float = 0.95
