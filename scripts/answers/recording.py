"""Traces a project's build, and keeps beside the trace the truth to score it against."""

import dataclasses
import json
from dataclasses import dataclass
from pathlib import Path

from answers import cargo, make, memory, ninja
from answers.declared import Declared
from answers.workspace import Workspace
from harness.product import LAUNCHER
from harness.workloads import run_quietly


@dataclass(frozen=True)
class Recording:
    folder: Path
    project: str
    jobs: int

    def path(self, suffix: str) -> Path:
        return self.folder / f"{self.project}-j{self.jobs}.{suffix}"

    @property
    def trace(self) -> Path:
        return self.path("json")

    @property
    def metered_trace(self) -> Path:
        """Of the run whose memory was measured. With several jobs that is a run of its own, as the
        meter would take a core from the build that is timed."""
        return self.path("metered.json") if self.jobs > 1 else self.trace

    def truth(self) -> tuple[Declared, int]:
        """Returns the tool's graph, and the peak of memory in bytes."""
        kept = json.loads(self.path("truth").read_text())
        return Declared(**kept["declared"]), kept["peak_bytes"]


def ask_tool(space: Workspace) -> Declared:
    build = space.project.build
    if build[0] == "ninja":
        return ninja.declared(space.work / "out")
    if build[0] == "cargo":
        return cargo.declared(build, space.work, space.environment)
    return make.declared(space)


def traced_build(space: Workspace, jobs: int, trace: Path) -> tuple[str, ...]:
    return (str(LAUNCHER), "-q", "-o", str(trace), "--", *space.project.build, f"-j{jobs}")


def record(space: Workspace, recording: Recording) -> None:
    recording.path("truth").unlink(missing_ok=True)
    space.clean()
    with memory.metered() as meter:
        run_quietly((*meter.enter, *traced_build(space, recording.jobs, recording.metered_trace)),
                    space.work, space.environment)
    if recording.metered_trace != recording.trace:
        space.clean()
        run_quietly(traced_build(space, recording.jobs, recording.trace), space.work,
                    space.environment)
    truth = {"declared": dataclasses.asdict(ask_tool(space)), "peak_bytes": meter.peak_bytes}
    recording.path("truth").write_text(json.dumps(truth))
