"""Each kind of finding has a build with the problem, and healthy builds get none.

What depends on the machine's state is read from the recordings in traces/, or made by hand in
tests/unit/test_findings.c.
"""

import json
import os
import signal
from pathlib import Path

import pytest

import cgroups
from support import LAUNCHER, MB, TIMEOUT_S, need

TRACES = Path(__file__).parent / "traces"
# The other tests that run at the same time can make these true of any build.
NEIGHBOURS = {"other_load", "cpu_stolen", "cpu_throttled", "io_bound", "memory_pressure"}
two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="needs two cores")


def all_findings(box, trace):
    path = getattr(trace, "path", trace)
    return json.loads(box.proctrace("report", "--format", "json", path).stdout)["findings"]


def findings(box, trace):
    return [finding for finding in all_findings(box, trace) if finding["kind"] not in NEIGHBOURS]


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


def sleepers(count, seconds):
    """Returns the names of that many targets, and their rule."""
    names = " ".join(f"part{i}" for i in range(count))
    return names, f"{names}:\n\tsleep {seconds}; echo > $@\n"


def test_a_healthy_parallel_build_gets_none(box):
    names, rule = sleepers(8, 1)
    assert findings(box, make(box, f"all: {names}\n{rule}", "-j4")) == []


def test_serial_phase(box):
    names, rule = sleepers(4, 0.3)
    trace = make(box, f"app: {names}\n\tcat $^ > $@; sleep 1.5\n{rule}", "-j4")
    found = [f for f in findings(box, trace) if "sleep 1.5" in f["message"] or f["seconds"] >= 1.5]
    assert only(found, "serial_phase")["seconds"] >= 1.5


def test_a_configure_script_is_a_serial_phase_and_its_failed_checks_are_not_failures(box):
    checks = "for i in $(seq 60); do sleep 0.01; ls absent 2> /dev/null; done\n"
    box.write("configure", f"#!/bin/sh\n{checks}exit 0\n", executable=True)
    assert "config.cache" in only(findings(box, box.trace("./configure")), "serial_phase")["advice"]


def test_late_long_step(box):
    names, rule = sleepers(5, 0.6)
    trace = make(box, f"all: {names} long\n{rule}long:\n\tsleep 2.5\n", "-j2")
    finding = only(findings(box, trace), "late_long_step")
    assert "sleep" in finding["message"] and "first" in finding["advice"]
    assert finding["seconds"] > 0.3


@two_cores
def test_idle_cores(box):
    names, rule = sleepers(6, 0.3)
    trace = make(box, f"all: {names}\n{rule}")
    if json.loads(trace.path.read_text())[0]["args"]["host:cores"] < 2:
        pytest.skip("the CPU quota is under two cores")
    finding = only(findings(box, trace), "idle_cores")
    assert "-j" in finding["advice"] and finding["seconds"] > 0.5


def test_too_many_jobs(box, act):
    need("taskset")
    if not Path("/proc/self/schedstat").exists():
        pytest.skip("this kernel does not count waits for a core")
    names = " ".join(f"part{i}" for i in range(16))
    one_core = ("taskset", "-c", min(os.sched_getaffinity(0)))
    trace = make(box, f"all: {names}\n{names}:\n\t{act} cpu=100\n", "-j", under=one_core)
    assert "-j2" in of_kind(findings(box, trace), "too_many_jobs")["advice"]


def test_repeated_command(box, act):
    rules = f"SLOW = $(shell {act} cpu=10)\nall:\n\t@true {'$(SLOW)' * 60}\n"
    finding = of_kind(findings(box, make(box, rules)), "repeated_command")
    assert "act cpu=10 ran 60 times" in finding["message"] and ":=" in finding["advice"]


def test_compiled_twice(box):
    box.write("big.c", "".join(f"int f{i}(int x) {{ return x / {i + 3}; }}\n" for i in range(400)))
    rules = "all: a.o b.o\na.o:\n\tcc -O2 -c big.c -o $@\nb.o:\n\tcc -O2 -fPIC -c ./big.c -o $@\n"
    finding = of_kind(findings(box, make(box, rules, "-j2")), "compiled_twice")
    assert "big.c was compiled 2 times" in finding["message"]


def test_the_failed_step_is_not_the_ignored_one(box):
    box.write("bad.c", "not C\n")
    trace = make(box, "all:\n\t-ls absent\n\tcc -c bad.c\n", status=2)
    assert "bad.c" in only(findings(box, trace), "failed_step")["message"]


def test_an_ignored_failure_in_a_build_that_succeeded(box):
    found = findings(box, make(box, "all:\n\t-ls absent\n"))
    assert "failed_step" not in [finding["kind"] for finding in found]


def test_ctrl_c_is_no_failure(box, act):
    need("make")
    box.write("Makefile", f"all:\n\t@{act} hold\n")
    process = box.hold(LAUNCHER, "-o", "t.json", "make",
                       preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    os.killpg(process.pid, signal.SIGINT)
    process.wait(timeout=TIMEOUT_S)
    assert findings(box, box.dir / "t.json") == []


def hungry_rules(act):
    """One step holds 40 MiB until the other, which wants 100 MiB, is dead."""
    return (
        "all: hog holder\n"
        f"hog:\n\t@until test -s held; do sleep 0.05; done; sleep 0.5; {act} memory=100; "
        "status=$$?; touch over; exit $$status\n"
        f"holder:\n\t@until test -e over; do sleep 0.05; done | {act} memory=40 hold > held\n"
    )


@pytest.mark.parametrize("holds", ["launcher", "command"])
def test_oom_kill(box, act, holds):
    need("make")
    box.write("Makefile", hungry_rules(act))
    with cgroups.memory_limit(128 * MB) as enter:
        if holds == "launcher":
            trace = box.trace("make", "-j2", under=enter, status=2)
        else:
            trace = box.trace(*enter, "make", "-j2", status=2)
    finding = only(findings(box, trace), "oom_kill")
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
    assert "Fewer jobs would not help" in only(findings(box, trace), "oom_kill")["advice"]


def test_oom_kill_in_a_cgroup_that_only_one_step_is_in(box, act):
    with cgroups.memory_limit(48 * MB) as enter:
        trace = box.trace("sh", "-c", '"$@"; exit 1', "sh", *enter, act, "memory=200", status=1)
    assert "not in the trace" in only(findings(box, trace), "oom_kill")["message"]


def test_cpu_throttled(box, act):
    with cgroups.cpu_quota(0.05) as enter:
        trace = box.trace(*enter, act, "cpu=150")
    assert "0.05 cores" in of_kind(all_findings(box, trace), "cpu_throttled")["message"]


@pytest.mark.parametrize("name, kind, words", [
    ("oom", "oom_kill", ["limit is 128 MiB", "Also in memory: act", "-j1"]),
])
def test_recorded_trouble(box, name, kind, words):
    finding = of_kind(all_findings(box, TRACES / f"{name}.json.gz"), kind)
    for word in words:
        assert word in finding["message"] + finding["advice"]
