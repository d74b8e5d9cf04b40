"""proctrace history, and the query of docs/export.md, on made-up nightly builds."""

import json
import random
import re

import pytest

from harness.nightly import commit_of, write_night, write_series
from pages import counter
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


def rewrite_slices(folder, change):
    for night, path in enumerate(sorted(folder.glob("*.json"))):
        events = json.loads(path.read_text())
        for event in events[1:-1]:
            change(night, event)
        path.write_text(json.dumps(events))


@pytest.mark.parametrize("other_sources, change_count", [("wxyz", 0), ("abcd", 6)])
def test_projects_are_told_apart_and_checkouts_are_not(box, other_sources, change_count):
    for night in range(8):
        times = dict.fromkeys(other_sources, 3) if night >= 4 else dict.fromkeys("abcd", 1)
        path = box.dir / f"nights/{night}.json"
        write_night(path, night, times)
        path.write_text(path.read_text().replace('"/src', f'"/checkout{night}'))
    assert len(history(box, "nights")["changes"]) == change_count


def test_a_step_is_measured_in_one_way_throughout(box):
    for night in range(8):
        write_night(box.dir / f"nights/{night}.json", night, {"a": 2.1 if night >= 4 else 1.95})
    rewrite_slices(box.dir / "nights", lambda _, event: event["args"].update(user_us=1_000_000))
    assert history(box, "nights")["changes"] == []


def test_a_higher_peak_has_the_cause_of_its_step(box):
    for night in range(8):
        write_night(box.dir / f"nights/{night}.json", night, {"a": 1},
                    {"a": "-O3"} if night >= 4 else None)
    rewrite_slices(box.dir / "nights", lambda night, event: event["args"].update(
        max_rss_bytes=(400 if night >= 4 and event["name"] != "make" else 50) << 20))
    (peak,) = [change for change in history(box, "nights")["changes"] if "key" not in change]
    assert peak["metric"] == "memory" and "-O1 became -O3" in peak["cause"]["message"]


@pytest.mark.parametrize("step_mib, has_cause", [(200, True), (120, False)])
def test_a_peak_of_several_steps_has_their_cause_if_they_grew_with_it(box, step_mib, has_cause):
    for night in range(8):
        path = box.dir / f"nights/{night}.json"
        write_night(path, night, dict.fromkeys("abcd", 1),
                    dict.fromkeys("abcd", "-O3") if night >= 4 else None)
        *events, summary = json.loads(path.read_text())
        for step in events[2:]:
            step["args"]["max_rss_bytes"] = (step_mib if night >= 4 else 100) << 20
        peak = counter("build.memory", "bytes", 0, (800 if night >= 4 else 400) << 20)
        path.write_text(json.dumps([*events, peak, summary]))
    (peak,) = [change for change in history(box, "nights")["changes"] if "key" not in change]
    assert peak["after"] == 800 << 20 and ("cause" in peak) == has_cause


def test_the_largest_changes_are_shown_when_not_all_fit(box):
    for night in range(8):
        times = {f"s{n}": 2 + n if night >= 4 and n < 40 else 1 for n in range(100)}
        write_night(box.dir / f"nights/{night}.json", night, times)
    text = box.proctrace("history", "nights").stdout
    assert "s39.c" in text and "Total CPU time" in text and "s0.c" not in text


def test_a_cause_is_told_once_and_so_is_its_revert(box):
    heavy, sources = range(5, 10), [f"s{n}" for n in range(6)]
    for night in range(15):
        times = {name: 3 + n if night in heavy else 1 for n, name in enumerate(sources)}
        flags = dict.fromkeys(sources, "-O3") if night in heavy else None
        write_night(box.dir / f"nights/{night:02}.json", night, times, flags)
    rewrite_slices(box.dir / "nights", lambda night, event: event["args"].update(
        max_rss_bytes=(400 if night in heavy and event["name"] != "make" else 50) << 20))
    changes = history(box, "nights")["changes"]
    assert len(changes) == 2 * (3 + 2 * 6) and all("cause" in change for change in changes)
    rise, fall = re.findall(r"^ +\d+\. (.*)", box.proctrace("history", "nights").stdout, re.M)
    assert rise.startswith("Total") and rise.count("-O1 became -O3") == 1
    assert "CPU time of cc s5.c from 1.0s to 8.0s" in rise and "9 more measures" in rise
    assert " fell " in fall and fall.count("-O3 became -O1") == 1


def test_its_own_output_may_lie_among_the_traces(box):
    write_nights(box, "nights/{}.json", [])
    for _ in range(2):
        box.proctrace("history", "nights", "-o", "nights/history.json")
    assert json.loads((box.dir / "nights/history.json").read_text())["warnings"] == []


@pytest.mark.parametrize("name", ["nightly/{}.json", "nightly/job-{}/make.json"])
def test_the_documented_query_finds_the_regression(box, name):
    need("sqlite3")
    write_nights(box, name, range(9, 12))
    box.proctrace("export", "nightly", "-o", "steps.csv")
    manual = (REPOSITORY / "docs/export.md").read_text()
    (query,) = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
    (row,) = box.run("sqlite3", input=query).stdout.splitlines()
    assert row.split("|")[::3] == ["d.o", commit_of(9)]
