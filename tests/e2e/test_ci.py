"""The GitHub Action, and the recipes of docs/ci.md."""

import os
import re
import shutil
import tarfile
from pathlib import Path

import pytest

from conda import conda_package
from support import BUILD, LIBRARY, REPOSITORY, Trace, need, wait_for

yaml = pytest.importorskip("yaml")

from github_runner import ACTION, UPLOAD, USES, Job  # noqa: E402

pytestmark = pytest.mark.unsanitized

MANUAL = (REPOSITORY / "docs/ci.md").read_text()
WITHOUT_PROCTRACE = ":".join(folder for folder in os.environ["PATH"].split(":")
                             if not shutil.which("proctrace", path=folder))
WITH_PROCTRACE = f"{BUILD}/bin:{WITHOUT_PROCTRACE}"
MAKEFILE = """\
hello: hello.o greeting.o
\tcc -o $@ $^
quick:
\t@/bin/true
pause:
\t@sleep $(SECONDS)
broken: hello.o
\tcc -c missing.c
held: hello.o
\t@touch waiting; cat
"""
HOSTILE = ("x\n::error::a\r::add-mask::b ##[error]c\nEVIL=1\nEOF\n\n# Title\r<img src=x> ```"
           "\n$(touch pwned)`touch pwned`\"'; touch pwned")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", MANUAL, re.DOTALL | re.MULTILINE)


BASIC_WORKFLOW, BASELINE_WORKFLOW, GITLAB_RECIPE = blocks("yaml")


def start(**inputs):
    return {"uses": USES, "with": inputs}


def finish(**inputs):
    inputs = {name.replace("_", "-"): value for name, value in inputs.items()}
    return {"uses": USES, "id": "end", "if": "always()", "with": {"mode": "finish", **inputs}}


def output(job, name):
    return job.context[f"steps.end.outputs.{name}"]


def uploaded(job):
    """The traces of the job's one artifact, which holds nothing else."""
    (folder,) = job.artifacts.values()
    return [Trace(path) for path in sorted(folder.iterdir())]


def files_under(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*"))


def run_workflow(job, text, cache=None):
    def restore(given):
        if cache.exists():
            shutil.copytree(cache, given["path"])

    def save(given):
        shutil.copytree(given["path"], cache)

    job.stand_ins.update({"actions/checkout@v4": lambda given: None,
                          "actions/cache/restore@v4": restore, "actions/cache/save@v4": save})
    steps = yaml.safe_load(text)["jobs"]["build"]["steps"]
    shutil.rmtree(job.box.dir / "build", ignore_errors=True)
    return job.run(*(step for step in steps if "apt-get" not in step.get("run", "")))


@pytest.fixture(autouse=True)
def project(box):
    need("make", "cc", "bash")
    shutil.copytree(Path(__file__).parent / "projects/c", box.dir, dirs_exist_ok=True)
    box.write("Makefile", MAKEFILE)


@pytest.fixture
def job(box):
    return Job(box, WITH_PROCTRACE)


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """Laid out as that of `make dist`."""
    path = tmp_path_factory.mktemp("dist") / "proctrace-1.0-linux-any.tar.gz"
    with tarfile.open(path, "w:gz", compresslevel=1) as packed:
        for folder in ("bin", "lib"):
            packed.add(BUILD / folder, f"proctrace-1.0-linux-any/{folder}")
    return path


def test_the_documented_workflow(job):
    need("cmake")
    run_workflow(job, BASIC_WORKFLOW)
    assert (job.status, job.commands) == ("success", [])
    traces = uploaded(job)
    assert [trace.root.program for trace in traces] == ["cmake", "cmake"]
    assert sum(len(trace.find("cc1", str(job.box.dir / "greeting.c"))) for trace in traces) == 1
    assert {trace.metadata["commit"] for trace in traces} == {job.env["GITHUB_SHA"]}
    assert "### " in job.summary and "cc1" in job.summary


def test_the_documented_baseline(box):
    need("cmake")
    cache = box.new_path("")

    def on(branch):
        job = Job(box, WITH_PROCTRACE, context={"github.ref": f"refs/heads/{branch}"})
        return run_workflow(job, BASELINE_WORKFLOW, cache)

    first = on("main")
    assert (first.status, first.commands) == ("success", ["notice"])
    assert "no baseline" in first.summary and len(list(cache.glob("run-1/*.json"))) == 2

    # Spends a known CPU time: that of the whole baseline, twice over.
    cpu_s = sum(item.cpu_us for trace in uploaded(first) for item in trace.slices) / 1e6
    with (box.dir / "CMakeLists.txt").open("a") as rules:
        rules.write(f'execute_process(COMMAND sh -c "ulimit -t {int(2 * cpu_s) + 1}; '
                    'while :; do :; done")\n')
    second = on("feature")
    assert (second.status, second.commands) == ("failure", ["error"])
    assert second.context["steps.proctrace.outputs.verdict"] == "exceeded"
    assert len(uploaded(second)) == 2


def test_the_last_runs_are_kept_and_judged_together(box):
    (box.dir / "runs/notes").mkdir(parents=True)
    shutil.copy(box.trace("make", "quick").path, box.dir / "runs/released.json")
    for kept in (0, 1), (0, 1, 2), (1, 2, 3):
        job = Job(box, WITH_PROCTRACE)
        job.run(start(), {"run": "make quick"},
                finish(baseline="runs", keep_runs=3, fail_above=1e9))
        assert (output(job, "verdict"), job.commands) == ("passed", [])
        assert sorted(os.listdir(box.dir / "runs")) == ["notes", *(f"run-{n}" for n in kept)]
    assert "median of 3 runs" in job.summary
    Job(box, WITH_PROCTRACE).run(start(), {"run": "make broken"},
                                 finish(baseline="runs", keep_runs=3))
    assert sorted(os.listdir(box.dir / "runs")) == ["notes", "run-1", "run-2", "run-3"]


def test_a_failed_build_is_reported_and_stays_failed(job):
    job.run(start(), {"run": "make broken"}, finish())
    (trace,) = uploaded(job)
    assert (job.status, trace.summary["exit_code"]) == ("failure", 2)
    assert "missing.c" in job.summary


@pytest.mark.parametrize("script, victim, lives_on", [
    ("exec make held", "shell", False),
    ("make held; echo later", "shell", True),
    ("trap '' INT TERM; make held; echo later", "shell", True),
    ("trap '' INT TERM; make held; echo later", "tree", False),
], ids=["sigint", "sigterm", "sigkill", "sigkill-tree"])
def test_a_cancelled_build(job, script, victim, lives_on):
    job.run(start(), {"run": script, "cancel": victim}, finish())
    assert (job.status, job.commands) == ("cancelled", [])
    (trace,) = uploaded(job)
    assert trace.one("cc1", "hello.c")["exit_code"] == 0
    assert "hello.c" in job.summary
    if lives_on:
        assert trace.summary["complete"] is False
        job.cancelled.stdin.close()
        (whole,) = wait_for(lambda: list(job.temp.glob("*/recording/*.json")), "the build's end")
        assert Trace(whole).summary["exit_code"] == 0


def test_only_the_steps_in_between_are_traced(box, job):
    before = files_under(box.dir)
    make = {"run": "make quick"}
    job.run(make, start(), make, finish(), make)
    assert len(uploaded(job)) == 1
    assert len(list(box.scratch.rglob("recording/*.json"))) == 1
    assert not list(Path(box.env["HOME"]).iterdir())
    assert files_under(box.dir) == before
    assert not any(job.env[name] for name in job.env if re.match("LD_|PROCTRACE", name))


def test_the_jobs_own_variables_come_back(box):
    own = {"LD_PRELOAD": "libm.so.6 libz.so.1", "PROCTRACE_DIR": HOSTILE}
    job = Job(box, WITH_PROCTRACE, env=own).run(start(), {"run": "make quick"})
    assert job.env["LD_PRELOAD"] == f"libm.so.6:libz.so.1:{LIBRARY.resolve()}"
    job.run(finish())
    assert own.items() <= job.env.items() and "EVIL" not in job.env
    assert len(uploaded(job)) == 1


def test_the_loader_complains_of_the_jobs_own_library(box):
    job = Job(box, WITH_PROCTRACE, env={"LD_PRELOAD": "libabsent.so"}).run(start())
    assert job.env["LD_PRELOAD"] == f"libabsent.so:{LIBRARY.resolve()}"


def test_a_library_added_later_stays(job):
    job.run(start(), {"run": 'echo "LD_PRELOAD=libm.so.6 $LD_PRELOAD" >>"$GITHUB_ENV"'}, finish())
    assert job.env["LD_PRELOAD"] == "libm.so.6"


def test_tracing_ends_even_if_its_folder_is_gone(job):
    job.run(start(), {"run": 'make quick; rm -r "$RUNNER_TEMP"/*'}, finish())
    assert (job.status, job.env["LD_PRELOAD"], job.artifacts) == ("success", "", {})
    assert "warning" in job.commands


def test_from_an_archive(box, archive):
    job = Job(box, WITHOUT_PROCTRACE)
    job.run(start(archive=archive), {"run": "make; proctrace --version"}, finish())
    assert (job.status, job.commands) == ("success", [])
    assert uploaded(job)[0].find("cc1", "greeting.c")


# The tool's objects are taken from the build under test. The probe is compiled, and all is linked.
CACHING_COMPILER = f"""#!/bin/sh
for output; do :; done
cached="{BUILD}/${{output#build/}}"
case $output in
build/obj/plain/*) [ ! -f "$cached" ] || exec cp "$cached" "$output" ;;
esac
exec {shutil.which("cc")} "$@" -O0
"""


def test_from_its_own_source(box):
    compiler = box.write("tools/cc", CACHING_COMPILER, executable=True)
    before = files_under(box.dir)
    job = Job(box, f"{compiler.parent}:{WITHOUT_PROCTRACE}",
              env={"CC": "false", "CFLAGS": "--wrong", "MAKEFLAGS": "CC=false"})
    job.run(start(), {"run": "make quick; proctrace --version"}, finish())
    assert (job.status, job.commands) == ("success", []), job.log
    assert [trace.root.program for trace in uploaded(job)] == ["make"]
    assert files_under(box.dir) == before


@pytest.mark.parametrize("trouble, cause", [
    ("no archive", "cannot be unpacked"),
    ("no compiler", "cannot be built"),
    ("bad library", "does not run here"),
    ("bad mode", "mode must be"),
])
def test_a_failed_start_leaves_the_job_alone(box, trouble, cause):
    tools = box.dir / "tools"
    if trouble == "bad library":
        box.write("lib/libproctrace.so", "for another processor")
        tools.mkdir()
        shutil.copy(BUILD / "bin/proctrace", tools)
    else:
        box.write("tools/cc", "#!/bin/sh\nexit 1\n", executable=True)
    inputs = {"no archive": {"archive": HOSTILE}, "bad mode": {"mode": HOSTILE}}.get(trouble, {})
    job = Job(box, f"{tools}:{WITHOUT_PROCTRACE}")
    before = dict(job.env)
    job.run(start(**inputs), {"run": "make quick"}, finish())
    assert (job.status, job.env, job.artifacts) == ("success", before, {})
    assert job.commands == ["warning", "notice"] and cause in job.summary
    assert_no_injection(job)


@pytest.mark.parametrize("system", ["macOS", "Windows"])
def test_another_system_runs_nothing(box, system):
    job = Job(box, "/no/shell", context={"runner.os": system}).run(start(), finish(fail_above=0))
    assert (job.status, job.log, job.summary) == ("success", "", "")


def test_no_traces_is_a_note(job):
    job.run(start(), start(), {"run": "make --version"}, finish(baseline="none", fail_above=0))
    assert (job.status, job.commands, job.artifacts) == ("success", ["notice", "notice"], {})
    assert "on already" in job.summary and "No build was traced" in job.summary


def test_the_summary_outlives_a_failed_upload(job):
    job.stand_ins[UPLOAD] = lambda given: "failure"
    job.run(start(), {"run": "make hello.o"}, finish())
    assert job.status == "success" and "hello.c" in job.summary


def test_upload_can_be_declined(job):
    job.run(start(), {"run": "make quick"}, finish(upload=False))
    assert job.artifacts == {} and len(files_under(Path(output(job, "traces")))) == 1


def test_artifact_names_differ(box):
    names = []
    for index in "001":
        job = Job(box, WITH_PROCTRACE, context={"strategy.job-index": index})
        names += job.run(start(), {"run": "make quick"}, finish()).artifacts
        assert re.fullmatch(rf"proctrace-build-{index}-\w{{8}}", names[-1])
    assert len(set(names)) == 3


@pytest.mark.parametrize("inputs, verdict, commands", [
    (dict(baseline="-old.json"), "", []),
    (dict(baseline="-old.json", fail_above="1e9", metric="wall"), "passed", []),
    (dict(baseline="-old.json", fail_above="10%", metric="wall"), "exceeded", ["error"]),
    (dict(baseline="-old.json", fail_above="ten"), "unknown", ["warning"]),
    (dict(baseline="Makefile", fail_above=10), "unknown", ["warning"]),
    (dict(baseline="absent", fail_above=10), "unknown", ["notice"]),
    (dict(baseline=".", fail_above=10), "unknown", ["notice"]),
    (dict(fail_above=10), "unknown", ["notice"]),
])
def test_only_the_threshold_fails_the_job(box, job, inputs, verdict, commands):
    old = box.trace("make", "quick")
    if inputs.get("baseline") == "-old.json":
        shutil.copy(old.path, box.dir / "-old.json")
    # The new build takes at least twice as long, however slow the old one was.
    job.run(start(), {"run": f"make pause SECONDS={old.root.wall_us * 2e-6:f}"}, finish(**inputs))
    assert (output(job, "verdict"), job.commands) == (verdict, commands)
    assert job.status == ("failure" if verdict == "exceeded" else "success")
    assert len(uploaded(job)) == 1
    assert ("-old.json" in job.summary) == (verdict != "unknown")


def assert_no_injection(job):
    assert "EVIL" not in job.env and not (job.box.dir / "pwned").exists()
    assert set(job.commands) <= {"notice", "warning"}
    prose = [line for line in re.split("[\r\n]", job.summary) if not line.startswith("    ")]
    assert not [line for line in prose if "<img" in line or line.startswith("# Title")]


@pytest.mark.parametrize("name",
                         ["baseline", "fail_above", "keep_runs", "metric", "name", "upload"])
def test_inputs_stay_text(box, job, name):
    inputs = {"baseline": box.trace("make", "quick").path, name: HOSTILE + "y" * 100_000}
    job.run(start(), {"run": "make quick"}, finish(**inputs))
    assert job.status == "success" and len(uploaded(job)) == 1
    assert len(job.summary) < 20_000
    assert_no_injection(job)


def test_inputs_reach_scripts_only_as_variables():
    steps = yaml.safe_load((ACTION / "action.yml").read_text())["runs"]["steps"]
    assert not [step for step in steps if "${{" in step.get("run", "")]


def test_the_manual_has_every_input_output_and_variable():
    action = yaml.safe_load((ACTION / "action.yml").read_text())
    assert re.findall(r"^\| `([a-z-]+)` \|", MANUAL, re.MULTILINE) == [
        *action["inputs"], *action["outputs"]]
    source = (REPOSITORY / "shared/session/ci.c").read_text()
    assert set(re.findall(r'"([A-Z][A-Z_1]+)"', source)) == set(
        re.findall(r"`([A-Z][A-Z_1]+)`", MANUAL.split("## Metadata")[1].split("\n## ")[0]))


@pytest.fixture(scope="session")
def actionlint_path():
    return shutil.which("actionlint") or conda_package("actionlint") / "bin/actionlint"


def as_workflow(action):
    """actionlint reads an action's inputs and outputs, but checks steps only in a workflow."""
    inputs = {name: {"type": "string"} for name in action["inputs"]}
    return yaml.safe_dump({
        "on": {"workflow_call": {"inputs": inputs}},
        "jobs": {"action": {
            "runs-on": "ubuntu-latest",
            "steps": action["runs"]["steps"],
            "outputs": {name: output["value"] for name, output in action["outputs"].items()},
        }},
    })


def test_actionlint(box, actionlint_path):
    def complaints(old="", new=""):
        action = (ACTION / "action.yml").read_text().replace(old, new)
        # actionlint knows an action's inputs by its major version, not by a commit.
        action = re.sub(r"@\w{40} # (v\d+)\S*", r"@\1", action)
        box.write("scripts/action/action.yml", action)
        box.write(".github/workflows/action.yml", as_workflow(yaml.safe_load(action)))
        for index, text in enumerate((BASIC_WORKFLOW, BASELINE_WORKFLOW)):
            box.write(f".github/workflows/{index}.yml", text.replace(USES, "./scripts/action"))
        result = box.run(actionlint_path, "-oneline", status=None)
        assert bool(result.returncode) == bool(result.stdout), result.stderr
        return result.stdout

    (box.dir / ".git").mkdir()
    assert complaints() == ""
    assert 'input "baseline" is not defined' in complaints("  baseline:", "  base:")
    assert 'property "traces" is not defined' in complaints("  traces:", "  folder:")
    assert 'property "end" is not defined' in complaints("steps.finish.", "steps.end.")
    assert 'input "folder" is not defined' in complaints("  path:", "  folder:")


@pytest.mark.parametrize("status", [0, 2], ids=["passes", "fails"])
def test_the_gitlab_recipe(box, status):
    need("cmake")
    recipe = yaml.safe_load(GITLAB_RECIPE)["build"]
    env = {"PATH": WITH_PROCTRACE, "GITLAB_CI": "true", "CI_JOB_NAME": "build: [x86, gcc]"}
    if status:
        box.write("greeting.c", "#error\n")
    box.run("sh", "-ec", "\n".join(recipe["script"]), env=env, status=status)
    assert "cc1" in box.run("sh", "-ec", "\n".join(recipe["after_script"]), env=env).stdout
    traces, (page,) = (list(box.dir.glob(pattern)) for pattern in recipe["artifacts"]["paths"])
    assert [Trace(path).metadata["job"] for path in traces] == [env["CI_JOB_NAME"]] * 2
    assert "greeting.c" in page.read_text()


def test_the_docker_recipe(box, archive):
    root = box.new_path("")
    for folder in ("tmp", "usr/local"):
        (root / folder).mkdir(parents=True)
    shutil.copy(archive, box.dir)
    (dockerfile,) = blocks("dockerfile")
    moved = re.sub(r" (/tmp/|/usr/local)", lambda match: f" {root}{match[1]}", dockerfile)
    (packed,) = re.findall(r"^COPY (proctrace.*)", moved, re.MULTILINE)
    (exported,) = re.findall(r"^COPY --from=build (\S+)", moved, re.MULTILINE)
    (commands,) = blocks("sh")
    lines = [f"cp {packed}", *re.findall(r"^RUN (.*)", moved, re.MULTILINE),
             f"mkdir traces; cp {exported} traces", commands.splitlines()[-1]]
    result = box.run("sh", "-ec", "\n".join(lines),
                     env={"PATH": f"{root}/usr/local/bin:{WITHOUT_PROCTRACE}"})
    assert Trace(box.dir / "traces/build.json").find("cc1", "greeting.c")
    assert "cc1" in result.stdout
