"""`proctrace export`: OpenTelemetry spans and CSV."""

import csv
import datetime
import io
import json
import platform

import pytest

from events import metadata, run_of
from otlp import Export, conventional_names
from support import need

TRACE_ID, SPAN_ID = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
PARENT = f"00-{TRACE_ID}-{SPAN_ID}-01"
OTHER_PARENT = f"00-{'a' * 32}-{'b' * 16}-00"
START_NS = 1772352000 * 10**9  # that of `metadata`
MAKEFILE = """\
app: a.o b.o
\tcc a.o b.o -o app
\tcd lib && $(MAKE) -s; true
\tsh -c 'exit 3'
%.o: %.c
\tcc -c $< -o $@
"""


def export(box, trace, *flags, outside=(), **options):
    result = box.proctrace("export", trace, *flags, **options)
    spans = Export(result.stdout, outside)
    spans.stderr = result.stderr
    return spans


def table(box, trace):
    path = box.new_path(".csv")
    box.proctrace("export", trace, "-o", path)
    text = path.read_bytes().decode()
    header, *rows = csv.reader(io.StringIO(text, newline=""), strict=True)
    assert text.count("\r\n") == text.count("\n") == text.count("\r") == len(rows) + 1
    assert all(len(row) == len(header) for row in rows)
    return [dict(zip(header, row)) for row in rows]


def made_up(box, *steps, name="trace.json", ending=None, **facts):
    """A make with these children, each given as the `args` of its slice."""
    root = run_of("make", 0, 10 * len(steps) + 10, pid=1, **(ending or {"exit_code": 0}))
    slices = [run_of("cc", 10 * at, 10, **{"id": at + 2, "parent": 1, "pid": at + 2, **args})
              for at, args in enumerate(steps)]
    return box.write(name, json.dumps([metadata(**facts), root, *slices]))


@pytest.fixture
def failed_build(box):
    need("make", "cc")
    box.write("a.c", "int main(void) { return 0; }")
    box.write("b.c", "int b;")
    box.write("Makefile", MAKEFILE)
    box.write("lib/Makefile", "inner:\n\ttouch inner\n")
    trace = box.trace("make", "-j2", status=2, flags=[
        "--metadata", "commit:abc,branch:main,job:linux,repository:team/app,team:core"])
    trace.report = json.loads(box.proctrace("report", trace.path, "-f", "json").stdout)
    trace.start = datetime.datetime.fromisoformat(trace.metadata["start_time"])
    return trace


def test_spans_agree_with_the_report(box, failed_build):
    report, spans = failed_build.report, export(box, failed_build.path)
    build, steps = spans.build, {span["proctrace.id"]: span for span in spans.of_type("step")}
    assert len(spans.spans) == len(report["steps"]) + 1 == 7
    assert build.start / 1e9 == pytest.approx(failed_build.start.timestamp(), rel=0, abs=1e-6)
    assert (build.end - build.start) / 1e9 == report["wall_s"]
    assert build["proctrace.cpu_s"] == report["cpu_s"]
    assert build["proctrace.peak_memory_bytes"] == report["peak_memory_bytes"]
    assert build.failed and build["process.exit.code"] == 2
    assert build["proctrace.metadata.team"] == "core"
    findings = [event for name, event in build.events if name == "proctrace.finding"]
    assert [event["proctrace.message"] for event in findings] == [
        finding["message"] for finding in report["findings"]] != []
    assert build.resource.items() >= {
        "service.name": "build", "host.name": platform.node(), "vcs.ref.head.revision": "abc",
        "vcs.ref.head.name": "main", "vcs.repository.name": "app",
        "cicd.pipeline.task.name": "linux"}.items()
    gains = {step["id"]: step["gain_s"] for step in report["critical_path"]}
    for step in report["steps"]:
        span = steps[step["id"]]
        assert (span.name, span["proctrace.key"]) == (step["name"], step["key"])
        assert (span.start - build.start) / 1e9 == step["start_s"]
        assert (span.end - span.start) / 1e9 == step["wall_s"]
        assert span["proctrace.cpu_s"] == step["cpu_s"]
        assert span["proctrace.max_rss_bytes"] == step["max_rss_bytes"]
        assert span.failed == (step["exit_code"] != 0)
        assert span["proctrace.critical_path"] == (step["id"] in gains)
        assert span.attributes.get("proctrace.gain_s") == gains.get(step["id"])
    (nested,) = (span for span in steps.values() if span.parent != build.id)
    assert nested["process.command_args"] == ["touch", "inner"]
    assert "cd lib" in spans.by_id[nested.parent]["process.command_args"][-1]
    spans.assert_fits_schema()


def test_processes_are_the_slices_and_leave_the_steps_as_they_were(box, failed_build):
    spans = export(box, failed_build.path, "--processes")
    processes = {span["proctrace.id"]: span for span in spans.of_type("process")}
    assert len(processes) == len(failed_build.slices)
    for item in failed_build.slices:
        span = processes[item["id"]]
        assert (span["process.pid"], span["process.command_args"]) == (item["pid"], item["argv"])
        assert span.end - span.start == item.wall_us * 1000
        if item.program == "cc1":
            driver = spans.by_id[span.parent]
            assert driver is processes[item["parent"]] and spans.by_id[driver.parent].type == "step"
    assert [span.raw for span in spans.spans if span.type != "process"] == [
        span.raw for span in export(box, failed_build.path).spans]
    spans.assert_fits_schema()
    keys = {key for span in spans.spans for key in {**span.attributes, **span.resource}}
    assert {key for key in keys if not key.startswith("proctrace.")} <= conventional_names()


def test_rows_agree_with_the_report(box, failed_build):
    report, rows = failed_build.report, table(box, failed_build.path)
    assert len(rows) == len(report["steps"])
    for row, step in zip(rows, report["steps"]):
        for key in "key", "name", "cwd", "command", "exit_code", "max_rss_bytes":
            assert row[key] == str(step[key])
        for key in "start_s", "wall_s", "cpu_s", "weighted_s":
            assert float(row[key]) == step[key]
        assert datetime.datetime.strptime(row["start"], "%Y-%m-%dT%H:%M:%S.%f%z") == (
            failed_build.start + datetime.timedelta(seconds=step["start_s"]))
        assert [row[key] for key in ("host", "repository", "commit", "branch", "job")] == [
            platform.node(), "team/app", "abc", "main", "linux"]
    assert {int(row["step_id"]) for row in rows if row["critical_path"] == "1"} == {
        step["id"] for step in report["critical_path"]}


def test_ids_repeat_for_a_build_and_differ_between_builds(box):
    paths = [box.trace("sh", "-c", "/bin/true; true").path for _ in range(2)]
    first, second = (export(box, path, "--processes") for path in paths)
    assert first.text == export(box, paths[0], "--processes").text
    assert first.build.trace != second.build.trace
    assert not first.by_id.keys() & second.by_id.keys()
    assert table(box, paths[0])[0]["build_id"] != table(box, paths[1])[0]["build_id"]


def test_what_outlives_its_parent_moves_up(box):
    trace = box.write("trace.json", json.dumps([
        metadata(), run_of("make", 0, 100, pid=1),
        run_of("sh", 10, 10, id=2, parent=1, pid=2, exec=True),
        run_of("helper", 15, 10, id=3, parent=2, pid=3),
        run_of("cc", 20, 30, id=4, parent=2, pid=2, in_place=True),
        run_of("server", 30, 70, id=5, parent=4, pid=4, unfinished=True)]))
    spans = export(box, trace, "--processes")
    assert {span.name: spans.by_id[span.parent].type for span in spans.of_type("process")} == {
        "make": "build", "sh": "step", "helper": "step", "cc": "step", "server": "build"}
    assert spans.build.failed and not spans.build["proctrace.complete"]


def test_endings_and_what_was_not_measured(box):
    trace = made_up(box, {"signal": 9}, {"unfinished": True}, {"exit_code": 0, "user_us": 0})
    assert [[row[key] for key in ("ending", "exit_code", "signal", "cpu_s", "max_rss_bytes", "job")]
            for row in table(box, trace)] == [["signal", "", "9", "", "", ""],
                                              ["unfinished", "", "", "", "", ""],
                                              ["exit", "0", "", "0.000000", "", ""]]
    spans = export(box, trace)
    assert [(span.failed, "proctrace.cpu_s" in span.attributes) for span in spans.spans] == [
        (False, True), (True, False), (False, False), (False, True)]
    assert spans.build.start == START_NS
    spans.assert_fits_schema()


def test_a_trace_of_counters_alone(box):
    trace = box.write("trace.json", json.dumps([metadata()]))
    assert len(export(box, trace).spans) == 1 and table(box, trace) == []


def test_the_recorded_traceparent_wins(box):
    trace = box.trace("sh", "-c", "/bin/true; true", env={"TRACEPARENT": PARENT})
    spans = export(box, trace.path, outside=[SPAN_ID], env={"TRACEPARENT": OTHER_PARENT})
    assert (spans.build.trace, spans.build.parent, spans.stderr) == (TRACE_ID, SPAN_ID, "")
    spans.assert_fits_schema()


def test_an_invalid_recorded_traceparent_gives_way(box):
    spans = export(box, made_up(box, traceparent="\x1b[2J"), outside=[SPAN_ID],
                   env={"TRACEPARENT": PARENT})
    assert spans.build.parent == SPAN_ID
    assert "recorded traceparent" in spans.stderr and "\x1b" not in spans.stderr


def test_traceparent_is_parsed_by_w3c_trace_context(box):
    trace = made_up(box, {})
    for text in PARENT, PARENT[:-1] + "0", f" {PARENT}\t", f"cc{PARENT[2:]}", f"01{PARENT[2:]}-x":
        spans = export(box, trace, outside=[SPAN_ID], env={"TRACEPARENT": text})
        assert (spans.build.trace, spans.build.parent, spans.stderr) == (TRACE_ID, SPAN_ID, "")
    alone = export(box, trace, env={"TRACEPARENT": ""})
    assert alone.stderr == ""
    for text in ("00", PARENT[:35], PARENT[:-1], PARENT + "0", PARENT + "-x", PARENT.upper(),
                 f"ff{PARENT[2:]}", f"01{PARENT[2:]}x", PARENT.replace("-", "_"), PARENT[:-1] + "g",
                 PARENT.replace(TRACE_ID, "0" * 32), PARENT.replace(SPAN_ID, "0" * 16)):
        spans = export(box, trace, env={"TRACEPARENT": text})
        assert spans.text == alone.text and "ignored TRACEPARENT" in spans.stderr, text


def shards(box, *facts):
    """Traces in a folder that start a second apart, each with its own metadata."""
    return [made_up(box, {"user_us": 5}, {"exit_code": at}, name=f"shards/{at}.json",
                    ending={"exit_code": at}, start=f"2026-03-01T08:00:0{at}+00:00", **own)
            for at, own in enumerate(facts)]


def test_a_merged_trace_has_a_resource_for_each_host(box):
    hosts = ["one", "two", "one"]
    shards(box, *({"host:name": name, "shard": str(at)} for at, name in enumerate(hosts)))
    spans = export(box, "shards", "--processes")
    box.proctrace("merge", "shards", "-o", "merged.json")
    assert export(box, "merged.json", "--processes").text == spans.text
    assert len(spans.groups) == 2 and spans.build["proctrace.invocations"] == 3
    assert sorted((span.start - START_NS, span.resource["host.name"], span.failed, span.parent,
                   span["proctrace.metadata.shard"], span["proctrace.steps"])
                  for span in spans.of_type("invocation")) == [
        (at * 10**9, name, at > 0, spans.build.id, str(at), 2) for at, name in enumerate(hosts)]
    assert [spans.by_id[span.parent].type for span in spans.of_type("step")] == ["invocation"] * 6
    assert all(span.resource == spans.by_id[span.parent].resource
               for span in spans.spans if span.type in ("step", "process"))
    for limit in [*range(4096, 7000, 211), len(spans.text), len(spans.text) - 1]:
        parts = export(box, "shards", "--processes", "--max-bytes", limit)
        assert max(map(len, parts.lines)) <= limit
        assert (len(parts.lines) == 1) == (limit == len(spans.text))
        assert [(span.raw, span.resource) for span in parts.spans] == [
            (span.raw, span.resource) for span in spans.spans]
    spans.assert_fits_schema()


def test_merged_rows_keep_their_own_build(box):
    paths = shards(box, {"host:name": "one", "job": "a"}, {"host:name": "two", "commit": "c"})
    columns = "build_id", "build_start", "host", "job", "commit", "start", "start_s", "exit_code"
    merged, apart = table(box, "shards"), [row for path in paths for row in table(box, path)]
    assert [[row[key] for key in columns] for row in merged] == [
        [row[key] for key in columns] for row in apart]


def test_each_invocation_goes_under_its_own_traceparent(box):
    shards(box, {}, {"traceparent": PARENT}, {"traceparent": OTHER_PARENT})
    spans = export(box, "shards", outside=[SPAN_ID, "b" * 16])
    assert [(span.trace, span.parent) for span in [spans.build, *spans.of_type("invocation")]] == [
        (TRACE_ID, SPAN_ID), (TRACE_ID, spans.build.id), (TRACE_ID, spans.build.id),
        ("a" * 32, "b" * 16)]


def test_splitting_keeps_every_span_and_fills_requests(box):
    trace = made_up(box, *({"argv": ["cc", "é" * (number % 97)]} for number in range(100)))
    whole = export(box, trace, "--processes")
    assert len(whole.lines) == 1
    size = len(whole.text)
    longest = max(len(json.dumps(span.raw)) for span in whole.spans)
    for limit in size, size - 1, 20000, 4097, 4096:
        parts = export(box, trace, "--processes", "--max-bytes", limit)
        assert [span.raw for span in parts.spans] == [span.raw for span in whole.spans]
        assert all(span.resource == whole.build.resource for span in parts.spans)
        assert max(map(len, parts.lines)) <= limit and (len(parts.lines) == 1) == (limit == size)
        assert all(len(line) > limit - longest for line in parts.lines[:-1])
    parts.assert_fits_schema()


@pytest.mark.parametrize("words", [["é😀\"\x01" * 300_000], ["-Ifolder"] * 250_000, [""] * 500_000],
                         ids=["one word", "many words", "empty words"])
def test_a_huge_command_is_cut_to_fit(box, words):
    trace = made_up(box, {}, {"argv": ["cc", *words], "exit_code": 1}, {})
    for limit, flags in (1_000_000, []), (4096, ["--max-bytes", 4096]):
        spans = export(box, trace, *flags)
        assert 0.98 * limit < max(map(len, spans.lines)) <= limit and "cut 1 " in spans.stderr
        assert ["proctrace.truncated" in span.attributes for span in spans.spans] == [
            False, False, True, False]
        *kept, last = spans.spans[2]["process.command_args"]
        assert kept == ["cc", *words][:len(kept)] and spans.spans[2].failed
        assert last.endswith("...[cut]") and words[0].startswith(last.removesuffix("...[cut]"))
    cell = table(box, trace)[1]["command"]
    assert 31_000 < len(cell.encode()) < 32_767 and cell.endswith("...[cut]")
    spans.assert_fits_schema()


def test_huge_metadata_is_dropped_and_counted(box):
    facts = {key: "\x01" * 5000 for key in ("commit", "branch", "job", "repository")}
    facts |= {f"key{number}": "value" for number in range(300)} | {"k" * 5000: "value"}
    trace = made_up(box, {"exit_code": 1}, ending={"exit_code": 2}, **facts)
    whole, spans = export(box, trace).build, export(box, trace, "--max-bytes", 4096)
    cut = spans.build
    assert max(map(len, spans.lines)) <= 4096 and cut.resource["service.name"] == "build"
    assert cut["proctrace.truncated"] and cut.resource["proctrace.truncated"] and cut.failed
    assert len(cut.attributes) - 1 + cut.raw["droppedAttributesCount"] == len(whole.attributes)
    assert cut.raw["droppedEventsCount"] == len(whole.events) > 0
    spans.assert_fits_schema()


def test_odd_bytes_stay_text(box):
    word = 'a"b\\,\n\r\x1b[2J\u2028é😀'
    trace = box.trace("/bin/true", word, b"\xff").path
    spans = export(box, trace, "--service-name", b"a\xffz")
    assert spans.spans[1]["process.command_args"][1:] == [word, "\ufffd"]
    assert spans.build.resource["service.name"] == "a\ufffdz"
    assert table(box, trace)[0]["command"] == (
        "/bin/true 'a\"b\\,\\n\\x0d\\x1b[2J\\u2028é😀' '\ufffd'")
    spans.assert_fits_schema()


def test_formulas_are_defused(box):
    formulas = [blank + sign + "1+1" for sign in "=+-@＝" for blank in ("", "  ", "\xa0", '"')]
    cells = {text: "'" + text for text in formulas} | {
        "\t=1": "\\t=1", "\r=1": "\\x0d=1", " \n=1": " \\n=1", "a;=1; @b;c": "a;'=1;' @b;c",
        'a",=1': 'a",=1', "a=-1": "a=-1"}
    rows = table(box, made_up(box, *({"cwd": text} for text in cells), branch="=2"))
    assert [row["cwd"] for row in rows] == list(cells.values()) and rows[0]["branch"] == "'=2"


def test_no_header_adds_to_a_table(box):
    trace = made_up(box, {}, {})
    _header, rows = box.proctrace("export", trace, "-f", "csv").stdout.split("\n", 1)
    assert box.proctrace("export", trace, "-f", "csv", "--no-header").stdout == rows != ""


def test_a_folder_gets_a_file_for_each_request_and_loses_stale_ones(box):
    trace, folder = made_up(box, *[{}] * 80), box.dir / "new/requests"
    for flags, output in (["--max-bytes", 4096], f"{folder}/"), ([], folder):
        box.proctrace("export", trace, "-o", output, *flags)
        box.write("new/requests/otlp-notes.json", "mine")
        files = sorted(folder.glob("otlp-0*.json"))
        assert [file.read_text() for file in files] == export(box, trace, *flags).lines
        assert len(files) > 10 if flags else len(files) == 1
        (folder / "otlp-1.json").touch(exist_ok=True)
    box.proctrace("export", trace, "-o", folder)
    assert len(list(folder.iterdir())) == 3


@pytest.mark.parametrize("flags, cause", [
    (["-f", "json"], "use otlp, csv or compile-commands"),
    (["--max-bytes", "4095"], "from 4096"),
    (["--max-bytes", "9999x"], "'9999x'"), (["-f", "csv", "--processes"], "are for --format otlp"),
    (["--no-header"], "is for --format csv"), (["-f", "csv", "-o", "."], "is a folder"),
    (["-o", ""], "is empty")])
def test_wrong_usage(box, flags, cause):
    assert cause in box.proctrace("export", *flags, status=2).stderr


def test_nothing_is_lost_to_a_failure(box):
    trace, old = made_up(box, {}, name="traces/a.json"), box.write("old.csv", "kept")
    before = trace.read_text()
    for source, output in (trace, trace), ("traces", trace), ("traces", "traces/"):
        assert "is the input" in box.proctrace("export", source, "-o", output, status=1).stderr
    assert "absent.json" in box.proctrace("export", "absent.json", "-o", old, status=1).stderr
    assert (trace.read_text(), old.read_text()) == (before, "kept")
    for flags in ["-o", "/dev/full"], ["-o", "/dev/full", "-f", "csv"]:
        assert "No space" in box.proctrace("export", trace, *flags, status=1).stderr
    assert "old.csv" in box.proctrace("export", trace, "-o", "old.csv/a/", status=1).stderr
