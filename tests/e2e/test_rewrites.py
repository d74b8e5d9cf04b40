"""A command that writes a trace again keeps what it does not understand."""

import gzip
import json
from pathlib import Path

import pytest

from events import metadata, run_of

RELEASED = Path(__file__).parent / "released"
MARKER = {"name": "mine", "cat": "user", "ph": "X", "pid": 9, "tid": 9, "ts": 1.5, "dur": 5,
          "args": {"list": [1, 2.5, None, True, {"a": [], "b": {}}], "text": "é\n\"<"}}
LABEL = {"name": "process_name", "ph": "M", "pid": 9, "args": {"name": "My own"}}


def released(name):
    return json.loads(gzip.decompress((RELEASED / f"{name}.json.gz").read_bytes()))


def merge(box, *traces):
    paths = [box.new_path() for _ in traces]
    for path, events in zip(paths, traces):
        path.write_text(json.dumps(events))
    return json.loads(box.proctrace("merge", *paths, "-o", "-").stdout)


def named(events, name):
    return [event for event in events if event["name"] == name]


def test_a_merge_keeps_unknown_events_and_keys_however_often_it_is_repeated(box):
    early = [metadata(**{"host:name": "a"}), run_of("make", 0, 100)]
    late = [
        metadata("2026-03-01T08:00:02+00:00", **{"host:name": "b", "x:y": 1, "shards": [1, 2]}),
        {**run_of("ninja", 0, 100, ticket={"n": 7}), "cname": "good"},
        MARKER, LABEL, {**MARKER, "name": "beside the lanes", "pid": 2},
        {"name": "proctrace_summary", "ph": "M", "args": {"exit_code": 0, "score": 3}},
    ]
    once = merge(box, early, late)
    assert named(once, "mine") == [{**MARKER, "ts": 2_000_001.5, "invocation": 2}]
    assert {**LABEL, "invocation": 2} in once
    (ninja,) = [event for event in named(once, "ninja") if event["cat"] == "process"]
    assert (ninja["cname"], ninja["args"]["ticket"]) == ("good", {"n": 7})
    assert named(once, "beside the lanes")[0]["pid"] == ninja["pid"] == 4
    invocation = named(once, "proctrace_invocation")[1]["args"]
    assert (invocation["metadata"]["x:y"], invocation["metadata"]["shards"]) == (1, [1, 2])
    assert invocation["summary"]["score"] == 3
    assert merge(box, once, late) == once


def test_a_merge_keeps_the_lanes_of_a_kernel_trace(box):
    def lanes(events):
        names = {event["tid"]: event["args"]["name"] for event in named(events, "thread_name")}
        return [(names[event["tid"]], event["name"], event["ts"], event["dur"]) for event in events
                if event["ph"] == "X" and event["cat"] not in ("process", "critical_path")]

    imported = released("imported")
    path = box.write("kernel.json", json.dumps(imported))
    assert "left out" not in box.proctrace("merge", path, "-o", path).stderr
    assert lanes(json.loads(path.read_text())) == lanes(imported) != []


@pytest.mark.parametrize("name, save", [
    ("t.json", lambda events: json.dumps(events).encode()),
    ("t.json", lambda events: b"\xef\xbb\xbf" + json.dumps(
        {"before": 1, "traceEvents": events, "after": [2]}, indent=2).encode()),
    ("t.json.gz", lambda events: gzip.compress(json.dumps(events).encode())),
])
def test_symbolize_changes_only_the_names(box, program, name, save):
    def apart_from_names(document):
        if isinstance(document, dict):
            return {**document, "traceEvents": apart_from_names(document["traceEvents"])}
        return [event for event in document
                if not {"texts", "modules", "frames"} & event.get("args", {}).keys()]

    def load():
        saved = path.read_bytes()
        return json.loads(gzip.decompress(saved) if name.endswith(".gz") else saved)

    events = box.trace(program("act"), "cpu=100", flags=["--cpu-profile"]).events
    for event in events:
        event["note"] = "kept"
    path = box.dir / name
    path.write_bytes(save([events[0], MARKER, *events[1:]]))
    before = load()
    box.proctrace("symbolize", path)
    assert apart_from_names(load()) == apart_from_names(before)
    assert '"main"' in json.dumps(load()) and '"main"' not in json.dumps(before)
    assert "(unchanged)" in box.proctrace("symbolize", path).stderr


def test_a_merge_keeps_a_users_event_of_one_of_our_categories(box):
    marker = {**MARKER, "cat": "compiler"}
    events = merge(box, [metadata(), run_of("make", 0, 10), marker])
    assert [event["args"] for event in events if event["name"] == "mine"] == [marker["args"]]


def test_a_merge_gives_each_lane_of_a_kernel_trace_one_name(box):
    lanes = [(event["pid"], event["tid"]) for event in merge(box, released("imported"))
             if event["name"] == "thread_name"]
    assert len(lanes) == len(set(lanes))
