"""CPU profiles, from recording to what the real pprof reads in them."""

import os
import re
import shutil
import signal
import subprocess

import pytest

from support import (
    LAUNCHER, LIBRARY, TIMEOUT_S, assert_perfetto_loads, need, recorded, reference,
)
from trouble import need_to_run

CPU = ["--cpu-profile"]


@pytest.fixture
def split(program):
    return program("split", "-O2", "-fomit-frame-pointer")


@pytest.fixture
def never_queued():
    """The words that give a command a core whenever it wants one, whatever else is running."""
    words = ("chrt", "--fifo", "1")
    need_to_run(*words, "true")
    return words


def pprof(profile, *options):
    judge = reference("judges/pprof")
    need("micromamba")
    result = subprocess.run([judge, *options, profile], capture_output=True, text=True, check=True)
    assert "ymboliz" not in result.stderr
    return result.stdout


def top(profile, *options):
    """Milliseconds in and under each function."""
    table = pprof(profile, "-top", "-unit=ms", "-nodefraction=0", *options)
    rows = re.findall(r"^ *\S+ +\S+% +\S+% +([\d.]+)(?:ms)? +\S+% +(.+)$", table, re.M)
    return {name: float(ms) for ms, name in rows}


def export(box, trace, *options):
    folder = box.new_path("")
    box.proctrace("pprof", trace.path, "-o", folder, *options)
    return folder / "cpu.pb.gz"


def workers(profile, *options):
    return {"heavy", "light"} & top(profile, *options).keys()


def measured(stderr):
    """Milliseconds in each function, by the threads' own CPU clocks."""
    return {name: sum(map(int, re.findall(rf"^{name} (\d+)$", stderr, re.M))) / 1000
            for name in ("heavy", "light")}


def heavy_percent(times):
    return 100 * times["heavy"] / (times["heavy"] + times["light"])


# The two functions alternate or run together, so that a change in load affects both.
@pytest.mark.parametrize("actions", [
    "heavy 300 light 100 " * 5,
    "thread heavy 500 thread heavy 500 thread light 500 heavy 500",
    "fork heavy 500 fork heavy 500 fork light 500 heavy 500",
], ids=["serial", "threads", "forks"])
def test_shares_are_within_five_points(box, split, actions):
    trace = box.trace(split, *actions.split(), flags=CPU)
    sampled, true = top(export(box, trace)), measured(trace.result.stderr)
    assert heavy_percent(sampled) == pytest.approx(heavy_percent(true), abs=5)
    assert sampled["heavy"] == pytest.approx(true["heavy"], rel=0.5)


def test_brief_programs_count_as_much_as_a_long_one(box, split, never_queued):
    # A program that queues for a core tends to get it just after a tick, and to miss the next.
    trace = box.trace(split, *["brief", 50, "heavy", 150] * 12, flags=CPU, under=never_queued)
    sampled, true = top(export(box, trace)), measured(trace.result.stderr)
    assert heavy_percent(sampled) == pytest.approx(heavy_percent(true), abs=5)


def test_a_profile_has_its_header_mappings_and_inlined_frames(box, split):
    profile = export(box, box.trace(split, "heavy", 200, flags=CPU))
    raw = pprof(profile, "-raw")
    assert re.search(r"PeriodType: cpu nanoseconds\nPeriod: [1-9]\d+\nTime: 2.*\nDuration: ", raw)
    assert "samples/count cpu/nanoseconds" in raw
    assert re.search(r" spin \S*split\.c:\d+.*\n +heavy \S*split\.c:\d+", raw)
    # The program is listed first, which titles the profile. Its id depends on the first sample.
    assert re.search(rf"Mappings\n\d+: \S+ {re.escape(str(split))} [0-9a-f]{{16,}} \[FN\]", raw)
    assert "File: split\n" in pprof(profile, "-top")
    ranges = sorted((int(a, 16), int(b, 16)) for a, b in re.findall(r": (0x\w+)/(0x\w+)/", raw))
    assert len(ranges) > 1 and all(a[1] < b[0] for a, b in zip(ranges, ranges[1:]))
    assert top(profile)["main"] >= top(profile)["heavy"]


@pytest.fixture
def two_steps(box, split):
    """A Makefile that runs `heavy` in a program named first, and `light` in one named second."""
    for name in ("first", "second"):
        shutil.copy(split, box.dir / name)
    box.write("Makefile", "all:\n\t@./first heavy 200\n\t@./second light 200\n")


def test_labels_and_filters_tell_programs_and_steps_apart(box, two_steps):
    trace = box.trace("make", flags=CPU)
    second = trace.one("second")
    whole = export(box, trace)
    assert workers(whole) == {"heavy", "light"}
    assert workers(whole, "-tagfocus=program=first") == {"heavy"}
    assert workers(whole, "-tagfocus=step=second") == {"light"}
    assert workers(whole, f"-tagfocus=pid={second['pid']}") == {"light"}
    assert workers(export(box, trace, "--program", "f*t")) == {"heavy"}
    assert workers(export(box, trace, "--step", second["id"])) == {"light"}
    assert workers(export(box, trace, "--step", "first*")) == {"heavy"}
    for option in ("--program", "--step"):
        assert "'third'" in box.proctrace("pprof", trace.path, option, "third", status=1).stderr


def test_profile_only_picks_programs(box, two_steps):
    trace = box.trace("make", flags=[*CPU, "--profile-only", "second"])
    assert workers(export(box, trace)) == {"light"}


def test_automatic_mode_profiles_a_build(box, two_steps):
    settings = {"PROCTRACE_CPU_PROFILE": 1, "PROCTRACE_PROFILE_ONLY": "first"}
    box.run("make", env={"LD_PRELOAD": LIBRARY, **settings})
    assert box.proctrace("pprof").stdout == "proctrace-pprof/cpu.pb.gz\n"
    assert workers(box.dir / "proctrace-pprof/cpu.pb.gz") == {"heavy"}


def test_profile_duration_ends_the_sampling(box, split, never_queued):
    trace = box.trace(split, "heavy", 1000, "light", 100, "brief", 20, under=never_queued,
                      flags=[*CPU, "--profile-duration", 400])
    sampled = top(export(box, trace))
    assert 0 < sampled["heavy"] < 450 < measured(trace.result.stderr)["heavy"]
    assert "light" not in sampled


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_signal_to_the_whole_build_keeps_the_samples(box, split, name):
    process = box.hold(LAUNCHER, *CPU, split, "heavy", 400, "hold")
    os.killpg(process.pid, signal.Signals[name])
    process.wait(timeout=TIMEOUT_S)
    true = measured(process.stderr.read())  # It ends when every process has.
    box.proctrace("pprof", "-o", "out")
    assert top(box.dir / "out/cpu.pb.gz")["heavy"] == pytest.approx(true["heavy"], rel=0.5)


def test_a_crash_keeps_the_samples(box, split):
    trace = box.trace(split, "heavy", 400, "crash", flags=CPU, status=-signal.SIGSEGV)
    true = measured(trace.result.stderr)
    assert top(export(box, trace))["heavy"] == pytest.approx(true["heavy"], rel=0.5)


def test_folded_stacks_have_the_same_samples(box, split):
    profile = export(box, box.trace(split, "heavy", 200, flags=CPU), "--folded")
    lines = [line.split(" ") for line in profile.with_name("cpu.folded").read_text().splitlines()]
    assert any(re.fullmatch(r"split;.*;main;.*heavy;spin", stack) for stack, _ in lines)
    total = sum(int(count) for _, count in lines)
    assert f"Total samples = {total}" in pprof(profile, "-top", "-sample_index=samples")


def test_a_moved_binary_is_named_only_with_binary_path(box, two_steps):
    trace = box.trace("./first", "heavy", 200, flags=CPU)
    before = trace.path.read_bytes()
    (box.dir / "kept").mkdir()
    (box.dir / "first").rename(box.dir / "kept/first")
    assert "/first" in box.proctrace("pprof", trace.path, "-o", "bare").stderr
    names = top(box.dir / "bare/cpu.pb.gz")
    assert "heavy" not in names and any(name.startswith("first+0x") for name in names)
    assert workers(export(box, trace, "--binary-path", "kept")) == {"heavy"}
    assert trace.path.read_bytes() == before


def test_dumps_are_bounded_and_replace_earlier_ones(box):
    notes = box.write("out/heap.notes.pb.gz", "mine")
    command = ["pprof", recorded("heap"), "-o", "out", "--dump-interval"]
    box.proctrace(*command, 300)
    written = box.proctrace(*command, 500).stdout.split()
    assert {box.dir / name for name in written} == {*notes.parent.iterdir()} - {notes}
    assert re.fullmatch(r"out/heap\.0+500ms\.pb\.gz", written[1]) and notes.exists()
    assert "the limit is 1000" in box.proctrace(*command, 1, status=1).stderr
    assert "'0'" in box.proctrace(*command, 0, status=2).stderr
    types = "alloc_objects/count alloc_space/bytes inuse_objects/count inuse_space/bytes[dflt]"
    for name in written[:2]:
        assert types in pprof(box.dir / name, "-raw")


def test_with_no_samples_it_says_how_to_record_them(box):
    result = box.proctrace("pprof", box.trace("true").path, "-o", "out", status=1)
    assert "--cpu-profile" in result.stderr and "--heap-profile" in result.stderr
    assert not (box.dir / "out").exists()


def test_a_folder_that_cannot_be_written_is_an_error(box, split):
    trace = box.trace(split, "heavy", 100, flags=CPU)
    box.write("file", "")
    assert "Not a directory" in box.proctrace("pprof", trace.path, "-o", "file", status=1).stderr


def test_perfetto_loads_a_trace_with_stacks(box, split):
    trace = box.trace(split, "fork", "heavy", 100, "light", 100, flags=[*CPU, "--heap-profile"])
    assert export(box, trace).exists()
    assert_perfetto_loads(trace)
