"""Helpers for the tests in which something happens to a build."""

import os
import signal
import subprocess

import pytest

from support import LAUNCHER, LIBRARY, TIMEOUT_S

NAMESPACES = ("unshare", "--user", "--map-root-user", "--mount")
PID_NAMESPACE = (*NAMESPACES, "--pid", "--fork", "--mount-proc")

both_ways = pytest.mark.parametrize("way", ["launcher", "preload"])


def tracing(way, output):
    """The words that trace the command after them. A test runner may have signals ignored."""
    words = {
        "launcher": (LAUNCHER, "-q", "--interval=0.01", "-o", output),
        "preload": (f"LD_PRELOAD={LIBRARY}", "PROCTRACE_INTERVAL=0.01",
                    f"PROCTRACE_OUTPUT={output}"),
    }
    return ("env", "--default-signal", *words[way])


def need_to_run(*command):
    """Skips the test where the system refuses this, as containers do with namespaces."""
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        pytest.skip(f"not allowed here: {result.stderr.strip()}")


def kill_everything(process):
    os.killpg(process.pid, signal.SIGKILL)
    process.wait(timeout=TIMEOUT_S)


def children_of(pid):
    with open(f"/proc/{pid}/task/{pid}/children") as file:
        return [int(word) for word in file.read().split()]


def assert_warns(trace, words):
    assert any(words in warning for warning in trace.summary["warnings"]), trace.summary
