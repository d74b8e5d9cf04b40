"""The causes that diff names, and the jobs that its gate must not pass."""

import json
import shutil

import pytest

from harness.nightly import write_night
from pages import SECOND, counter
from support import LAUNCHER, LIBRARY, need, wait_for

SOURCES = [f"s{n}" for n in range(3)]


def diff(box, *words, status=0):
    return json.loads(box.proctrace("diff", *words, "--format=json", status=status).stdout)


@pytest.fixture
def build(box):
    need("make", "g++")
    box.write("common.h", "int common();\n")
    for name in SOURCES:
        box.write(f"{name}.cc", f'#include "common.h"\nint {name}() {{ return common(); }}\n')
    box.write("Makefile", f"all: {' '.join(f'{name}.o' for name in SOURCES)}\n\t@$(LAST)\n")
    return lambda *words: box.trace("make", "-B", *words).path


def first_cause(box, old, new):
    cause = diff(box, old, new)["causes"][0]
    return cause["kind"], cause["step_count"], cause["message"]


def test_a_header_that_is_newly_read_is_named_once(box, build):
    old = build()
    box.write("common.h", "#include <regex>\nint common();\n")
    kind, count, message = first_cause(box, old, build())
    assert (kind, count) == ("inputs", 3) and "<regex>, through common.h" in message


def test_a_flag_is_named_once(box, build):
    kind, count, message = first_cause(box, build(), build("CXXFLAGS=-include regex"))
    assert (kind, count) == ("command", 3) and "-include" in message


def test_an_added_step(box, build, act):
    assert first_cause(box, build(), build(f"LAST={act} cpu=900"))[:2] == ("steps", 1)


def test_hits_that_became_misses(box, build):
    need("ccache")
    box.env["CCACHE_DIR"] = box.scratch / "cache"
    box.write("common.h", "#include <string>\nint common();\n")
    cold, warm = (build("CXX=ccache g++") for _ in range(2))
    assert first_cause(box, warm, cold)[:2] == ("cache", 3)


@pytest.fixture
def jobs(box, act):
    """Two jobs that each ran `make one` and `make two`."""
    need("make")
    box.write("Makefile", f"one two:\n\t@{act} cpu=20\nheld:\n\t@{act} hold\n")
    for job in "main", "branch":
        box.run("sh", "-c", "make one; make two",
                env={"LD_PRELOAD": LIBRARY, "PROCTRACE_DIR": box.dir / job})
    assert diff(box, "main", "branch", "--fail-above=1e6")["gate"]["verdict"] == "passed"


def reason(box):
    gate = diff(box, "main", "branch", "--fail-above=1e6", status=1)["gate"]
    assert gate["verdict"] == "unknown"
    return gate["reason"]


@pytest.mark.parametrize("job", ["main", "branch"])
def test_a_job_that_lacks_a_trace_is_not_judged(box, jobs, job):
    trace = min((box.dir / job).glob("*.json"))
    trace.write_text("")
    assert "is empty" in reason(box)
    trace.unlink()
    assert "never" in reason(box)


def test_a_job_that_still_runs_is_not_judged(box, jobs):
    box.hold("make", "held", env={"LD_PRELOAD": LIBRARY, "PROCTRACE_DIR": box.dir / "branch"})
    wait_for(lambda: list(box.dir.glob("branch/*.journal")))
    assert "still running" in reason(box)


def test_two_runs_in_one_folder_are_no_baseline(box, jobs):
    for trace in box.dir.glob("branch/*.json"):
        shutil.copy(trace, box.dir / "main" / f"again-{trace.name}")
    assert "2 times in the old build" in reason(box)


def test_several_baselines_count_by_their_median(box):
    for night, seconds in enumerate([10, 30, 11, 12, 13]):
        write_night(box.dir / f"{night}.json", night, {"a": seconds})
    box.write("empty.json", "")
    olds = ["0.json", "1.json", "empty.json", "2.json"]
    answer = diff(box, *olds, "3.json", "--fail-above=10")
    assert [round(answer["baseline"][key]) for key in ("lowest", "median", "highest")] == [
        10, 11, 30]
    assert ["left_out" in run for run in answer["baseline_runs"]] == [False, False, True, False]
    diff(box, *olds, "4.json", "--fail-above=10", status=3)


@pytest.mark.parametrize("busy_percent, flags, status", [(100, None, 0), (50, None, 3),
                                                         (100, {"s0": "-O2"}, 3)])
def test_only_a_busy_machine_excuses_steps_that_all_slowed(box, busy_percent, flags, status):
    for name, seconds in ("old.json", 1), ("new.json", 1.2):
        path = box.dir / name
        write_night(path, 0, {f"s{n}": seconds for n in range(10)}, flags if seconds > 1 else None)
        first, *events, summary = json.loads(path.read_text())
        first["args"]["host:machine_cores"] = 2
        summary["args"].update(files=True, reads=True)
        load = [counter("cpu.user", "percent", at * SECOND, busy_percent) for at in range(13)]
        path.write_text(json.dumps([first, *events, *load, summary]))
    diff(box, "old.json", "new.json", "--fail-above=10", status=status)


def write_busy(box, name, seconds, busy_percent, stretch=1, make_us=1000):
    """Ten steps that each take that long, with `stretch` times their wall time."""
    path = box.dir / name
    write_night(path, 0, {f"s{n}": seconds for n in range(10)})
    first, *events, summary = json.loads(path.read_text())
    first["args"]["host:machine_cores"] = 2
    summary["args"].update(files=True, reads=True)
    events[0]["dur"] *= stretch
    events[0]["args"]["user_us"] = make_us
    load = [counter("cpu.user", "percent", at * SECOND, busy_percent)
            for at in range(round(10 * seconds * stretch) + 1)]
    path.write_text(json.dumps([first, *events, *load, summary]))


@pytest.mark.parametrize("old_percent, seconds, make_us, status", [
    (50, 1.4, 1000, 0), (100, 1.2, 1000, 0), (100, 1.4, 1000, 3), (100, 1.4, 1300, 0)])
def test_a_machine_that_is_always_busy_excuses_less(box, old_percent, seconds, make_us, status):
    write_busy(box, "old.json", 1, old_percent)
    write_busy(box, "new.json", seconds, 100, make_us=make_us)
    diff(box, "old.json", "new.json", "--fail-above=10", status=status)


def test_a_busy_machine_does_not_excuse_a_worse_schedule(box):
    write_busy(box, "old.json", 1, 50)
    write_busy(box, "new.json", 1, 100, stretch=3)
    diff(box, "old.json", "new.json", "--fail-above=10", "--metric=wall", status=3)


def edit(path, change):
    events = json.loads(path.read_text())
    change(events)
    path.write_text(json.dumps(events))


def test_another_command_or_missing_cpu_time_does_not_pass(box):
    write_night(box.dir / "main", 0, {"a": 5, "b": 5})
    write_night(box.dir / "branch", 1, {"c": 1})
    diff(box, "main", "branch", "--fail-above=10")
    edit(box.dir / "branch", lambda events: events[1]["args"].update(argv=["make", "clean"]))
    assert "another command" in reason(box)
    write_night(box.dir / "branch", 1, {"a": 2, "b": 2})
    edit(box.dir / "branch", lambda events: events[-1]["args"].update(cpu_attributed=0.4))
    assert "lacks much" in reason(box)


def test_a_job_that_stopped_above_the_limit_exceeds_it(box):
    for job, seconds in ("main", 1), ("branch", 5):
        write_night(box.dir / job / "make.json", 0, {"a": seconds})
    write_night(box.dir / "main/test.json", 1, {"t": 1})
    edit(box.dir / "main/test.json", lambda events: events[1]["args"].update(argv=["make", "test"]))
    edit(box.dir / "branch/make.json", lambda events: events[-1]["args"].update(exit_code=2))
    diff(box, "main", "branch", "--fail-above=10", status=3)
    assert "failed" in reason(box)


def test_a_build_that_still_runs_is_not_judged_even_above_the_limit(box, act):
    write_night(box.dir / "main.json", 0, {"a": 0.001})
    box.hold(LAUNCHER, act, "cpu=100", "spawn", act, "hold")
    (journal,) = box.journals()
    wait_for(lambda: diff(box, "main.json", journal)["new"]["cpu_s"] > 0.05)
    assert diff(box, "main.json", journal, "--fail-above=10", status=1)["gate"]["verdict"] == (
        "unknown")


def test_a_folder_of_runs_is_a_baseline(box):
    for night, seconds in enumerate([10, 30, 11]):
        write_night(box.dir / f"kept/run-{night}/make.json", night, {"a": seconds})
    write_night(box.dir / "new.json", 3, {"a": 13})
    assert round(diff(box, "kept", "new.json", "--fail-above=10", status=3)
                 ["baseline"]["median"]) == 11


def test_a_flag_that_a_script_passes_is_named(box, build):
    box.write("compile", 'exec >&2; g++ $EXTRA "$@"; true\n')
    old = build("CXX=sh compile")
    box.env["EXTRA"] = "-include regex"
    kind, count, message = first_cause(box, old, build("CXX=sh compile"))
    assert (kind, count) == ("command", 3) and "-include" in message


def test_a_step_that_kept_pace_with_the_others_is_no_cause(box):
    times = {f"s{n}": 1 for n in range(10)}
    write_night(box.dir / "old.json", 0, times)
    write_night(box.dir / "new.json", 1, dict.fromkeys(times, 1.2), {"s0": "-Wall"})
    assert "command" not in [cause["kind"] for cause in diff(box, "old.json", "new.json")["causes"]]
