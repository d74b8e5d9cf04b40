"""Each common build tool, as root and as an ordinary user."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness.workloads import PROJECTS
from support import BUILD, Sandbox, Trace, need
from trouble import assert_warns, need_to_run

pytestmark = pytest.mark.unsanitized

NOBODY = 65534
BECOME_NOBODY = ("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups")
MAKEFILE = "hello: hello.o greeting.o\n"
NINJA_FILE = "rule cc\n  command = cc $in -o $out\nbuild hello: cc hello.c greeting.c\n"

# The projects to copy, the commands to trace, and a program that the last of them must run.
TOOLS = {
    "make": (["c"], ["make -j2"], "cc1"),
    "ninja": (["c"], ["ninja"], "cc1"),
    "cmake": (["c"], ["cmake -B out", "cmake --build out"], "cc1"),
    "meson": (["c"], ["meson setup out", "meson compile -C out"], "cc1"),
    "automake": (["c", "automake"], ["autoreconf -i", "./configure", "make"], "cc1"),
    "cargo": (["cargo"], ["cargo build --offline"], "build-script-build"),
    "npm": (["c", "npm"], ["npm run build --offline --no-update-notifier"], "cc1"),
    # Polling can miss a quick link. `env` loads the probe, and so reports what it runs.
    "go": (["go"], ["go build -toolexec=env"], "link"),
    "ccache": (["c"], ["make CC=./cached"], "ccache"),
}


@pytest.fixture
def box():
    """A sandbox with a copy of proctrace. Other users cannot enter pytest's own folders."""
    with tempfile.TemporaryDirectory(prefix="proctrace-") as name:
        sandbox = Sandbox(Path(name))
        sandbox.env.update(GOPROXY="off", GOTOOLCHAIN="local", GOFLAGS="-buildvcs=false")
        for folder in ("bin", "lib"):
            shutil.copytree(BUILD / folder, sandbox.scratch / folder, symlinks=True)
        yield sandbox
        sandbox.close()


def lend_rust(box):
    """rustup keeps the toolchain in root's home, so it is shown elsewhere in a private mount."""
    need_to_run("unshare", "--mount", "true")
    toolchain = subprocess.check_output(["rustc", "--print", "sysroot"], text=True).strip()
    lent = box.scratch / "rust"
    lent.mkdir()
    box.env["PATH"] = f"{lent}/bin:{box.env['PATH']}"
    script = 'mount --bind -o ro "$0" "$1" && shift && exec "$@"'
    return ("unshare", "--mount", "sh", "-c", script, toolchain, lent)


def become(box, user, tool):
    """Returns the words that run a command as that user."""
    if os.geteuid() != 0:
        return () if user == "ordinary" else pytest.skip("the tests do not run as root")
    if user == "root":
        return ()
    need_to_run(*BECOME_NOBODY, "true")
    box.run("chown", "-R", f"{NOBODY}:{NOBODY}", box.scratch)
    return (*lend_rust(box), *BECOME_NOBODY) if tool == "cargo" else BECOME_NOBODY


def prepare(box, tool):
    need(tool)
    box.write("Makefile", MAKEFILE)
    box.write("build.ninja", NINJA_FILE)
    box.write("cached", '#!/bin/sh\nexec ccache cc "$@"\n', executable=True)
    for project in TOOLS[tool][0]:
        shutil.copytree(PROJECTS / project, box.dir, dirs_exist_ok=True)


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("user, way", [("root", "launcher"), ("ordinary", "preload")])
def test_a_build_tool(box, tool, user, way):
    prepare(box, tool)
    _, commands, expected = TOOLS[tool]
    prefix = become(box, user, tool)
    for command in commands:
        words = {
            "launcher": (box.scratch / "bin/proctrace-run", "-o", box.state / "trace.json"),
            "preload": ("env", f"LD_PRELOAD={box.scratch}/lib/libproctrace.so"),
        }
        box.run(*prefix, *words[way], *command.split())
        (path,) = box.state.iterdir()
        trace = Trace(path)
        path.unlink()
        assert trace.summary.get("exit_code") == 0
        if tool == "go":
            assert_warns(trace, "did not load the probe")
        else:
            assert trace.summary["warnings"] == []
            assert trace.summary["cpu_attributed"] > 0.95
    assert trace.find(expected)


def test_a_go_program_as_a_root_and_as_a_child(box):
    prepare(box, "go")
    trace = box.trace("sh", "-c", "go build -toolexec=env && ./hello; :")
    assert trace.one("link", "-o") in trace.descendants(trace.one("go", "build"))
    assert trace.one("hello")["exit_code"] == 0
    trace = box.trace("./hello")
    assert (trace.root.program, trace.summary["exit_code"]) == ("hello", 0)
