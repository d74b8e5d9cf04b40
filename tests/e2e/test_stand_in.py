"""A static root in automatic mode: it is traced, and behaves as it would untraced."""

import os
import shutil
import signal

import pytest

from support import LIBRARY, PROCTRACE, TIMEOUT_S, Trace, wait_for
from terminal import Terminal

PRELOAD = {"LD_PRELOAD": LIBRARY}
SWITCH_ON = f'eval "$({PROCTRACE} env)"'


@pytest.fixture(autouse=True)
def ninja(box, program):
    (box.dir / "bin").mkdir()
    box.env["PATH"] = f"{box.dir}/bin:{box.env['PATH']}"
    box.env["XDG_STATE_HOME"] = box.scratch / "default"
    return shutil.copy(program("act", "-static"), box.dir / "bin/ninja")


def only_trace(box):
    (path,) = box.state.iterdir()
    return Trace(path)


def is_running(pid):
    try:
        with open(f"/proc/{pid}/stat") as file:
            return file.read().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


@pytest.mark.parametrize("parent", ["env", "sh -c '\"$@\"; exit' sh", "act spawn"])
def test_its_parents_probe_hands_it_over(box, act, ninja, parent):
    box.env["PATH"] += f":{act.parent}"
    result = box.run("sh", "-c", f"{parent} {ninja} spawn {act} exit=0", env=PRELOAD)
    trace = only_trace(box)
    assert (result.stdout, result.stderr) == ("", "")
    assert [item.program for item in trace.programs] == ["ninja", "act"]
    assert trace.summary["exit_code"] == 0


@pytest.mark.parametrize("shell", ["sh", "bash"])
def test_env_covers_its_own_shell_and_leaves_the_path_of_others(box, shell):
    script = f"{SWITCH_ON}; {SWITCH_ON}; ninja spawn /usr/bin/printenv PATH; printenv PATH"
    result = box.run(shell, "-c", script)
    assert (result.stdout, result.stderr) == (f"{box.env['PATH']}\n" * 2, "")
    assert only_trace(box).root["argv"] == ["ninja", "spawn", "/usr/bin/printenv", "PATH"]


@pytest.mark.parametrize("change", ["unset LD_PRELOAD", "export PROCTRACE_DISABLE=1"])
def test_a_shim_only_runs_the_tool_once_tracing_is_off(box, change):
    script = f"{SWITCH_ON}; {change}; ninja spawn /bin/echo built"
    assert box.run("sh", "-c", script).stdout == "built\n"
    assert list(box.state.iterdir()) == []


@pytest.mark.parametrize("action, status", [("exit=7", 7), ("signal=15", -15)])
def test_it_ends_as_it_would_and_leaves_nothing_if_it_started_nothing(box, action, status):
    box.run("env", "--default-signal", "ninja", action, env=PRELOAD, status=status)
    assert list(box.state.iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["TERM", "KILL"])
def test_a_signal_to_its_pid_reaches_it(box, number):
    process = box.hold("env", "--default-signal", "ninja", "spawn", "/bin/sh", "-c",
                       "echo ready; echo $PPID >pid.new; mv pid.new pid; read line", env=PRELOAD)
    wait_for((box.dir / "pid").exists)
    pid = int((box.dir / "pid").read_text())
    process.send_signal(number)
    assert process.wait(timeout=TIMEOUT_S) == -number
    wait_for(lambda: not is_running(pid), "the command's end")


def test_it_has_the_terminal_and_job_control(box):
    box.write("job", "echo waiting; read word; echo got $word\n")
    with Terminal(box, "bash", "--norc") as terminal:
        terminal.type(f"{SWITCH_ON}; ninja spawn /bin/sh job\n")
        terminal.expect("waiting")
        terminal.type("\x1a")
        terminal.expect("Stopped")
        terminal.type("fg; echo status $?\n")
        terminal.expect("/bin/sh job")
        terminal.type("word\n")
        terminal.expect("got word")
        terminal.expect("status 0")
    assert only_trace(box).summary["exit_code"] == 0


def test_a_root_that_becomes_a_static_tool_keeps_its_trace(box, ninja):
    box.write("go", f"#!/bin/sh\n/bin/true\nexec {ninja} exit=5\n", executable=True)
    box.run("./go", env=PRELOAD, status=5)
    trace = only_trace(box)
    assert [item.program for item in trace.slices] == ["go", "true", "ninja"]
    assert trace.summary["exit_code"] == trace.one("ninja")["exit_code"] == 5


def test_inside_a_build_it_is_a_part_of_it_and_is_found_before_the_next_sample(box, ninja):
    loop = f"until [ -e stop ]; do ninja spawn {ninja} cpu=20; done"
    process = box.start("make", "-f/dev/null", f"--eval=all: ; {loop}",
                        env={**PRELOAD, "PROCTRACE_INTERVAL": 3600})
    (journal,) = wait_for(box.journals)
    wait_for(lambda: f"{box.dir}\0{ninja}\0cpu=20\0".encode() in journal.read_bytes())
    box.write("stop", "")
    box.release(process)
    assert {item["seen"] for item in only_trace(box).find("ninja")} == {"parent", "poll"}


def test_it_runs_untraced_if_no_journal_can_be_made(box):
    nowhere = dict.fromkeys(("PROCTRACE_DIR", "XDG_STATE_HOME", "TMPDIR"), "/dev/null/folder")
    result = box.run("env", "ninja", "spawn", "/bin/echo", "built", env={**PRELOAD, **nowhere})
    assert (result.stdout, result.stderr) == ("built\n", "")


def test_env_says_where_there_is_no_way_in(box, ninja):
    assert box.proctrace("env").stderr == ""
    nowhere = dict.fromkeys(("XDG_STATE_HOME", "TMPDIR"), "/dev/null/folder")
    assert "starts no trace when this shell runs it" in box.proctrace("env", env=nowhere).stderr
    os.chmod(ninja, 0o4755)
    assert f"{ninja} is set-user-ID" in box.proctrace("env").stderr
