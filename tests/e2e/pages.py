"""Fixtures and made-up builds for the tests of the HTML report."""

import json

import pytest

from browser import Browser
from support import need

SECOND = 1_000_000
METADATA = {
    "name": "system_profiler_metadata", "ph": "M",
    "args": {"version": 1, "start_time": "2024-01-01T00:00:00+00:00", "host:cores": 2.0},
}
NAMES = "#rows .row > :first-child"


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    need("chromium")
    started = Browser(tmp_path_factory.mktemp("profile"))
    try:
        started.start()
        yield started
    finally:
        started.close()


@pytest.fixture
def show(box, browser):
    """`show(events)` opens their report, and so does a path with flags. The page must log nothing
    and request nothing else."""
    pages = []

    def opened(trace, *flags, size=(1400, 1400), fragment=""):
        page = box.new_path(".html")
        if isinstance(events := trace, list):
            trace = box.new_path()
            trace.write_text(json.dumps([METADATA, *events]))
        box.proctrace("report", "--format", "html", "-o", page, trace, *flags)
        browser.resize(*size)
        browser.open(page, fragment)
        pages.append(page.as_uri())
        return browser

    yield opened
    assert browser.complaints() == []
    assert browser.requests() == pages[-1:]


def run(number, parent, argv, start, end, **more):
    args = {
        "id": number, "pid": number, "exe": argv[0], "argv": argv, "cwd": "/src", "exit_code": 0,
        "user_us": int(end - start) if parent else 0, "system_us": 0,
        "max_rss_bytes": number << 20, "seen": "probe", **more,
    }
    return {
        "name": f"{argv[0]} {argv[-1]}", "cat": "process", "ph": "X", "pid": 2, "tid": 1,
        "ts": int(start), "dur": int(end - start),
        "args": {**args, "parent": parent} if parent else args,
    }


def counter(name, unit, time, value):
    return {"name": name, "cat": "system", "ph": "C", "pid": 1, "tid": 1, "ts": time,
            "args": {unit: value}}


def summary(*warnings, exit_code=0):
    return {"name": "proctrace_summary", "ph": "M",
            "args": {"exit_code": exit_code, "complete": True, "files": True,
                     "warnings": warnings}}


SMALL_BUILD = [
    run(1, None, ["make", "-j2"], 0, 10 * SECOND),
    run(2, 1, ["cc", "-c", "slow.c"], 0, 6 * SECOND, outputs=["/src/slow.o"]),
    run(3, 1, ["cc", "-DQUICK", "-c", "fast.c"], 1000, SECOND, outputs=["/src/fast.o"]),
    run(4, 1, ["ld", "-o", "app"], 6 * SECOND, 10 * SECOND, outputs=["/src/app"],
        inputs=["/src/slow.o", "/src/fast.o"]),
    summary(),
]


def shown_range(page):
    return page.evaluate("[view.from, view.to]")


def point_at(page, time, row):
    box = page.box_of("#canvas")
    start, end = shown_range(page)
    gutter = page.evaluate("GUTTER_WIDTH")
    return (box["x"] + gutter + (box["width"] - gutter) * (time - start) / (end - start),
            box["y"] + page.evaluate(f"rowTop({row}) + ROW_HEIGHT / 2"))
