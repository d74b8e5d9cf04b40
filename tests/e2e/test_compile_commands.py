"""export --format compile-commands, on small live builds. scripts/check-compile-commands compares
it with CMake's and Bear's files on real ones."""

import json
import os
import shutil

import pytest

from support import need

DATABASE = "compile_commands.json"


@pytest.fixture(autouse=True)
def sources(box):
    box.write("a.c", "int a;\n")
    box.write("b.c", "int main(void) { return 0; }\n")


def export(box, trace, *options, warning=None):
    result = box.proctrace("export", "--format", "compile-commands", trace.path, *options)
    assert warning in result.stderr if warning else result.stderr == ""
    return json.loads(result.stdout or (box.dir / DATABASE).read_text())


def commands(entries):
    return [" ".join(entry["arguments"]) if "arguments" in entry else entry["command"]
            for entry in entries]


def shell(box, script, **options):
    return box.trace("sh", "-ec", script, **options)


def test_arguments_are_exact_and_paths_are_absolute(box):
    box.write("sub dir/é.c", "int e;\n")
    command = ["cc", '-DA="x y\\n"', "-DB='$B;'", "-include", "../a.c", "-c", "./é.c", "-o../e.o"]
    folder = box.dir / "sub dir"
    assert export(box, box.trace(*command, cwd=folder)) == [
        {"directory": str(folder), "file": f"{folder}/é.c", "output": f"{box.dir}/e.o",
         "arguments": command}]


def test_only_compiles_of_lasting_sources_are_listed(box):
    box.write("configure", "#!/bin/sh\ncc -DCHECK -c a.c -o check.o\ntrue\n", executable=True)
    box.write("broken.c", "broken\n")
    box.write("table.inc", "int t;\n")
    trace = shell(box, """
        ./configure
        cp a.c probe.c; cc -c probe.c; rm probe.c
        cc -E a.c -o a.i; cc -MM a.c; cc -x c -c /dev/null -o null.o
        cc -DFIRST -c a.c; cc -DSECOND -c a.c -o a.o; cc -fPIC -c a.c -o pic.o
        cc -c broken.c || cc -x c -c table.inc
        cc -DBOTH a.c b.c -o app
        cc -r a.o -o linked.o""")
    assert commands(export(box, trace)) == [
        "cc -DSECOND -c a.c -o a.o", "cc -DBOTH a.c -o app", "cc -fPIC -c a.c -o pic.o",
        "cc -DBOTH b.c -o app", "cc -c broken.c", "cc -x c -c table.inc"]


def test_ccache_gives_one_command_for_a_miss_and_a_hit(box):
    need("ccache")
    (box.dir / "bin").mkdir()
    (box.dir / "bin/gcc").symlink_to(shutil.which("ccache"))
    for _ in ("miss", "hit"):
        trace = shell(box, "ccache cc -DA -c a.c -MD; PATH=$PWD/bin:$PATH gcc -DB -c b.c")
        assert commands(export(box, trace)) == [
            "cc -DA -c a.c -MD", f"{box.dir}/bin/gcc -DB -c b.c"]


def test_scripts_and_unknown_names_hide_no_compiler(box):
    box.write("libtool", '#!/bin/sh\nshift; "$@" -fPIC -o pic.o; "$@"\n', executable=True)
    box.write("run-cc", '#!/bin/sh\ncc -DINNER -c b.c -o inner.o\n', executable=True)
    (box.dir / "odd").symlink_to(os.path.realpath(shutil.which("gcc")))
    trace = shell(box, "./libtool --mode=compile cc -c a.c; ./run-cc all; ./odd -c b.c")
    assert commands(export(box, trace)) == [
        "cc -c a.c", "cc -c a.c -fPIC -o pic.o", "./odd -c b.c", "cc -DINNER -c b.c -o inner.o"]


def test_response_files_are_expanded_while_they_are_as_read(box):
    outer = box.write("outer", "-DA='x y' \"-DB=\\\"q\\\"\"\r\n@inner -DC=a\\ b\n")
    box.write("inner", "-c\ta.c")
    trace = box.trace("cc", "@outer", "-O1")
    (entry,) = export(box, trace)
    assert entry["arguments"] == ["cc", "-DA=x y", '-DB="q"', "-c", "a.c", "-DC=a b", "-O1"]
    for spoil in (lambda: outer.write_text("-c b.c"), outer.unlink):
        spoil()
        (entry,) = export(box, trace, warning="'@outer': a response file is gone")
        assert (entry["file"], entry["arguments"]) == (f"{box.dir}/a.c", ["cc", "@outer", "-O1"])


def test_a_response_file_that_names_itself_ends(box):
    box.write("loop", "@loop @loop -DLOOP" + " " * 100000)
    trace = box.trace("cc", "-c", "a.c", "@loop", status=1)
    assert len(export(box, trace, warning="'@loop'")) == 1


def test_ninjas_manifest_gives_the_response_files_that_it_removed(box):
    need("ninja")
    box.write("out/build.ninja", "rule cc\n  command = cc @$out.rsp -o $out\n  rspfile = $out.rsp\n"
                                 "  rspfile_content = -DNINJA -c $in\nbuild a.o: cc ../a.c\n")
    trace = box.trace("ninja", "-C", "out")
    assert not (box.dir / "out/a.o.rsp").exists()
    assert commands(export(box, trace)) == ["cc -DNINJA -c ../a.c -o a.o"]


@pytest.mark.parametrize("word", ["-DPASSWORD=Xk29fjq81Lmz7Q", "@flags"])
def test_a_masked_argument_gives_a_warning(box, word):
    box.write("flags", "-DPASSWORD=Xk29fjq81Lmz7Q")
    entries = export(box, box.trace("cc", word, "-c", "a.c"), warning="a.c': what looked like a")
    assert commands(entries) == ["cc -DPASSWORD=*** -c a.c"]


def test_bytes_that_json_cannot_hold_give_a_warning(box):
    assert len(export(box, box.trace("cc", b'-DA="\xff"', "-c", "a.c"), warning="not UTF-8")) == 1


def test_an_incremental_build_updates_the_file(box):
    link = box.scratch / "link"
    link.symlink_to(box.dir)
    box.write("other.o", "")
    older = [{"directory": str(link), "file": name, "command": f"cc -DOLD {options} -c {name}"}
             for name, options in [("a.c", "-o a.o"), ("a.c", "-o other.o"), ("a.c", "-o gone.o"),
                                   ("b.c", "-o b.o"), ("deleted.c", "")]]
    older[3]["note"] = "kept"
    box.write(DATABASE, json.dumps(older))
    trace = box.trace("cc", "-DNEW", "-c", "a.c")
    entries = export(box, trace, "-o", DATABASE)
    assert sorted(commands(entries)) == [
        "cc -DNEW -c a.c", "cc -DOLD -o b.o -c b.c", "cc -DOLD -o other.o -c a.c"]
    assert older[3] in entries

    text = (box.dir / DATABASE).read_text()
    box.proctrace("export", trace.path, "-o", DATABASE)
    export(box, box.trace("true"), "-o", ".")
    assert (box.dir / DATABASE).read_text() == text


def test_another_kind_of_file_is_left_alone(box):
    trace = box.trace("true")
    for text, line in [('{"name": "app"}', 1), ('[\n{"file": "a.c"}]', 2), ("[]\nx", 2), ("[", 1)]:
        path = box.write(DATABASE, text)
        result = box.proctrace("export", trace.path, "-o", DATABASE, status=1)
        assert f"from line {line} on it is not a compilation database" in result.stderr
        assert path.read_text() == text
    box.write(DATABASE, "")
    assert export(box, trace, "-o", DATABASE, warning="compiled no C-family source") == []


def test_a_trace_from_another_machine_keeps_its_sources(box):
    source = box.write("there/c.c", "int c;\n")
    trace = box.trace("cc", "-c", "c.c", cwd=source.parent)
    shutil.rmtree(source.parent)
    assert commands(export(box, trace, warning="folder is not here")) == ["cc -c c.c"]
