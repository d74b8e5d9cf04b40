"""The functions in proctrace report."""

import json
import re
import shutil

import pytest

from profiles import profile_events
from support import MB

ODD = "f<T>|\x1b[31m" + "x" * 500


@pytest.fixture
def sampled(box):
    """Leaves a trace with a profile made by hand in proctrace.json."""
    box.write("proctrace.json", json.dumps([
        {"name": "system_profiler_metadata", "ph": "M", "args": {"version": 1}},
        {"name": "ld", "cat": "process", "ph": "X", "pid": 2, "tid": 1, "ts": 0, "dur": 10**7,
         "args": {"id": 1, "pid": 1, "exe": "ld", "argv": ["ld"], "seen": "probe"}},
        *profile_events(
            cpu=[(1, ["main", "walk", "walk"], 6), (1, ["main", "walk", ODD], 4)],
            heap=[(1, ["main", "load", "xmalloc"], 3 * MB), (1, ["main"], MB)]),
    ]))


def test_json(box, sampled):
    report = json.loads(box.proctrace("report", "--format", "json").stdout)
    assert report["hot_functions"] == [
        {"name": "walk", "program": "ld", "self_s": 6, "total_s": 10},
        {"name": ODD, "program": "ld", "self_s": 4, "total_s": 4},
        {"name": "main", "program": "ld", "self_s": 0, "total_s": 10},
    ]
    assert report["allocators"] == [
        {"name": "load", "program": "ld", "allocated_bytes": 3 * MB, "peak_bytes": 3 * MB},
        {"name": "main", "program": "ld", "allocated_bytes": MB, "peak_bytes": MB},
    ]


@pytest.mark.parametrize("form", ["text", "markdown"])
def test_tables(box, sampled, form):
    def shown(*flags):
        output = box.proctrace("report", "--format", form, *flags).stdout
        return re.sub(r"[ |]+", " ", output)

    assert "walk ld 6.0s 60% 10s" in shown()
    assert "load ld 3.0 MiB 75% 3.0 MiB" in shown()
    assert "x… ld 4.0s" in shown() and "\x1b" not in shown()
    assert "x…" not in shown("--rows", "1") and "main ld" not in shown("--rows", "1")


@pytest.mark.unsanitized
def test_a_recording_is_named_in_memory(box, program):
    binary = shutil.copy(program("sampled"), box.dir)
    trace = box.trace(binary, "fork", flags=["--cpu-profile", "--heap-profile"])
    recorded = trace.path.read_bytes()
    assert "proctrace pprof" in trace.result.stderr

    def report(*flags):
        return json.loads(box.proctrace("report", "-f", "json", trace.path, *flags).stdout)

    def names(functions):
        return {function["name"] for function in functions}

    assert "main" in names(report()["hot_functions"])
    assert report()["allocators"][0]["name"] == "allocate"

    (box.dir / "moved").mkdir()
    shutil.move(binary, box.dir / "moved")
    assert report()["allocators"][0]["name"].startswith("sampled+0x")
    assert any(binary in warning for warning in report()["warnings"])
    assert report("--binary-path", "moved")["allocators"][0]["name"] == "allocate"
    assert trace.path.read_bytes() == recorded


def test_a_trace_without_stacks_has_no_word_of_them(box):
    trace = box.trace("true")
    assert "pprof" not in trace.result.stderr
    assert not {"hot_functions", "allocators"} & set(
        json.loads(box.proctrace("report", "--format", "json", trace.path).stdout))
    assert "function" not in box.proctrace("report", trace.path).stdout.replace(str(trace.path), "")
