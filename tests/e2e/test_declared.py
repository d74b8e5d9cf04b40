"""What the build tools declare, against their own account of it."""

import json
import os
import random
import shutil
from pathlib import Path

import pytest

from answers import cargo, make, ninja
from answers.declared import Declared
from answers.edges import Comparison
from support import need


def rows(trace, table):
    return [row for event in trace.events if event.get("name") == "proctrace_declared"
            for row in event["args"].get(table, [])]


def steps_of(box, trace):
    return json.loads(box.proctrace("report", "--format", "json", trace.path).stdout)["steps"]


def without_version_questions(steps):
    """cargo keeps no account of how often it asks for rustc's version."""
    passed_on, kept = {}, []
    for step in steps:
        step["after"] = [edge for direct in step["after"]
                         for edge in passed_on.get(direct["id"], [direct])]
        if step["command"].endswith("rustc -vV"):
            passed_on[step["id"]] = step["after"]
        else:
            kept.append(step)
    return kept


def assert_same_waits(box, trace, declared, tool):
    comparison = Comparison(trace, without_version_questions(steps_of(box, trace)), declared, tool)
    score = comparison.waits()

    assert comparison.unmatched == []
    assert (score.faults, score.precision, score.recall) == ([], 1, 1)


def write_random_manifest(box, seed):
    """No step reads a file, so only the manifest can order them."""
    chance = random.Random(seed)
    files = {"build.ninja": ["tool = touch", "rule run", "  command = $tool ${out} $\n    # $in",
                             "include same.ninja", "subninja own.ninja"],
             "same.ninja": [], "own.ninja": ["tool = touch -c"]}
    names = []
    for index in range(24):
        name = chance.choice(["n{}", "dir/n{}", "a$ b{}", "c$:d{}"]).format(index)
        used = chance.sample(names, min(len(names), chance.randint(0, 4)))
        spelled = [chance.choice(["", "./", "x/../"]) + other for other in used]
        rule = "phony" if used and chance.random() < 0.25 else "run"
        files[chance.choice(list(files))].append(
            f"build {name}: {rule} {' '.join(spelled[:1])} | {' '.join(spelled[1:2])}"
            f" || {' '.join(spelled[2:])}")
        names.append(name)
    files["build.ninja"].append(f"build all: phony {' '.join(names)}")
    for file, lines in files.items():
        box.write(file, "".join(f"{line}\n" for line in lines))


@pytest.mark.parametrize("seed, jobs", [(1, 1), (2, 3)])
def test_a_random_manifest_gives_the_waits_that_ninja_knows(box, seed, jobs):
    need("ninja")
    write_random_manifest(box, seed)
    trace = box.trace("ninja", f"-j{jobs}")

    assert_same_waits(box, trace, ninja.declared(box.dir), "ninja")


CMAKE_PROJECT = """
cmake_minimum_required(VERSION 3.13)
project(order NONE)
add_custom_command(OUTPUT one COMMAND touch one COMMAND true)
add_custom_command(OUTPUT two COMMAND touch two COMMAND true DEPENDS one)
add_custom_command(OUTPUT three COMMAND ${CMAKE_COMMAND} -E touch three DEPENDS one)
add_custom_target(first ALL DEPENDS two three)
add_custom_target(beside ALL COMMAND echo "$$ 'beside'" VERBATIM)
add_subdirectory(sub)
"""


def test_cmakes_makefiles_give_the_waits_that_make_knows(box):
    need("cmake", "make")
    box.write("CMakeLists.txt", CMAKE_PROJECT)
    box.write("sub/CMakeLists.txt",
              "add_custom_target(last ALL COMMAND true)\nadd_dependencies(last first)\n")
    box.run("cmake", "-S", ".", "-B", "out", "-G", "Unix Makefiles")
    out, log = box.dir / "out", box.scratch / "spy"
    trace = box.trace("make", cwd=out)
    box.run("make", "clean", cwd=out)
    log.mkdir()
    box.run("make", cwd=out, env={"PATH": f"{make.SPY}:{box.env['PATH']}", "SPY_LOG": log,
                                  "SPY_REAL_MAKE": shutil.which("make")})
    declared = Declared()
    (outermost,) = make.read_events(log)
    make.add_make(declared, log, outermost, "start")

    assert_same_waits(box, trace, declared, "make")


def write_crate(box, name, manifest="", script=False):
    box.write(f"{name}/Cargo.toml", f'[package]\nname = "{Path(name).name}"\nversion = "0.1.0"\n'
              f'edition = "2021"\n{manifest}')
    box.write(f"{name}/src/lib.rs", "")
    if script:
        box.write(f"{name}/build.rs", "fn main() {}")


def test_a_workspace_gives_the_waits_that_cargo_knows(box):
    need("cargo")
    box.write("Cargo.toml", '[workspace]\nresolver = "2"\nmembers = ["top"]\n')
    box.write(".cargo/config.toml", "[build]\njobs = 3\n")
    write_crate(box, "native", 'links = "native"\n', script=True)
    write_crate(box, "top/plain")
    write_crate(box, "top", '[dependencies]\nnative = { path = "../native" }\n'
                'plain = { path = "plain" }\n', script=True)
    build = ("cargo", "build", "--offline")
    trace = box.trace(*build)

    assert rows(trace, "schedulers")[-1][1:3] == [3, "file"]
    assert_same_waits(box, trace, cargo.declared(build, box.dir, box.env), "cargo")


def test_steps_follow_the_remaking_of_the_manifest_and_keep_their_pool(box):
    need("ninja")
    manifest = ("pool narrow\n  depth = 2\nrule remake\n  command = cp template $out\n"
                "  generator = 1\nrule run\n  command = touch $out\n  pool = narrow\n"
                "build build.ninja: remake template\nbuild a: run\nbuild b: run\n  pool =\n"
                "default a b\n")
    os.utime(box.write("build.ninja", manifest), (0, 0))
    box.write("template", manifest)
    trace = box.trace("ninja", "-j1")
    remake, *others = steps_of(box, trace)

    assert [[edge["id"] for edge in step["after"]] for step in others] == [[remake["id"]]] * 2
    assert rows(trace, "pools") == [[0, "narrow", 2]]
    assert [trace.by_id[row[1]]["argv"][-1] for row in rows(trace, "targets") if row[2] == 0] == [
        "touch a"]


def test_a_manifest_that_changed_after_the_build_is_not_believed(box):
    need("ninja")
    box.write("build.ninja", "rule run\n  command = touch $out\nbuild a: run\nbuild b: run\n")
    # File times come from a coarse clock, so the edit is repeated until that has moved on.
    trace = box.trace("sh", "-c", "ninja -j1; sed -i 's/b: run/& || a/' build.ninja;"
                      "until [ build.ninja -nt b ]; do touch build.ninja; done")

    assert rows(trace, "schedulers")[-1][5] == "changed"
    assert rows(trace, "targets") == []


@pytest.mark.parametrize("command, env, expected", [
    ("make", {}, [[1, "default", ""]] * 2),
    ("make -j3", {"MAKEFLAGS": "-j5"}, [[3, "option", ""], [3, "jobserver", ""]]),
    ("make", {"MAKEFLAGS": "kj 5 -- NOTE=-j7"}, [[5, "variable", "MAKEFLAGS"],
                                                 [5, "jobserver", ""]]),
    ("make", {"GNUMAKEFLAGS": "--jobs=4"}, [[4, "variable", "GNUMAKEFLAGS"],
                                            [4, "jobserver", ""]]),
    ("make -j3 lost", {}, [[3, "option", ""], [1, "default", ""]]),
    ("make -f added.mk", {}, [[6, "file", ""], [6, "jobserver", ""]]),
])
def test_makes_jobs_are_as_they_really_were(box, command, env, expected):
    need("make")
    box.write("Makefile", "all: ; $(MAKE) leaf\nlost: ; make leaf\nleaf: ; true\n")
    box.write("added.mk", "MAKEFLAGS += -j6\ninclude Makefile\n")
    trace = box.trace(*command.split(), env=env)

    assert [row[1:4] for row in rows(trace, "schedulers")] == expected


def test_ninjas_default_is_the_one_that_it_states_on_the_cores_that_it_has(box):
    need("ninja", "taskset")
    box.write("build.ninja", "")
    pinned = ("taskset", "-c", min(os.sched_getaffinity(0)), "ninja")
    _, jobs, source, _, cores, *_ = rows(box.trace(*pinned), "schedulers")[-1]

    assert (source, cores) == ("default", 1)
    assert f"[default={jobs} " in box.run(*pinned, "-h", status=1).stderr


def test_all_that_make_starts_after_a_shell_call_waits_for_it(box):
    need("make")
    box.write("Makefile", "A := $(shell uname)\nB := $(shell id -u)\nall: a b\na b: ; touch $@\n")
    one, two, *recipes = steps_of(box, box.trace("make"))

    assert [[(edge["id"], edge["evidence"]) for edge in step["after"]]
            for step in (two, *recipes)] == [[(one["id"], ["output"])]] + [
                [(two["id"], ["output"])]] * 2
