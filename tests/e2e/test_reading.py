"""What reading commands accept, `proctrace cpu` and `proctrace open`."""

import gzip
import http.client
import json
import re
import socket

import pytest

from events import metadata, run_of
from support import PROCTRACE, TIMEOUT_S, recorded, reference, wait_for

UI = "https://ui.perfetto.dev"
EVENTS = [
    metadata(),
    run_of("make", 0, 2000000),
    run_of("cc1", 0, 2000000, id=2, parent=1, user_us=1000000, usage=[[1000000, 750000, 1]]),
]
TEXT = json.dumps(EVENTS)


def busy_ms(box, *arguments, **options):
    shares = json.loads(box.proctrace("cpu", "--format", "json", *arguments, **options).stdout)
    return [period["busy_ns"] / 1e6 for period in shares["periods"]]


@pytest.mark.parametrize("data", [
    gzip.compress(TEXT.encode()),
    json.dumps(EVENTS, indent=2, sort_keys=True).replace("\n", "\r\n").encode("utf-8-sig"),
    json.dumps({"other": [{}], "traceEvents": EVENTS[::-1], "unit": "ms"}).encode(),
    TEXT.replace("1000000", "1e+06").encode(),
    json.dumps(EVENTS + [{**EVENTS[2], "cat": "critical"}, {"ph": "s"}]).encode(),
], ids=["gzip", "pretty", "wrapped", "exponents", "unknown"])
def test_forms_of_one_trace(box, data):
    (box.dir / "proctrace.json").write_bytes(data)
    assert busy_ms(box) == [750, 250]


@pytest.mark.parametrize("name", ["heap", "slow-function", "slow-includes"])
def test_whole_numbers_may_have_a_point(box, name):
    text = gzip.decompress(recorded(name).read_bytes()).decode()
    answers = []
    for number in int, float:
        box.write("t.json", json.dumps(json.loads(text, parse_int=number)))
        answers.append(json.loads(box.proctrace("report", "-fjson", "t.json").stdout))
    assert answers[0] == answers[1]


@pytest.mark.parametrize("data, cause", [
    (b"", "empty"),
    (TEXT.encode("utf-16"), "UTF-16"),
    (b'{"name": "x"}', "traceEvents"),
    (b'[{"ph": "X", "ts": 1}]', "another tool"),
    (json.dumps([metadata(version=2)]).encode(), "newer proctrace"),
    (b"[" * 1000, "64 levels"),
    (gzip.compress(b'["' + b"a" * (65 << 20), 1), "64 MiB"),
    (TEXT.replace("2000000", "1e30").encode(), '"dur"'),
    (2 * TEXT.encode(), "after the end"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_refusals_name_the_file_and_the_cause(box, data, cause):
    (box.dir / "t.json").write_bytes(data)
    message = box.proctrace("cpu", "t.json", status=1).stderr
    assert "'t.json'" in message and cause in message


@pytest.mark.parametrize("command", [
    ["report"], ["whatif"], ["export"], ["diff", "other.json"],
], ids=lambda words: words[0])
def test_no_command_writes_over_the_trace_that_it_reads(box, command):
    trace = box.write("traces/a.json", TEXT)
    box.write("other.json", TEXT)
    (box.dir / "link.txt").symlink_to(trace)
    for source in trace, "traces", "-":
        for output in trace, "link.txt":
            result = box.run("sh", "-c", '"$@" <traces/a.json', "sh", PROCTRACE, *command, source,
                             "-o", output, status=1)
            assert "is the input" in result.stderr and trace.read_text() == TEXT
    for _ in "made", "replaced":
        box.proctrace(*command, "traces", "-o", "traces/answer.json")


def test_diff_spares_the_old_trace_too(box):
    old = box.write("proctrace.old.json", TEXT)
    box.write("proctrace.json", TEXT)
    assert "is the input" in box.proctrace("diff", "-o", old, status=1).stderr
    assert old.read_text() == TEXT


def test_standard_input_and_fractional_periods(box):
    assert busy_ms(box, "-r", "0.8", "-", input=TEXT) == [600, 300, 100]


def test_counters_alone(box):
    sample = {"name": "cpu.user", "ph": "C", "ts": 1000000, "args": {"percent": 15.5}}
    result = box.proctrace("cpu", "-", input=json.dumps([metadata(), sample])[:-1])
    assert " 15.5 %" in result.stdout and "cut short" in result.stderr


def test_slices_of_another_category_alone_get_a_warning(box):
    text = TEXT.replace('"process"', '"Process"')
    assert "were ignored" in box.proctrace("cpu", "-", input=text, status=1).stderr


def test_a_folder_is_merged(box):
    assert "no trace in the folder" in box.proctrace("cpu", ".", status=1).stderr
    box.write("a.json", json.dumps([metadata("2026-03-01T09:00:01+01:00"), *EVENTS[1:]]))
    box.write("b.json", TEXT)
    box.write("c.json", "{}")
    assert busy_ms(box, ".") == [750, 1000, 250]
    assert "c.json" in box.proctrace("cpu", ".").stderr


def test_a_journal_is_read_and_a_killed_build_is_recovered(box, act):
    build = box.hold(PROCTRACE, "run", act, "hold")
    (journal,) = box.journals()
    assert busy_ms(box, journal) and journal.exists()
    box.close()
    assert build.returncode == -9
    assert "recovered" in box.proctrace("cpu").stderr
    assert not box.journals()


@pytest.mark.parametrize("name", ["arm-2.5", "build-2.10", "threads-2.8"])
def test_the_chart_is_the_reference_chart(box, name):
    """Each period's times become slices. They are scaled up, as a trace has no nanoseconds."""
    folder = reference(f"lttng/expected/{name}")
    shares = json.loads((folder / "cpu.json").read_text())
    chart = (folder / "chart-1s.txt").read_text()
    begin = shares["whole"]["begin_ns"]
    events = [metadata(**{"host:cores": shares["cpus"]})]
    for period in shares["periods"]["1s"]:
        start, length = period["begin_ns"] - begin, period["end_ns"] - period["begin_ns"]
        events += [run_of(program, start, length, id=f"{start}{program}", user_us=time)
                   for program, time in period["names"].items()]
    names = ",".join(re.findall("(.*) CPU Usage", chart)[:-1])
    result = box.proctrace("cpu", "-r", 1000, "--names", names, "-", input=json.dumps(events))
    assert re.sub(r"\d\d:.*", "", result.stdout) == re.sub(r"\d\d:.*", "", chart)


def test_rows_end_with_the_local_time(box):
    rows = box.proctrace("cpu", "-", input=TEXT, env={"TZ": "EET-2"}).stdout.splitlines()
    assert rows[2:] == ["█" * 63 + "  37.5 %  10:00:01", "█" * 21 + " " * 44 + "12.5 %  10:00:02"]


def fetch(port, target, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=TIMEOUT_S)
    connection.request("GET", target, headers=headers)
    with connection.getresponse() as reply:
        return reply.status, reply.getheader("Access-Control-Allow-Origin"), reply.read()


def test_open_serves_one_file_to_one_origin(box):
    box.write("a b.json", TEXT)
    browser = box.write("browser", '#!/bin/sh\necho "$1" >new && mv new link\n', executable=True)
    server = box.start(PROCTRACE, "open", "--port", 0, "a b.json", env={"BROWSER": browser})
    link = server.stdout.readline()
    port, target = re.fullmatch(UI + r"/#!/\?url=http://127.0.0.1:(\d+)(/\S+)\n", link).groups()
    wait_for((box.dir / "link").exists, "the browser")
    assert (box.dir / "link").read_text() == link
    assert "in use" in box.proctrace("open", "-n", "--port", port, "a b.json", status=1).stderr
    with socket.create_connection(("127.0.0.1", port)):
        assert fetch(port, "/browser")[0] == 404
        assert fetch(port, target, Host="other.test") == (403, None, b"")
        assert fetch(port, target, Origin="https://other.test") == (403, None, b"")
        assert fetch(port, target, Origin=UI) == (200, UI, TEXT.encode())
    assert server.wait(TIMEOUT_S) == 0
