"""Go's own library, built and tested by a dynamic and a static go, against -debug-actiongraph."""

import json
import shlex
from collections.abc import Iterator
from functools import cache
from typing import Any

from answers.toolchain import Run, Site, Step, Toolchain

Action = dict[str, Any]

# os/user has C files, and the runtime has assembly.
PACKAGES = ("container/list", "container/ring", "os/user")
# `env` is the parent whose probe a static go needs.
COMMAND = ("env", "go", "test", "-a", "-p=2", "-debug-actiongraph=graph.json", *PACKAGES)
LEAST_PROGRAMS = 0.99
LEAST_CPU = 0.98


def prepare(site: Site) -> None:
    site.need("go", "gcc")
    site.environment.update(GOCACHE=str(site.folder / "cache"), GOPROXY="off", GOTOOLCHAIN="local",
                            CGO_ENABLED="1", CC="gcc")


def prepare_static(site: Site) -> None:
    site.use_conda("go-nocgo")
    prepare(site)


def steps_of_actions(run: Run, actions: list[Action]) -> dict[int, list[Step | None]]:
    """For each action that ran something: a step for each command, or None if it was missed."""
    programs = {item["id"]: item for item in run.trace.slices}
    by_arguments = {tuple(programs[step["id"]]["argv"][1:]): step for step in run.steps}
    by_name = {step["name"]: step for step in run.steps}
    found = {action["ID"]: [by_arguments.get(tuple(shlex.split(command)[1:]))
                            for command in action["Cmd"]]
             for action in actions if action.get("Cmd")}
    return found | {action["ID"]: [by_name.get(f"{action['Package']}.test")]
                    for action in actions if action["Mode"] == "test run"}


def is_ordered_for_another_reason(action: Action, need: Action) -> bool:
    """Tests start in the order of the command line, and go before 1.21 gives fmt to every vet."""
    return bool(action["Mode"] == "test barrier" and need["Mode"] == "test barrier") or (
        action["Mode"] == "vet" and need["Mode"] != "vet" and need["Package"] == "fmt"
        and action["Package"] != "fmt")


def compare_edges(run: Run, actions: list[Action], ran: dict[int, list[Step]]) -> Iterator[str]:
    @cache
    def needs(number: int, strictly: bool) -> frozenset[int]:
        direct = [need for need in actions[number].get("Deps") or [] if not (
            strictly and is_ordered_for_another_reason(actions[number], actions[need]))]
        return frozenset(direct).union(*(needs(need, strictly) for need in direct))

    by_id = {step["id"]: step for step in run.steps}

    @cache
    def awaited(number: int) -> frozenset[int]:
        direct = [edge["id"] for edge in by_id[number]["after"]]
        return frozenset(direct).union(*map(awaited, direct))

    for later, steps in ran.items():
        for earlier, others in ran.items():
            waits = others[-1]["id"] in awaited(steps[0]["id"])
            if waits and earlier not in needs(later, False):
                yield f"{steps[0]['name']} does not need {others[-1]['name']}"
            if not waits and earlier in needs(later, True):
                yield f"{steps[0]['name']} needs {others[-1]['name']}"


def judge(run: Run) -> Iterator[str]:
    actions: list[Action] = json.loads((run.site.folder / "graph.json").read_text())
    commands = steps_of_actions(run, actions)
    ran = {number: seen for number, steps in commands.items() if (seen := [*filter(None, steps)])}

    found, expected = sum(map(len, ran.values())), sum(map(len, commands.values()))
    if found < LEAST_PROGRAMS * expected:
        yield f"the trace has {found} of go's {expected} commands"
    timed = [number for number in commands if actions[number].get("Cmd")]
    cpu_s = sum(step["cpu_s"] for number in timed for step in ran.get(number, []))
    by_go_s = sum(actions[number].get(key, 0) for number in timed
                  for key in ("CmdUser", "CmdSys")) / 1e9
    for share, whose in ((cpu_s / by_go_s, "go's figure for its commands"),
                         (run.trace.summary["cpu_attributed"], "the kernel's total")):
        if not LEAST_CPU <= share <= 1.01:
            yield f"the trace has {share:.1%} of the CPU time, by {whose}"
    for number, steps in ran.items():
        yield from (f"{step['name']} is for {actions[number]['Package']}" for step in steps
                    if not any(word.startswith(actions[number]["Package"])
                               for word in step["name"].split()))
    yield from compare_edges(run, actions, ran)


ROWS = [
    Toolchain(name, COMMAND, how, lambda site: site.remove("cache"), judge, automatic=True,
              least_programs=LEAST_PROGRAMS)
    for name, how in (("go", prepare), ("go-static", prepare_static))
]
