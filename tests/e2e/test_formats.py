"""Text, Markdown, JSON and HTML say the same of the released traces, and are written alike."""

import gzip
import html
import json
import re
from pathlib import Path

import pytest

from support import PROCTRACE

RELEASED = Path(__file__).parent / "released"
MAKE, SLOWER, FAILED = (RELEASED / f"{name}.json.gz" for name in ("make", "slower", "failed"))
# The key in JSON, the tab on the page, and how the first heading in print begins.
TABLES = [
    ("invocations", "Invocations", "Invocations"),
    ("counters", "Counters that were not always 0", "Counters that"),
    ("steps", "Steps", "Steps by"),
    ("programs", "Programs", "Programs by"),
    ("critical_path", "Critical path", "Critical path ("),
    ("memory_peak_holders", "Memory peak", "Alive at the memory peak"),
    ("hot_functions", "Hottest functions", "Hottest functions"),
    ("allocators", "Largest allocators", "Largest allocators"),
]
# A key in JSON, the page's column for it, and how many of the page's units make one of JSON's.
AMOUNTS = [
    ("cpu_s", "CPU", 1e6), ("weighted_s", "weighted", 1e6), ("gain_s", "gain", 1e6),
    ("start_s", "start", 1e6), ("self_s", "self", 1e6), ("count", "runs", 1),
    ("max_rss_bytes", "memory", 1), ("rss_bytes", "held", 1), ("allocated_bytes", "allocated", 1),
    ("mean", "mean", 1),
]


def in_every_format(box, *arguments):
    return [box.proctrace(*arguments, "--format", form, env={"COLUMNS": None}).stdout
            for form in ("text", "markdown", "json", "html")]


def plain(markdown):
    return html.unescape(re.sub(r"\\(.)", r"\1", markdown)).replace("\u200b", "")


def words(text):
    """Leaves out what only lays it out."""
    return [word for word in text.split() if not re.fullmatch(r"[|:`-]+|###", word)]


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', page, re.S)[1])


def assert_same_amounts(rows, table):
    columns = [column["name"] for column in table["columns"]]
    shared = [(key, columns.index(name), scale) for key, name, scale in AMOUNTS
              if name in columns and key in rows[0]]
    assert shared and len(table["rows"]) == len(rows)
    for row, cells in zip(rows, table["rows"]):
        for key, column, scale in shared:
            cell = cells[column][0] if isinstance(cells[column], list) else cells[column]
            assert cell == pytest.approx(row[key] * scale if key in row else -1, rel=1e-5)


@pytest.mark.parametrize("name", [
    "make", "failed", "profiled", "merged", "imported", "counters", "killed"])
def test_a_report_says_the_same_in_every_format(box, name):
    text, markdown, for_scripts, page = in_every_format(
        box, "report", "--rows", "all", RELEASED / f"{name}.json.gz")
    report, data = json.loads(for_scripts), data_of(page)
    assert words(plain(markdown)) == words(text)

    assert report["caveats"]
    sentences = [*report["warnings"], *report["caveats"],
                 *(finding[key] for finding in report["findings"] for key in ("message", "advice"))]
    on_page = [data["strings"][index] for block in data["answer"] for index in (
        *block.get("warnings", []), *block.get("notes", []),
        *(finding[key] for finding in block.get("findings", []) for key in ("message", "advice")))]
    for sentence in sentences:
        assert sentence in text and sentence in on_page

    tabs = {block["table"]["title"]: block["table"] for block in data["answer"] if "table" in block}
    assert list(tabs) == [tab for key, tab, _ in TABLES if report.get(key)]
    for key, tab, heading in TABLES:
        assert (f"\n{heading}" in text) == (tab in tabs)
        if tab in tabs:
            assert_same_amounts(report[key], tabs[tab])


def test_every_format_says_that_file_use_was_not_recorded(box):
    for command in "report", "whatif":
        for output in in_every_format(box, command, RELEASED / "imported.json.gz"):
            assert "File use was not recorded" in output
        for output in in_every_format(box, command, MAKE):
            assert "File use was not recorded" not in output


@pytest.mark.parametrize("arguments", [
    ("diff", MAKE, SLOWER), ("diff", MAKE, FAILED), ("whatif", FAILED),
    ("whatif", RELEASED / "merged.json.gz")])
def test_other_answers_say_the_same_in_every_format(box, arguments):
    text, markdown, for_scripts, page = in_every_format(box, *arguments)
    answer = json.loads(for_scripts)
    body = html.unescape(re.sub(r"<.*?>", " ", page.split("<body>")[1]))
    assert words(plain(markdown)) == words(text)
    assert words(re.sub(r"(?m)^  \d+\. ", "", text)) == words(body)  # a browser numbers a list
    said = [*answer["caveats"], *answer.get("warnings", []),
            *(step["key"] for step in answer.get("slower", []))]
    assert said and all(sentence in text for sentence in said)


QUESTIONS = [("report", MAKE), ("diff", MAKE, SLOWER), ("whatif", MAKE), ("cpu", MAKE)]


@pytest.mark.parametrize("arguments", QUESTIONS)
def test_the_name_of_the_output_chooses_format_and_compression(box, arguments):
    box.proctrace(*arguments, "-o", "answer.json.gz")
    printed = box.proctrace(*arguments, "--format", "json", "-o", "-").stdout
    assert gzip.decompress((box.dir / "answer.json.gz").read_bytes()).decode() == printed
    assert json.loads(printed)


@pytest.mark.parametrize("arguments", [*QUESTIONS, ("doctor",)])
def test_a_failed_write_leaves_the_old_file(box, arguments):
    old = box.write("answer.json", "old")
    # With no room for a byte, as on a full disk.
    script = 'trap "" XFSZ; (ulimit -f 0; "$@" -o answer.json; echo "status $?") 2>&1 | cat'
    said = box.run("sh", "-c", script, "sh", PROCTRACE, *arguments).stdout
    assert "cannot write 'answer.json'" in said and said.endswith("status 1\n")
    assert old.read_text() == "old"
