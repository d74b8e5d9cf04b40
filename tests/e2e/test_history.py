"""proctrace history, and the query of docs/export.md, on made-up nightly builds."""

import json
import random
import re

import pytest

from harness.nightly import commit_of, write_night, write_series
from support import REPOSITORY, need


def history(box, *paths):
    return json.loads(box.proctrace("history", *paths, "--format=json").stdout)


def write_nights(box, name, slow, flag_from=99, nights=12):
    """d takes four times as long in the slow nights. The files' names are in no useful order."""
    chance = random.Random(1)
    for night in range(nights):
        times = {source: chance.gauss(1, 0.02) for source in "abcd"}
        times["d"] *= 4 if night in slow else 1
        write_night(box.dir / name.format(night * 7 % nights), night, times,
                    {"d": "-O3"} if night >= flag_from else None)


@pytest.mark.parametrize("name", ["nights/{}.json", "nights/job-{}/make.json"])
def test_a_lasting_change_has_its_step_cause_and_commits(box, name):
    write_nights(box, name, range(7, 12), flag_from=7)
    answer = history(box, "nights")
    assert [build["commit"] for build in answer["builds"]] == [commit_of(n) for n in range(12)]
    step, *totals = answer["changes"]
    assert (step["key"], step["metric"]) == ("d.o", "cpu")
    assert (round(step["before"]), round(step["after"])) == (1, 4)
    assert (step["first_commit"], step["last_good_commit"]) == (commit_of(7), commit_of(6))
    assert step["cause"]["kind"] == "command" and "-O1 became -O3" in step["cause"]["message"]
    assert {(total.get("key"), total["metric"]) for total in totals} == {
        (None, "cpu"), (None, "wall")}
    assert history(box, *sorted((box.dir / "nights").iterdir()))["changes"][0]["key"] == "d.o"


@pytest.mark.parametrize("slow", [[0], [5], [5, 6], [3, 8], [11], [10, 11]], ids=str)
def test_slow_nights_are_no_change(box, slow):
    write_nights(box, "nights/{}.json", slow)
    assert history(box, "nights")["changes"] == []


def test_a_slower_machine_is_one_change_and_not_one_for_each_step(box):
    for night in range(10):
        times = {f"s{n}": 1.5 if night >= 5 else 1 for n in range(40)}
        write_night(box.dir / f"nights/{night}.json", night, times)
    assert [change.get("key") for change in history(box, "nights")["changes"]] == [None, None]


def test_a_small_change_is_found_among_many_noisy_steps(box):
    write_series(box.dir / "nights", 1, 30, 100, 15)
    (change,) = history(box, "nights")["changes"]
    assert change["key"] == "s0.o" and change["first_commit"] in map(commit_of, (14, 15, 16))


def test_bad_and_failed_builds_are_left_out_with_a_warning(box):
    write_nights(box, "nights/{}.json", [], nights=5)
    box.write("nights/empty.json", "")
    box.trace("false", status=1).path.rename(box.dir / "nights/failed.json")
    answer = history(box, "nights")
    assert len(answer["builds"]) == 6 and len(answer["warnings"]) == 2
    assert "not looked for" in box.proctrace("history", "nights").stdout
    assert "is empty" in box.proctrace("history", "nights/empty.json", status=1).stderr
    assert "cannot open" in box.proctrace("history", "nights", "absent", status=1).stderr
    box.proctrace("history", "nights", "-o", "nights/0.json", status=1)


def test_the_page_has_charts_and_keeps_names_as_text(box):
    for night in range(8):
        write_night(box.dir / f"nights/{night}.json", night, {"<b>x": 4 if night >= 4 else 1})
    page = box.proctrace("history", "nights", "--format=html").stdout
    assert page.count('class="mark"') == 3 and "&lt;b&gt;x" in page and "<b>x" not in page


def test_the_documented_query_finds_the_regression(box):
    need("sqlite3")
    write_nights(box, "nightly/{}.json", range(9, 12))
    box.proctrace("export", "nightly", "-o", "steps.csv")
    manual = (REPOSITORY / "docs/export.md").read_text()
    (query,) = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    (row,) = box.run("sqlite3", input=query).stdout.splitlines()
    assert row.split("|")[::3] == ["d.o", commit_of(9)]
