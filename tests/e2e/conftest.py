"""Fixtures for the end-to-end tests. PROCTRACE_BUILD names the build under test."""

import functools
import signal
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "scripts"))
pytest.register_assert_rewrite("support")

from support import Sandbox, compile_program  # noqa: E402

pytest_plugins = ["skips", "pages"]

# Under nohup or a script's `&` these are ignored, which the commands under test would inherit.
for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, signal.SIG_DFL)


@pytest.fixture
def box(tmp_path):
    sandbox = Sandbox(tmp_path)
    yield sandbox
    sandbox.close()


@pytest.fixture(params=["trace", "trace_preloaded"], ids=["launcher", "preload"])
def traced(request, box):
    """Runs the test twice, as `box.trace` and as `box.trace_preloaded`."""
    return getattr(box, request.param)


@pytest.fixture(scope="session")
def program(tmp_path_factory):
    """`program("work", "-static")` is the path of programs/work.c compiled with those flags."""

    @functools.cache
    def compiled(name, *flags):
        output = tmp_path_factory.mktemp("program") / name
        compile_program(name, flags, output)
        return output

    return compiled


@pytest.fixture
def act(program):
    """programs/act.c, which uses known amounts of CPU, memory and disk."""
    return program("act")
