"""proctrace whatif, on recorded builds whose steps sleep for known times."""

import json

import pytest

from events import metadata, run_of
from support import recorded


def whatif(box, trace, *options):
    return json.loads(box.proctrace("whatif", trace, "--format=json", *options).stdout)


def walls(box, trace, jobs):
    answer = whatif(box, trace, "--jobs", jobs, "--cores", 64)
    return [prediction["wall_s"] for prediction in answer["predictions"]]


@pytest.mark.parametrize("jobs", [1, 4])
def test_steps_that_are_apart_overlap_whatever_was_recorded(box, jobs):
    trace = recorded(f"apart-j{jobs}")
    one, four = walls(box, trace, "1,4")
    assert (one, four) == pytest.approx((4 * 0.2, 0.2), abs=0.04)
    assert whatif(box, trace)["recorded"]["jobs"] == jobs


def test_a_chain_gains_nothing_from_jobs(box):
    one, many = walls(box, recorded("chain"), "1,32")
    assert many == pytest.approx(one, abs=1e-3) and one == pytest.approx(3 * 0.2, abs=0.04)


def test_a_script_gains_nothing_from_jobs(box):
    one, many = walls(box, recorded("script"), "1,32")
    assert many == one == pytest.approx(3 * 0.1, abs=0.04)


def test_the_best_jobs_fit_the_budget(box):
    trace = recorded("apart-j4")
    one, four = whatif(box, trace, "--jobs=1,4", "--cores=8")["predictions"]
    assert four["peak_memory_bytes"] > one["peak_memory_bytes"]
    for budget, best in ((one["peak_memory_bytes"], 1), (four["peak_memory_bytes"], 4), (1, None)):
        answer = whatif(box, trace, "--jobs=1,4", "--cores=8", "--memory", budget)
        assert answer["best_jobs"] == best
    assert "best_jobs" not in whatif(box, trace)
    assert "Even -j1 does not fit" in box.proctrace("whatif", trace, "--memory=1K").stdout


@pytest.mark.parametrize("name", ["apart-j4", "chain", "script", "phony", "random-make",
                                  "random-ninja", "healthy-busy", "late", "script-with-make"])
def test_a_recording_that_shows_its_dependencies_is_reliable(box, name):
    answer = whatif(box, recorded(name), "--cores=8")
    assert (answer["reliable"], answer["warnings"]) == (True, [])


def test_unreliable_predictions_are_given_but_none_is_called_best(box):
    # Nothing reads what these steps write, so at -j1 they look just like a chain of stamps.
    trace = recorded("apart-j1")
    answer = whatif(box, trace, "--jobs=1,4", "--memory=8G")
    assert (answer["reliable"], answer["best_jobs"], len(answer["predictions"])) == (False, None, 2)
    assert "recording at -j4" in answer["warnings"][0]
    for name in "text", "markdown", "html":
        text = box.proctrace("whatif", trace, "--memory=8G", "--format", name).stdout
        assert "unreliable" in text and "best" not in text.lower()


@pytest.mark.parametrize("name, kind, reliable", [("apart-j1", "idle_cores", False),
                                                  ("late", "late_long_step", True)])
def test_a_finding_says_when_its_saving_is_unsure(box, name, kind, reliable):
    report = json.loads(box.proctrace("report", recorded(name), "--format=json").stdout)
    finding, = (item for item in report["findings"] if item["kind"] == kind)
    assert finding["reliable"] is reliable
    assert ("unsure" in finding["message"] + finding["advice"]) is not reliable


def test_several_core_counts_are_compared(box):
    trace = recorded("healthy-busy")  # eight steps that compute for 0.4 s
    answer = whatif(box, trace, "--cores=2,4,8,16", "--memory=8G")
    rows = answer["predictions"]
    assert [row["cores"] for row in rows] == [2, 4, 8, 16]
    assert [row["wall_s"] for row in rows] == pytest.approx([1.6, 0.8, 0.4, 0.4], rel=0.1)
    assert (answer["best_cores"], answer["best_jobs"]) == (8, 8)
    rows = whatif(box, trace, "--cores=2,4", "--jobs=1,8")["predictions"]
    assert [(row["cores"], row["jobs"]) for row in rows] == [(2, 1), (2, 8), (4, 1), (4, 8)]
    assert {row["cores"] for row in whatif(box, trace)["predictions"]} == {2}


def test_sizes_and_formats(box):
    trace = recorded("script")
    for size in ("1.5G", "1.5GiB", "1.5gb", "1536M", "1536 Mi", "1610612736", "1610612736B"):
        assert whatif(box, trace, "--memory", size)["memory_bytes"] == 1610612736
    assert whatif(box, trace, "--cores=0.5")["cores"] == 0.5
    for name, mark in (("a.txt", "-j1"), ("a.md", "|"), ("a.html", "<table")):
        assert box.proctrace("whatif", trace, "-o", name).stdout == ""
        assert mark in (box.dir / name).read_text()


def test_it_says_when_files_were_not_recorded(box):
    trace = recorded("chain-no-files")
    assert "optimistic" in whatif(box, trace)["warnings"][0]
    assert whatif(box, trace)["reliable"] is False
    assert "optimistic" in box.proctrace("whatif", trace).stdout


@pytest.mark.parametrize("option, values", [
    ("--jobs", ["0", "-1", "1,", "1,,2", "2x", "1.5", "99999999999999999999"]),
    ("--cores", ["0", "-2", "nan", "inf", "two", "0x10", "2,", "2,,4", "2,0", "1.2.3", "1e3"]),
    ("--memory", ["0", "-1G", "G", "8X", "8GG", "8i", "1e30", "99999999999T"]),
])
def test_bad_values_are_named(box, option, values):
    for value in values:
        message = box.proctrace("whatif", f"{option}={value}", status=2).stderr
        assert option in message and f"'{value}'" in message


def test_a_trace_without_steps_is_refused(box):
    events = box.trace("true").events
    path = box.write("counters.json", json.dumps([item for item in events if item["ph"] != "X"]))
    assert "no steps" in box.proctrace("whatif", path, status=1).stderr


@pytest.mark.parametrize("compiler, reliable", [("rustc", False), ("cc", True)])
def test_one_job_hides_the_threads_that_take_free_slots(box, compiler, reliable):
    make = {**run_of("make", 0, 2_000_000), "args": {"id": 1, "argv": ["make", "-j1"]}}
    first = run_of(compiler, 0, 1_000_000, id=2, parent=1, user_us=1_000_000, outputs=["/a"])
    second = run_of(compiler, 1_000_000, 1_000_000, id=3, parent=1, user_us=1_000_000,
                    inputs=["/a"], outputs=["/b"])
    summary = {"name": "proctrace_summary", "ph": "M", "args": {"complete": True, "files": True}}
    trace = box.write("t.json", json.dumps([metadata(), make, first, second, summary]))
    assert whatif(box, trace, "--jobs", "2")["reliable"] == reliable
    assert whatif(box, trace)["reliable"] == reliable


def test_no_job_count_is_recommended_where_none_is_taken(box):
    trace = box.trace("sh", "-c", "/bin/true & /bin/true & wait").path
    assert len(whatif(box, trace)["predictions"]) == 1
    assert "Best" not in box.proctrace("whatif", trace).stdout
