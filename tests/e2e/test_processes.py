"""Every process is in the trace, however it was started, waited for and ended."""

import os
import signal

import pytest

from support import LAUNCHER, Trace

STARTERS = [
    "fork", "vfork", "posix_spawn", "posix_spawnp", "clone", "clone_vm", "syscall", "thread",
]
WAITERS = ["wait", "waitpid", "wait3", "wait4", "waitid", "peek_first", "polling", "no_status"]
EXECS = ["execl", "execle", "execlp", "execv", "execve", "execvp", "execvpe", "fexecve", "execveat"]
EXITS = ["exit", "_exit", "_Exit", "quick_exit", "exit_group"]


@pytest.mark.parametrize("starter", STARTERS)
def test_each_way_to_start_a_process(box, program, act, starter):
    trace = box.trace(program("start"), starter, "waitpid", act, "exit=7")
    root, child = trace.slices
    assert trace.result.stdout == f"{child['pid']} 7\n"
    assert child["parent"] == root["id"]
    assert (child["exe"], child["argv"]) == (str(act), [str(act), "exit=7"])
    assert (child["cwd"], child["exit_code"], child["seen"]) == (str(box.dir), 7, "probe")
    assert root.start_ns <= child.start_ns <= child.end_ns <= root.end_ns


@pytest.mark.parametrize("waiter", WAITERS)
def test_each_way_to_wait_gives_a_killed_childs_signal(box, program, act, waiter):
    trace = box.trace(program("start"), "fork", waiter, act, "signal=9")
    child = trace.one("act")
    assert child["signal"] == 9
    assert trace.result.stdout == f"{child['pid']} {-1 if waiter == 'no_status' else 9}\n"


@pytest.mark.parametrize("function", EXECS)
def test_each_exec_function(box, program, act, function):
    trace = box.trace(program("execute"), function, act, "exit=7", status=7)
    before, after = trace.slices
    assert before["exec"] is True
    assert (after["parent"], after["pid"]) == (before["id"], before["pid"])
    assert (after["exe"], after["argv"]) == (str(act), [str(act), "exit=7"])
    assert after["exit_code"] == trace.summary["exit_code"] == 7
    assert trace.summary["complete"] is True


@pytest.mark.parametrize("function", EXECS)
def test_a_failed_exec_is_no_program_and_keeps_its_error(box, program, function):
    command = (program("execute"), function, box.write("not-executable", ""), "x")
    trace = box.trace(*command, status=1)
    assert [item["exit_code"] for item in trace.slices] == [1]
    assert trace.result.stdout == "Permission denied\n"


@pytest.mark.parametrize("function", ["system", "popen"])
def test_a_command_given_to_the_shell(box, program, act, function):
    trace = box.trace_with_strace(program("execute"), function, act, "exit=7", status=7)
    shell, child = trace.one("sh"), trace.one("act")
    assert (trace.parent(shell), trace.parent(child)) == (trace.root, shell)
    assert child["exit_code"] == 7


@pytest.mark.parametrize("way", EXITS)
def test_each_way_for_a_child_to_exit(box, act, way):
    child = box.trace(act, "spawn", act, f"{way}=3").slices[1]
    assert child["exit_code"] == 3


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL", "SIGABRT", "SIGSEGV"])
def test_a_child_ended_by_a_signal(box, act, name):
    number = signal.Signals[name].value
    child = box.trace(act, "spawn", act, f"signal={number}").slices[1]
    assert child["signal"] == number


def test_a_fork_that_never_execs_has_its_own_slice(box, act):
    root, fork = box.trace(act, "fork_cpu=1").slices
    assert fork.forked and not root.forked
    assert fork["pid"] != root["pid"]
    assert (fork["parent"], fork["exit_code"]) == (root["id"], 5)


def test_hundreds_of_short_processes(box):
    script = "for i in $(seq 100); do /bin/true | cat & done; wait"
    trace = box.trace_with_strace("sh", "-c", script)
    assert len(trace.find("true")) == len(trace.find("cat")) == 100
    assert all(item["exit_code"] == 0 for item in trace.programs)


def test_exe_is_absolute_and_links_are_not_followed(box, act):
    (box.dir / "sub").mkdir()
    (box.dir / "sub/alias").symlink_to(act)
    alias = box.trace("sh", "-c", "cd sub && ./alias; true").one("alias")
    assert os.path.normpath(alias["exe"]) == str(box.dir / "sub/alias")
    assert (alias["argv"], alias["cwd"]) == (["./alias"], str(box.dir / "sub"))


def test_a_script_is_the_program_and_argv_is_the_kernels(box):
    script = box.write("generate", "#!/bin/sh\n", executable=True)
    root = box.trace(script, "x").root
    assert (root["exe"], root["argv"]) == (str(script), ["/bin/sh", str(script), "x"])


def test_a_slice_is_named_for_its_work(box):
    box.write("tcp.c", "int tcp;\n")
    trace = box.trace("gcc", "-O2", "-c", "tcp.c", "-o", "tcp.o")
    assert trace.one("cc1").name == "cc1 tcp.c"


def test_parallel_jobs_get_lanes_and_their_children_nest(box):
    # Opening a FIFO waits for the other end, so the two jobs must overlap.
    os.mkfifo(box.dir / "pipe")
    box.write("Makefile", "all: a b\na:\n\tcat pipe; true\nb:\n\ttee pipe </dev/null; true\n")
    trace = box.trace("make", "-j2")
    jobs = trace.one("cat"), trace.one("tee")
    assert len({trace.root.lane, *(job.lane for job in jobs)}) == 3
    assert all(job.lane == trace.parent(job).lane for job in jobs)


def test_a_survivor_is_unfinished_and_not_waited_for(box, act):
    os.mkfifo(box.dir / "started")
    script = f"exec 3<&0; {act} hold <&3 >started 2>&1 & read line <started; echo $line"
    process = box.hold(LAUNCHER, "--", "sh", "-c", script)
    assert process.wait(timeout=60) == 0
    assert Trace(box.dir / "proctrace.json").one("act")["unfinished"] is True


@pytest.mark.parametrize("starter", ["fork", "vfork", "posix_spawn", "posix_spawnp"])
def test_a_static_program_comes_from_its_parent(box, program, starter):
    static = program("act", "-static")
    trace = box.trace(program("start"), starter, "waitpid", static, "cpu=50", "exit=7")
    root, child = trace.slices
    assert child["seen"] in ("parent", "poll")
    assert (child["parent"], child["exit_code"]) == (root["id"], 7)
    assert child["argv"] == [str(static), "cpu=50", "exit=7"]
    assert child.cpu_us >= 49_000


def test_a_dynamic_child_of_a_static_program_stays_in_the_tree(box, program, act):
    trace = box.trace(act, "spawn", program("act", "-static"), "spawn", "/bin/true")
    assert trace.parent(trace.one("true"))["exe"] == str(program("act", "-static"))


def test_a_static_child_of_a_static_program_is_polled(box, program, act):
    static = program("act", "-static")
    process = box.hold(LAUNCHER, "--interval=0.01", act, "spawn", static, "spawn", static, "hold")
    box.wait_for_samples()
    box.release(process)
    _, outer, inner = Trace(box.dir / "proctrace.json").slices
    assert (inner["seen"], inner["parent"]) == ("poll", outer["id"])
    assert inner["argv"] == [str(static), "hold"]
