"""Child cgroups that a test makes beneath its own, for real limits on memory and CPU."""

import contextlib
import os
import tempfile
from pathlib import Path

import pytest

from support import wait_for

MOUNTS = Path("/sys/fs/cgroup")


def _own_folder(controller):
    """Returns this process's cgroup for the controller, and its version."""
    lines = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    for _, controllers, path in lines:
        if controller in controllers.split(","):
            return MOUNTS / controller / path.lstrip("/"), 1
    for _, controllers, path in lines:
        if not controllers:
            return MOUNTS / path.lstrip("/"), 2
    pytest.skip(f"there is no {controller} cgroup")


def _remove(folder):
    with contextlib.suppress(OSError):
        folder.rmdir()
    return not folder.exists()


@contextlib.contextmanager
def _child(controller, settings_by_version):
    """Yields the words that run a command in the new cgroup. Only the first setting must exist."""
    parent, version = _own_folder(controller)
    try:
        folder = Path(tempfile.mkdtemp(prefix="proctrace-test-", dir=parent))
    except OSError as error:
        pytest.skip(f"cannot make a {controller} cgroup: {error}")
    try:
        settings = settings_by_version[version]
        if not os.access(folder / next(iter(settings)), os.W_OK):
            pytest.skip(f"the {controller} controller is not delegated to {parent}")
        for name, value in settings.items():
            if (folder / name).exists():
                (folder / name).write_text(str(value))
        yield ["sh", "-c", 'echo $$ > "$0" && exec "$@"', folder / "cgroup.procs"]
    finally:
        wait_for(lambda: _remove(folder), "the cgroup to empty")


def memory_limit(size):
    return _child("memory", {
        1: {"memory.limit_in_bytes": size, "memory.swappiness": 0},
        2: {"memory.max": size, "memory.swap.max": 0},
    })


def cpu_quota(cores):
    quota_us = round(cores * 100_000)
    return _child("cpu", {1: {"cpu.cfs_quota_us": quota_us}, 2: {"cpu.max": f"{quota_us} 100000"}})
