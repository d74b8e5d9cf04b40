"""Inside the compile: time traces, --compiler-traces, phases and the advice that follows.
scripts/check-compiler does the same with real projects, and with the latest Clang."""

import json

import pytest

from support import assert_perfetto_loads, need, recorded

SOURCE = '#include "a.h"\nint main() { return std::vector<int>(3).size() != 3; }\n'
# Stands for Clang. It writes what $1 holds, dated now, where Clang would.
FAKE_CLANG = """#!/bin/bash
printf -v now %s "${EPOCHREALTIME/[.,]/}"
text=$(<"$TEXT")
[ "$text" = absent ] || printf %s "${text/NOW/$now}" >a.json
"""


def event(name, start, end, detail=None, form="X"):
    common = {"pid": 7, "tid": 7, "name": name, "ts": start}
    args = {"args": {"detail": detail}} if detail else {}
    if form == "X":
        return [common | args | {"ph": "X", "dur": end - start}]
    return [common | args | {"ph": "b", "id": 0}, common | {"ph": "e", "id": 0, "ts": end}]


def time_trace(form, start="NOW"):
    """Clang 14 writes a header as one event, and Clang 19 and later as two."""
    events = [*event("Source", 20, 50, "/i/inner.h", form),
              *event("Source", 10, 70, "/i/o.h", form),
              *event("InstantiateClass", 110, 120, "v<int>"),
              *event("InstantiateFunction", 100, 140, "v<v<int>>::operator<<<char>"),
              *event("InstantiateClass", 150, 170, "v<long>"), *event("Frontend", 5, 200),
              *event("OptFunction", 210, 250, "_Z1fi"), *event("Backend", 200, 300),
              *event("ExecuteCompiler", 0, 305)]
    return f'{{"traceEvents":{json.dumps(events)},"beginningOfTime":{start}}}'


def with_fake_clang(box, text):
    clang = box.write("bin/clang", FAKE_CLANG, executable=True)
    return box.trace("env", f"TEXT={box.write('text', text)}", clang, "-ftime-trace", "-c", "a.c")


def report(box, path):
    return json.loads(box.proctrace("report", "-fjson", path).stdout)


def timings(trace):
    """The microseconds of each kind and name, as the trace stores them."""
    tables = [item["args"] for item in trace.events if item["name"] == "proctrace_timings"]
    names = [row[1] for table in tables for row in table.get("names", ())]
    return {(row[at], names[row[at + 1]]): row[at + 3] for table in tables
            for row in table.get("timings", ()) for at in range(1, len(row), 5) if row[at] != 1}


@pytest.mark.parametrize("form", ["X", "b"])
def test_both_forms_give_the_same_sums_and_outlive_the_file(box, form):
    trace = with_fake_clang(box, time_trace(form))
    (box.dir / "a.json").unlink()
    assert timings(trace) == {
        (0, "Frontend"): 195, (0, "Backend"): 100, (0, "Source"): 60, (0, "Instantiate"): 60,
        (2, "/i/o.h"): 60, (2, "/i/inner.h"): 30,
        (3, "v<int>"): 10, (3, "v<long>"): 20, (3, "v<v<int>>::operator<<<char>"): 40,
        (4, "v<$>"): 30, (4, "v<$>::operator<<<$>"): 40, (5, "_Z1fi"): 40}
    compiler = report(box, trace.path)["compiler"]
    assert [(row["path"], row["chains"]) for row in compiler["headers"]] == [
        ("/i/o.h", [{"count": 1, "through": []}]),
        ("/i/inner.h", [{"count": 1, "through": ["/i/o.h"]}])]
    assert [row["name"] for row in compiler["functions"]] == ["f"]


def test_whole_numbers_may_have_a_point(box):
    trace = with_fake_clang(box, time_trace("X", "NOW.0").replace(": 7,", ": 7.0,"))
    assert timings(trace)[0, "Frontend"] == 195


@pytest.mark.parametrize("text, words", [
    ("absent", "is missing"), (time_trace("X")[:300], "is cut short"), ("", "is cut short"),
    (time_trace("X", 1), "is from another run"), ('{"version": 2}', "is not in Clang's format"),
    ("\x7fELF", "is not in Clang's format"),
], ids=["missing", "cut", "empty", "stale", "foreign", "binary"])
def test_a_bad_file_gets_a_warning(box, text, words):
    trace = with_fake_clang(box, text)
    assert [warning for warning in trace.summary["warnings"] if "a.json" in warning] == [
        f"the time trace '{box.dir}/a.json' {words}, so it was left out"]
    assert timings(trace) == {}


def test_the_option_changes_no_file_and_leaves_none(box):
    need("clang++")
    box.write("a.cc", SOURCE)
    box.write("a.h", "#include <vector>\n")
    box.write("a.json", "the user's own")
    box.write("b.S", "")
    (box.dir / "compiler").symlink_to(box.run("sh", "-c", "command -v clang++").stdout.strip())
    script = f"{box.dir}/compiler -Werror -g -c a.cc && clang -Werror -c b.S && clang -E a.cc >a.ii"
    box.run("sh", "-c", script)
    before = {path.name: path.read_bytes() for path in box.dir.iterdir()}
    trace = box.trace("sh", "-c", script, flags=["--compiler-traces"])
    assert {path.name: path.read_bytes() for path in box.dir.iterdir()} == before
    assert (list(box.state.iterdir()), trace.summary["warnings"]) == ([], [])
    assert trace.one("compiler")["argv"][1:] == ["-Werror", "-g", "-c", "a.cc"]

    compiler = report(box, trace.path)["compiler"]
    assert compiler["headers"][0]["path"] == str(box.dir / "a.h")
    assert 0 < compiler["phases"]["templates_s"] < compiler["phases"]["frontend_s"]
    spans = [item["name"] for item in trace.events if item.get("cat") == "compiler"]
    assert {"Frontend", "#include a.h", "#include vector"} <= set(spans)

    merged = box.new_path()
    box.proctrace("merge", trace.path, recorded("chain"), "-o", merged)
    assert report(box, merged)["compiler"] == compiler
    assert merged.read_text().count('"cat":"compiler"') == len(spans)
    assert_perfetto_loads(trace)


def test_the_variable_does_it_for_a_root_and_nothing_else_does(box):
    need("clang")
    box.write("a.c", "int a;\n")
    assert timings(box.trace("clang", "-c", "a.c")) == {}
    assert timings(box.trace("clang", "-c", "a.c", env={"PROCTRACE_COMPILER_TRACES": 1})) != {}
    assert timings(box.trace_preloaded("env", "clang", "-c", "a.c",
                                       env={"PROCTRACE_COMPILER_TRACES": 1})) != {}


def advice(box, name, kind):
    return [f"{found['message']} {found['advice']}"
            for found in report(box, recorded(name))["findings"] if found["kind"] == kind]


@pytest.mark.parametrize("name, words", [("headers-clang", "would save about"),
                                         ("headers-gcc", "an estimate")])
def test_shared_headers_are_to_be_precompiled(box, name, words):
    (text,) = advice(box, name, "precompile_headers")
    line = text.partition("`target_precompile_headers(")[2]
    assert words in text and line.startswith("parts PRIVATE <")
    assert "<map>" in line and "<iostream>" in line and "bits/" not in line and "own.h" not in line
    assert report(box, recorded(name))["compiler"]["estimated"] == (name == "headers-gcc")


def test_headers_that_are_precompiled_are_left_alone(box):
    assert advice(box, "headers-precompiled", "precompile_headers") == []


@pytest.mark.parametrize("name, words", [
    ("slow-includes", "Trim what it includes"), ("slow-templates", "extern template"),
    ("slow-function", "most of all in huge"), ("slow-unknown", "record with --cpu-profile"),
    ("slow-gcc", "went to optimising"),
])
def test_a_slow_compile_is_told_where_its_time_went(box, name, words):
    (slow,) = report(box, recorded(name))["compiler"]["slow_compiles"]
    assert words in slow["advice"]
