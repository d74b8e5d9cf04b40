"""Without operands, the reading commands take the newest traces in PROCTRACE_DIR."""

import os

import pytest

from support import LAUNCHER


@pytest.fixture
def traces(box):
    """Three traces, oldest first, whose names are in another order."""
    box.state.mkdir(parents=True, exist_ok=True)
    paths = [box.state / f"{name}.json" for name in "cab"]
    for number, path in enumerate(paths):
        box.run(LAUNCHER, "-o", path, "sh", "-c", f"/bin/echo {path.stem}; :")
        os.utime(path, (1000 + number, 1000 + number))
    return paths


def answer(box, *arguments):
    return box.proctrace(*arguments, "--format=json").stdout


def test_report_takes_the_newest(box, traces):
    _, middle, newest = traces
    assert answer(box, "report") == answer(box, "report", newest) != answer(box, "report", middle)


def test_diff_takes_the_two_newest(box, traces):
    oldest, middle, newest = traces
    found = answer(box, "diff")
    assert found == answer(box, "diff", middle, newest)
    assert found not in (answer(box, "diff", oldest, newest), answer(box, "diff", newest, middle))
