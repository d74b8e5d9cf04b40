"""strace as the independent record of which programs a build ran."""

import os
import re
from collections import Counter
from pathlib import Path

from harness.trace import Trace

# A pid and the base name of the program that it executed.
Exec = tuple[int, str]

SUCCESSFUL_EXEC = re.compile(r'(\d+) +execve(?:at)?\([^"]*"((?:\\x[0-9a-f]{2})*)".* = 0$')
# A thread that an exec ends can get its last words into the middle of that exec's line.
BROKEN_IN = re.compile(r"\d+ +\?\?\?\((?=\d)| <unfinished \.\.\.>\n(?=\))")


def strace_prefix(log: Path) -> list[str]:
    """Returns the words to put before a command to have its successful execs logged."""
    return [
        "strace", "-f", "--seccomp-bpf", "-qq", "-z", "-xx", "-s", "0", "-o", str(log),
        "-e", "trace=execve,execveat", "-e", "signal=none",
        # LeakSanitizer needs ptrace for itself.
        "-E", "LSAN_OPTIONS=detect_leaks=0", "--",
    ]


def successful_execs(log: Path) -> list[Exec]:
    """Returns the execs in order, beginning with that of the command given to strace."""
    execs = []
    for line in BROKEN_IN.sub("", log.read_text()).splitlines():
        if match := SUCCESSFUL_EXEC.match(line):
            path = bytes.fromhex(match[2].replace("\\x", "")).decode(errors="replace")
            execs.append((int(match[1]), os.path.basename(path)))
    return execs


def differences(execs: list[Exec], trace: Trace) -> list[str]:
    """Describes each program that only one of the two has."""
    expected = Counter(execs)
    traced = Counter((item["pid"], item.program) for item in trace.programs)
    return [
        f"{name} (pid {pid}) is only in {where}"
        for where, extra in (("strace's log", expected - traced), ("the trace", traced - expected))
        for pid, name in extra.elements()
    ]
