"""Helpers for the end-to-end tests. conftest.py has the fixtures, such as `box`, a Sandbox."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness import perfetto, strace
from harness.product import (
    BUILD, LAUNCHER, LIBRARY, PROCTRACE, REFERENCE, REPOSITORY, clean_environment,
)
from harness.trace import Trace

__all__ = [
    "BUILD", "LAUNCHER", "LIBRARY", "MB", "PROCTRACE", "REPOSITORY", "TIMEOUT_S", "Sandbox",
    "Trace", "assert_perfetto_loads", "compile_program", "need", "recorded", "reference",
    "wait_for",
]

MB = 1 << 20
# Only a hang reaches this, however loaded the machine is.
TIMEOUT_S = 120
PROGRAMS = Path(__file__).parent / "programs"


def need(*tools):
    """Skips the test unless all these programs are installed."""
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"{tool} is not installed")


def reference(name):
    """Returns the path of reference data in ../shared, or skips the test."""
    if not (REFERENCE / name).exists():
        pytest.skip(f"../shared/{name} is absent")
    return REFERENCE / name


def recorded(name):
    """Returns the path of a trace that traces/record made, on which load has no effect."""
    return Path(__file__).parent / f"traces/{name}.json.gz"


def wait_for(condition, what="the condition"):
    """Polls until `condition()` is true, and returns its value."""
    deadline = time.monotonic() + TIMEOUT_S
    while not (value := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.005)
    return value


def assert_perfetto_loads(trace):
    """Takes a Trace or a path. Call it last: it skips the test where Perfetto is absent."""
    if reason := perfetto.why_unavailable():
        pytest.skip(reason)
    complaints = perfetto.complaints(getattr(trace, "path", trace))
    assert complaints is None, complaints


def compile_program(name, flags, output):
    """Compiles programs/NAME.c."""
    output.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(
        ["cc", "-std=c11", "-D_GNU_SOURCE", f"-I{REPOSITORY}", "-O1", "-g", "-pthread",
         PROGRAMS / f"{name}.c", *flags, "-o", output],
        check=True,
    )


class Sandbox:
    """A working folder (`dir`), a private PROCTRACE_DIR (`state`) and a clean environment (`env`).

    A command's words may be strings, bytes, paths or numbers. In every method `env` adds to the
    environment (None removes a variable), and other keywords go to subprocess.Popen.
    """

    def __init__(self, scratch):
        self.scratch = scratch
        self.dir = scratch / "work"
        self.dir.mkdir()
        self.env = clean_environment(scratch)
        # In files, a sanitizer's report fails the test whatever status and output it expects.
        # Before LLVM 17, watching __tls_get_addr can crash the leak check after a dlopen.
        self.env["ASAN_OPTIONS"] = f"log_path={scratch}/sanitizer:intercept_tls_get_addr=0"
        self.env["UBSAN_OPTIONS"] = f"log_path={scratch}/sanitizer:print_stacktrace=1"
        self.state = Path(self.env["PROCTRACE_DIR"])
        self._started = []
        self._files = 0

    def write(self, name, text, executable=False):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        if executable:
            path.chmod(0o755)
        return path

    def new_path(self, suffix=".json"):
        """Returns an unused name outside the working folder."""
        self._files += 1
        return self.scratch / f"{self._files}{suffix}"

    def start(self, *command, env=None, **options):
        """Starts a command in its own session. Its group is killed at the end of the test."""
        variables = {**self.env, **(env or {})}
        defaults = dict(
            cwd=self.dir, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
            encoding="utf-8", errors="surrogateescape", start_new_session=True,
        )
        process = subprocess.Popen(
            [word if isinstance(word, bytes) else str(word) for word in command],
            env={name: str(value) for name, value in variables.items() if value is not None},
            **{**defaults, **options},
        )
        self._started.append(process)
        return process

    def run(self, *command, status=0, input=None, **options):
        """Runs a command, which must end with `status` (-N for signal N, None for any)."""
        if input is not None:
            options["stdin"] = subprocess.PIPE
        process = self.start(*command, **options)
        stdout, stderr = process.communicate(input, timeout=TIMEOUT_S)
        assert status in (None, process.returncode), f"status {process.returncode}: {stderr}"
        return subprocess.CompletedProcess(process.args, process.returncode, stdout, stderr)

    def proctrace(self, *arguments, **options):
        return self.run(PROCTRACE, *arguments, **options)

    def trace(self, *command, flags=(), under=(), **options):
        """Traces a command with `proctrace-run FLAGS`. The Trace's `result` is that of `run`."""
        path = self.new_path()
        result = self.run(*under, LAUNCHER, "-o", path, *flags, "--", *command, **options)
        return self._load(path, result)

    def trace_preloaded(self, *command, env=None, **options):
        """Like `trace`, with LD_PRELOAD and PROCTRACE_OUTPUT in place of the launcher."""
        path = self.new_path()
        variables = {"LD_PRELOAD": LIBRARY, "PROCTRACE_OUTPUT": path, **(env or {})}
        return self._load(path, self.run(*command, env=variables, **options))

    def hold(self, *command, **options):
        """Starts a command that runs `act hold`, and returns once that is waiting."""
        process = self.start(*command, stdin=subprocess.PIPE, **options)
        assert process.stdout.readline() == "ready\n"
        return process

    @staticmethod
    def release(process, status=0):
        """Lets a held command go on, and waits for its end."""
        _, stderr = process.communicate(timeout=TIMEOUT_S)
        assert process.returncode == status, stderr

    def wait_for_samples(self):
        """Returns once the only journal, that of an idle build, has had several samples added."""
        (journal,) = wait_for(self.journals, "a journal")
        sizes = set()
        wait_for(lambda: sizes.add(journal.stat().st_size) or len(sizes) > 20, "samples")

    def trace_with_strace(self, *command, **options):
        """Like `trace`, and asserts that the programs are the successful execs strace saw."""
        need("strace")
        log = self.new_path(".strace")
        trace = self.trace(*command, under=strace.strace_prefix(log), **options)
        _launcher, *execs = strace.successful_execs(log)
        assert strace.differences(execs, trace) == []
        return trace

    def automatic_traces(self):
        return [Trace(path) for path in sorted(self.state.glob("*.json"))]

    def journals(self):
        return sorted(self.state.glob("*.journal"))

    def close(self):
        for process in self._started:
            # Once a process is reaped, its id may be someone else's.
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
            with process:
                pass
        reports = [path.read_text(errors="replace") for path in self.scratch.glob("sanitizer.*")]
        assert not reports, "\n".join(reports)

    @staticmethod
    def _load(path, result):
        assert path.exists(), f"no trace was written: {result.stderr}"
        trace = Trace(path)
        trace.result = result
        return trace
