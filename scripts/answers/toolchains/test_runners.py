"""Test runners and packagers, whose steps are named for a test or a command."""

import re
from collections.abc import Iterator

from answers.toolchain import Run, Site, Toolchain


def prepare_ctest(site: Site) -> None:
    site.unpack_debian_source("cjson")
    site.run("cmake", "-G", "Ninja", "-B", "out")
    site.run("ninja", "-C", "out")


def judge_ctest(run: Run) -> Iterator[str]:
    tests = re.findall(r"Test +#\d+: (\S+) .* ([\d.]+) sec", run.output)
    if len(tests) != len(run.steps):
        yield f"{len(run.steps)} steps for {len(tests)} tests"
    for name, seconds in tests:
        yield from run.compare_time(run.step(name), float(seconds))


ROWS = [
    Toolchain("ctest", ("ctest", "--test-dir", "out", "-j2"), prepare_ctest,
              lambda site: site.remove("out/Testing"), judge_ctest),
]
