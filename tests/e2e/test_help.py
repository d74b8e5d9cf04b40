"""--help, the hints for mistyped words, and the examples, each of which is run."""

import re
import shutil
import signal

import pytest

from manual.help_text import read_program
from support import LAUNCHER, PROCTRACE, REPOSITORY, TIMEOUT_S, Sandbox, need, wait_for
from test_lttng_cpu import FIRST, needs_ctf, write_ctf

PROGRAM = read_program()
NAMES = [command.name for command in PROGRAM.commands]
HELPS = {"overview": PROGRAM.overview, **{each.name: each.help for each in PROGRAM.commands}}
EXAMPLES = [
    pytest.param(line, id=f"{name}-{number}", marks=[needs_ctf] * ("lttng-traces" in line))
    for name, text in HELPS.items()
    for number, line in enumerate(re.split(r"(?<!\\)\n", text.examples))
]
TRACES = ["proctrace.old.json", "build.json", "main.json", "branch.json", "traces/a.json",
          "shard-1/proctrace.json"]


def test_the_overview_lists_every_command():
    assert sorted(NAMES) == sorted(path.stem for path in REPOSITORY.glob("cli/commands/*.c"))


@pytest.mark.parametrize("words", [[], *([name] for name in NAMES)], ids=["overview", *NAMES])
def test_help_fits_80_columns_however_it_is_asked_for(box, words):
    text = box.proctrace(*words, "--help").stdout
    assert text == box.proctrace(*words, "-h").stdout == box.proctrace("help", *words).stdout
    assert [line for line in text.splitlines() if len(line) > 80 or line != line.rstrip()] == []


def test_help_on_version_is_the_overview(box):
    assert box.proctrace("--help", "--version").stdout == box.proctrace("--help").stdout


def test_help_shows_variables_under_the_name_that_was_used(box):
    text = box.run(LAUNCHER, "--help").stdout
    assert text.startswith("Usage: proctrace-run [OPTIONS]")
    assert re.search(r"--quiet +Print no summary\s+\[PROCTRACE_QUIET=1\]", text)


@pytest.mark.parametrize("arguments, message", [
    ("reprot", "unknown command 'reprot'; did you mean 'report'?"),
    ("help dif", "unknown command 'dif'; did you mean 'diff'?"),
    ("sym", "unknown command 'sym'; did you mean 'symbolize'?"),
    ("--verison", "unknown option '--verison'; did you mean '--version'?"),
    ("frobnicate", "unknown command 'frobnicate'"),
    ("x" * 100, f"unknown command '{'x' * 100}'"),
    ("report --fromat=json", "unknown option '--fromat'; did you mean --format?"),
    ("open --browser", "unknown option '--browser'; did you mean --no-browser?"),
    ("report --colour", "unknown option '--colour'"),
    ("sample --p 1", "ambiguous option '--p'; did you mean --pid or --proc-dir?"),
    ("report --=x", "unknown option '--'"),
    ("report -z", "unknown option '-z'"),
])
def test_a_mistyped_word(box, arguments, message):
    result = box.proctrace(*arguments.split(), status=2)
    assert (result.stdout, result.stderr.partition(" (see ")[0]) == ("", f"proctrace: {message}")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """A folder with a tiny build, and the traces and other files that the examples name."""
    need("make", "ninja")
    box = Sandbox(tmp_path_factory.mktemp("project"))
    box.write("tcp.c", "".join(f"int f{n}(int x) {{ return x / {n + 1}; }}\n" for n in range(40)))
    box.write("Makefile", "all:\n\tcc -O2 -c tcp.c\n")
    box.write("build.ninja", "rule cc\n  command = cc -c $in\nbuild tcp.o: cc tcp.c\n")
    box.write("configure", "#!/bin/sh\n", executable=True)
    box.write("map.txt", "1 7\n")
    for folder in ("kernel", "lttng-traces/build"):
        write_ctf(box, folder, FIRST)
    for folder in ("traces", "shard-1", "artifacts", "sysroot"):
        (box.dir / folder).mkdir()
    box.run(LAUNCHER, "--cpu-profile=1000", "--heap-profile", "make")
    for name in TRACES:
        shutil.copy(box.dir / "proctrace.json", box.dir / name)
    box.run("sh", "-c", "gzip <build.json | tee build.json.gz >ci.json.gz")
    box.close()
    return box.dir


@pytest.mark.parametrize("example", EXAMPLES)
def test_the_example_works(box, project, example):
    shutil.copytree(project, box.dir, dirs_exist_ok=True)
    shutil.copy(project / "build.json", box.state)
    # Other people's programs, which a machine may lack.
    box.write("bin/pprof", '#!/bin/sh\ntest -s "$2"\n', executable=True)
    box.write("bin/pgrep", "#!/bin/sh\necho $PPID\n", executable=True)
    need(*re.findall("babeltrace2", example))
    box.env.update(HOME=box.dir, GITHUB_STEP_SUMMARY="summary.md",
                   PATH=f"{box.dir}/bin:{PROCTRACE.parent}:{box.env['PATH']}")

    if example.startswith("proctrace open"):
        server = box.start("sh", "-c", f"exec {example} --port 0")
        assert server.stdout.readline().startswith("https://ui.perfetto.dev/")
    elif example.startswith("proctrace sample"):
        sampler = box.start("sh", "-c", f"exec {example}")
        output = box.dir / "counters.json"
        wait_for(lambda: sampler.poll() is not None or output.exists() and output.stat().st_size)
        sampler.send_signal(signal.SIGTERM)
        assert sampler.wait(TIMEOUT_S) == 0, sampler.stderr.read()
    else:
        box.run("bash", "-e", "-o", "pipefail", "-c", example)
