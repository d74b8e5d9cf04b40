"""Reads a trace, and checks on the way everything that the format promises."""

import json
import os
import re
import string
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path
from typing import Any, NoReturn

Event = dict[str, Any]

ENDINGS = ("exit_code", "signal", "exec", "unfinished")
AMOUNTS = ("user_us", "system_us", "max_rss_bytes", "cpu_wait_us", "read_bytes", "write_bytes")
BASE64_DIGITS = f"{string.ascii_uppercase}{string.ascii_lowercase}{string.digits}+/"
ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)")


class InvalidTrace(AssertionError):
    """The file breaks a rule of the trace format."""


def require(condition: object, problem: str) -> None:
    if not condition:
        raise InvalidTrace(problem[:2000])


@dataclass(frozen=True)
class Slice:
    """One program run, or one fork that never execs. `slice["pid"]` reads its args."""

    name: str
    start_ns: int
    end_ns: int
    lane: tuple[int, int]
    args: dict[str, Any]

    def __getitem__(self, key: str) -> Any:
        return self.args[key]

    def __contains__(self, key: str) -> bool:
        return key in self.args

    def get(self, key: str, default: Any = None) -> Any:
        return self.args.get(key, default)

    @property
    def program(self) -> str:
        return os.path.basename(str(self.args.get("exe", "")))

    @property
    def forked(self) -> bool:
        return bool(self.args.get("forked"))

    @property
    def cpu_us(self) -> int:
        return int(self.args["user_us"] + self.args["system_us"])

    @property
    def wall_us(self) -> float:
        return (self.end_ns - self.start_ns) / 1000


def nanoseconds(microseconds: float) -> int:
    return int(Decimal(str(microseconds)) * 1000)


def slice_of(event: Event) -> Slice:
    require(event["ts"] >= 0 and event["dur"] >= 0, f"negative time: {event}")
    start_ns = nanoseconds(event["ts"])
    end_ns = start_ns + nanoseconds(event["dur"])
    lane = (event["pid"], event["tid"])
    return Slice(event["name"], start_ns, end_ns, lane, event.get("args", {}))


def refuse_constant(name: str) -> NoReturn:
    raise InvalidTrace(f"{name} is not JSON")


def parse_events(data: bytes) -> list[Event]:
    """Parses strict JSON in UTF-8, with the brackets and each event on lines of their own."""
    try:
        text = data.decode("utf-8")
        events: list[Event] = json.loads(text, parse_constant=refuse_constant)
        lines = text.removesuffix("\n").split("\n")
        require(lines[0] == "[" and lines[-1] == "]", "the brackets lack lines of their own")
        by_line = [json.loads(line.strip(",")) for line in lines[1:-1]]
    except ValueError as error:
        raise InvalidTrace(f"not a JSON array in UTF-8, one event a line: {error}") from error
    require(by_line == events, "not one event a line")
    for escape in ESCAPE.findall(text):
        require(not re.match("u[dD][89a-fA-F]", escape), f"surrogate escape \\{escape}")
    return events


def check_lanes(slices: list[Slice]) -> None:
    """Perfetto drops a slice that overlaps another on its lane without lying inside it."""
    open_slices: dict[tuple[int, int], list[Slice]] = defaultdict(list)
    for item in sorted(slices, key=lambda item: (item.start_ns, -item.end_ns)):
        stack = open_slices[item.lane]
        while stack and stack[-1].end_ns <= item.start_ns:
            stack.pop()
        if stack and item.end_ns > stack[-1].end_ns:
            require(False, f"partial overlap of {item} and {stack[-1]}")
        stack.append(item)


def check_process(item: Slice) -> None:
    require(item.name, f"no name: {item.args}")
    require(sum(key in item for key in ENDINGS) <= 1, f"several endings: {item.name}")
    require(item.get("seen") in ("probe", "parent", "poll"), f"bad 'seen': {item.name}")
    for key in AMOUNTS:
        require(item.get(key, 0) >= 0, f"negative {key}: {item.name}")


def decode_files(text: str) -> list[int]:
    """Reads a list of steps in the Base64 VLQ of source maps."""
    numbers, step, shift = [0], 0, 0
    for digit in map(BASE64_DIGITS.index, text):
        step, shift = step | digit % 32 << shift, shift + 5
        if digit < 32:
            numbers.append(numbers[-1] + (-1 if step % 2 else 1) * (step // 2))
            step = shift = 0
    return numbers[1:]


class Trace:
    """A finished trace of a build. Loading raises InvalidTrace unless it is well formed.

    `slices` holds every process slice in start order, `programs` those that are not bare forks,
    and `counters` the values of each counter by name. Pass `one_tree=False` for a merged trace.
    """

    def __init__(self, path: Path, one_tree: bool = True) -> None:
        self.path = Path(path)
        self.events = parse_events(self.path.read_bytes())
        names = [event.get("name") for event in self.events]
        require(names[:1] == ["system_profiler_metadata"], "the metadata is not first")
        require(names[-1:] == ["proctrace_summary"], "the summary is not last")
        self.metadata: dict[str, Any] = self.events[0]["args"]
        self.summary: dict[str, Any] = self.events[-1]["args"]
        self.counters = self._read_counters()
        self.slices = self._read_slices()
        self.programs = [item for item in self.slices if not item.forked]
        self.roots = [item for item in self.slices if "parent" not in item]
        self.by_id = {item["id"]: item for item in self.slices}
        self._children: dict[Any, list[Slice]] = defaultdict(list)
        for item in self.slices:
            self._children[item.get("parent")].append(item)
        self._check_tree(one_tree)

    def _read_counters(self) -> dict[str, list[float]]:
        counters: dict[str, list[float]] = {}
        for event in self.events:
            if event["ph"] == "C":
                values = list(event["args"].values())
                require(values and event["ts"] >= 0, f"bad counter: {event}")
                require(all(type(v) in (int, float) for v in values), f"not a number: {event}")
                counters.setdefault(event["name"], []).extend(values)
        return counters

    def _read_slices(self) -> list[Slice]:
        drawn = [(event.get("cat"), slice_of(event)) for event in self.events if event["ph"] == "X"]
        check_lanes([item for _, item in drawn])
        slices = [item for category, item in drawn if category == "process"]
        for item in slices:
            check_process(item)
        return sorted(slices, key=lambda item: item.start_ns)

    def _check_tree(self, one_tree: bool) -> None:
        require(len(self.by_id) == len(self.slices), "slice ids repeat")
        require(not one_tree or len(self.roots) == 1, f"roots: {[r.name for r in self.roots]}")
        reached = sum(1 + len(self.descendants(root)) for root in self.roots)
        require(reached == len(self.slices), "some slices do not descend from a root")

    @property
    def root(self) -> Slice:
        return self.roots[0]

    def parent(self, item: Slice) -> Slice:
        return self.by_id[item["parent"]]

    def children(self, item: Slice) -> list[Slice]:
        return self._children[item["id"]]

    def descendants(self, item: Slice) -> list[Slice]:
        found = list(self.children(item))
        for descendant in found:
            found.extend(self.children(descendant))
        return found

    def table(self, name: str) -> list[list[Any]]:
        return [row for event in self.events if event["name"] == "proctrace_files"
                for row in event["args"].get(name, ())]

    def reads(self, item: Slice, misses: bool = False) -> list[str]:
        """Returns the paths that a program read, or else those that it looked for in vain."""
        paths = [row[1] for row in self.table("files")]
        return [paths[number] for row in self.table("reads") if row[0] == item["id"]
                for text in row[1 + misses:2 + misses] for number in decode_files(text)]

    def find(self, program: str, *words: str) -> list[Slice]:
        """Returns the runs of `program` (a base name) that have all of `words` as arguments."""
        return [
            item for item in self.programs
            if item.program == program and all(word in item.get("argv", []) for word in words)
        ]

    def one(self, program: str, *words: str) -> Slice:
        """Like `find`, where there must be exactly one."""
        found = self.find(program, *words)
        if len(found) != 1:
            commands = [item.get("argv") for item in self.programs]
            require(False, f"{len(found)} runs of {program} {words} among {commands}")
        return found[0]
