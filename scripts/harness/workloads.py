"""Builds to trace. Each is a row of SMALL (seconds; these are tests) or REAL (up to minutes)."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.product import REPOSITORY, clean_environment

PROJECTS = REPOSITORY / "tests/e2e/projects"
GOOGLETEST = Path("/usr/src/googletest")
BINUTILS = Path("/usr/src/binutils")
LINUX = Path("/usr/src/linux-source-6.1.tar.xz")
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "proctrace-checks"
JOBS = f"-j{max(2, len(os.sched_getaffinity(0)))}"

Command = tuple[str, ...]


@dataclass(frozen=True)
class Workload:
    name: str
    tools: tuple[str, ...]
    source: Path
    # Puts the sources into the working folder.
    unpack: Callable[[Path, Path], None]
    # Run before `command`, untraced.
    preparation: tuple[Command, ...]
    command: Command

    def why_unavailable(self) -> str | None:
        for tool in self.tools:
            if not shutil.which(tool):
                return f"{tool} is not installed"
        return None if self.source.exists() else f"{self.source} is absent"

    def prepare(self, folder: Path, environment: dict[str, str]) -> None:
        """Makes the empty `folder` ready for `command` to run in it."""
        self.unpack(self.source, folder)
        for command in self.preparation:
            run_quietly(command, folder, environment)


@contextmanager
def work_folder() -> Iterator[tuple[Path, dict[str, str]]]:
    """Gives an empty folder to build in, with room beside it, and a clean environment."""
    with tempfile.TemporaryDirectory(prefix="proctrace-") as scratch:
        folder = Path(scratch).resolve() / "work"
        folder.mkdir()
        yield folder, clean_environment(folder.parent)


def run_quietly(command: Command, folder: Path, environment: dict[str, str]) -> None:
    """Shows the command's output only if it fails."""
    result = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT, text=True, errors="replace", check=False,
    )
    if result.returncode:
        raise RuntimeError(f"{command} ended with {result.returncode}:\n{result.stdout[-4000:]}")


def copy_tree(source: Path, folder: Path) -> None:
    shutil.copytree(source, folder, dirs_exist_ok=True)


def unpack_libiberty(source: Path, folder: Path) -> None:
    needed = (
        "libiberty", "include", "config", "config.guess", "config.sub", "config-ml.in",
        "install-sh", "mkinstalldirs", "move-if-change",
    )
    subprocess.run(
        ["tar", "-xf", max(source.glob("binutils-*.tar.*")), "-C", folder, "--strip-components=1",
         "--wildcards", "--no-wildcards-match-slash", *(f"*/{name}" for name in needed)],
        check=True,
    )
    (folder / "out").mkdir()


def link_linux(source: Path, folder: Path) -> None:
    """The kernel builds outside its tree, so the tree is unpacked once and kept."""
    tree = CACHE / "linux-source-6.1"
    if not tree.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            subprocess.run(["tar", "-xf", source, "-C", scratch], check=True)
            (Path(scratch) / tree.name).rename(tree)
    run_quietly(("make", "-C", str(tree), f"O={folder}", "tinyconfig"), folder, dict(os.environ))


CMAKE = ("cmake", "-G", "Ninja", "-B", "out")
NINJA = ("ninja", "-C", "out", JOBS)
CARGO = Workload("cargo", ("cargo",), PROJECTS / "cargo", copy_tree, (),
                 ("cargo", "build", "--offline", JOBS))
CONFIGURE_LIBIBERTY = ("env", "-C", "out", "../libiberty/configure")

SMALL = (
    Workload("cmake", ("cmake", "ninja"), PROJECTS / "c", copy_tree, (), CMAKE),
    Workload("ninja", ("cmake", "ninja"), PROJECTS / "c", copy_tree, (CMAKE,), NINJA),
    Workload("configure", ("autoconf",), PROJECTS / "c", copy_tree, (("autoconf",),),
             ("./configure",)),
    Workload("make", ("autoconf", "make"), PROJECTS / "c", copy_tree,
             (("autoconf",), ("./configure",)), ("make", JOBS)),
    CARGO,
)

REAL = (
    Workload("googletest-cmake", ("cmake", "ninja", "c++"), GOOGLETEST, copy_tree, (), CMAKE),
    Workload("googletest-ninja", ("cmake", "ninja", "c++"), GOOGLETEST, copy_tree, (CMAKE,), NINJA),
    Workload("libiberty-configure", ("xz",), BINUTILS, unpack_libiberty, (), CONFIGURE_LIBIBERTY),
    Workload("libiberty-make", ("xz", "make"), BINUTILS, unpack_libiberty, (CONFIGURE_LIBIBERTY,),
             ("make", "-C", "out", JOBS)),
    CARGO,
)
REAL_BY_NAME = {workload.name: workload for workload in REAL}

# Minutes long, and slower still under strace, so it is not among REAL.
TINYCONFIG = Workload(
    "linux-tinyconfig", ("xz", "make", "flex", "bison", "bc"), LINUX, link_linux, (),
    ("make", JOBS, "KBUILD_BUILD_TIMESTAMP=2000-01-01", "KBUILD_BUILD_VERSION=1"),
)
