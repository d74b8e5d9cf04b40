"""proctrace diff on real builds in two checkouts. Only huge changes in time are asserted."""

import json
import shutil
from pathlib import Path

import pytest

from support import LAUNCHER, need

PROJECTS = Path(__file__).parent / "projects"
CONFIGURE = ('"$SOURCE/configure"',)
CMAKE = ('cmake -G Ninja "$SOURCE"',)
# The project, the tools, and shell commands that run in the build folder. The last is traced.
BUILDS = {
    "configure": ("c", ("autoconf",), CONFIGURE),
    "make": ("c", ("autoconf", "make"), (*CONFIGURE, 'make -j$JOBS VPATH="$SOURCE"')),
    "cmake": ("c", ("cmake", "ninja"), CMAKE),
    "ninja": ("c", ("cmake", "ninja"), (*CMAKE, "ninja -j$JOBS")),
    "cmake-make": ("c", ("cmake", "make"), ('cmake "$SOURCE"', "make -j$JOBS")),
    "cargo": ("cargo", ("cargo",), ('cd "$SOURCE"; cargo build --offline -j$JOBS',)),
}


def diff(box, old, new, *flags, status=0):
    result = box.proctrace("diff", old.path, new.path, "--format=json", *flags, status=status)
    return json.loads(result.stdout)


def keys(steps):
    return [step["key"] for step in steps]


def key_set(box, trace):
    report = json.loads(box.proctrace("report", trace.path, "--format=json").stdout)
    unique = set(keys(report["steps"]))
    assert len(unique) == len(report["steps"])
    return unique


def build_in(box, name, source, folder, jobs):
    project, tools, commands = BUILDS[name]
    need(*tools)
    real = box.dir / f"real-{jobs}"
    shutil.copytree(PROJECTS / project, real)
    source.symlink_to(real)
    home, temporary = box.new_path("-home"), box.new_path("-scratch")
    for path in folder, home, temporary:
        path.mkdir(parents=True)
    env = {"SOURCE": source, "JOBS": jobs, "HOME": home, "TMPDIR": temporary,
           "CARGO_TARGET_DIR": folder}
    if "autoconf" in tools:
        box.run("autoconf", cwd=source)
    for command in commands[:-1]:
        box.run("sh", "-c", command, cwd=folder, env=env)
    return box.trace("sh", "-c", commands[-1], cwd=folder, env=env)


@pytest.mark.parametrize("name", BUILDS)
def test_steps_match_in_another_checkout(box, name):
    old = build_in(box, name, box.dir / "first", box.dir / "first/out", jobs=1)
    new = build_in(box, name, box.dir / "second", box.scratch / "far/away/build", jobs=3)
    answer = diff(box, old, new)
    assert (keys(answer["added"]), keys(answer["removed"])) == ([], [])
    assert answer["matched"] == answer["new"]["step_count"] >= 4
    assert key_set(box, old) == key_set(box, new)


@pytest.fixture
def make(box, act):
    need("make")
    box.write("Makefile", f"all: a b\na:\n\t{act} cpu=20 >a\nb:\n\t{act} $(WORK) >b\n")
    return lambda work, **options: box.trace("make", "-B", f"WORK={work}", **options)


def test_a_much_slower_step_is_found_and_trips_the_gate(box, make):
    old, new = make("cpu=20"), make("cpu=900 memory=100")
    answer = diff(box, old, new, "--fail-above=50", status=3)
    assert answer["slower"][0]["key"] == "b" and answer["slower"][0]["change_s"] > 0.7
    assert keys(answer["bigger"]) == ["b"]
    assert answer["added"] == answer["removed"] == []
    assert answer["gate"]["verdict"] == "exceeded"
    assert diff(box, new, old, "--fail-above=0")["faster"][0]["key"] == "b"
    result = box.proctrace("diff", old.path, new.path, "--fail-above=50%", "--metric=memory",
                           status=3)
    assert "peak memory rose by" in result.stderr and "Slower" in result.stdout


def test_a_failed_or_cut_build_never_passes(box, make):
    old, failed = make("cpu=300"), make("exit=1", status=2)
    assert diff(box, old, failed)["caveats"] == ["the new build failed with exit code 2"]
    result = box.proctrace("diff", old.path, failed.path, "--fail-above=1000", status=1)
    assert "failed with exit code 2" in result.stderr
    cut = box.write("cut.json", old.path.read_text().rpartition("proctrace_summary")[0])
    result = box.proctrace("diff", old.path, cut, "--fail-above=1000", status=1)
    assert "incomplete" in result.stderr


def test_the_last_two_traces_are_the_default(box):
    for script in "/bin/true; :", "/bin/true; /bin/echo; :":
        box.run(LAUNCHER, "sh", "-c", script)
    box.proctrace("diff", "-o", "diff.json")
    assert keys(json.loads((box.dir / "diff.json").read_text())["added"]) == ["$ echo"]


@pytest.mark.parametrize("arguments, status, word", [
    (["one.json"], 2, "two traces"),
    (["--fail-above=nan"], 2, "nan"),
    (["--fail-above=-1"], 2, "-1"),
    (["--metric=disk"], 2, "disk"),
    (["--format=pdf"], 2, "pdf"),
    (["absent.json", "absent.json"], 1, "absent.json"),
])
def test_wrong_usage_and_missing_traces(box, arguments, status, word):
    result = box.proctrace("diff", *arguments, status=status)
    assert word in result.stderr and result.stdout == ""


def test_hostile_text_stays_text(box):
    name = "<img>|\x1b[31m\n\udcff"
    old = box.trace("sh", "-c", "/bin/true; :")
    new = box.trace("sh", "-c", '/bin/true; touch "$0"; :', name)
    assert "<img>" in diff(box, old, new)["added"][0]["key"]
    for form in "text", "markdown", "html":
        text = box.proctrace("diff", old.path, new.path, "--format", form).stdout
        assert "img" in text and "\x1b" not in text and "\udcff" not in text
        assert form == "text" or "<img>" not in text
