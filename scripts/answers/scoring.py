"""Asks proctrace about a recording, and scores its answers."""

import json
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from answers.edges import Comparison
from answers.projects import Project
from answers.recording import Recording
from harness.product import PROCTRACE
from harness.trace import Trace

LEAST_PRECISION_AND_RECALL = 0.99
MOST_UNMATCHED = 0.01
MOST_TIME_ERROR = 0.05
MOST_MEMORY_ERROR = 0.10
MOST_HOLDERS_ERROR = 0.001
MIB = 1 << 20

HEADINGS = ("jobs", "CPU s", "steps", "unmatched", "precision", "recall", "other -j", "reliable",
            "peak MiB", "peak error", "holders")


@dataclass
class Result:
    cells: list[object]  # one for each of HEADINGS
    missed: list[str] = field(default_factory=list)  # the names of checks
    details: list[str] = field(default_factory=list)
    reliable: bool = True

    def require(self, check: str, met: bool) -> None:
        if not met:
            self.missed.append(check)


def ask(trace: Path, *words: str) -> str:
    return subprocess.check_output([PROCTRACE, *words, trace], text=True)


def wall_seconds(trace: Trace) -> float:
    """The first slice may end early: rustup's cargo execs the real one."""
    return (max(item.end_ns for item in trace.slices) - trace.root.start_ns) / 1e9


def cpu_seconds(trace: Trace) -> float:
    return sum(item.cpu_us for item in trace.slices if "user_us" in item) / 1e6


def check_edges(result: Result, comparison: Comparison, exact_file_edges: bool) -> None:
    waits = comparison.waits()
    steps, unmatched = len(comparison.steps), len(comparison.unmatched)
    result.cells += [steps, unmatched, f"{waits.precision:.3f}", f"{waits.recall:.3f}"]
    result.details += comparison.unmatched + waits.faults
    result.require("unmatched", unmatched <= MOST_UNMATCHED * steps)
    result.require("precision", waits.precision >= LEAST_PRECISION_AND_RECALL)
    result.require("recall", waits.recall >= LEAST_PRECISION_AND_RECALL)
    if exact_file_edges:
        files = comparison.file_edges()
        result.details += [f"file edge {fault}" for fault in files.faults]
        result.require("file-edges",
                       min(files.precision, files.recall) >= LEAST_PRECISION_AND_RECALL)


def check_prediction(result: Result, answer: Any, recorded: Trace, other: Trace) -> None:
    """The same work takes more or less CPU time from run to run, which no replay can know."""
    expected_s = wall_seconds(other) * cpu_seconds(recorded) / cpu_seconds(other)
    error = answer["predictions"][0]["wall_s"] / expected_s - 1
    result.reliable = answer.get("reliable", True)
    result.cells += [f"{error:+.1%}", "yes" if result.reliable else "no"]
    result.require("time", abs(error) <= MOST_TIME_ERROR or not result.reliable)


def check_memory(result: Result, report: Any, true_bytes: int) -> None:
    peak = report["peak_memory_bytes"]
    error = peak / true_bytes - 1
    held = sum(holder["rss_bytes"] for holder in report.get("memory_peak_holders", [])) / peak
    result.cells += [f"{true_bytes / MIB:.0f}", f"{error:+.1%}", f"{held:.1%}"]
    result.require("memory", abs(error) <= MOST_MEMORY_ERROR)
    result.require("holders", abs(held - 1) <= MOST_HOLDERS_ERROR)


def score(project: Project, recording: Recording, other: Recording) -> Result:
    """Also writes the text report and the wrong edges beside the trace."""
    declared, peak_bytes = recording.truth()
    trace = Trace(recording.trace)
    report = json.loads(ask(recording.trace, "report", "--format=json"))
    prediction = json.loads(ask(recording.trace, "whatif", "--format=json", f"-j{other.jobs}"))

    result = Result([recording.jobs, f"{cpu_seconds(trace):.1f}"])
    check_edges(result, Comparison(trace, report["steps"], declared, project.build[0]),
                project.exact_file_edges)
    check_prediction(result, prediction, trace, Trace(other.trace))
    check_memory(result, json.loads(ask(recording.metered_trace, "report", "--format=json")),
                 peak_bytes)

    recording.path("txt").write_text(
        "\n".join(ask(recording.trace, command) for command in ("report", "whatif")))
    recording.path("edges").write_text("".join(f"{line}\n" for line in result.details))
    return result
