"""A journal holds each fact once, and has a limit."""

import pytest

from support import LAUNCHER
from trouble import assert_warns

pytestmark = pytest.mark.unsanitized


def test_a_file_that_is_opened_again_is_recorded_once(box, program):
    reopen = program("reopen")
    script = f"{reopen} 600 50; grep -ao /work/f5[9]9 $PROCTRACE_DIR/*.journal | wc -l"
    trace = box.trace("sh", "-c", script)
    assert trace.result.stdout == "1\n"
    assert len(trace.one("reopen")["outputs"]) == 600


def test_a_redirection_that_is_opened_again_belongs_to_each_child(box):
    trace = box.trace("sh", "-c", "echo > f; sh -c 'echo > f'; seq 3 > f; true")
    assert trace.one("seq")["outputs"] == [str(box.dir / "f")]


def test_past_its_limit_a_journal_takes_only_programs(box, program):
    trace = box.trace("sh", "-c", f"{program('reopen')} 3000 1; seq 3 > late; true",
                      flags=["--journal-limit", "200K"])
    assert 100 < len(trace.one("reopen")["outputs"]) < 3000
    assert trace.one("seq")["exit_code"] == 0 and "outputs" not in trace.one("seq")
    assert_warns(trace, "passed its limit of 200 KiB")


def test_a_full_journal_stops_growing_and_still_tells_how_the_build_ended(box, traced):
    script = "for i in $(seq 600); do /bin/true; done; cat $PROCTRACE_DIR/*.journal | wc -c; exit 3"
    trace = traced("sh", "-c", script, env={"PROCTRACE_JOURNAL_LIMIT": "64K"}, status=3)
    assert int(trace.result.stdout) < 4 * 64 * 1024 + 16 * 1024
    assert trace.summary["exit_code"] == 3
    assert_warns(trace, "so are the last programs")


def test_a_bad_limit_is_refused(box):
    assert "'1K'" in box.run(LAUNCHER, "--journal-limit", "1K", "true", status=125).stderr


def test_a_bad_limit_stops_no_build_once_tracing_is_off(box):
    bad = {"PROCTRACE_JOURNAL_LIMIT": "1K"}
    assert "PROCTRACE_JOURNAL_LIMIT" in box.proctrace("doctor", env=bad, status=1).stdout
    box.run(LAUNCHER, "true", env={**bad, "PROCTRACE_DISABLE": "1"})


def test_a_journal_that_is_read_as_it_is_tells_of_its_limit(box, act):
    box.hold(LAUNCHER, "--journal-limit=100K", "sh", "-c",
             f"for i in $(seq 200); do /bin/true; done; {act} hold")
    assert "passed its limit" in box.proctrace("report", *box.journals()).stdout
