"""With LD_PRELOAD alone, each build writes one trace and nothing else writes any."""

import re

import pytest

from support import LIBRARY, PROCTRACE, Trace, need

PRELOAD = {"LD_PRELOAD": LIBRARY}


@pytest.fixture(autouse=True)
def makefile(box):
    box.write("Makefile", "all:\n\t@/bin/echo built\nnested:\n\t@$(MAKE) -s all\n")


def test_a_build_writes_one_trace_and_prints_nothing(box):
    result = box.run("make", env=PRELOAD)
    assert (result.stdout, result.stderr) == ("built\n", "")
    (path,) = box.state.iterdir()
    trace = Trace(path)
    assert re.fullmatch(rf"make-.+-{trace.root['pid']}\.json", path.name)
    assert [item.program for item in trace.programs] == ["make", "echo"]
    assert [path.name for path in box.dir.iterdir()] == ["Makefile"]


@pytest.mark.parametrize("command", [["ls"], ["sh", "-c", "ls | cat"], ["make", "--version"]])
def test_other_programs_and_idle_builds_write_nothing(box, command):
    assert box.run(*command, env=PRELOAD).stdout == box.run(*command).stdout
    assert list(box.state.iterdir()) == []


def test_a_make_inside_a_build_is_part_of_it(box):
    box.run("make", "nested", env=PRELOAD)
    (trace,) = box.automatic_traces()
    assert len(trace.find("make")) == 2


def test_each_build_of_a_shell_has_its_trace(box):
    box.run("sh", "-c", "make; ls; make", env=PRELOAD)
    assert [trace.root.program for trace in box.automatic_traces()] == ["make", "make"]


def test_concurrent_builds_stay_apart(box, act):
    box.write("Makefile", f"all:\n\t@{act} hold exit=0 cpu=$(N)\n")
    builds = [box.hold("make", f"N={number}", env=PRELOAD) for number in range(4)]
    for build in builds:
        box.release(build)
    found = {trace.root["pid"]: trace.one("act")["argv"][-1] for trace in box.automatic_traces()}
    assert found == {build.pid: f"cpu={number}" for number, build in enumerate(builds)}


def test_a_configure_script_is_a_build(box):
    box.write("configure", "#!/bin/sh\n/bin/true\nexit\n", executable=True)
    box.run("./configure", env=PRELOAD)
    assert [trace.root.program for trace in box.automatic_traces()] == ["configure"]


def test_a_run_of_ctest_is_a_build(box):
    need("ctest")
    box.write("CTestTestfile.cmake", "add_test(passes /bin/true)\n")
    box.run("ctest", env=PRELOAD)
    (trace,) = box.automatic_traces()
    assert [item.program for item in trace.programs] == ["ctest", "true"]


@pytest.mark.parametrize("roots, expected", [
    ("other,my-*", ["my-build"]),
    ("+my-*", ["make", "my-build"]),
])
def test_roots_can_be_chosen(box, roots, expected):
    box.write("my-build", "#!/bin/sh\n/bin/true\nexit\n", executable=True)
    box.run("sh", "-c", "make; ./my-build; true", env={**PRELOAD, "PROCTRACE_ROOTS": roots})
    assert [trace.root.program for trace in box.automatic_traces()] == expected


def test_disable(box):
    assert box.run("make", env={**PRELOAD, "PROCTRACE_DISABLE": 1}).stdout == "built\n"
    assert list(box.state.iterdir()) == []


def test_a_later_root_never_overwrites_the_output(box):
    for target in ("all", "nested"):
        box.run("make", target, env={**PRELOAD, "PROCTRACE_OUTPUT": box.dir / "out.json"})
    assert Trace(box.dir / "out.json").root["argv"] == ["make", "all"]
    (later,) = set(box.dir.glob("out*")) - {box.dir / "out.json"}
    assert Trace(later).root["argv"] == ["make", "nested"]


def test_metadata_from_the_environment(box):
    trace = box.trace_preloaded("make", env={"PROCTRACE_METADATA": "job:7"})
    assert trace.metadata["job"] == "7"


@pytest.mark.parametrize("variable, folder", [
    ("HOME", ".local/state/proctrace"),
    ("XDG_STATE_HOME", "proctrace"),
])
def test_the_default_folder(box, variable, folder):
    box.run("make", env={**PRELOAD, "PROCTRACE_DIR": None, variable: box.state})
    (path,) = (box.state / folder).iterdir()
    assert Trace(path).root.program == "make"


def test_env_turns_tracing_on_for_a_shell(box):
    box.run("sh", "-c", f'eval "$({PROCTRACE} env)"; ls; make; true')
    assert [trace.root.program for trace in box.automatic_traces()] == ["make"]


def test_env_quotes_its_folder_and_makes_it_absolute(box):
    folder = "it's $(a) `b` \"c\""
    script = f'eval "$({PROCTRACE} env --dir "$1")"; mkdir sub; cd sub; make -C ..'
    box.run("sh", "-c", script, "sh", folder)
    (path,) = (box.dir / folder).iterdir()
    assert Trace(path).root.program == "make"


def test_env_keeps_other_libraries_and_adds_its_own_once(box):
    script = f'eval "$({PROCTRACE} env)"; ' * 2 + 'echo "$LD_PRELOAD"'
    libraries = box.run("sh", "-c", script, env={"LD_PRELOAD": "libz.so.1"}).stdout
    assert (libraries.count("libz.so.1"), libraries.count("libproctrace.so")) == (1, 1)
