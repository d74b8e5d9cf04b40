"""proctrace report, and the summary after proctrace-run."""

import contextlib
import json
import os
import pty
import re
import shlex
import subprocess
import termios
import unicodedata

import pytest

from events import metadata
from support import LAUNCHER, PROCTRACE, TIMEOUT_S, need, recorded

FORMATS = ["text", "json", "markdown", "html"]
MAKEFILE = """\
all: last other
first:
\tuname; echo a > $@
last: first
\tcp first $@
other:
\ttouch $@
"""
HOSTILE = "<b>|\x1b[31m`x`\n@me"


@pytest.fixture
def built(box):
    """Leaves the trace of a small build in proctrace.json, and gives its summary."""
    need("make")
    box.write("Makefile", MAKEFILE)
    return box.run(LAUNCHER, "--interval", "0.02", "--", "make").stderr


def on_terminal(box, columns, *arguments, env=None, meanwhile=lambda: None):
    """The command's standard input ends once `meanwhile` has returned."""
    reader, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, columns))
    process = box.start(
        PROCTRACE, *arguments, stdin=subprocess.PIPE, stdout=terminal, stderr=terminal,
        env={"TERM": "xterm", "COLUMNS": None, "NO_COLOR": None, **(env or {})},
    )
    os.close(terminal)
    meanwhile()
    process.stdin.close()
    output = b""
    with contextlib.suppress(OSError):
        while chunk := os.read(reader, 65536):
            output += chunk
    os.close(reader)
    assert process.wait(TIMEOUT_S) == 0, output
    return output.decode()


def widest(text):
    lines = re.sub(r"\x1b\[\d*m", "", text).splitlines()
    return max(sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in line) for line in lines)


def test_json_has_the_steps(box, built):
    report = json.loads(box.proctrace("report", "--format", "json").stdout)
    assert set(report) == {
        "wall_s", "cpu_s", "parallelism", "peak_memory_bytes", "steps", "critical_path",
        "programs", "findings", "warnings", "caveats", "memory_peak_holders", "peak_memory_at_s",
        "critical_path_s", "exit_code", "complete", "cpu_attributed", "overhead_cpu_s",
        "partial", "schedulers", "costly_files",
    }
    first, last, other = report["steps"]
    assert set(last) == {
        "id", "key", "name", "command", "cwd", "start_s", "wall_s", "cpu_s", "max_rss_bytes",
        "exit_code", "weighted_s", "outputs", "after",
    }
    assert shlex.split(first["command"])[1:] == ["-c", "uname; echo a > first"]
    assert last["outputs"] == [str(box.dir / "last")]
    assert last["after"] == [{"id": first["id"], "kind": "file", "evidence": ["file", "declared"]}]
    assert sum(program["cpu_s"] for program in report["programs"]) == pytest.approx(report["cpu_s"])
    assert {program["name"]: program["count"] for program in report["programs"]}["cp"] == 1


def test_json_has_the_times_and_the_path(box):
    report = json.loads(box.proctrace("report", recorded("chain"), "--format", "json").stdout)
    first, second, last = report["steps"]
    assert 0.2 <= first["wall_s"] <= report["wall_s"]
    assert [step["id"] for step in report["critical_path"]] == [
        first["id"], second["id"], last["id"]]
    assert 0 < report["critical_path"][0]["gain_s"] <= first["wall_s"]


def test_text_in_a_pipe_is_plain_and_has_every_section(box, built):
    text = box.proctrace("report").stdout
    assert "\x1b" not in text
    assert text.splitlines()[0] in built.splitlines()[0]
    for words in ["Steps by weighted time", "Programs by", "Critical path", "lower bound"]:
        assert words in text
    assert "Steps by weighted time (1 of 3)" in box.proctrace("report", "--rows", 1).stdout


def test_the_summary_is_short_and_says_where_the_trace_is(box, built):
    steps = json.loads(box.proctrace("report", "--format", "json").stdout)["steps"]
    longest = max(steps, key=lambda step: step["wall_s"])
    assert len(built.splitlines()) <= 12
    assert re.match(r"proctrace: make  \S+ wall · \S+ CPU · .* cores busy · peak .* 3 steps", built)
    assert re.search(rf"longest \S+ {re.escape(longest['name'])}", built)
    assert "critical path" in built
    assert built.splitlines()[-1].startswith("  proctrace.json · ")


@pytest.mark.parametrize("columns", [30, 50, 80])
def test_output_fits_the_terminal(box, columns):
    script = box.write("日本語" * 12, "#!/bin/sh\n", executable=True)
    summary = on_terminal(box, columns, "run", "--interval", "0.01", "sh", "-c",
                          f"{script}; cat; true", meanwhile=box.wait_for_samples)
    report = on_terminal(box, columns, "report")
    assert len(summary.splitlines()) <= 12
    assert widest(summary) <= columns
    assert columns - 10 < widest(report) <= columns
    assert "日本" in report


def test_colour_is_for_a_terminal_without_no_color(box, built):
    assert "\x1b[1m" in on_terminal(box, 80, "report")
    assert "\x1b" not in on_terminal(box, 80, "report", env={"NO_COLOR": "1"})
    assert "\x1b" not in on_terminal(box, 80, "report", env={"TERM": "dumb"})
    assert widest(on_terminal(box, 200, "report", env={"COLUMNS": 40})) <= 40


def test_a_command_stays_text(box):
    script = box.write(HOSTILE, "#!/bin/sh\n", executable=True)
    word = "</script><script>alert(1)</script>"
    trace = box.trace("sh", "-c", '"$0" "$1"; true', script, word)
    shown = {name: box.proctrace("report", trace.path, "-f", name).stdout for name in FORMATS}
    assert not any("\x1b" in text for text in [trace.result.stderr, *shown.values()])
    assert "<b>| [31m`x` @me" in shown["text"]
    (step,) = json.loads(shown["json"])["steps"]
    assert shlex.split(step["command"])[-2:] == [str(script), word]
    assert "| &lt;b&gt;\\| \\[31m\\`x\\` @&#8203;me" in shown["markdown"]
    assert "<b>" not in shown["markdown"]
    assert "<b>|" not in shown["html"] and "<script>alert" not in shown["html"]


@pytest.mark.parametrize("name, start", [
    ("r.html", "<!doctype"), ("r.md", "### make"), ("r.json", "{"), ("r", "make  "),
])
def test_the_suffix_chooses_the_format(box, built, name, start):
    assert box.proctrace("report", "-o", name).stdout == ""
    assert (box.dir / name).read_text().lower().startswith(start)


def test_counters_alone_give_a_report_of_the_machine(box):
    metadata = {"name": "system_profiler_metadata", "ph": "M", "args": {"version": "1"}}
    events = [
        {"name": name, "cat": "system", "ph": "C", "pid": 1, "tid": 1, "ts": second * 10**6,
         "args": {"percent": value}}
        for second, user in enumerate([0, 20, 40, 90])
        for name, value in [("cpu.user", user), ("cpu.system", 0), ("cpu.idle", 100 - user)]
    ]
    path = box.write("machine.json", json.dumps([metadata, *events]))
    text = box.proctrace("report", path).stdout
    assert text.startswith("machine  3.0s sampled · CPU 50% busy\n")
    assert re.search(r"cpu\.user +0\.0% +50\.0% +90\.0%", text)
    report = json.loads(box.proctrace("report", path, "-f", "json").stdout)
    assert report["steps"] == [] and "cpu_s" not in report and "peak_memory_bytes" not in report


@pytest.mark.parametrize("arguments, status, cause", [
    (["--format", "xml"], 2, "xml"),
    (["--rows", "0"], 2, "--rows"),
    (["--rows", "3x"], 2, "3x"),
    (["a", "b"], 2, "--help"),
    (["absent.json", "-o", "Makefile"], 1, "absent.json"),
    (["Makefile"], 1, "Makefile"),
    (["-o", "no/such/folder"], 1, "no/such/folder"),
    (["-o", "/dev/full"], 1, "No space left"),
    (["-o", "./proctrace.json"], 1, "is the input"),
])
def test_errors_name_the_cause_and_lose_nothing(box, built, arguments, status, cause):
    files = {path: path.read_bytes() for path in box.dir.iterdir()}
    result = box.proctrace("report", *arguments, status=status)
    assert cause in result.stderr and result.stderr.count("\n") == 1
    assert result.stdout == ""
    assert files == {path: path.read_bytes() for path in box.dir.iterdir()}


def test_the_mean_of_merged_counters_leaves_out_the_time_between_them(box):
    for hour, percent in (8, 10), (9, 30):
        points = [{"name": f"cpu.{name}", "ph": "C", "ts": second * 10**6, "args": {"value": value}}
                  for name, value in (("user", percent), ("system", 0)) for second in (1, 2)]
        box.write(f"samples/{hour}.json",
                  json.dumps([metadata(f"2026-03-01T0{hour}:00:00+00:00"), *points]))
    text = box.proctrace("report", "samples").stdout
    assert text.startswith("machine  4.0s sampled · CPU 20% busy")
