"""Presses Tab in real shells, then Enter, and checks the arguments that proctrace would get."""

import os
import shlex

import pytest

from support import REPOSITORY, need
from terminal import Terminal

# No program of ours runs here.
pytestmark = pytest.mark.unsanitized
SCRIPTS = REPOSITORY / "scripts/completion"
BASH_COMPLETION = "/usr/share/bash-completion/bash_completion"
# Stand-ins that print their arguments. The marks are spelled so that the echo does not match them.
STAND_INS = r"""
proctrace() { printf '\133\133'; printf '%s|' "$@"; printf '\135\135'; }
proctrace-run() { proctrace "$@"; }
wrapped-tool() { :; }
"""
BASH = f"source {shlex.quote(str(SCRIPTS))}/proctrace.bash; complete -W its-own wrapped-tool"
ZSH = f"""
fpath=({shlex.quote(str(SCRIPTS))} $fpath); autoload -U compinit; compinit -u -D
_wrapped() {{ compadd its-own; }}; compdef _wrapped wrapped-tool
"""
SHELLS = {
    "bare bash": (["bash", "--norc"], BASH),
    "bash": (["bash", "--norc"], f"source {BASH_COMPLETION}; {BASH}"),
    "zsh": (["zsh", "-f"], ZSH),
}
ODD_NAMES = ["a b.json", "c$(touch ran).json", "d`touch ran`.json", "e'\"*;.json"]

# What is typed, and the arguments after it. A folder may come with or without its last slash.
CASES = {
    "proctrace repo\t": "report",
    "proctrace --vers\t": "--version",
    "proctrace help wha\t": "help whatif",
    "proctrace report --ro\t3": "report --rows 3",
    "proctrace report --format ma\t": "report --format markdown",
    "proctrace report --format=ht\t": "report --format=html",
    "proctrace report trace.json -f j\t": "report trace.json -f json",
    "proctrace diff --metric w\t": "diff --metric wall",
    "proctrace export --format o\t": "export --format otlp",
    "proctrace cpu --format ma\t": "cpu --format ma",
    "proctrace report --rows tr\t": "report --rows tr",
    "proctrace report --qui\t": "report --qui",
    "proctrace report tr\t": "report trace.json",
    "proctrace report -o tr\t": "report -o trace.json",
    "proctrace report --output=tr\t": "report --output=trace.json",
    "proctrace diff trace.json tr\t": "diff trace.json trace.json",
    "proctrace recover fol\t": "recover folder",
    "proctrace env --dir fol\t": "env --dir folder",
    "proctrace pprof --binary-path x:fol\t": "pprof --binary-path x:folder",
    "proctrace recover g\t": "recover 'g $(touch ran)'",
    "proctrace env --dir=g\t": "env --dir 'g $(touch ran)'",
    "proctrace report 'a \t": "report 'a b.json'",
    "proctrace report a\\ b.json --format h\t": "report 'a b.json' --format html",
    "proctrace report -- --ro\t": "report -- --ro",
    "A=b proctrace  report  --format=\tte\t": "report --format=text",
    "proctrace-run -o 'x y' --no-f\t": "-o 'x y' --no-files",
    "proctrace-run ./scr\t": "./script",
    "proctrace-run --no-f\t": "--no-files",
    "proctrace-run -qo tr\t": "-qo trace.json",
    "proctrace-run wrapped-t\t": "wrapped-tool",
    "proctrace run -q -- wrapped-t\t": "run -q -- wrapped-tool",
    "proctrace-run --cpu-profile wrapped-t\t": "--cpu-profile wrapped-tool",
    "proctrace-run cat tr\t": "cat trace.json",
    "proctrace-run wrapped-tool --no-f\t": "wrapped-tool --no-f",
    "proctrace report --format '$(touch ran)'\t": "report --format '$(touch ran)'",
    "proctrace '$(touch ran)' --ro\t": "'$(touch ran)' --ro",
    **{f"proctrace report {name[0]}\t": shlex.join(["report", name]) for name in ODD_NAMES},
    **{f"proctrace-run --output={odd[0]}\t": shlex.quote(f"--output={odd}") for odd in ODD_NAMES},
}
WRAPPED_CASES = {
    "proctrace-run wrapped-tool it\t": "wrapped-tool its-own",
    "proctrace run -o x -- wrapped-tool -q it\t": "run -o x -- wrapped-tool -q its-own",
    "proctrace-run --metadata a:b --interval=1 wrapped-tool it\t":
        "--metadata a:b --interval=1 wrapped-tool its-own",
}


def arguments_after(terminal, typed):
    terminal.expect("prompt>")
    terminal.type(typed + "\n")
    shown = terminal.expect("[[")
    assert not any(sign in shown for sign in ("bash: ", "_arguments:", "_proctrace")), shown
    words = terminal.expect("]]").split("|")[:-1]
    # zsh joins a long option to its value.
    return shlex.join(part.rstrip("/") for word in words for part in word.split("="))


@pytest.mark.parametrize("shell", SHELLS)
def test_tab(box, shell):
    command, setup = SHELLS[shell]
    if shell == "bash" and not os.path.exists(BASH_COMPLETION):
        pytest.skip("bash-completion is not installed")
    for name in ["trace.json", "folder/inner", "folly.json", "g $(touch ran)/inner", *ODD_NAMES]:
        box.write(name, "")
    box.write("script", "", executable=True)
    box.write("../setup", setup + STAND_INS)
    cases = CASES if shell == "bare bash" else CASES | WRAPPED_CASES

    with Terminal(box, *command) as terminal:
        terminal.type("source ../setup\n")
        got = {typed: arguments_after(terminal, typed) for typed in cases}
    assert got == {
        typed: shlex.join(part for word in shlex.split(line) for part in word.split("="))
        for typed, line in cases.items()
    }
    assert not (box.dir / "ran").exists()


def test_the_bash_script_passes_shellcheck(box):
    need("shellcheck")
    assert box.run("shellcheck", SCRIPTS / "proctrace.bash", status=None).stdout == ""
