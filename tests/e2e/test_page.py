"""The HTML report, in headless Chromium."""

import json

import pytest

from pages import METADATA, NAMES, SECOND, SMALL_BUILD, counter, point_at, run, shown_range, summary
from profiles import profile_events
from support import MB, wait_for

pytestmark = pytest.mark.unsanitized


def test_navigation_search_details_and_tables(show):
    page = show(SMALL_BUILD)
    assert page.texts("h1") == ["make -j2"]
    assert page.evaluate("document.querySelector('[http-equiv]').content").startswith(
        "default-src 'none';")
    assert "11.0sCPU time" in page.texts("#totals div")
    assert page.evaluate("laneRows.map(row => row.label)") == [
        "Critical path", "Scheduler", "Job 1", "Job 2"]

    x, y = point_at(page, 8 * SECOND, row=2)
    page.mouse("mouseWheel", x, y, deltaX=0, deltaY=-400, modifiers=2)
    wait_for(lambda: shown_range(page)[0] > 0, "the zoom")
    assert point_at(page, 8 * SECOND, row=2)[0] == pytest.approx(x, abs=2)
    start, end = shown_range(page)
    page.drag(x, y, -50)
    assert point_at(page, 8 * SECOND, row=2)[0] == pytest.approx(x - 50, abs=2)
    assert page.texts("#details h3") == []
    page.press("w")
    assert page.evaluate("view.to - view.from") == pytest.approx((end - start) / 1.5)
    page.press("0")
    assert shown_range(page) == [0, 10 * SECOND]

    page.drag(x, y, 0)
    assert page.texts("#details pre") == ["ld -o app"]
    assert {"exit 0", "6.000s", "4.0s", "4.0 MiB"} <= set(page.texts("#details dd"))
    assert page.texts("#details .list button") == [
        "cc slow.c", "cc fast.c", "app", "slow.o", "fast.o"]

    assert page.texts(NAMES) == ["cc slow.c", "ld app", "cc fast.c"]
    page.click("#headings > :nth-child(6) button")
    assert page.texts(NAMES) == ["ld app", "cc fast.c", "cc slow.c"]
    page.click("#headings > :nth-child(6) button")
    assert page.texts(NAMES) == ["cc slow.c", "cc fast.c", "ld app"]
    page.click("#rows .row:nth-child(2)")
    assert page.texts("#details h3") == ["cc fast.c"]
    assert shown_range(page)[1] < 3 * SECOND
    page.click("#tabs :nth-child(3)")
    assert page.texts(NAMES) == ["cc slow.c", "ld app"]
    page.click("#tabs :nth-child(2)")
    page.click("#rows .row")
    assert page.texts("#matches") == ["2 found"]

    page.click("#tabs :nth-child(1)")
    page.press("Escape", "/", *"cc quick")
    assert page.texts("#matches") == ["1 found"]
    assert page.texts(NAMES) == ["cc fast.c"]
    page.press("Enter")
    assert page.texts("#details pre") == ["cc -DQUICK -c fast.c"]


def test_odd_text_stays_text_in_light_and_dark(show):
    text = '</script><!--<script><b id="made">"\\\u2028\x1b[31m'
    printed = '</script><!--<script><b id="made">"\\\\u2028\\x1b[31m'
    page = show([
        run(1, None, ["make", text], 0, SECOND, exit_code=2),
        run(2, 1, ["echo", text], 0, SECOND, cwd=text, outputs=[text], exit_code=1),
        summary(text, exit_code=2),
    ])
    page.click("#findings button")
    assert "</script><!--" in page.texts("#findings li")[0]
    assert page.texts("h1")[0].startswith("make '</script><!--")
    assert page.texts("#details p").count(printed) == 2
    assert page.texts("#warnings li") == [f"Warning: {printed}"]
    assert page.texts("#made") == []

    pictures = set()
    for scheme in ("dark", "light"):
        page.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        page.settle()
        pictures.add(page.evaluate("canvas.toDataURL()"))
    assert len(pictures) == 2


def test_counters_only_and_empty(show):
    page = show([counter("cpu.user", "percent", i * SECOND, 10.0 * i) for i in range(5)])
    assert page.texts("h1") == ["Counters only"]
    page.mouse("mouseMoved", *point_at(page, 2.5 * SECOND, row=1))
    assert page.texts("#tooltip")[0].startswith("20% at 2.")
    assert page.complaints() == []

    page = show([])
    page.press("w", "f", "0")
    assert page.texts("h1") == ["Empty trace"]


def test_the_table_of_the_memory_peak(show):
    page = show([
        run(1, None, ["make", "all"], 0, 2 * SECOND, usage=[[SECOND, 0, MB]]),
        run(2, 1, ["ld", "-o", "app"], 0, 2 * SECOND, usage=[[SECOND, 0, 3 * MB]]),
        counter("build.memory", "bytes", SECOND, 4 * MB),
        summary(),
    ])
    page.click("#tabs :last-child")
    assert page.texts("#rows .row > *") == [
        "ld app", "3.0 MiB", "75%", "make all", "1.0 MiB", "25%"]
    page.click("#rows .row")
    assert page.texts("#details pre") == ["ld -o app"]


def test_namesakes_caveats_and_every_measure_are_shown(show):
    page = show([
        run(1, None, ["make"], 0, 3 * SECOND),
        *({**run(number, 1, ["cc", "-c", f"{folder}/core.c"], 0, number * SECOND,
                 read_bytes=5 * MB), "name": "cc core.c"}
          for number, folder in [(2, "net"), (3, "fs")]),
        {"name": "proctrace_summary", "ph": "M", "args": {"complete": True, "files": False}},
    ])
    assert page.texts(NAMES) == ["cc fs/core.c", "cc net/core.c"]
    assert "File use was not recorded" in page.texts("#warnings li")[0]
    page.click("#rows .row")
    assert page.texts("#details h3") == ["cc fs/core.c"]
    facts = dict(zip(page.texts("#details dt"), page.texts("#details dd")))
    assert (facts["Read from storage"], facts["Peak memory"]) == ("5.0 MiB", "3.0 MiB")
    assert "Written to storage" not in facts


def flame_point(page, share, depth):
    box = page.box_of("#flame-canvas")
    return box["x"] + box["width"] * share, box["y"] + (depth + 0.5) * page.evaluate("ROW_HEIGHT")


def hover_on_flame(page, share, depth):
    page.mouse("mouseMoved", *flame_point(page, share, depth))
    page.settle()
    return page.texts("#tooltip p")


def test_flame_graph(show):
    page = show(SMALL_BUILD)
    assert page.box_of("#flame")["height"] == 0

    odd = '</script><b id="made">'
    page = show(SMALL_BUILD + profile_events(
        cpu=[(2, ["main", "parse", "parse"], 4), (3, ["main", "parse"], 2), (2, ["main", odd], 2),
             (4, ["main"], 2)],
        heap=[(4, ["main", "load", "xmalloc"], 3 * MB)]))
    assert page.texts("#flame-measures button") == ["CPU time", "Allocated", "Held at peak"]
    assert hover_on_flame(page, 0.9, 1) == ["ld", "total 2.0s (20.0%) · self 0s (0.0%)"]
    assert hover_on_flame(page, 0.5, 3) == ["parse", "total 6.0s (60.0%) · self 2.0s (20.0%)"]
    assert hover_on_flame(page, 0.7, 3)[0] == odd
    assert hover_on_flame(page, 0.5, 4) == []
    assert page.texts("#made") == []

    page.drag(*flame_point(page, 0.5, 3), 0)
    assert hover_on_flame(page, 0.65, 4)[0] == "parse"
    assert hover_on_flame(page, 0.9, 1)[0] == "cc"
    page.drag(*flame_point(page, 0.5, 0), 0)
    assert hover_on_flame(page, 0.9, 1)[0] == "ld"

    picture = "flameCanvas.toDataURL()"
    pictures = {page.evaluate(picture)}
    page.click("#flame-search")
    page.press(*"PARS")
    assert page.texts("#flame-matches") == ["6.0s (60.0%) found"]
    for scheme in ("dark", "light"):
        page.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        page.settle()
        pictures.add(page.evaluate(picture))
    assert len(pictures) == 3

    page.click("#flame-measures :nth-child(3)")
    assert hover_on_flame(page, 0.5, 4)[0] == "xmalloc"
    assert page.texts("#tabs button")[-2:] == ["Hottest functions", "Largest allocators"]
    page.click("#tabs :nth-last-child(2)")
    assert page.texts("#rows .row:first-child > *") == ["parse", "cc", "6.0s", "60%", "6.0s"]
    page.click("#tabs :last-child")
    assert page.texts("#rows .row > *") == ["load", "ld", "3.0 MiB", "100%", "3.0 MiB"]
    page.click("#rows .row")
    assert page.texts("#flame-measures [aria-pressed=true]") == ["Allocated"]
    assert page.texts("#flame-matches") == ["3.0 MiB (100.0%) in ld"]


def test_a_deep_flame_graph_scrolls(show):
    page = show(SMALL_BUILD + profile_events(cpu=[(2, [f"f{i}" for i in range(200)], 1)]))
    assert page.texts("#flame-measures button") == ["CPU time"]
    page.evaluate("byId('flame').scrollIntoView(); flameScroller.scrollTop = 150 * ROW_HEIGHT")
    page.settle()
    assert page.box_of("#flame-canvas")["y"] == page.box_of("#flame-scroller")["y"] + 1
    assert hover_on_flame(page, 0.5, 2)[0] == "f150"


def large_build(steps):
    """Eight jobs. Each step is a compiler driver and its child."""
    events = [run(1, None, ["make", "-j8"], 0, steps * 1000 + 8000)]
    for i in range(steps):
        start, number = i * 1000, 2 * i + 2
        events += [
            run(number, 1, ["cc", "-c", f"f{i}.c"], start, start + 7900),
            run(number + 1, number, ["cc1", f"f{i}.c"], start + 100, start + 7800),
        ]
    return [*events, summary()]


def test_work_per_frame_is_bounded_by_the_screen(show):
    page = show(large_build(50_000))
    assert page.evaluate("programs.length") == 100_001
    width = page.evaluate("axisWidth()")
    assert 16 * width * 0.9 < page.evaluate("drawTimeline().slices") <= 18 * width
    assert page.evaluate("drawTimeline().blocks") < 100
    page.evaluate("showRange(20e6, 80e3)")
    assert 160 <= page.evaluate("drawTimeline().slices") < 220

    page.click("#headings > :nth-child(7) button")
    page.evaluate("byId('table').scrollTop = 1e9")
    page.settle()
    assert len(page.texts(NAMES)) < 30
    assert page.texts(NAMES)[-1] == "cc1 f0.c"
    page.press("/", *"f31337.c", "Enter")
    assert page.texts("#details pre") == ["cc -c f31337.c"]


def test_a_merged_build_shows_its_hosts_and_invocations(box, browser):
    for number, host in enumerate(["one", "<b>two"]):
        metadata = {**METADATA, "args": {**METADATA["args"], "host:name": host}}
        box.write(f"shards/{number}.json", json.dumps([metadata, *SMALL_BUILD]))
    page = box.new_path(".html")
    box.proctrace("report", "-o", page, "shards")
    browser.resize(1400, 1400)
    browser.open(page)
    lanes = ["Scheduler", "Job 1", "Job 2"]
    assert browser.texts("h1") == ["2 invocations"]
    assert browser.evaluate("laneRows.map(row => row.label)") == [
        "Critical path", "#1 make -j2 on <b>two", *lanes, "#2 make -j2 on one", *lanes]
    assert browser.texts("#tabs [aria-pressed=true]") == ["Invocations"]
    assert browser.texts("#rows .row > :last-child") == ["<b>two", "one"]
    browser.click("#rows .row")
    assert "#1 make -j2 on <b>two" in browser.texts("#details dd button")
    assert browser.complaints() == []
