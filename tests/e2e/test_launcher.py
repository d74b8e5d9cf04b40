"""proctrace-run ends as its command ended, and leaves everything around it as it was."""

import os
import signal

import pytest

from support import LAUNCHER, LIBRARY, Trace
from terminal import Terminal


@pytest.fixture
def terminal(box):
    with Terminal(box, "bash", "--norc", "--noediting") as opened:
        yield opened


@pytest.mark.parametrize("code", [0, 1, 42, 125, 255])
def test_the_exit_status_is_the_commands(box, code):
    assert box.trace("sh", "-c", f"exit {code}", status=code).summary["exit_code"] == code


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_signals_are_passed_on(box, act, name):
    number = signal.Signals[name]
    process = box.hold(LAUNCHER, act, "hold",
                       preexec_fn=lambda: signal.signal(number, signal.SIG_DFL))
    process.send_signal(number)
    assert process.wait(timeout=60) == -number
    assert Trace(box.dir / "proctrace.json").summary["signal"] == number


def test_ignored_signals_stay_ignored(box):
    script = "trap '' HUP INT PIPE; exec \"$@\" grep -E 'Sig(Ign|Blk)' /proc/self/status"
    plain = box.run("sh", "-c", script, "sh")
    assert box.run("sh", "-c", script, "sh", LAUNCHER, "--").stdout == plain.stdout


@pytest.mark.parametrize("command, status", [("no-such-tool", 127), ("./plain-file", 126)])
def test_a_command_that_cannot_run(box, command, status):
    box.write("plain-file", "")
    (line,) = box.run(LAUNCHER, "--", command, status=status).stderr.splitlines()
    assert command in line
    assert box.journals() == []


@pytest.mark.parametrize("arguments, named", [
    (["--frobnicate", "touch", "ran"], "--frobnicate"),
    (["--interval", "soon", "touch", "ran"], "soon"),
    (["--interval", "nan", "touch", "ran"], "nan"),
    (["--interval=-1", "touch", "ran"], "-1"),
    (["--output"], "--output"),
    (["--"], "command"),
    ([], "command"),
])
def test_wrong_usage_gets_one_line(box, arguments, named):
    result = box.run(LAUNCHER, *arguments, status=125)
    (line,) = result.stderr.splitlines()
    assert named in line.lower()
    assert (result.stdout, list(box.dir.iterdir())) == ("", [])


def test_options_after_the_command_are_the_commands(box):
    assert box.run(LAUNCHER, "echo", "-q", "--help").stdout == "-q --help\n"


def test_proctrace_run_is_the_same_command(box):
    box.proctrace("run", "--", "false", status=1)
    assert Trace(box.dir / "proctrace.json").root.program == "false"


def test_quiet_leaves_only_the_commands_streams(box):
    result = box.trace("sh", "-c", "cat; echo err >&2", flags=["-q"], input="in\n").result
    assert (result.stdout, result.stderr) == ("in\n", "err\n")


def test_the_summary_is_a_few_lines_on_stderr(box, act):
    trace = box.trace("sh", "-c", f"{act} cpu=100; true")
    assert trace.result.stdout == ""
    assert len(trace.result.stderr.splitlines()) <= 15
    for word in ("wall", "cpu", "core", "memory", "act", trace.path.name):
        assert word in trace.result.stderr.lower()


def test_the_trace_before_is_kept(box):
    for word in ("first", "second", "third"):
        box.run(LAUNCHER, "echo", word)
    traces = {path.name: Trace(path).root["argv"][1] for path in box.dir.iterdir()}
    assert traces == {"proctrace.json": "third", "proctrace.old.json": "second"}


@pytest.mark.parametrize("output", ["file/trace.json", "folder"])
def test_an_unwritable_output_is_reported_first_and_the_build_runs(box, output):
    box.write("file", "")
    (box.dir / "folder").mkdir()
    result = box.run(LAUNCHER, "-o", output, "sh", "-c", "echo building >&2; exit 3", status=3)
    before, started, _ = result.stderr.partition("building\n")
    assert started and output in before


def test_a_relative_output_survives_a_change_of_folder(box):
    (box.dir / "sub").mkdir()
    box.run(LAUNCHER, "-o", "out.json", "sh", "-c", "cd sub && exec /bin/true")
    assert Trace(box.dir / "out.json").one("true")["cwd"] == str(box.dir / "sub")


def test_a_nested_launcher_starts_a_trace_of_its_own(box):
    outer = box.trace("sh", "-c", f"{LAUNCHER} -o inner.json sh -c '/bin/true; true'; /bin/false",
                      status=1)
    assert [item.program for item in Trace(box.dir / "inner.json").programs] == ["sh", "true"]
    assert outer.one("proctrace-run")["exit_code"] == 0
    assert outer.one("false")["exit_code"] == 1


def test_the_launcher_works_under_automatic_tracing(box):
    box.write("Makefile", "all:\n\t@/bin/true\n")
    assert len(box.trace("make", env={"LD_PRELOAD": LIBRARY}).programs) == 2
    assert box.automatic_traces() == []


def test_another_preloaded_library_stays(box):
    result = box.trace("cat", "/proc/self/maps", env={"LD_PRELOAD": "libz.so.1"}).result
    assert "libz.so" in result.stdout and "libproctrace.so" in result.stdout


def test_the_jobserver_passes_through(box):
    # The two jobs meet at a FIFO, so they end only if the inner make gets a second token.
    os.mkfifo(box.dir / "pipe")
    box.write("Makefile", f"all:\n\t+@{LAUNCHER} -q -- $(MAKE) a b\n"
                          "a:\n\t@cat pipe\nb:\n\t@echo met >pipe\n")
    result = box.run("make", "-s", "-j2")
    assert (result.stdout, result.stderr) == ("met\n", "")


def test_the_command_has_the_terminal_and_job_control(box, terminal):
    box.write("job", "test -t 0 -a -t 1 -a -t 2 && echo waiting; read x </dev/tty; echo got $x")
    terminal.type(f"{LAUNCHER} -q sh job\n")
    terminal.expect("waiting")
    terminal.type("\x1a")
    terminal.expect("Stopped")
    terminal.type("fg; echo status $?\n")
    terminal.expect("sh job")
    terminal.type("word\n")
    terminal.expect("got word")
    terminal.expect("status 0")
    assert Trace(box.dir / "proctrace.json").summary["exit_code"] == 0


def test_ctrl_c_ends_the_build_and_keeps_the_trace(box, act, terminal):
    terminal.type(f"env --default-signal=INT {LAUNCHER} -q {act} spawn {act} hold\n")
    terminal.expect("ready")
    terminal.type("\x03")
    terminal.expect("prompt>")
    terminal.type("echo status $?\n")
    terminal.expect("status 130")
    trace = Trace(box.dir / "proctrace.json")
    assert (trace.summary["signal"], len(trace.programs)) == (signal.SIGINT, 2)
