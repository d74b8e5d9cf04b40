"""Races, on small live builds. Steps take turns through FIFOs, so load cannot change the order.
scripts/check-races does the same with many random graphs, and with real projects."""

import json
import os
import re
import shutil

import pytest

from harness import graphs
from support import REPOSITORY, need, recorded

KINDS = "missing_dependency,stale_read,write_conflict"
# $(GO1) lets a step at $(WAIT1) go on.
TURNS = "".join(f"GO{n} = echo >turn{n}\nWAIT{n} = read x <turn{n}\n" for n in (1, 2))


def findings(box, trace):
    return json.loads(box.proctrace("report", "--format", "json", trace.path).stdout)["findings"]


def races(box, trace):
    return [(found["kind"], found["message"], found["advice"])
            for found in findings(box, trace) if found["kind"] in KINDS]


def make(box, rules, *arguments, **options):
    need("make")
    box.write("Makefile", f"{TURNS}{rules}\n")
    for name in ("turn1", "turn2"):
        if not (box.dir / name).exists():
            os.mkfifo(box.dir / name)
    return box.trace("make", "-s", *arguments, **options)


def only_race(box, trace, kind):
    (found,) = races(box, trace)
    assert found[0] == kind
    return f"{found[1]} {found[2]}"


@pytest.mark.parametrize("use, words", [
    ("cc -c use.c", "looked for gen.h"), ("cat ./gen.h", "looked for gen.h"),
    ("cp gen.h use.o", "gen.h"), ("test -f gen.h", "command names gen.h")])
def test_a_step_fails_for_want_of_a_file(box, use, words):
    box.write("use.c", '#include "gen.h"\n')
    trace = make(box, f"all: gen.h use.o\nuse.o: ; exec 3>turn1; {use}\n"
                      "gen.h: ; cat turn1; echo >$@", "-j2", status=2)
    text = only_race(box, trace, "missing_dependency")
    assert words in text and "`use.o: gen.h`" in text
    assert [found["kind"] for found in findings(box, trace)][:2] == ["missing_dependency",
                                                                     "failed_step"]


def test_the_folder_of_a_header_is_not_there_yet(box):
    box.write("use.c", '#include <sys/types.h>\n#include "net/types.h"\n')
    trace = make(box, "all: inc/net/types.h use.o\nuse.o: ; exec 3>turn1; cc -Iinc -c use.c\n"
                      "inc/net/types.h: ; cat turn1; mkdir -p $(@D); echo >$@", "-j2", status=2)
    assert "`use.o: inc/net/types.h`" in only_race(box, trace, "missing_dependency")


def test_a_header_that_was_found_elsewhere_is_not_blamed(box):
    box.write("use.c", '#include "gen.h"\nsyntax error\n')
    box.write("inc/gen.h", "")
    trace = make(box, "all: gen.h use.o\nuse.o: ; exec 3>turn1; cc -Iinc -c use.c\n"
                      "gen.h: ; cat turn1; echo >$@", "-j2", status=2)
    assert races(box, trace) == []


def test_a_lucky_build_gets_the_line_that_cures_it(box):
    rules = "all: gen.h a b\ngen.h: ; echo >$@\na b: ; cat gen.h >$@\n"
    text = only_race(box, make(box, rules), "missing_dependency")
    assert "by luck" in text and "`a b: gen.h`" in text
    assert races(box, make(box, rules + "a b: gen.h", "-B")) == []


def test_the_line_is_for_the_make_above_both(box):
    box.write("lib/Makefile", "gen.h: ; echo >$@\n")
    box.write("app/Makefile", "x: ; cat ../lib/gen.h >$@\n")
    trace = make(box, ".PHONY: lib app\nall: lib app\nlib app: ; $(MAKE) -C $@")
    assert "`app: | lib`" in only_race(box, trace, "missing_dependency")


def test_ninja_gets_its_own_words(box):
    need("ninja")
    box.write("out/build.ninja", "rule run\n  command = $work\n"
                                 "build a$ b.h: run\n  work = echo >'a b.h'\n"
                                 "build CMakeFiles/app.dir/x.o: run\n  work = cat 'a b.h'\n")
    trace = box.trace("ninja", "-C", "out", "-j1", "a b.h", "CMakeFiles/app.dir/x.o")
    text = only_race(box, trace, "missing_dependency")
    assert "`| a$ b.h` to the inputs of `build CMakeFiles/app.dir/x.o`" in text
    assert "add_dependencies(app " in text


@pytest.mark.parametrize("rewrite", ["echo 2 >$@", "rm $@; echo 2 >$@", "echo 2 >t; mv t $@"])
def test_a_stale_read(box, rewrite):
    box.write("gen.h", "1\n")
    rules = f"all: use gen.h\nuse: ; cat gen.h >$@\ngen.h: ; {rewrite}\n"
    text = only_race(box, make(box, rules, "-B"), "stale_read")
    assert (box.dir / "use").read_text() == "1\n"
    assert "read gen.h before" in text and "`use: gen.h`" in text


def test_a_tool_runs_before_it_is_rebuilt(box):
    shutil.copy(shutil.which("uname"), box.dir / "tool")
    trace = make(box, "all: use tool\nuse: ; ./tool\ntool: ; cp /bin/sh $@", "-B")
    assert "`use: tool`" in only_race(box, trace, "stale_read")


def test_a_tool_that_starts_steps_may_write_too(box):
    box.write("meson", "#!/bin/sh\nuname; echo >gen.h\n", executable=True)
    trace = make(box, "all: gen.h use\ngen.h: ; true; ./meson --internal exe\nuse: ; cat gen.h")
    assert "`use: gen.h`" in only_race(box, trace, "missing_dependency")


@pytest.mark.parametrize("first, second, words", [
    ("echo a >t; $(GO1); $(WAIT2); cp t a", "$(WAIT1); echo b >t; $(GO2)", "read it back"),
    ("echo a >t; $(GO1); $(WAIT2)", "$(WAIT1); echo b >t; $(GO2)", "a file of its own"),
    ("cat old >a; $(GO1); $(WAIT2); mv a old", "$(WAIT1); sed -i s/1/2/ old; $(GO2)", "old at "),
])
def test_a_write_conflict(box, first, second, words):
    box.write("old", "1\n")
    trace = make(box, f"all: a b\na: ; {first}\nb: ; {second}", "-j2")
    assert words in only_race(box, trace, "write_conflict")


def test_a_rule_with_two_targets_runs_twice(box):
    box.write("gen", "uname >x.c; if mkdir first; then echo >turn1; else read x <turn1; fi\n")
    trace = make(box, "all: x.c x.h\nx.c x.h: ; sh gen", "-j2", "-B")
    assert "`x." in only_race(box, trace, "write_conflict").split("Group them with ")[1]


def test_a_script_can_race_too(box):
    os.mkfifo(box.dir / "turn")
    trace = box.trace("sh", "-c", "(echo a >t; echo >turn) & (echo b >t; read x <turn) & wait")
    assert "t at once" in only_race(box, trace, "write_conflict")


def side_by_side(first, second=None):
    return f"all: a b\na: ; {first}; $(GO1); $(WAIT2)\nb: ; $(WAIT1); {second or first}; $(GO2)"


HEALTHY = {
    "a log": side_by_side("echo $@ >>history; cat history"),
    "a log by name": side_by_side("echo $@ >build.log"),
    "a lock": side_by_side("(flock 9; echo $@ >last) 9>guard"),
    "a lock that comes and goes": side_by_side("set -C; echo $$$$ >guard; rm guard"),
    "a stamp": side_by_side("touch done"),
    "a cache": side_by_side("mkdir .cache; echo 1 >.cache/k", "cat .cache/k"),
    "a tool's own file": side_by_side("sh helper"),
    "a dependency file": side_by_side("echo >a.d", "cat a.d"),
    "updates in turn": side_by_side("sed -i s/1/11/ old"),
    "whole files": side_by_side("echo same >$@.t; mv $@.t same"),
    "scratch in turn": side_by_side("echo $@ >t; cp t $@"),
    "scratch over lines": "all: a b\na:\n\techo >t\n\tcp t a; $(GO1)\n"
                          "b:\n\t$(WAIT1); echo >t\n\tcp t b",
    "move if changed": "old: FORCE\n\techo 2 >t\n\tcmp -s t old || mv t old\nFORCE:",
    "read, then rewrite": "b: a ; echo 2 >old\na: ; cat old",
    "through a phony": "use: | all ; cat gen.h\nall: gen.h\ngen.h: ; echo >$@",
    "two outputs": "use: x.h ; cat x.h x.c\n%.c %.h: ; echo >$*.c; echo >$*.h",
    "not parallel": ".NOTPARALLEL:\nall: a b\na: ; echo >gen.h\nb: ; cat gen.h",
    "kept serial": "top: ; $(MAKE) -j1 a b\na: ; echo >gen.h\nb: ; cat gen.h",
    "each asks for it": side_by_side("$(MAKE) gen.h; cat gen.h") + "\ngen.h: ; echo >$@",
    "a remade makefile": "use: ; cat gen.h\n-include x.mk\nx.mk: ; echo >gen.h; echo >$@",
    "a shell call": "X := $(shell echo >gen.h)\nuse: ; cat gen.h",
    "a forgiven failure": "all: a b\na: ; -exec 3>turn1; cat gen.h\nb: ; cat turn1; echo >gen.h",
    "a scan for headers": side_by_side("echo >gen.h", "cc -MM -x c gen.h"),
    "configure": side_by_side("./configure"),
}


@pytest.mark.parametrize("name", HEALTHY)
def test_sharing_that_is_no_race(box, name):
    box.write("old", "1\n")
    box.write("helper", "test -f memo || echo 1 >memo; cat memo\n")
    box.write("configure", "#!/bin/sh\nuname >config.h\ntrue\n", executable=True)
    assert races(box, make(box, HEALTHY[name], "-j2")) == []


@pytest.mark.parametrize("tool", ["make", "ninja"])
def test_a_random_graph_without_an_edge(box, tool):
    need(tool)
    nodes = graphs.random_graph(3, 8, seconds=(0, 0))
    edge = sorted(graphs.needed_edges(nodes))[0]
    write = graphs.write_ninja if tool == "ninja" else graphs.write_makefile
    write(nodes, box.dir, without=edge)
    names = [node.name for node in nodes]
    text = only_race(box, box.trace(tool, "-j1", "-k", *(["0"] if tool == "ninja" else []), *names,
                                    status=None), "missing_dependency")
    assert edge[0] in text and edge[1] in text


def test_fail_on(box):
    trace = make(box, "all: a b\na: ; echo >gen.h\nb: ; cat gen.h")
    result = box.proctrace("report", trace.path, "--fail-on", KINDS, "-f", "json", status=3)
    assert json.loads(result.stdout)["findings"] and "missing_dependency: " in result.stderr
    assert box.proctrace("report", trace.path, "--fail-on", "stale_read").stderr == ""
    assert "cannot show stale_read" in box.proctrace(
        "report", recorded("chain-no-files"), "--fail-on", "stale_read").stderr
    for kinds, words in [("stale_reads", "did you mean stale_read?"), ("", "the kinds are"),
                         ("stale_read,", "'' is no kind")]:
        assert words in box.proctrace("report", "--fail-on", kinds, status=2).stderr


def test_fail_on_takes_the_documented_kinds(box):
    page = (REPOSITORY / "docs/findings.md").read_text()
    error = box.proctrace("report", "--fail-on", "?", status=2).stderr
    assert set(error.split("the kinds are ")[1].strip().split(", ")) == set(
        re.findall(r"^\| `(\w+)` \|", page, re.MULTILINE))
