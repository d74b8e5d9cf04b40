"""Where the built proctrace is, and a clean environment to run it in."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
REFERENCE = REPOSITORY.parent / "shared"
BUILD = REPOSITORY / os.environ.get("PROCTRACE_BUILD", "build")
PROCTRACE = BUILD / "bin/proctrace"
LAUNCHER = BUILD / "bin/proctrace-run"
LIBRARY = BUILD / "lib/libproctrace.so"


def ask(*words: object) -> dict[str, Any]:
    """Returns the answer of that proctrace command."""
    answer: dict[str, Any] = json.loads(
        subprocess.check_output([PROCTRACE, *map(str, words), "--format", "json"]))
    return answer


def clean_environment(scratch: Path) -> dict[str, str]:
    """Returns an environment without the caller's make flags, secrets or proctrace settings.

    Its HOME, TMPDIR and PROCTRACE_DIR are new folders in `scratch`.
    """
    environment = {
        "PATH": os.environ["PATH"],
        "LC_ALL": "C.UTF-8",
        # rustup finds its toolchains through HOME.
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
    }
    for name, folder in (("HOME", "home"), ("TMPDIR", "tmp"), ("PROCTRACE_DIR", "state")):
        (scratch / folder).mkdir(mode=0o700, parents=True, exist_ok=True)
        environment[name] = str(scratch / folder)
    return environment
