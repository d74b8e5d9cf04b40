"""A build that is interrupted, killed or crashes still gets its trace."""

import os
import random
import signal
import subprocess

import pytest

from harness.stress import Killing, concurrent_builds, killed_build
from support import LAUNCHER, TIMEOUT_S, Trace, need, wait_for
from trouble import assert_warns, both_ways, children_of, tracing


def hold_build(box, act, way, tool):
    """Starts a build whose first job has ended and whose second waits."""
    need(tool)
    box.write("Makefile", f"all:\n\t@/bin/true\n\t@{act} hold\n")
    # ninja gives a job neither our input nor our output.
    box.write("build.ninja",
              f"rule r\n  command = /bin/true; exec {act} hold <in >out\nbuild all: r\n")
    command = (*tracing(way, "trace.json"), tool)
    if tool == "make":
        return box.hold(*command)
    os.mkfifo(box.dir / "in")
    out = box.write("out", "")
    with open(box.dir / "in", "r+b", buffering=0) as fifo:
        process = box.start(*command)
        wait_for(out.read_text, "the job")
        process.stdin = os.fdopen(os.dup(fifo.fileno()), "wb")
    return process


def root_under(launcher):
    """The launcher's first child is the witness."""
    return children_of(launcher.pid)[-1]


@both_ways
@pytest.mark.parametrize("tool", ["make", "ninja"])
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["root", "group"])
@pytest.mark.unsanitized
def test_an_interrupted_build_names_what_was_running(box, act, way, tool, name, send):
    number = signal.Signals[name]
    process = hold_build(box, act, way, tool)
    send(process.pid, number)
    if tool == "make" and send is os.kill and name != "SIGTERM":
        # make passes only SIGTERM on, and waits for its jobs.
        root = root_under(process) if way == "launcher" else process.pid
        wait_for(lambda: not catches(root, number), "make's handler")
        process.stdin.close()
    status = process.wait(timeout=TIMEOUT_S)

    trace = Trace(box.dir / "trace.json")
    if status < 0:
        assert trace.summary["signal"] == -status == number
    else:
        # ninja exits. So does make, traced or not, when its handler interrupts its own wait.
        assert trace.summary["exit_code"] == status > 0
    assert trace.summary["complete"] is True
    assert trace.one("true")["exit_code"] == 0
    assert trace.one("act", "hold") in trace.descendants(trace.root)
    assert box.journals() == []


def catches(pid, number):
    with open(f"/proc/{pid}/status") as status:
        (mask,) = (line.split()[1] for line in status if line.startswith("SigCgt"))
    return int(mask, 16) >> (number - 1) & 1


@pytest.mark.parametrize("name", ["SIGKILL", "SIGSEGV", "SIGABRT"])
def test_the_launcher_outlives_its_root(box, act, name):
    number = signal.Signals[name]
    process = hold_build(box, act, "launcher", "make")
    os.kill(root_under(process), number)
    assert process.wait(timeout=TIMEOUT_S) == -number
    trace = Trace(box.dir / "trace.json")
    assert (trace.summary["signal"], trace.summary["complete"]) == (number, True)
    assert trace.one("act")["unfinished"] is True
    assert box.journals() == []


def test_the_root_outlives_its_launcher(box, act):
    process = hold_build(box, act, "launcher", "make")
    process.kill()
    process.wait(timeout=TIMEOUT_S)
    assert "still running" in box.proctrace("recover").stderr
    box.release(process, status=-signal.SIGKILL)
    trace = Trace(box.dir / "trace.json")
    assert trace.summary["exit_code"] == trace.one("act")["exit_code"] == 0
    assert box.journals() == []


def test_a_preloaded_root_with_no_handler_leaves_its_journal(box, act):
    process = box.hold(*tracing("preload", "trace.json"), act, "spawn", act, "hold")
    os.killpg(process.pid, signal.SIGTERM)
    box.release(process, status=-signal.SIGTERM)
    box.proctrace("recover")
    trace = Trace(box.dir / "trace.json")
    assert trace.slices[1]["unfinished"] is True
    assert_warns(trace, "the end of the build was not seen")


@pytest.mark.parametrize("send", [os.kill, os.killpg], ids=["launcher", "group"])
@pytest.mark.parametrize("prefix", [(), ("setsid",)], ids=["same-group", "own-group"])
def test_a_signal_reaches_the_root_exactly_once(box, program, send, prefix):
    process = box.hold(LAUNCHER, "-q", *prefix, program("count_signals"))
    for number in (signal.SIGTERM, *[signal.SIGRTMIN] * 5):
        send(process.pid, number)
        assert process.stdout.readline() == f"{number:d}\n"
    process.send_signal(signal.SIGRTMIN + 1)
    assert process.stdout.read() == ""
    box.release(process)


@pytest.mark.unsanitized
def test_a_group_signal_from_before_the_root_existed_is_passed_on(box, act):
    need("strace")
    # The launcher makes a pipe between starting the witness and the root. It is stopped there.
    stop = ("strace", "-qq", "-o", "log", "-e", "trace=pipe2", "-e", "inject=pipe2:signal=STOP")
    log = box.write("log", "")
    process = box.start(*stop, "setsid", *tracing("launcher", "trace.json"), act, "hold",
                        stdin=subprocess.PIPE)
    wait_for(lambda: "stopped by SIGSTOP" in log.read_text(), "the launcher to stop")
    (launcher,) = children_of(process.pid)
    os.killpg(launcher, signal.SIGTERM)
    os.kill(launcher, signal.SIGCONT)
    assert process.wait(timeout=TIMEOUT_S) == -signal.SIGTERM
    assert Trace(box.dir / "trace.json").summary["signal"] == signal.SIGTERM


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.unsanitized
def test_a_build_killed_at_a_random_moment(tmp_path, seed):
    assert killed_build(tmp_path, Killing.choose(random.Random(seed))).slices


@pytest.mark.unsanitized
def test_concurrent_builds_share_a_folder(tmp_path):
    assert len(concurrent_builds(tmp_path, 5)) == 5
