"""Why steps ran, and what a touch costs, on small live builds. Files get their times from the test.
scripts/check-rebuilds does the same with real projects, against each tool's own explanation."""

import json
import os
import shutil
import time

import pytest

from harness.workloads import PROJECTS
from support import need, recorded

# The output, its inputs and its command. `lib` and `doc` do not depend on each other.
RULES = [("a.o", "a.c common.h", "cat a.c common.h >a.o"),
         ("b.o", "b.c common.h", "cat b.c common.h >b.o"),
         ("lib", "a.o b.o", "cat a.o b.o >lib"),
         ("doc", "doc.txt", "cat doc.txt >doc")]
TOOLS = pytest.mark.parametrize("tool", ["make", "ninja"])


def write_rules(box, rules):
    goals = " ".join(rule[0] for rule in rules)
    box.write("Makefile", f"all: {goals}\n" + "".join(
        f"{output}: {inputs}\n\t{command}\n" for output, inputs, command in rules))
    box.write("build.ninja", "rule run\n  command = $line\n" + "".join(
        f"build {output}: run {inputs}\n  line = {command}\n" for output, inputs, command in rules))


def age(box, name, seconds):
    os.utime(box.dir / name, (time.time() - seconds,) * 2)


def touch(box, name):
    """Makes the file newer than all others, though their times may come from one tick."""
    newest_ns = max(path.stat().st_mtime_ns for path in box.dir.rglob("*"))
    while (box.dir / name).stat().st_mtime_ns <= newest_ns:
        os.utime(box.dir / name)


def first_build(box, tool, rules=RULES):
    need(tool)
    write_rules(box, rules)
    for name in ("a.c", "b.c", "common.h", "doc.txt"):
        box.write(name, name)
        age(box, name, 100)
    return box.trace(tool)


def ask(box, *words):
    return json.loads(box.proctrace(*words, "--format", "json").stdout)


def outputs(box, trace, ids):
    steps = {step["id"]: step for step in ask(box, "report", trace.path)["steps"]}
    return sorted(os.path.basename(path) for number in ids for path in steps[number]["outputs"])


def causes(box, trace, *options):
    return sorted((cause["kind"], os.path.basename(cause.get("path", "")),
                   outputs(box, trace, cause["steps"]))
                  for cause in ask(box, "why", trace.path, *options)["causes"])


def never_up_to_date(box, trace):
    return [found["message"] for found in ask(box, "report", trace.path)["findings"]
            if found["kind"] == "never_up_to_date"]


@TOOLS
def test_root_causes_only_and_the_touch_that_foretold_them(box, tool):
    full = first_build(box, tool)
    (box.dir / "doc").unlink()
    touch(box, "common.h")
    trace = box.trace(tool)
    assert causes(box, trace) == [("changed_input", "common.h", ["a.o", "b.o", "lib"]),
                                  ("missing_output", "doc", ["doc"])]
    assert "why " in trace.result.stderr and never_up_to_date(box, trace) == []
    (cause,) = ask(box, "why", trace.path, "--step", "lib")["causes"]
    assert ask(box, "why", trace.path, "--step", str(cause["chain"][-1]["id"]))["causes"] == [cause]
    assert [os.path.basename(link.get("input", "")) for link in cause["chain"]] in (
        ["", "a.o"], ["", "b.o"])

    touched = ask(box, "whatif", full.path, "--touch", "b.c,doc.txt")["touch"]
    assert outputs(box, full, touched["steps"]) == ["b.o", "doc", "lib"]
    report = ask(box, "report", full.path)
    assert "causes" not in report
    costs = {os.path.basename(file["path"]): (file["readers"], file["step_count"])
             for file in report["costly_files"]}
    assert costs == {"common.h": (2, 3), "a.c": (1, 2), "b.c": (1, 2), "doc.txt": (1, 1)}


def test_a_changed_command_is_unknown_without_the_build_before(box):
    full = first_build(box, "ninja")
    write_rules(box, [("a.o", "a.c common.h", "cat -n a.c common.h >a.o"), *RULES[1:]])
    trace = box.trace("ninja")
    assert causes(box, trace) == [("unknown", "", ["a.o", "lib"])]
    assert causes(box, trace, "--since", full.path) == [("changed_command", "a.o", ["a.o", "lib"])]
    assert "it gained -n" in box.proctrace("why", trace.path, "--since", full.path).stdout


def test_a_newer_file_that_no_rule_lists_is_not_blamed(box):
    first_build(box, "ninja", [*RULES[:2], ("lib", "a.o", "cat a.o doc.txt >lib")])
    touch(box, "doc.txt")
    touch(box, "a.c")
    assert causes(box, box.trace("ninja")) == [("changed_input", "a.c", ["a.o", "lib"])]


@pytest.mark.parametrize("command", ["make clean; make", "make clean all"])
def test_outputs_that_the_build_first_removed_were_missing(box, command):
    first_build(box, "make")
    with (box.dir / "Makefile").open("a") as makefile:
        makefile.write("clean: ; rm *.o lib doc\n")
    touch(box, "a.c")
    trace = box.trace("sh", "-c", command)
    assert {cause[0] for cause in causes(box, trace)} == {"missing_output"}
    assert "causes" not in ask(box, "report", trace.path)


def test_a_scripts_commands_run_whatever_changed(box):
    first_build(box, "make")
    touch(box, "a.c")
    trace = box.trace("sh", "-c", "cat a.c >a.o; cat a.o >lib")
    assert (causes(box, trace), never_up_to_date(box, trace)) == ([], [])


@TOOLS
def test_an_output_that_is_never_written(box, tool):
    first_build(box, tool, [("ver.stamp", "", "echo >ver.h"), ("lib", "ver.stamp", "cp ver.h lib")])
    (message,) = never_up_to_date(box, box.trace(tool))
    assert "ver.stamp is never written" in message


@TOOLS
def test_a_step_that_fails_after_an_edit_ran_for_that_edit(box, tool):
    first_build(box, tool, [("a.o", "a.c", "grep a.c a.c && cp a.c a.o")])
    box.write("a.c", "broken")
    touch(box, "a.c")
    failed = box.trace(tool, status=None)
    assert causes(box, failed) == [("changed_input", "a.c", [])]
    assert never_up_to_date(box, failed) == []


def test_a_rule_that_only_sets_up_the_first_build(box):
    need("make")
    objects = " ".join(f"{n}.o" for n in range(40))
    box.write("settings", "old")
    age(box, "settings", 100)
    box.write("Makefile", f"all: {objects}\n%.o: ready\n\tcp ready $@\n"
              "ready: $(if $(wildcard ready),,configure)\n\tcp settings ready\n"
              "configure:\n\tcp Makefile settings\n")
    assert never_up_to_date(box, box.trace("make", "-r")) == []


def test_a_file_that_is_rewritten_each_time(box):
    first_build(box, "make", [("lib", "ver.h", "cp ver.h lib"), ("ver.h", "FORCE", "echo >ver.h"),
                              ("FORCE", "", "")])
    age(box, "lib", 50)
    (message,) = never_up_to_date(box, box.trace("make"))
    assert "ver.h is written on every build" in message


@TOOLS
def test_a_time_in_the_future(box, tool):
    first_build(box, tool)
    age(box, "doc.txt", -3600)
    (message,) = never_up_to_date(box, box.trace(tool))
    assert "doc.txt is dated" in message


def test_a_goal_that_is_meant_to_run_each_time(box):
    first_build(box, "make", [*RULES, ("install", "lib", "cp lib installed")])
    assert never_up_to_date(box, box.trace("make", "install")) == []


@pytest.mark.unsanitized
def test_a_build_script_that_watches_its_whole_package(box):
    need("cargo")
    shutil.copytree(PROJECTS / "cargo", box.dir, dirs_exist_ok=True)
    box.write("greeting/notes.txt", "")
    box.run("cargo", "check", "--offline")
    touch(box, "greeting/notes.txt")
    trace = box.trace("cargo", "check", "--offline")
    assert [cause[:2] for cause in causes(box, trace)] == [("changed_input", "notes.txt")]


def test_bad_requests(box):
    full = first_build(box, "make")
    for words, error in [(("why", recorded("chain-no-files")), "without --no-files"),
                         (("why", full.path, "--step", "nothing"), "no step that ran"),
                         (("whatif", full.path, "--touch", "absent.h"), "there is no file")]:
        assert error in box.proctrace(*words, status=1).stderr


def touched(box, trace, name, **options):
    text = box.proctrace("whatif", trace.path, "--touch", name, "-f", "json", **options).stdout
    return outputs(box, trace, json.loads(text)["touch"]["steps"])


def test_a_touch_goes_on_through_a_script(box):
    box.write("a.c", "a")
    age(box, "a.c", 100)
    trace = box.trace("sh", "-c", "cp a.c a.o; cp a.o app; cp /etc/passwd other; :")
    assert touched(box, trace, "a.c") == ["a.o", "app"]


def test_a_touch_from_another_checkout(box):
    trace = first_build(box, "make")
    other = box.scratch / "other"
    other.mkdir()
    (other / "a.c").touch()
    (box.dir / "a.c").unlink()
    moved = trace.path.read_text().replace(f'{box.dir}/a.c', f'{box.dir}/src/a.c')
    trace.path.write_text(moved)
    assert touched(box, trace, "a.c", cwd=other) == ["a.o", "lib"]


def test_a_touch_needs_the_reads_of_every_invocation(box):
    whole = first_build(box, "make")
    bare = box.trace("make", "-B", flags=["--no-files"])
    box.proctrace("merge", whole.path, bare.path, "-o", "both.json")
    box.proctrace("whatif", "both.json", "--touch", "a.c", status=1)


def test_a_touch_needs_whole_tables_of_files(box):
    trace = first_build(box, "make")
    trace.path.write_text(trace.path.read_text().replace('"files":[[', '"files":[["x",'))
    box.proctrace("whatif", trace.path, "--touch", "a.c", status=1)
    assert "tables of files" in box.proctrace("report", trace.path).stdout


def test_the_steps_of_two_schedulers_are_never_one_recipe(box):
    """Neither names its targets. Some pair of their programs' numbers differs in the same bits."""
    for name in range(24):
        box.write(f"in{name}", "x")
        age(box, f"in{name}", 100)
    tool = box.write("bin/just", "", executable=True)
    shutil.copy("/usr/bin/xargs", tool)
    box.write("first", "".join(f"in{n} out{n}\n" for n in range(11)))
    box.write("second", "".join(f"in{n} out{n}\n" for n in range(11, 24)))
    trace = box.trace("sh", "-c", "bin/just -n2 cp <first; bin/just -n2 cp <second; :")
    assert {file["step_count"] for file in ask(box, "report", trace.path)["costly_files"]
            if os.path.basename(file["path"]).startswith("in")} == {1}


def test_a_test_with_the_name_of_a_scheduler_is_a_step(box):
    need("make")
    shutil.copy("/bin/true", box.dir / "stack")
    box.write("Makefile", "check:\n\t./stack\n")
    assert [step["name"] for step in ask(box, "report", box.trace("make").path)["steps"]] == [
        "stack"]


def test_a_nested_cmake_project_is_not_the_build_folder(box):
    need("make")
    box.write("Makefile", "all:\n\tmkdir lib sub\n\ttouch sub/CMakeCache.txt\n\ttouch lib/a.o\n")
    steps = ask(box, "report", box.trace("make").path)["steps"]
    assert "lib/a.o" in [step["key"] for step in steps]
