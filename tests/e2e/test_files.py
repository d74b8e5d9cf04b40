"""What each program wrote, and which of the build's own files it read or ran."""

import json
import os
import re

import pytest

from support import need

pytestmark = pytest.mark.unsanitized


def used(trace, box, key, name):
    """The files in the working folder under `key`, of each program of that name, in order."""
    return [
        sorted(os.path.relpath(path, box.dir) for path in args.get(key, ())
               if path.startswith(f"{box.dir}/"))
        for args in trace.programs if os.path.basename(args["exe"]) == name
    ]


@pytest.mark.parametrize("function", [
    "open", "open64", "openat", "openat64", "__open_2", "__openat64_2", "fopen", "fopen64",
    "freopen",
])
def test_each_way_to_read(box, program, function):
    trace = box.trace("sh", "-c", f"echo x > made; {program('files')} {function} made; true")
    assert used(trace, box, "inputs", "files") == [["made"]]
    assert used(trace, box, "outputs", "files") == [[]]


@pytest.mark.parametrize("call", [
    "creat", "fopen_w", "openat_w", "rename tXXXXXX", "renameat tXXXXXX", "renameat2 tXXXXXX",
    "linkat -",
])
def test_each_way_to_write(box, program, call):
    trace = box.trace("sh", "-c", f"{program('files')} {call} out; cat out; true")
    assert used(trace, box, "outputs", "files") == [["out"]]
    assert used(trace, box, "inputs", "files") == [[]]
    assert used(trace, box, "inputs", "cat") == [["out"]]


def test_sources_are_not_inputs_even_if_new(box):
    box.write("source", "x")
    assert used(box.trace("sh", "-c", "cat source; true"), box, "inputs", "cat") == [[]]


@pytest.mark.parametrize("shell", ["dash", "bash"])
def test_redirections_belong_to_the_child(box, traced, shell):
    need(shell)
    trace = traced(shell, "-c", "seq 3 > numbers; sort < numbers > sorted; true")
    assert used(trace, box, "outputs", "seq") == [["numbers"]]
    assert used(trace, box, "inputs", "sort") == [["numbers"]]
    assert used(trace, box, "outputs", "sort") == [["sorted"]]


def test_an_inherited_log_and_appends_are_not_outputs(box):
    trace = box.trace("sh", "-c", "sh -c 'seq 1; true' > log; /bin/echo x >> log; true")
    assert used(trace, box, "outputs", "seq") == [[]]
    assert used(trace, box, "outputs", "echo") == [[]]


def test_a_file_goes_by_its_last_name(box):
    trace = box.trace("sh", "-c", "seq 3 > tmp; mv tmp out; ln out hard; ln -s hard soft; "
                      "mkdir sub; cd sub; cat ../soft; true")
    assert used(trace, box, "outputs", "seq") == [["out"]]
    assert used(trace, box, "inputs", "mv") == used(trace, box, "outputs", "mv") == [["out"]]
    assert used(trace, box, "inputs", "cat") == [["out"]]


def test_a_reused_inode_is_another_file(box):
    script = "for n in 1 2 3 4 5; do seq 1 > f$n; cat f$n; stat -c %i f$n >&2; rm f$n; done"
    trace = box.trace("sh", "-c", script)
    assert used(trace, box, "inputs", "cat") == [[f"f{n}"] for n in range(1, 6)]
    if len(set(trace.result.stderr.splitlines()[:5])) == 5:
        pytest.skip("this file system reused no inode")


def test_generated_headers_archives_libraries_and_tools(box):
    box.write("a.c", '#include "made.h"\nint a(void) { return A; }')
    box.write("b.c", "int b(void) { return 0; }")
    box.write("tool.c", "int a(void), b(void); int main(void) { return a() + b(); }")
    trace = box.trace("sh", "-ec", """
        echo '#define A 0' > made.h; cc -c a.c; ar rcs liba.a a.o; cc -shared -fPIC b.c -o libb.so
        cc tool.c -L. -la -lb -Wl,-rpath,$PWD -o tool; ./tool; true""")
    assert used(trace, box, "inputs", "cc1")[0] == ["made.h"]
    assert used(trace, box, "outputs", "as")[0] == ["a.o"]
    assert used(trace, box, "inputs", "ar") == [["a.o"]]
    assert "liba.a" in used(trace, box, "outputs", "ar")[0]
    assert used(trace, box, "inputs", "ld")[-1] == ["liba.a", "libb.so"]
    assert used(trace, box, "inputs", "tool") == [["libb.so", "tool"]]


def test_a_static_tool_is_known_by_itself_and_its_redirection(box):
    box.write("tool.c", "int main(void) { return 0; }")
    trace = box.trace("sh", "-ec", "cc -static tool.c -o tool; ./tool > out; true")
    assert used(trace, box, "inputs", "tool") == [["tool"]]
    assert used(trace, box, "outputs", "tool") == [["out"]]


def test_ccache_passes_dependencies_on_and_adds_none(box):
    need("ccache")
    box.write("a.c", '#include "made.h"\nint a = A;')
    trace = box.trace(
        "sh", "-ec", "echo '#define A 0' > made.h; ccache cc -c a.c; rm a.o; ccache cc -c a.c; "
        "cat a.o > /dev/null", env={"CCACHE_DIR": box.dir / "store", "CCACHE_NODIRECT": 1},
    )
    assert len(used(trace, box, "outputs", "as")) == 1, "the second compile is a hit"
    assert "a.o" in used(trace, box, "outputs", "ccache")[1]
    assert used(trace, box, "inputs", "cc1")[-1] == ["made.h"]
    inputs = {path for paths in used(trace, box, "inputs", "ccache") for path in paths}
    assert not [path for path in inputs if path.startswith("store/") and "/tmp/" not in path]


def test_no_files(box):
    command = ("sh", "-c", "seq 1 > a; cat a; true")
    for trace in (box.trace(*command, flags=["--no-files"]),
                  box.trace_preloaded(*command, env={"PROCTRACE_NO_FILES": 1})):
        assert trace.summary["files"] is False
        assert not [args for args in trace.slices if "inputs" in args or "outputs" in args]
    assert box.trace(*command).summary["files"] is True


def file_edges(box, trace):
    steps = json.loads(box.proctrace("report", trace.path, "-f", "json").stdout)["steps"]
    places = {step["id"]: place for place, step in enumerate(steps)}
    return [(places[edge["id"]], place) for place, step in enumerate(steps)
            for edge in step["after"] if edge["kind"] == "file"]


@pytest.mark.parametrize("rename", [
    "mv tmp $@", "mv ./tmp/ $@", "mv $$PWD/tmp half; mkdir up; mv half up; mv up/half $@; rmdir up",
])
def test_a_file_moves_with_its_folder(box, rename):
    box.write("Makefile", "all: a b out\n"
                          f"a b: ; mkdir tmp; echo $@ > tmp/x; {rename}\n"
                          "out: a ; cat a/x > $@\n")
    trace = box.trace("make", "-s")
    assert used(trace, box, "inputs", "cat") == [["a/x"]]
    assert used(trace, box, "outputs", "sh")[:2] == [["a/x"], ["b/x"]]
    assert file_edges(box, trace) == [(0, 2)]


def test_names_that_differ_in_one_odd_byte_are_two_files(box):
    box.write("Makefile", "all: a b c\n"
                          "a: ; echo a > `printf 'x\\376'`\n"
                          "b: ; echo b > `printf 'x\\377'`\n"
                          "c: ; cat `printf 'x\\376'` > $@\n")
    assert file_edges(box, box.trace("make", "-s")) == [(0, 2)]


@pytest.mark.parametrize("name", [".cache/%s", "__pycache__/%s", "3/stats.%s", "inode-cache-%s"])
def test_outputs_that_are_named_like_a_cache_keep_their_edges(box, name):
    a, b, c = (name % letter for letter in "abc")
    (box.dir / a).parent.mkdir(exist_ok=True)
    box.write("Makefile", f"{c}: {b} ; cat $< > $@\n{b}: {a} ; cat $< > $@\n{a}: ; echo a > $@\n")
    assert file_edges(box, box.trace("make", "-s")) == [(0, 1), (1, 2)]


def test_the_table_of_files_agrees_with_stat(box):
    trace = box.trace("sh", "-c", "seq 1000 > made; cat made > /dev/null; true")
    rows = trace.table("files")
    made = (box.dir / "made").stat()
    assert [(int(row[3], 16), row[4]) for row in rows if row[1] == str(box.dir / "made")] == [
        (made.st_mtime_ns, made.st_size)]


def test_a_compilers_reads_are_those_that_strace_sees(box):
    need("strace")
    box.write("a.c", '#include <stdio.h>\n#include "a.h"\n#include "./a.h"\n')
    box.write("a.h", "")
    trace = box.trace("cc", "-fsyntax-only", "a.c")
    cc1 = trace.one("cc1")
    log = box.run("strace", "-z", "-e", "trace=openat", *cc1["argv"]).stderr
    opened = [os.path.normpath(box.dir / path) for path in re.findall(r'"(.*\.[ch])"', log)]
    assert [path for path in trace.reads(cc1) if path.endswith((".c", ".h"))] == [
        *dict.fromkeys(opened)]
    header = (box.dir / "a.h").stat()
    assert [str(box.dir / "a.h"), f"{header.st_mtime_ns:x}", 0] in [
        [row[1], row[3].lstrip("0"), row[4]] for row in trace.table("files")]


def test_misses_are_kept_only_for_a_program_that_fails(box):
    trace = box.trace("sh", "-c", "cat absent; sed -n 'r absent' /etc/passwd; true")
    assert str(box.dir / "absent") in trace.reads(trace.one("cat"), misses=True)
    assert trace.reads(trace.one("sed"), misses=True) == []


def test_a_killed_program_keeps_its_inputs(box):
    trace = box.trace("sh", "-c", "echo >made; sh -c 'read x <made; kill -9 $$'; true")
    assert [item.get("inputs") for item in trace.programs if item.get("signal") == 9] == [
        [str(box.dir / "made")]]
