"""The graph that the probe reads inside GNU make. No recipe here uses a file, so nothing else can
order them."""

import json
import random

import pytest

from answers.edges import ancestors
from conda import conda_package
from support import need


@pytest.fixture(params=["system", "4.2.1", "4.4.1"])
def make(request):
    if request.param == "system":
        need("make")
        return "make"
    return conda_package(f"make={request.param}", "--no-deps") / "bin/make"


def waits(box, *command):
    """Each step runs `true NAME`. Returns by name all that each waits for, however indirectly."""
    trace = box.trace(*command)
    steps = json.loads(box.proctrace("report", "--format", "json", trace.path).stdout)["steps"]
    names = {step["id"]: step["command"].split()[-1] for step in steps}
    return ancestors({names[step["id"]]: [names[edge["id"]] for edge in step["after"]]
                      for step in steps})


@pytest.mark.parametrize("jobs", [1, 3])
def test_a_random_makefile_gives_its_own_graph(box, make, jobs):
    chance = random.Random(jobs)
    text, after, ends = "", {}, {}
    for index in range(30):
        used = chance.sample(sorted(ends), min(len(ends), chance.randint(0, 3)))
        lines = [f"n{index}.{line}" for line in range(chance.choice([0, 1, 1, 3]))]
        text += f"$(or n{index}): {' '.join(used[:2])} | {' '.join(used[2:])}\n"
        last = [end for name in used for end in ends[name]]
        for line in lines:
            text += f"\ttrue {line}\n"
            after[line], last = last, [line]
        ends[f"n{index}"] = last
    box.write("Makefile", f"all: {' '.join(chance.sample(sorted(ends), len(ends)))}\n{text}")

    assert waits(box, make, f"-j{jobs}") == ancestors(after)


def test_the_less_common_rules_order_their_lines(box, make):
    box.write("Makefile", """\
all: twice p.user1 p.user2 alone
twice:: ; true first
twice:: inner ; true second
%.c %.h: %.y ; true both
%.user1: %.c ; true $@
%.user2: %.h ; true $@
p.y inner alone: ; true $@
.SECONDARY:
""")

    assert waits(box, make) == {
        "first": set(), "inner": {"first"}, "second": {"first", "inner"}, "alone": set(),
        "p.y": set(), "both": {"p.y"}, "p.user1": {"p.y", "both"}, "p.user2": {"p.y", "both"}}


@pytest.mark.parametrize("rule", ["true made", "touch made"])
def test_the_goals_follow_the_remaking_of_makefiles_with_or_without_a_restart(box, make, rule):
    box.write("Makefile", f"all: a b\na b: ; true $@\n-include made\nmade: ; {rule}\n")

    assert waits(box, make) == {"made": set(), "a": {"made"}, "b": {"made"}}


@pytest.mark.parametrize("variables, is_serial", [(["X=1"], True), ([], False)])
def test_a_makefile_that_forbids_parallel_jobs_is_believed_at_one_job(box, variables, is_serial):
    need("make")
    box.write("Makefile", "all: a b\na b: ; true $@\nifdef X\n.NOTPARALLEL:\nendif\n")

    assert waits(box, "make", *variables) == {"a": set(), "b": {"a"} if is_serial else set()}


@pytest.mark.parametrize("make", ["4.4.1"], indirect=True)
def test_a_wait_holds_up_all_that_lies_behind_it(box, make):
    box.write("Makefile", """\
all: group serial
group: a b .WAIT c
c: inner
serial: x y
.NOTPARALLEL: serial
a b c inner x y: ; true $@
""")

    assert waits(box, make) == {"a": set(), "b": set(), "inner": {"a", "b"},
                                "c": {"a", "b", "inner"}, "x": set(), "y": {"x"}}


def test_a_loop_of_prerequisites_is_cut_where_make_cuts_it(box):
    need("make")
    box.write("Makefile", "a: b ; true a\nb: c\nc: a d\nd: ; true d\n")

    assert waits(box, "make") == {"d": set(), "a": {"d"}}


@pytest.mark.parametrize("version", ["4.3", "4.4.1"])
def test_a_program_that_only_looks_like_make_is_unharmed(box, program, version):
    trace = box.trace(program("false_make", "-rdynamic"), version)

    assert trace.root["exit_code"] == 0
    assert not [event for event in trace.events if "targets" in event.get("args", {})]
