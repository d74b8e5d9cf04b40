"""proctrace spans, on real LTTng traces and on small texts."""

import collections
import csv
import gzip
import json
import lzma
import os
import tarfile
from decimal import Decimal

import pytest

from support import need, reference

TEXTS = [f"bt{version}.{form}" for version in (1, 2)
         for form in ("default", "clock-seconds", "clock-date", "no-delta")] + ["bt2.midnight"]


def load(folder):
    return {path.name: json.loads(path.read_text(), parse_float=Decimal)
            for path in folder.glob("sched*")}


def assert_expected(folder, name):
    expected = reference(f"lttng/expected/{name}")
    files = load(folder)
    counts, sums = collections.Counter(), collections.Counter()
    for file, content in files.items():
        for span in content["data"]:
            counts[file, span["cl"]] += 1
            sums[file, span["cl"]] += span["dt"] * 10**9
    with (expected / "spans.tsv").open() as table:
        rows = {(f"sched{row['scheduler']}.json", row["class"]):
                (int(row["count"]), int(row["sum_ns"]))
                for row in csv.DictReader(table, delimiter="\t") if row["count"] != "0"}
    assert {key: (counts[key], sums[key]) for key in counts} == rows
    if name == "arm-2.5":
        assert files == load(expected)


@pytest.mark.parametrize("form", TEXTS)
def test_real_text(box, form):
    text = lzma.decompress(reference(f"lttng/text/arm-2.5.{form}.txt.xz").read_bytes()).decode()
    result = box.proctrace("spans", reference("lttng/expected/arm-2.5/map.txt"), input=text)
    assert_expected(box.dir / "default", "arm-2.5")
    assert result.stdout == ""
    # Version 1 prints a newline in a string as it is.
    assert ("skipped 2 unreadable lines" in result.stderr) if "bt1" in form else not result.stderr


@pytest.mark.parametrize("source", ["ctf", "text"])
@pytest.mark.parametrize("name", ["arm-2.5", "build-2.10", "threads-2.8"])
def test_real_trace(box, name, source):
    path = reference("lttng/traces") / name
    if not path.exists():
        with tarfile.open(f"{path}.tar.xz") as archive:
            archive.extractall(path := box.dir / "trace")
    if source == "text":
        need("babeltrace2")
        with (box.dir / "text").open("w") as text:
            box.run("babeltrace2", path, stdout=text)
        path = box.dir / "text"
    result = box.proctrace("spans", "--input", path, reference(f"lttng/expected/{name}/map.txt"),
                           status=None)
    if result.returncode == 1 and "libbabeltrace2" in result.stderr:
        pytest.skip("built without libbabeltrace2")
    assert result.returncode == 0, result.stderr
    assert_expected(box.dir / "default", name)


@pytest.mark.parametrize("name", ["basic", "edge"])
def test_erlang(box, name):
    folder = reference("lttng/erlang")
    box.proctrace("spans", folder / "synthetic-map.txt", "a/b",
                  input=(folder / f"synthetic-{name}.txt").read_text())
    assert load(box.dir / "a/b") == load(folder / f"expected-{name}")


def event(time, name, payload="", cpu=0, vtid=None):
    context = "" if vtid is None else f"{{ vtid = {vtid} }}, "
    return f"[7.{time:09}] box {name}: {{ cpu_id = {cpu} }}, {context}{{ {payload} }}\n"


def switch(time, leaving, coming, cpu=0):
    return event(time, "sched_switch", f"prev_tid = {leaving}, next_tid = {coming}", cpu)


def spans(box, *lines, map_text="1 10\n"):
    """Returns the spans of each file as (class, start, end[, pid]), and stderr."""
    result = box.proctrace("spans", box.write("map", map_text), "out", input="".join(lines))
    return {name: [(span["cl"], span["t"] * 10**9, (span["t"] + span["dt"]) * 10**9,
                    *([span["pid"]] if "pid" in span else [])) for span in content["data"]]
            for name, content in load(box.dir / "out").items()}, result.stderr


def one_file(box, *lines):
    files, stderr = spans(box, *lines)
    assert (list(files), stderr) == (["sched1.json"], "")
    return files["sched1.json"]


def test_cut_spans_resume_on_the_next_cpu(box):
    assert one_file(
        box, event(0, "erlang:process_scheduled", r'proc = "a\"}, {\\"'), event(1, "sys_read"),
        switch(2, 10, 0), event(3, "exit_syscall"), switch(4, 0, 10, cpu=4000),
        event(5, "syscall_exit_read", cpu=4000), event(6, "other"),
    ) == [("s", 0, 2), ("p", 0, 2, 'a"}, {\\'), ("c", 1, 2),
          ("s", 4, 6), ("p", 4, 6, 'a"}, {\\'), ("c", 4, 5)]


def test_missing_and_foreign_events(box):
    assert one_file(
        box, switch(0, 0, 10), event(1, "compat_sys_read"), event(2, "irq_handler_entry"),
        event(3, "softirq_exit"), event(4, "syscall_entry_write", vtid=10),
        event(5, "exit_syscall", vtid=11), event(6, "irq_softirq_entry"),
        event(7, "compat_syscall_exit_write"), switch(8, 10, 0),
    ) == [("s", 0, 8), ("c", 1, 4), ("h", 2, 4), ("c", 4, 7), ("f", 6, 7)]


def test_a_lost_switch_never_puts_a_thread_on_two_cpus(box):
    assert one_file(box, switch(0, 0, 10), switch(3, 0, 10, cpu=1), switch(5, 10, 0),
                    switch(9, 10, 0, cpu=1)) == [("s", 0, 3), ("s", 3, 9)]


def test_a_lost_switch_before_the_first_of_a_cpu(box):
    assert sorted(one_file(box, event(0, "other"), switch(3, 0, 10, cpu=1), switch(5, 10, 0),
                           switch(9, 10, 0, cpu=1))) == [("s", 0, 3), ("s", 3, 9)]


def test_a_first_slice_too_long_to_hold_in_memory(box):
    calls = 35_000
    lines = [event(time, "sys_read") for time in range(calls)]
    assert one_file(box, *lines, switch(calls, 10, 0)) == [
        ("s", 0, calls), *(("c", time, time + 1) for time in range(calls))]


def test_time_never_goes_back(box):
    assert one_file(box, switch(0, 0, 10), event(5, "sys_read"), event(4, "exit_syscall"),
                    switch(6, 10, 0)) == [("s", 0, 6), ("c", 5, 5)]


def test_the_map(box):
    box.write("out/sched5.json", "{}")
    files, stderr = spans(
        box, switch(0, 0, 10), switch(0, 0, 12, cpu=9), switch(1, 0, 11, cpu=1), switch(2, 10, 0),
        map_text="\ufeff5 10\r\n# note\n\n 0\t010 \r\n-1 11\n1 11 1\n"
                 "99999999999 12\n99999999999 11")
    assert files == {"sched0.json": [("s", 0, 2)],
                     "sched99999999999.json": [("s", 1, 2), ("s", 0, 2)]}
    assert "ignored 2 lines of the map (the first is line 5)" in stderr


def test_white_space_changes_nothing(box):
    text = switch(0, 0, 10) + event(1, "sys_read") + switch(2, 10, 0)
    odd = "\ufeff" + text.replace(" ", "\t ").replace("\n", " \t\r\n\r\n")
    assert one_file(box, odd) == one_file(box, text.rstrip()) == [("s", 0, 2), ("c", 1, 2)]


def test_losses_are_counted_in_one_warning(box):
    files, stderr = spans(
        box, switch(0, 0, 10), "noise\n", event(1, "sys_read", f'a = "{"x" * 3_000_000}"'),
        "WARNING: Tracer discarded 7 events between [1] and [2]\n", switch(2, 10, 0),
        switch(3, 0, 10)[:-5])
    assert files == {"sched1.json": [("s", 0, 2)]}
    assert stderr == ("proctrace: warning: the tracer lost 7 events; "
                      "skipped 3 unreadable lines (the first is line 2)\n")


def test_no_mapped_thread_ran(box):
    files, stderr = spans(box, switch(0, 0, 11))
    assert files == {} and "no thread of the map ran" in stderr


@pytest.mark.parametrize("map_text, text, cause", [
    ("one 10\n", switch(0, 0, 10).encode(), "has no line of two numbers"),
    ("1 10\n", b"", "holds no events"),
    ("1 10\n", b"hello\n", "is not babeltrace text"),
    ("1 10\n", event(0, "sys_read").encode(), "no sched_switch"),
    ("1 10\n", switch(0, 0, 10).encode("utf-16"), "UTF-16"),
    ("1 10\n", gzip.compress(b"hello", mtime=0), "zcat"),
], ids=["map", "empty", "other", "no-switch", "utf-16", "gzip"])
def test_bad_input_names_its_cause_and_keeps_old_files(box, map_text, text, cause):
    old = box.write("default/sched1.json", "old")
    (box.dir / "text").write_bytes(text)
    result = box.proctrace("spans", "-i", "text", box.write("map", map_text), status=1)
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert old.read_text() == "old"


def test_bad_paths(box):
    box.write("map", "1 10\n")
    assert "cannot open the map 'absent'" in box.proctrace("spans", "absent", status=1).stderr
    assert "Not a directory" in box.proctrace("spans", "map", "map", status=1).stderr


def test_it_does_not_wait_at_a_terminal(box):
    keyboard, terminal = os.openpty()
    try:
        result = box.proctrace("spans", box.write("map", "1 10\n"), stdin=terminal, status=2)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert "--input" in result.stderr
