"""Test runners and packagers, whose steps are named for a test or a command."""

import re
from collections.abc import Iterator

from answers.toolchain import Run, Site, Toolchain, nothing
from harness.workloads import PROJECTS, copy_tree


def prepare_ctest(site: Site) -> None:
    site.unpack_debian_source("cjson")
    # Two tests that only their names and their times tell apart.
    with (site.folder / "CMakeLists.txt").open("a") as lists:
        for name, seconds in (("twin.slow", 0.6), ("twin.quick", 0.2)):
            lists.write(f'add_test(NAME {name} COMMAND sh -c "sleep $PAUSE")\n'
                        f"set_tests_properties({name} PROPERTIES ENVIRONMENT PAUSE={seconds})\n")
    site.run("cmake", "-G", "Ninja", "-B", "out", "-DENABLE_CUSTOM_COMPILER_FLAGS=OFF")
    site.run("ninja", "-C", "out")


def judge_ctest(run: Run) -> Iterator[str]:
    tests = re.findall(r"Test +#\d+: (\S+) .* ([\d.]+) sec", run.output)
    if len(tests) != len(run.steps):
        yield f"{len(run.steps)} steps for {len(tests)} tests"
    for name, seconds in tests:
        yield from run.compare_time(run.step(f"test {name}"), float(seconds))


def prepare_cargo(site: Site) -> None:
    copy_tree(PROJECTS / "cargo", site.folder)
    site.write({"app/tests/slow.rs": "#[test]\nfn waits() {\n"
                "    std::thread::sleep(std::time::Duration::from_millis(300));\n}\n"})
    site.run("cargo", "test", "--offline", "--no-run")


def judge_cargo(run: Run) -> Iterator[str]:
    tests = re.findall(r"(?:Running .*deps/(\w+)-\w+\)|Doc-tests (\w+))(?s:.*?)in ([\d.]+)s",
                       run.output)
    steps = [step for step in run.steps if re.match("(doc)?test ", step["name"])]
    if not tests or len(tests) != len(steps):
        yield f"{len(steps)} steps for {len(tests)} tests"
    for (program, crate, seconds), step in zip(tests, steps):
        if step["name"].split()[:2] != (["test", program] if program else ["doctest", crate]):
            yield f"{step['name']} ran in the place of {program or crate}"
        if program:
            yield from run.compare_time(step, float(seconds))


def prepare_package(site: Site) -> None:
    site.need("dh")
    site.environment["DEB_BUILD_OPTIONS"] = "noopt nocheck"
    site.unpack_debian_source("tree")
    site.run("dpkg-buildpackage", "-b", "-uc")  # so that every run has as much to clean


def judge_package(run: Run) -> Iterator[str]:
    commands = re.findall(r"^ *(dh_\w+)", run.output, re.MULTILINE)
    steps = [step for step in run.steps if step["name"].startswith("dh_")]
    if not commands or commands != [step["name"].split()[0] for step in steps]:
        yield f"dh ran {commands}, and the steps are {[step['name'] for step in steps]}"
    elif not run.waits_for(steps[-1], steps[0]):
        yield "the last command does not wait for the first"


ROWS = [
    Toolchain("ctest", ("ctest", "--test-dir", "out", "-j2"), prepare_ctest,
              lambda site: site.remove("out/Testing"), judge_ctest, automatic=True),
    Toolchain("cargo-test", ("cargo", "test", "--offline"), prepare_cargo, nothing, judge_cargo,
              automatic=True),
    Toolchain("dpkg-buildpackage", ("dpkg-buildpackage", "-b", "-uc"), prepare_package, nothing,
              judge_package, automatic=True),
]
