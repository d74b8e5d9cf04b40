"""Each build tool's own account of why it ran steps, reduced to root causes."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

# The kind, as `proctrace why` has it, and the last part of the path. A changed command has none.
Cause = tuple[str, str]
CHANGED_COMMAND = ("changed_command", "")


def names(pattern: str, output: str) -> set[str]:
    return {Path(path).name for path in re.findall(pattern, output)}


def explain_make(output: str, folder: Path, start_s: float) -> set[Cause]:
    """To make, a phony target is a file that does not exist. It also names files that a recipe of
    this build wrote in passing."""
    newer = names(r"Prerequisite '(.*)' is newer than", output)
    absent = names(r"File '(.*)' does not exist", output)
    files = [path for path in folder.rglob("*") if path.is_file()]
    written = {path.name for path in files if path.stat().st_mtime > start_s}
    remade = written | names(r"Must remake target '(.*)'", output)
    return ({("changed_input", name) for name in newer - remade}
            | {("missing_output", name) for name in absent & written})


def explain_ninja(output: str, *_: object) -> set[Cause]:
    causes = {("changed_input", name)
              for name in names(r"older than most recent input (\S+)", output)}
    causes |= {("missing_output", name) for name in names(r"output (\S+) doesn't exist", output)}
    return causes | ({CHANGED_COMMAND} if "command line changed" in output else set())


def explain_cargo(output: str, *_: object) -> set[Cause]:
    """Other options give a crate's files other names, so cargo finds nothing stale."""
    changed = names(r"stale: changed \"(.*)\"", output) | names(r"new: \"\S+ \((.*)\)\"", output)
    causes = {("changed_input", name) for name in changed}
    causes |= {("missing_output", name)
               for name in names(r"FailedToReadMetadata { path: \"(.*?)\"", output)}
    return causes or ({CHANGED_COMMAND} if "Compiling" in output else set())


@dataclass(frozen=True)
class Explainer:
    options: tuple[str, ...]
    variables: dict[str, str]
    read: Callable[[str, Path, float], set[Cause]]


EXPLAINERS = {
    "make": Explainer(("--debug=b",), {}, explain_make),
    "ninja": Explainer(("-d", "explain"), {}, explain_ninja),
    "cargo": Explainer((), {"CARGO_LOG": "cargo::core::compiler::fingerprint=debug"},
                       explain_cargo),
}
