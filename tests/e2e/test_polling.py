"""Processes that cannot report themselves or that leave the tree, and work done outside it."""

import os
import shutil

import pytest

from support import LAUNCHER, Trace, wait_for
from trouble import assert_warns, both_ways, need_to_run, tracing

NOBODY = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups")


@pytest.fixture
def static(program):
    return program("act", "-static")


def trace_held(box, way, *command):
    process = box.hold(*tracing(way, "trace.json"), *command)
    box.wait_for_samples()
    box.release(process)
    return Trace(box.dir / "trace.json")


def test_a_static_root_with_static_and_dynamic_descendants(box, static, act):
    trace = trace_held(box, "launcher", static, "fork", static, "memory=30", "fork", act, "hold")
    root, middle, leaf = trace.programs
    assert (middle["seen"], leaf["seen"]) == ("poll", "probe")
    assert middle in trace.descendants(root) and leaf in trace.descendants(middle)
    assert middle["max_rss_bytes"] >= 30 << 20
    assert_warns(trace, "2 programs did not load the probe")


@both_ways
def test_a_static_grandchild(box, static, act, way):
    trace = trace_held(box, way, act, "spawn", static, "spawn", static, "cpu=50", "hold")
    assert trace.programs[2]["seen"] == "poll"
    # A poll is recorded when the user or system time has passed a tick of 10 ms.
    assert 25_000 <= trace.programs[2].cpu_us < 100_000
    assert_warns(trace, "did not load the probe")


def test_polling_is_faster_than_sampling_while_a_static_program_lives(box, static):
    process = box.hold(LAUNCHER, "--interval=3600", static, "spawn", static, "hold")
    (journal,) = box.journals()
    command = f"{box.dir}\0{static}\0hold\0".encode()
    wait_for(lambda: command in journal.read_bytes(), "the child's sighting")
    box.release(process)
    assert Trace(box.dir / "proctrace.json").programs[1]["seen"] == "poll"


@both_ways
def test_another_users_processes(box, way):
    need_to_run(*NOBODY, "true")
    trace = trace_held(box, way, "sh", "-c", f"{' '.join(NOBODY)} sh -c 'echo ready; cat; :'; :")
    cat = trace.one("cat")
    assert cat["seen"] == "poll"
    assert cat in trace.descendants(trace.one("setpriv"))
    assert_warns(trace, "another user's")


@both_ways
@pytest.mark.parametrize("flags", [(), ("-static",)], ids=["dynamic", "static"])
def test_a_daemon_stays_under_the_program_that_started_it(box, program, way, flags):
    daemon = f"setsid --fork {program('act', *flags)} memory=30 hold"
    trace = trace_held(box, way, "sh", "-c", f"{daemon} | cat")
    item = trace.one("act")
    assert item in trace.descendants(trace.one("setsid"))
    assert item["max_rss_bytes"] >= 30 << 20
    assert max(trace.counters["build.memory"]) >= 30 << 20


@both_ways
def test_a_daemon_that_outlives_the_build_makes_no_journal(box, act, way):
    os.mkfifo(box.dir / "up")
    daemon = f"setsid --fork sh -c '{act} hold >up; /bin/echo later'"
    process = box.hold(*tracing(way, "trace.json"), "sh", "-c", f"{daemon}; head -n1 up")
    assert process.wait(timeout=60) == 0
    assert Trace(box.dir / "trace.json").one("act")["unfinished"] is True
    assert process.communicate(timeout=60) == ("later\n", "")
    assert list(box.state.iterdir()) == []
    assert [path.name for path in box.dir.glob("*.json")] == ["trace.json"]


@pytest.mark.parametrize("client, server", [
    ("sccache", "sccache server"), ("gradlew", "Gradle daemon"), ("bazel", "Bazel server"),
    ("docker", "Docker daemon"),
])
@pytest.mark.parametrize("kind", ["script", "static"])
def test_work_given_to_a_server_is_warned_of(box, static, client, server, kind):
    if kind == "script":
        box.write(client, "#!/bin/sh\n", executable=True)
    else:
        shutil.copy(static, box.dir / client)
    trace = box.trace("sh", "-c", f"./{client}; ./{client}; :")
    assert sum(server in warning for warning in trace.summary["warnings"]) == 1


def test_naming_a_server_is_not_using_it(box):
    assert box.trace("sh", "-c", "/bin/echo docker sccache; :").summary["warnings"] == []
