"""Ordinary jobs on the HTML report, done with the keyboard and the pointer."""

import os

import pytest

from pages import NAMES, SECOND, SMALL_BUILD, counter, point_at, run, shown_range, summary
from profiles import profile_events
from support import LIBRARY, MB, need, wait_for

pytestmark = pytest.mark.unsanitized

MANY_STEPS = [run(1, None, ["make"], 0, 60 * SECOND),
              *(run(n + 2, 1, ["cc", "-c", f"f{n}.c"], n * SECOND, (n + 1) * SECOND - n * 1000)
                for n in range(60)), summary()]
FOCUSED = "document.activeElement.firstChild.textContent"


@pytest.fixture
def make(box):
    need("make", "cc")
    box.write("common.h", "int common;\n")
    box.write("Makefile", "all: a.o b.o c.o\na.o b.o: common.h\n")
    for name in "abc":
        box.write(f"{name}.c", '#include "common.h"\n' * (name != "c") + f"int {name};\n")
    return lambda *words, **options: box.trace("make", *words, **options).path


def found(page):
    return sorted(page.texts("#found .list button"))


def choose_tab(page, title):
    page.click(f"#tabs :nth-child({page.texts('#tabs button').index(title) + 1})")


def is_in_sight(page, selector):
    box = page.box_of(selector)
    width, height = page.evaluate("[innerWidth, innerHeight]")
    return 0 <= box["top"] < box["bottom"] <= height and 0 <= box["left"] < box["right"] <= width


def test_a_copied_command_runs(box, show):
    word = b"a \\\n\tb'\x1b\xe2\x80\xae$HOME \\n"
    page = show(box.trace("printf", "%s", word).path)
    page.evaluate("navigator.clipboard.writeText = async text => { window.copied = text; }")
    page.click("#rows .row")
    page.click("#details .copy")
    assert page.texts("#details pre") == [page.evaluate("copied")]
    assert os.fsencode(box.run("sh", "-c", page.evaluate("copied")).stdout) == word


def test_the_longest_match_comes_first_and_escape_clears_the_search(show):
    page = show([run(1, None, ["make", "regex.c"], 0, 3 * SECOND),
                 run(2, 1, ["test", "-f", "regex.c"], 0, 3000),
                 run(3, 1, ["cc", "-c", "regex.c"], 3000, SECOND),
                 run(4, 1, ["ld", "app"], SECOND, 3 * SECOND), summary()])
    page.press("/", *"regex.c", "Enter")
    assert page.texts("#details h3") == ["cc regex.c"]
    page.press("Escape", "0")
    assert (shown_range(page), page.evaluate("view.matches")) == ([0, 3 * SECOND], None)
    assert len(page.texts(NAMES)) == 3


def test_a_file_finds_its_readers(show, make):
    page = show(make())
    page.press("/", *"common.h")
    assert found(page) == ["cc1 a.c", "cc1 b.c"]
    page.press("Escape")
    choose_tab(page, "Costly files")
    page.click("#rows .row")
    assert (page.texts("#found h3"), found(page)) == (["file:common.h"], ["cc1 a.c", "cc1 b.c"])


def test_why_it_rebuilt(box, show, make):
    make()
    for name in box.dir.iterdir():
        os.utime(name, (1e9, 1e9 + 9 * (name.name == "common.h")))
    page = show(make())
    assert "common.h changed" in page.texts("#causes li")[0]
    page.click("#causes button")
    assert found(page) == ["cc1 a.c", "cc1 b.c"]
    page.click("#found .list button")
    assert any(text.startswith("Ran because") for text in page.texts("#details h4"))


def test_the_causes_of_a_change(box, show, make, act):
    old = make()
    box.write("Makefile", f"all: a.o b.o c.o\n\t{act} cpu=900\n")
    page = show(make("-B"), "--since", old)
    page.click("#causes button")
    assert "only in the new build" in page.texts("#causes li")[0] and len(found(page)) == 1


def test_a_race_shows_both_steps(box, show, make):
    box.write("Makefile", "all: gen.h a.o\ngen.h:\n\techo > $@\n")
    box.write("a.c", '#include "gen.h"\n')
    page = show(make())
    page.click("#findings button")
    assert page.texts("#details h3") == ["cc1 a.c"] and "Races with" in page.texts("#details dt")
    assert page.evaluate("view.from <= steps.start[view.companion.index]")


def test_the_phases_of_a_compile(box, show):
    need("clang++")
    box.write("a.cc", "#include <regex>\n")
    page = show(box.trace("clang++", "-c", "a.cc", flags=["--compiler-traces"]).path)
    row = page.evaluate("laneRows.findIndex(row => row.work === timings)")
    middle = page.evaluate(f"Math.max(...laneRows[{row}].items.map(i => timings.wall[i] > 5e4 && "
                           "timings.start[i] + timings.wall[i] / 2))")
    page.drag(*point_at(page, middle, row), 0)
    assert any(text.endswith("Frontend") for text in page.texts("#details .list p"))


def test_a_function_has_the_same_amount_in_the_graph(show):
    page = show(SMALL_BUILD + profile_events(
        cpu=[(2, ["main", "init"], 3), (2, ["main", "pass", "init"], 2), (4, ["init"], 1),
             (2, ["main", "init", "init_once"], 4)], heap=[(2, ["main", "init"], MB)]))
    choose_tab(page, "Hottest functions")
    assert page.texts("#rows .row:first-child > *") == ["init", "cc", "5.0s", "50%", "9.0s"]
    page.click("#rows .row")
    assert page.texts("#flame-matches") == [
        "5.0s (50.0%) in cc itself, and 9.0s (90.0%) with its callees"]
    assert page.evaluate("flame.zoomed.beneath.map(call => [call.name, call.total])") == [
        ["main", 3e9], ["pass", 2e9]]
    page.click("#flame-measures :nth-child(2)")
    assert page.evaluate("namesDownTo(flame.zoomed)") == ["cc", "init"]
    page.click("#flame-measures :nth-child(1)")
    page.click("#flame-directions :first-child")
    assert page.texts("#flame-matches") == ["9.0s (90.0%) in cc"]
    page.click("#flame-all")
    page.press("Tab", "ArrowDown", "ArrowRight")
    assert page.texts("#flame-help")[0].startswith("ld: total 1.0s")


def test_each_step_and_lane_of_a_merged_build_has_its_invocation(box, show):
    need("make")
    for folder in "debug", "release":
        box.write(f"{folder}/Makefile", "all:\n\tcat Makefile\n")
        box.run("make", "-s", cwd=box.dir / folder, env={"LD_PRELOAD": LIBRARY})
    page = show(box.state)
    titles = ["#1 make -s in debug", "#2 make -s in release"]
    assert page.texts("#origin button") == titles
    assert page.evaluate("laneRows.filter(row => !row.items.length).map(r => r.label)") == titles
    choose_tab(page, "Steps")
    assert sorted(page.texts("#rows .row > :nth-child(2)")) == titles


def test_the_keyboard_keeps_its_place_in_a_table(show):
    page = show(MANY_STEPS, size=(1440, 900))
    page.click("#headings > :nth-child(4) button")
    page.press("Enter", "Enter")
    assert page.evaluate(FOCUSED) == "Wall"
    page.press(*["Tab"] * 5, *["ArrowDown"] * 40)
    assert page.evaluate(FOCUSED) == "cc f40.c" and is_in_sight(page, "#rows :focus")
    page.press("Enter")
    assert page.texts("#details h3") == ["cc f40.c"] and is_in_sight(page, "#rows :focus")
    page.press("i")
    assert page.evaluate("document.activeElement.id") == "side"
    page.press("i", "End")
    assert page.evaluate(FOCUSED) == "cc f59.c"


def test_a_narrow_window(show):
    page = show(MANY_STEPS, size=(600, 1400))
    assert all(is_in_sight(page, f"#rows .row > :nth-child({n})") for n in range(1, 6))
    assert page.evaluate("document.documentElement.scrollWidth") <= 600
    page.click("#rows .row")
    assert is_in_sight(page, "#details h3")
    page.evaluate("focusRow(0)")
    page.press("ArrowRight")
    wait_for(lambda: page.evaluate("byId('table').scrollLeft") > 0, "the table to scroll")


def test_only_the_failure_that_stopped_the_build_stands_out(show):
    page = show([run(1, None, ["make"], 0, 9 * SECOND, exit_code=2),
                 run(2, 1, ["grep", "routine"], 0, SECOND, exit_code=1),
                 run(3, 1, ["cc", "-c", "bad.c"], 5 * SECOND, 9 * SECOND, exit_code=1),
                 summary("a warning", exit_code=2)])
    assert page.texts("#rows .failed > :first-child") == ["cc bad.c"]
    assert "made the build fail" in page.texts("#legend span")
    assert page.evaluate("drawTimeline().marks") == ["failed"]
    assert page.box_of("#findings .fatal")["y"] < page.box_of("#warnings li")["y"]


def test_the_files_and_waits_of_a_step_are_in_sight(show):
    objects = [f"/src/f{n}.o" for n in range(30)]
    page = show([run(1, None, ["make", "word " * 60], 0, 40 * SECOND),
                 *(run(n + 2, 1, ["cc", name], n * SECOND, (n + 1) * SECOND, outputs=[name])
                   for n, name in enumerate(objects)),
                 run(99, 1, ["ld", *objects * 9], 30 * SECOND, 40 * SECOND, inputs=objects,
                     outputs=["/src/app"]), summary()], size=(1440, 900))
    assert page.evaluate("byId('title').scrollWidth <= byId('title').clientWidth")
    page.click("#rows .row")
    assert len(page.texts("#details .list")) == 4 and is_in_sight(page, "#details > :last-child")


def test_the_wheel_scrolls_and_the_memory_peak_is_marked(show):
    page = show([*MANY_STEPS, counter("build.memory", "bytes", SECOND, 100 * MB)], size=(1440, 500))
    assert page.evaluate("drawTimeline().marks") == ["peak 100 MiB"]
    page.mouse("mouseWheel", *point_at(page, 30 * SECOND, row=0), deltaX=0, deltaY=200)
    wait_for(lambda: page.evaluate("scrollY") > 0, "the page to scroll")
    assert shown_range(page) == [0, 60 * SECOND]


def test_a_view_can_be_sent(show):
    state = "[view.from, view.to, searchBox.value, byId('details').textContent, shownTable.title]"
    page = show(SMALL_BUILD)
    choose_tab(page, "Programs")
    page.press("/", *"fast.c", "Enter")
    wait_for(lambda: "program=" in page.evaluate("location.hash"), "the address")
    sent = page.evaluate(state)
    assert show(SMALL_BUILD, fragment=page.evaluate("location.hash")).evaluate(state) == sent
    page = show(SMALL_BUILD, fragment="#step=99&range=x&table=none&search=cause:constructor")
    assert (shown_range(page), page.texts("#details h3")) == ([0, 10 * SECOND], [])
