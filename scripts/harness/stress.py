"""Many builds at once, and builds killed at random moments. Each must give exactly one trace."""

import contextlib
import os
import random
import signal
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness.product import LAUNCHER, LIBRARY, PROCTRACE, clean_environment
from harness.trace import Trace, require

TIMEOUT_S = 120
JOBS = 12
# The job `started` tells that the build has begun. `last` lasts as long as standard input.
MAKEFILE = f"""\
jobs := $(addprefix job,{" ".join(str(number) for number in range(JOBS))})
last: $(jobs) ; @cat
started: ; @touch $@
$(jobs): started ; @sh -c 'sleep 0.01; ls | wc -l' $(BUILD) >/dev/null
"""


@dataclass(frozen=True)
class Killing:
    launcher: bool
    signal: signal.Signals
    to_group: bool
    delay_s: float
    # The build is let go first, so that the signal can land while the trace is being written.
    near_end: bool

    @staticmethod
    def choose(chance: random.Random) -> "Killing":
        signals = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGSEGV, signal.SIGKILL]
        return Killing(
            launcher=chance.random() < 0.5,
            signal=chance.choices(signals, weights=[1, 1, 1, 1, 3])[0],
            to_group=chance.random() < 0.6,
            delay_s=chance.uniform(0, 0.12),
            near_end=chance.random() < 0.3,
        )


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        require(time.monotonic() < deadline, f"timed out waiting for {what}")
        time.sleep(0.002)


def start_build(folder: Path, environment: dict[str, str], output: Path | None,
                ) -> subprocess.Popen[bytes]:
    """Runs make in a new `folder`: under the launcher if there is an `output`, else preloaded."""
    folder.mkdir()
    (folder / "Makefile").write_text(MAKEFILE)
    prefix = [str(LAUNCHER), "-o", str(output)] if output else [f"LD_PRELOAD={LIBRARY}"]
    return subprocess.Popen(
        ["env", "--default-signal", *prefix, "make", "-j3", f"BUILD={folder.name}"],
        cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT, start_new_session=True,
    )


def killed_build(scratch: Path, killing: Killing) -> Trace:
    """Kills a build, recovers if a journal is left, and returns the only trace."""
    environment = clean_environment(scratch)
    state, folder = Path(environment["PROCTRACE_DIR"]), scratch / "work"
    build = start_build(folder, environment, state / "trace.json" if killing.launcher else None)
    wait_until((folder / "started").exists, "the first job")
    if killing.near_end and build.stdin:
        build.stdin.close()
        build.stdin = None
    time.sleep(killing.delay_s)
    with contextlib.suppress(ProcessLookupError):
        (os.killpg if killing.to_group else os.kill)(build.pid, killing.signal)
    # The end of the output is the end of all survivors.
    build.communicate(timeout=TIMEOUT_S)
    subprocess.run([PROCTRACE, "recover"], env=environment, capture_output=True, check=True)

    files = list(state.iterdir())
    require([path.suffix for path in files] == [".json"], f"not just one trace: {files}")
    trace = Trace(files[0])
    require(trace.root.program == "make" and trace.find("touch"), "the first job is missing")
    if killing.launcher and killing.signal != signal.SIGKILL:
        require(trace.summary["complete"], "the launcher did not see the end")
    return trace


def concurrent_builds(scratch: Path, count: int) -> list[Trace]:
    """Has `count` builds alive at once in one PROCTRACE_DIR, with recoveries running beside."""
    environment = clean_environment(scratch)
    state = Path(environment["PROCTRACE_DIR"])
    names = [f"build{number}" for number in range(count)]
    builds = [start_build(scratch / name, environment, None) for name in names]
    wait_until(lambda: len(list(state.glob("*.journal"))) == count, "all the journals")
    for build in builds:
        recovery = subprocess.run([PROCTRACE, "recover"], env=environment, capture_output=True,
                                  check=True)
        require(not recovery.stdout, f"a live build was recovered: {recovery.stdout!r}")
        output, _ = build.communicate(timeout=TIMEOUT_S)
        require((build.returncode, output) == (0, b""), f"a build failed: {output!r}")

    traces = [Trace(path) for path in sorted(state.iterdir())]
    found = [Path(trace.root["cwd"]).name for trace in traces]
    require(sorted(found) == sorted(names), f"not one trace a build: {found}")
    for name, trace in zip(found, traces):
        require(trace.summary["complete"] and not trace.summary["warnings"], f"{trace.summary}")
        require(len(trace.find("sh", name)) == len(trace.find("wc")) == JOBS,
                f"{trace.path} does not have exactly its own jobs")
    return traces
