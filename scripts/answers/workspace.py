"""A project's folder in the cache, where it is configured once and then built many times."""

import fcntl
import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from answers import debian
from answers.projects import Project
from harness.product import clean_environment
from harness.workloads import run_quietly


def replace_tree(source: Path, target: Path) -> None:
    """Copies with the files' times, which decide what a build tool makes again."""
    shutil.rmtree(target, ignore_errors=True)
    subprocess.run(["cp", "-a", source, target], check=True)


class Workspace:
    """Builds run in `work`. `configured` is a copy of it from before the first build."""

    def __init__(self, project: Project, cache: Path) -> None:
        self.project = project
        self.cache = cache
        self.folder = cache / project.name
        self.work = self.folder / "work"
        self.configured = self.folder / "configured"
        self.make_log = self.folder / "make-log"
        self.environment = clean_environment(self.folder) | {"CCACHE_DIR": f"{self.work}/.ccache"}

    @contextmanager
    def locked(self) -> Iterator[None]:
        with (self.folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def configure(self) -> None:
        """Does nothing if the project was last configured in the same way."""
        project = self.project
        stamp = self.folder / "configured-as"
        recipe = repr((self.work, project.package, project.files, project.configure, project.build))
        if stamp.exists() and stamp.read_text() == recipe:
            return
        stamp.unlink(missing_ok=True)
        for stale in (self.work, self.make_log):
            shutil.rmtree(stale, ignore_errors=True)
        if project.package:
            replace_tree(debian.fetch(project.package, self.cache), self.work)
        for name, text in project.files.items():
            (self.work / name).parent.mkdir(parents=True, exist_ok=True)
            (self.work / name).write_text(text)
        for command in project.configure:
            run_quietly(command, self.work, self.environment)
        replace_tree(self.work, self.configured)
        stamp.write_text(recipe)

    def clean(self) -> None:
        replace_tree(self.configured, self.work)
        # Writing the copy out would otherwise compete with the build.
        os.sync()
