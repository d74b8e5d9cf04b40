"""proctrace top, and reports on builds that run, hang or were cancelled."""

import json
import os
import signal
import termios

import pytest

from support import LAUNCHER, PROCTRACE, TIMEOUT_S, need, wait_for
from terminal import Terminal


def builds(box):
    return json.loads(box.proctrace("top", "--format=json").stdout)["builds"]


def idle_step(box, seconds):
    return wait_for(lambda: [step for build in builds(box) for step in build["running"]
                             if step["idle_s"] > seconds])[0]


@pytest.fixture
def start_hanging(box, act):
    need("make")
    box.write("Makefile", f"all:\n\t@{act} cpu=20\n\t@{act} cpu=100; cat - ; :\n")

    def start(*words):
        return box.start(LAUNCHER, "-q", "make", *words, stdin=-1)

    return start


def test_with_no_build(box):
    assert builds(box) == [] and "No traced build" in box.proctrace("top").stdout


def test_a_blocked_step_and_the_last_run(box, start_hanging):
    box.release(start_hanging())
    running = start_hanging()
    step = idle_step(box, 1)
    (build,) = builds(box)
    assert (build["command"], build["cwd"], build["done_count"]) == ("make", str(box.dir), 1)
    assert build["last_run"]["step_count"] == 2 and len(build["running"]) == 1
    assert open(f"/proc/{step['pid']}/comm").read() == "cat\n"
    assert step["cpu_s"] >= 0.09 and step["rss_bytes"] > 0
    if "pipe_read" in open(f"/proc/{step['pid']}/wchan").read():
        assert step["blocked"] == "blocked reading a pipe"
    text = box.proctrace("top").stdout
    assert "no CPU for" in text and "50% of the steps" in text and "\x1b" not in text
    assert "a build is still running" in box.proctrace("report").stdout
    box.release(running)
    assert builds(box) == []


def test_secrets_are_masked(box, start_hanging):
    start_hanging("API_TOKEN=hunter2hunter2")
    wait_for(lambda: [build for build in builds(box) if "API_TOKEN" in build["command"]])
    assert "hunter2" not in box.proctrace("top").stdout + json.dumps(builds(box))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_hung_build_that_is_cancelled(box, start_hanging, number):
    running = start_hanging()
    wait_for(lambda: "used no CPU" in box.proctrace("report", status=None).stdout, "the stall")
    os.killpg(running.pid, number)
    running.wait(TIMEOUT_S)
    cancelled, stalled = json.loads(box.proctrace("report", "--format=json").stdout)["findings"][:2]
    assert (cancelled["kind"], stalled["kind"]) == ("cancelled", "stalled_step")
    assert number.name in cancelled["message"] and "cat" in stalled["message"]


@pytest.mark.parametrize("key", ["q", "\x03", "\x1a"], ids=["q", "interrupt", "suspend"])
def test_the_terminal_is_restored(box, key):
    with Terminal(box, "dash") as terminal:
        modes = termios.tcgetattr(terminal.fd)
        terminal.type(f"TERM=xterm {PROCTRACE} top\n")
        terminal.expect("No traced build")
        assert termios.tcgetattr(terminal.fd) != modes
        terminal.type(key)
        assert "\x1b[?25h\x1b[?1049l" in terminal.expect("prompt>")
        assert termios.tcgetattr(terminal.fd) == modes
        if key == "\x1a":
            terminal.type("fg\n")
            terminal.expect("No traced build")
            terminal.type("q")
            terminal.expect("prompt>")


def test_a_copy_of_a_running_build_is_not_taken_for_a_killed_one(box, start_hanging):
    start_hanging()
    idle_step(box, 0)
    box.proctrace("merge", *box.journals(), "-o", "copy.json")
    report = json.loads(box.proctrace("report", "copy.json", "--format=json").stdout)
    assert "cancelled" not in [finding["kind"] for finding in report["findings"]]
    assert "cannot judge" in box.proctrace("report", "copy.json", "--fail-on=stale_read",
                                           status=1).stderr


def test_another_projects_build_is_not_mentioned(box, start_hanging):
    other = box.scratch / "other"
    other.mkdir()
    box.run(LAUNCHER, "-q", "true", cwd=other)
    start_hanging()
    idle_step(box, 0)
    assert "still running" not in box.proctrace("report", cwd=other).stdout
