"""Builds that handle a request to stop, so that their ending does not show it."""

import json
import os
import signal

import pytest

from support import LAUNCHER, LIBRARY, Trace, wait_for


def findings(box, *words):
    return json.loads(box.proctrace("report", *words, "--format=json").stdout)["findings"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("launched", [True, False], ids=["launcher", "preload"])
def test_a_root_that_exits_from_its_handler_was_cancelled(box, act, launched, number):
    path = box.new_path()
    command = [act, f"exit_on_signal={number:d}", "spawn", act, "hold"]
    if launched:
        running = box.hold(LAUNCHER, "-o", path, *command)
    else:
        running = box.hold(*command, env={"LD_PRELOAD": LIBRARY, "PROCTRACE_OUTPUT": path})
        wait_for(lambda: "State:\tS" in open(f"/proc/{running.pid}/status").read(), "its wait")
    os.killpg(running.pid, number)
    box.release(running, status=2)
    summary = Trace(path).summary
    assert summary["stop_signal"] == number and 0 < summary["stop_us"] <= summary["end_us"]
    box.proctrace("merge", path, box.trace("true").path, "-o", "merged.json")
    for report in (path, "merged.json"):
        cancelled = findings(box, report)[0]
        assert cancelled["kind"] == "cancelled" and number.name in cancelled["message"]
        assert "while act" in cancelled["message"]


def test_a_step_that_handles_the_request_is_not_blamed(box, act):
    running = box.hold(LAUNCHER, "sh", "-c", f"trap : TERM; {act} exit_on_signal=15 hold; exit 2")
    os.killpg(running.pid, signal.SIGTERM)
    box.release(running, status=2)
    kinds = [finding["kind"] for finding in findings(box)]
    assert kinds[0] == "cancelled" and "failed_step" not in kinds


def test_an_ignored_signal_is_no_request(box, act):
    running = box.hold("nohup", LAUNCHER, "sh", "-c", f"{act} hold exit=2; exit 2")
    os.killpg(running.pid, signal.SIGHUP)
    box.release(running, status=2)
    assert findings(box)[0]["kind"] == "failed_step"
