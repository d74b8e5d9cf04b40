"""Whatever bytes a command or a path holds, the trace is valid."""

import os

from support import LAUNCHER, Trace, assert_perfetto_loads

TEXTS = ["", "a b", 'say "hi"', "back\\slash", "\\ud800", "one\ntwo", "\t\x01\x1b[31m\x7f", "é日本😀",
         "\u2028", "%s%n"]
# A stray byte, a cut sequence, an overlong form, a surrogate and a code point past the last.
NOT_UTF8 = [b"a\xffz", b"a\xe6\x97z", b"a\xc0\xafz", b"a\xed\xa0\x80z", b"a\xf4\x90\x80\x80z"]


def test_valid_text_is_kept_exactly(traced):
    trace = traced("env", "--", "sh", "-c", '/bin/true "$@"; true', "sh", *TEXTS)
    assert trace.one("true")["argv"][1:] == TEXTS


def test_invalid_utf8_keeps_the_text_around_it(box):
    trace = box.trace("/bin/true", *NOT_UTF8, *TEXTS)
    for word in trace.root["argv"][1:1 + len(NOT_UTF8)]:
        assert word[0] + word[-1] == "az" and len(word) > 2
    assert trace.root["argv"][1 + len(NOT_UTF8):] == TEXTS
    assert_perfetto_loads(trace)


def test_odd_program_and_folder_names(box, act):
    folder = box.dir / os.fsdecode(b'a "b"\n\xff')
    folder.mkdir()
    tool = folder / os.fsdecode(b"x) R (\n\x1b[2J\xfe")
    tool.symlink_to(act)
    trace = box.trace(act, "spawn", tool, "cpu=30", "exit=3", cwd=folder)
    child = trace.slices[1]
    assert child["exit_code"] == 3 and child.cpu_us >= 29_000
    assert child["cwd"].startswith(f'{box.dir}/a "b"\n')
    assert "\x1b" not in trace.result.stderr
    assert_perfetto_loads(trace)


def test_an_odd_output_name(box):
    path = box.dir / os.fsdecode(b"a b:'\"\n\xff.json")
    box.run(LAUNCHER, "-o", path, "true")
    assert Trace(path).root.program == "true"


def test_a_1_mb_command_line(traced, act):
    words = [f"{number:099}" for number in range(10_500)]
    trace = traced(act, "spawn", "/bin/true", *words)
    child = trace.one("true")
    assert child["exit_code"] == 0
    assert child["argv"][1:101] == words[:100]
    assert len(child.name) < 1000
