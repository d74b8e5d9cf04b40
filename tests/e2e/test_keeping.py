"""Which traces and journals stay in a folder, and which counts as the newest."""

import json
import os
import signal

import pytest

from events import metadata, run_of
from support import LAUNCHER, LIBRARY, PROCTRACE, Trace, wait_for
from trouble import assert_warns, kill_everything, tracing

PRELOAD = {"LD_PRELOAD": LIBRARY}


@pytest.fixture(autouse=True)
def makefile(box):
    box.write("Makefile", "killed:\n\t@kill -9 $$PPID; true\n%:\n\t@/bin/true\nMakefile: ;\n")


def targets(folder):
    return sorted(Trace(path).root["argv"][-1] for path in folder.glob("*.json"))


def old_trace(folder, number):
    """As an automatic build of long ago wrote it, but with today's file time."""
    folder.mkdir(parents=True, exist_ok=True)
    minute, second = divmod(number, 60)
    path = folder / f"make-20200101T00{minute:02}{second:02}Z-{999 - number}.json"
    path.write_text(json.dumps([metadata(f"2020-01-01T00:{minute:02}:{second:02}+00:00"),
                                run_of(f"old{number}", 0, 10)]))
    return path


def test_the_default_folder_loses_its_earliest_builds_whatever_their_file_times(box):
    folder = box.state / "proctrace"
    old = [old_trace(folder, number) for number in range(201)]
    for age, path in enumerate(old):
        os.utime(path, (4e9 - age, 4e9 - age))
    box.run("make", "new", env={**PRELOAD, "PROCTRACE_DIR": None, "XDG_STATE_HOME": box.state})
    assert [path for path in old if not path.exists()] == old[:2]
    assert len(list(folder.iterdir())) == 200


def test_the_newest_trace_is_that_of_the_latest_build(box):
    box.run("make", "new", env=PRELOAD)
    (new,) = box.state.iterdir()
    os.utime(new, (0, 0))
    old_trace(box.state, 1)
    (box.state / "report.json").write_text("{}")
    assert box.proctrace("report", "-f", "json").stdout == box.proctrace(
        "report", new, "-f", "json").stdout


@pytest.mark.parametrize("keep, kept", [
    ("", list("abcd")), ("--keep 2", ["c", "d"]), ("--keep 1K", ["d"]), ("--keep 1G", list("abcd")),
])
def test_keep_bounds_a_folder_that_the_user_chose(box, keep, kept):
    (box.dir / "traces").mkdir()
    mine = box.write("traces/notes.txt", "")
    box.run("sh", "-c", f'eval "$({PROCTRACE} env --dir traces {keep})"; '
                        "make a; make b; make c; make d")
    assert targets(mine.parent) == kept and mine.exists()


@pytest.mark.parametrize("keep", ["0", "-1", "1.5", "many", "5X"])
def test_a_bad_limit_deletes_nothing(box, keep):
    assert keep in box.proctrace("env", "--keep", keep, status=2).stderr
    old = old_trace(box.state, 1)
    box.run("make", "new", env={**PRELOAD, "PROCTRACE_KEEP": keep})
    (new,) = set(box.state.iterdir()) - {old}
    assert old.exists()
    assert_warns(Trace(new), "bad limit")


@pytest.mark.unsanitized
@pytest.mark.parametrize("later", [("make", "new"), (LAUNCHER, "make", "new")],
                         ids=["automatic", "launcher"])
def test_a_later_build_finishes_the_journals_that_were_left(box, later):
    box.run("make", "killed", env=PRELOAD, status=-signal.SIGKILL)
    os.utime(*box.journals(), (0, 0))
    box.run(*later, env=PRELOAD)
    wait_for(lambda: not box.journals(), "the recovery")
    assert "killed" in targets(box.state)
    own = box.dir / "proctrace.json" if later[0] == LAUNCHER else max(box.state.iterdir())
    assert not Trace(own).find("proctrace")


@pytest.mark.parametrize("exists", [False, True], ids=["the same output", "an older trace"])
def test_a_recovery_beside_a_build_takes_no_other_traces_place(box, act, exists):
    output = box.dir / "trace.json"
    if exists:
        old_trace(box.dir, 1).rename(output)
        os.utime(output, (0, 0))
    kill_everything(box.hold(*tracing("launcher", "trace.json"), act, "spawn", act, "hold"))
    os.utime(*box.journals(), (0, 0))
    running = box.dir / "other.json" if exists else output
    assert box.proctrace("recover", "--beside", running, box.state).stdout == ""
    assert box.proctrace("recover").stdout == f"{output}\n"


def test_a_later_trace_with_an_old_file_time_is_not_overwritten(box, act):
    kill_everything(box.hold(*tracing("launcher", "trace.json"), act, "spawn", act, "hold"))
    box.run(*tracing("launcher", "trace.json"), "true", env={"PROCTRACE_DIR": box.dir / "other"})
    os.utime(box.dir / "trace.json", (0, 0))
    assert box.proctrace("recover").stdout == f"{box.dir}/trace-1.json\n"


def test_another_users_journal_is_no_error(box):
    if os.geteuid() != 0:
        pytest.skip("only root can give a file away")
    box.run("make", "new", env=PRELOAD)
    box.run("make", "killed", env=PRELOAD, status=-signal.SIGKILL)
    (journal,) = box.journals()
    os.chown(journal, 65534, 65534)
    assert "another user's" in box.proctrace("recover").stderr
    assert box.proctrace("report").stderr == ""
    assert box.journals() == [journal]


@pytest.mark.unsanitized
@pytest.mark.parametrize("way", ["launcher", "preload"])
@pytest.mark.parametrize("ending, reaped", [("exit", True), ("kill -9 $$", True),
                                            ("kill -9 $$", False)])
def test_a_daemon_that_outlived_its_build_starts_traces_of_its_own(box, way, ending, reaped):
    os.mkfifo(box.dir / "go")
    daemon = "cat go; PROCTRACE_OUTPUT= PROCTRACE_DIR=later make new; touch done"
    first = box.start(*tracing(way, "first.json"), "sh", "-c", f"({daemon}) & {ending}")
    os.waitid(os.P_PID, first.pid, os.WEXITED | (0 if reaped else os.WNOWAIT))
    (box.dir / "go").write_text("")
    wait_for((box.dir / "done").exists, "the later build")
    assert targets(box.dir / "later") == ["new"]


def test_a_file_that_was_saved_beside_a_trace_stays(box):
    trace = old_trace(box.state, 0)
    saved = trace.with_suffix(".report.json")
    saved.write_text("{}")
    box.run("make", "new", env={**PRELOAD, "PROCTRACE_KEEP": "1"})
    assert saved.exists() and not trace.exists()
