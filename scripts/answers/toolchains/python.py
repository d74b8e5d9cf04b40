"""A package with cJSON as its extension in C, built and tested by each of Python's tools."""

import json
import re
from collections.abc import Iterator

from answers.toolchain import Run, Site, Toolchain

PYTHON = "/usr/bin/python3"
FILES = {
    "setup.py": """from setuptools import Extension, setup
setup(name="parser", version="1", py_modules=[], ext_modules=[Extension("cjson", ["cJSON.c"])])
""",
    "MANIFEST.in": "include cJSON.h\n",
    "checks/test_sums.py": """import pytest
@pytest.mark.parametrize("count", range(8))
def test_sum(count):
    assert sum(range(count * 500000)) >= 0
""",
    "tox.ini": """[tox]
envlist = one, two
skipsdist = true
[testenv]
sitepackages = true
list_dependencies_command = python -V
commands = python -m pytest -q checks
""",
}


def prepare(site: Site) -> None:
    site.environment |= {"PATH": "/usr/bin:/bin", "CFLAGS": "-O0"}
    site.need("pip", "pyproject-build", "pytest", "tox")
    site.unpack_debian_source("cjson")
    site.write(FILES)


def prepare_uv(site: Site) -> None:
    prepare(site)
    site.use_conda("uv")


def clean(site: Site) -> None:
    site.remove("build", "dist", ".tox", "../home/.cache/uv")


def judge_compiles(run: Run) -> Iterator[str]:
    """setuptools prints each command that it runs."""
    commands = re.findall(r"^ *(\S*gcc .*)$", run.output, re.MULTILINE)
    steps = [step for step in run.steps if re.match(r"cc1 cJSON\.c|ld cjson", step["name"])]
    if not commands or len(steps) != len(commands):
        yield f"{len(steps)} steps for {len(commands)} commands of the compiler"
    elif not run.waits_for(steps[-1], steps[0]):
        yield "the link does not wait for the compile"


def judge_backend(run: Run) -> Iterator[str]:
    yield from judge_compiles(run)
    if sum(step["name"].startswith("build_wheel") for step in run.steps) != 1:
        yield f"no one step is build_wheel among {[step['name'] for step in run.steps]}"


def judge_pytest(run: Run) -> Iterator[str]:
    workers = set(re.findall(r"\[gw(\d+)\]", run.output))
    seconds, = re.findall(r" in ([\d.]+)s", run.output)
    if len(workers) != 2 or float(seconds) > run.step("pytest checks")["wall_s"]:
        yield f"pytest says that {len(workers)} workers took {seconds} s"
    for worker in workers:
        run.step(f"pytest worker #{int(worker) + 1}")


def judge_tox(run: Run) -> Iterator[str]:
    steps = []
    for name, result in json.loads((run.site.folder / "tox.json").read_text())["testenvs"].items():
        steps.append(run.step(f"pytest checks in {name}"))
        seconds, = re.findall(r" in ([\d.]+)s", result["test"][0]["output"])
        if float(seconds) > steps[-1]["wall_s"]:
            yield f"{steps[-1]['name']} took {steps[-1]['wall_s']} s, and pytest says {seconds} s"
    if not run.waits_for(steps[1], steps[0]):
        yield "the second environment does not wait for the first"


ROWS = [
    Toolchain("pip", ("pip", "wheel", "-v", "--no-index", "--no-build-isolation", "--use-pep517",
                      "--no-deps", "-w", "dist", "."), prepare, clean, judge_backend,
              automatic=True),
    Toolchain("python-build", (PYTHON, "-m", "build", "--no-isolation"), prepare, clean,
              judge_backend, automatic=True),
    Toolchain("uv", ("uv", "build", "--offline", "--no-build-isolation", "--python", PYTHON),
              prepare_uv, clean, judge_backend, automatic=True),
    Toolchain("setup.py", (PYTHON, "setup.py", "build"), prepare, clean, judge_compiles,
              automatic=True),
    Toolchain("pytest", ("pytest", "-v", "-n2", "checks"), prepare, clean, judge_pytest,
              automatic=True),
    Toolchain("tox", ("tox", "--result-json", "tox.json"), prepare, clean, judge_tox,
              automatic=True),
]
