"""Each kind of finding has a build with the problem, and healthy builds get none.

The builds are recordings, on which every finding can be checked whatever else the machine runs.
A live build is here to show that the facts get recorded, and load can add findings to it.
"""

import json
import os
import signal
from pathlib import Path

import pytest

import cgroups
from support import LAUNCHER, MB, TIMEOUT_S, need, recorded


def findings(box, trace):
    path = getattr(trace, "path", trace)
    return json.loads(box.proctrace("report", "--format", "json", path).stdout)["findings"]


def failures(box, trace):
    return [found for found in findings(box, trace) if found["kind"] in ("oom_kill", "failed_step")]


def of_kind(found, kind):
    matches = [finding for finding in found if finding["kind"] == kind]
    assert len(matches) == 1, found
    assert matches[0]["advice"]
    return matches[0]


def only(found, kind):
    assert len(found) == 1, found
    return of_kind(found, kind)


def make(box, rules, *flags, **options):
    need("make")
    box.write("Makefile", rules)
    return box.trace("make", *flags, **options)


@pytest.mark.parametrize("name", ["healthy-busy", "healthy-waiting"])
def test_a_healthy_build_gets_none(box, name):
    assert findings(box, recorded(name)) == []


@pytest.mark.parametrize("name, kind, words", [
    ("interrupted", "cancelled", ["SIGINT", "sleep 2.5"]),
    ("serial", "serial_phase", ["ran alone"]),
    ("configure", "serial_phase", ["config.cache"]),
    ("late", "late_long_step", ["sleep", "first"]),
    ("apart-j1", "idle_cores", ["-j2"]),
    ("failed", "failed_step", ["bad.c"]),
    ("oom", "oom_kill", ["limit is 128 MiB", "Also in memory: act", "-j1"]),
])
def test_a_build_with_one_problem_gets_that_finding_alone(box, name, kind, words):
    finding = only(findings(box, recorded(name)), kind)
    for word in words:
        assert word in finding["message"] + finding["advice"]


# These follow from the sleeps in traces/record.
@pytest.mark.parametrize("name, seconds", [
    ("serial", 1.5),
    ("late", (2 * 0.6 + 2.5) - 5 * 0.6),
    ("apart-j1", 2 * 0.2),
])
def test_the_seconds_at_stake(box, name, seconds):
    (finding,) = findings(box, recorded(name))
    assert finding["seconds"] == pytest.approx(seconds, rel=0.05)


def test_too_many_jobs(box, act):
    need("taskset")
    if not Path("/proc/self/schedstat").exists():
        pytest.skip("this kernel does not count waits for a core")
    names = " ".join(f"part{i}" for i in range(16))
    one_core = ("taskset", "-c", min(os.sched_getaffinity(0)))
    trace = make(box, f"all: {names}\n{names}:\n\t{act} cpu=100\n", "-j", under=one_core)
    assert "-j2" in of_kind(findings(box, trace), "too_many_jobs")["advice"]


def test_repeated_command(box):
    finding = only(findings(box, recorded("repeated")), "repeated_command")
    assert "act cpu=10 ran 60 times" in finding["message"] and ":=" in finding["advice"]


def test_compiled_twice(box):
    box.write("big.c", "".join(f"int f{i}(int x) {{ return x / {i + 3}; }}\n" for i in range(400)))
    rules = "all: a.o b.o\na.o:\n\tcc -O2 -c big.c -o $@\nb.o:\n\tcc -O2 -fPIC -c ./big.c -o $@\n"
    finding = of_kind(findings(box, make(box, rules, "-j2")), "compiled_twice")
    assert "big.c was compiled 2 times" in finding["message"]


def test_a_source_is_known_behind_a_link_and_in_a_response_file(box):
    box.write("big.c", "".join(f"int f{i}(int x) {{ return x / {i + 3}; }}\n" for i in range(400)))
    (box.dir / "alias").symlink_to(".")
    box.write("words", "-O2 -c alias/big.c -o b.o")
    trace = make(box, "all:\n\tcc -O2 -c big.c\n\tcc @words\n")
    assert "big.c was compiled 2" in of_kind(findings(box, trace), "compiled_twice")["message"]


def test_a_shell_call_is_told_from_a_recipe(box):
    trace = make(box, "all:\n\tuname $(shell expr 1 : 2 2>&1 | tr 0 ' ')\n")
    children = [item for item in trace.slices if item.args.get("parent") == 1]
    assert [item.args.get("piped", False) for item in children] == [True, False]


def test_the_failed_step_is_not_the_ignored_one(box):
    box.write("bad.c", "not C\n")
    trace = make(box, "all:\n\t-ls absent\n\tcc -c bad.c\n", status=2)
    assert "bad.c" in only(failures(box, trace), "failed_step")["message"]


def test_a_crash_that_a_test_expected_is_not_blamed(box, act):
    box.write("check", f"sh -c '{act} signal=6; true'; exit 1\n")
    trace = make(box, "all:\n\tsh check\n", status=2)
    assert "exit code 1" in only(failures(box, trace), "failed_step")["message"]


def test_an_ignored_failure_in_a_build_that_succeeded(box):
    assert failures(box, make(box, "all:\n\t-ls absent\n")) == []


def test_ctrl_c_is_no_failure(box, act):
    need("make")
    box.write("Makefile", f"all:\n\t@{act} hold\n")
    process = box.hold(LAUNCHER, "-o", "t.json", "make",
                       preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    os.killpg(process.pid, signal.SIGINT)
    process.wait(timeout=TIMEOUT_S)
    assert failures(box, box.dir / "t.json") == []


@pytest.mark.parametrize("holds", ["launcher", "command"])
def test_oom_kill(box, act, holds):
    """One step holds 40 MiB until the other, which wants 100 MiB, is dead."""
    need("make")
    box.write("Makefile", "all: hog holder\n"
              f"hog:\n\t@exec 3>alive <go; {act} memory=100; exit $$?\n"
              f"holder:\n\t@{act} memory=40 hold <alive\n")
    for name in ("alive", "go"):
        os.mkfifo(box.dir / name)
    launcher = (LAUNCHER, "--interval=0.01", "-o", "t.json", "--")
    with cgroups.memory_limit(128 * MB) as enter:
        prefix = (*enter, *launcher) if holds == "launcher" else (*launcher, *enter)
        process = box.hold(*prefix, "make", "-j2")
        try:
            box.wait_for_samples()
        finally:
            box.write("go", "")
        box.release(process, status=2)
    finding = only(failures(box, box.dir / "t.json"), "oom_kill")
    assert finding["message"].startswith("act") and "limit is 128 MiB" in finding["message"]
    assert "-j1" in finding["advice"]


@pytest.mark.parametrize("holds", ["launcher", "command"])
def test_oom_kill_of_the_root_within_one_interval(box, act, holds):
    options = dict(flags=["--interval", 60], status=-signal.SIGKILL)
    with cgroups.memory_limit(48 * MB) as enter:
        if holds == "launcher":
            trace = box.trace(act, "memory=200", under=enter, **options)
        else:
            trace = box.trace(*enter, act, "memory=200", **options)
    assert "Fewer jobs would not help" in only(failures(box, trace), "oom_kill")["advice"]


def test_oom_kill_in_a_cgroup_that_only_one_step_is_in(box, act):
    with cgroups.memory_limit(48 * MB) as enter:
        trace = box.trace("sh", "-c", '"$@"; exit 1', "sh", *enter, act, "memory=200", status=1)
    assert "not in the trace" in only(failures(box, trace), "oom_kill")["message"]


def test_cpu_throttled(box, act):
    with cgroups.cpu_quota(0.05) as enter:
        trace = box.trace(*enter, act, "cpu=150")
    assert "0.05 cores" in of_kind(findings(box, trace), "cpu_throttled")["message"]
