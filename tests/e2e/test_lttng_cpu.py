"""`proctrace cpu` on LTTng kernel traces, as CTF and as babeltrace's text."""

import json
import lzma
import re
import shutil
import struct
import tarfile
import uuid

import pytest

from support import BUILD, PROCTRACE, need, reference

needs_ctf = pytest.mark.skipif(not (BUILD / "lib/proctrace/ctf.so").exists(),
                               reason="built without libbabeltrace2")
PERIODS = {"1s": "1", "2s": "2", "100ms": "0.1"}
METADATA = """/* CTF 1.8 */
typealias integer { size = 64; align = 8; signed = false; } := u64;
typealias integer { size = 32; align = 8; signed = false; } := u32;
typealias integer { size = 32; align = 8; signed = true; } := i32;
trace { major = 1; minor = 8; byte_order = le; uuid = "%s";
    packet.header := struct { u32 magic; u32 stream_id; u64 stream_instance_id; }; };
clock { name = monotonic; freq = 1000000000; absolute = true; };
typealias integer { size = 64; align = 8; map = clock.monotonic.value; } := time;
stream { id = 0; event.header := struct { time timestamp; };
    packet.context := struct { time timestamp_begin; time timestamp_end; u64 content_size;
        u64 packet_size; u64 packet_seq_num; u64 events_discarded; u32 cpu_id; }; };
event { name = "sched_switch"; id = 0; stream_id = 0;
    fields := struct { string _prev_comm; i32 _prev_tid; string _next_comm; i32 _next_tid; }; };
"""


def packet(cpu, *switches, number=0, discarded=0):
    """Each switch is (time, previous name, previous tid, next name, next tid)."""
    body = b"".join(struct.pack(f"<Q{len(old) + 1}si{len(new) + 1}si", time, old.encode(), old_tid,
                                new.encode(), new_tid)
                    for time, old, old_tid, new, new_tid in switches)
    bits = 8 * (68 + len(body))
    return struct.pack("<IIQ6QI", 0xC1FC1FC1, 0, cpu, switches[0][0], switches[-1][0], bits, bits,
                       number, discarded, cpu) + body


def write_ctf(box, folder, *packets, identity=1, edit=("", "")):
    metadata = box.write(f"{folder}/metadata", (METADATA % uuid.UUID(int=identity)).replace(*edit))
    metadata.with_name("stream").write_bytes(b"".join(packets))


FIRST = packet(0, (100, "idle", 0, "cc", 7), (400, "cc", 7, "idle", 0))


def shares(box, path, *options, **keywords):
    return json.loads(box.proctrace("cpu", path, "-f", "json", *options, **keywords).stdout)


def refusal(box, path, *options):
    result = box.proctrace("cpu", path, *options, status=1)
    assert result.stdout == "" and result.stderr.count("\n") == 1, result.stderr
    return result.stderr


def assert_matches(box, path, name, shift_ns=0):
    def times(window, shift=0):
        return [window["begin_ns"] + shift, window["end_ns"] + shift, window["busy_ns"],
                window["idle_ns"], window["names"]]

    expected = json.loads(reference(f"lttng/expected/{name}/cpu.json").read_text())
    for key, seconds in PERIODS.items():
        found = shares(box, path, "-r", seconds, env={"TZ": "UTC"})
        assert found["cpus"] == expected["cpus"]
        assert times(found["whole"], shift_ns) == times(expected["whole"])
        assert ([times(window, shift_ns) for window in found["periods"]]
                == [times(window) for window in expected["periods"][key]])


def assert_chart(box, path, name, zone="UTC", **options):
    chart = reference(f"lttng/expected/{name}/chart-1s.txt").read_text(encoding="utf-8")
    names = ",".join(re.findall(r"^(.*) CPU Usage$", chart, re.M)[:-1])
    assert box.proctrace("cpu", path, "--names", names, env={"TZ": zone}, **options).stdout == chart


def unpack_text(box, form):
    path = box.dir / "events.txt"
    path.write_bytes(lzma.decompress(reference(f"lttng/text/arm-2.5.{form}.txt.xz").read_bytes()))
    return path


@needs_ctf
@pytest.mark.parametrize("name", ["arm-2.5", "build-2.10", "threads-2.8"])
def test_real_traces(box, name):
    path = reference("lttng/traces") / name
    if not path.exists():
        with tarfile.open(f"{path}.tar.xz") as archive:
            archive.extractall(path := box.dir)
    assert_matches(box, path, name)
    assert_chart(box, path, name)


@pytest.mark.parametrize("version", ["bt1", "bt2"])
@pytest.mark.parametrize("clock", ["default", "no-delta", "clock-seconds", "clock-date"])
def test_real_texts(box, version, clock):
    path = unpack_text(box, f"{version}.{clock}")
    has_dates = clock.startswith("clock-")
    assert_matches(box, path, "arm-2.5", 0 if has_dates else 1412640000 * 10**9)
    # A bare time of day is shown as it was written, in any zone.
    assert_chart(box, path, "arm-2.5", "UTC" if has_dates else "JST-9")


def test_text_from_a_pipe_across_midnight(box):
    text = unpack_text(box, "bt2.midnight").read_text(errors="surrogateescape")
    expected = json.loads(reference("lttng/expected/arm-2.5/cpu.json").read_text())
    assert ([window["names"] for window in shares(box, "-", input=text)["periods"]]
            == [window["names"] for window in expected["periods"]["1s"]])
    assert box.proctrace("cpu", "-", input=text).stdout.endswith("00:00:03\n")


@needs_ctf
def test_traces_in_subfolders_are_merged_once_each(box):
    write_ctf(box, "all/a", FIRST)
    write_ctf(box, "all/deep/b", packet(1, (200, "ld", 8, "cc", 9)), identity=2)
    (box.dir / "all/deep/loop").symlink_to("..")
    box.write("all/other/metadata", "not a trace")
    found = shares(box, "all")
    assert (found["cpus"], found["whole"]["names"]) == (2, {"cc": 500, "ld": 100})


@needs_ctf
def test_losses_are_one_warning_even_between_rotated_folders(box):
    write_ctf(box, "all/1", FIRST)
    write_ctf(box, "all/2", packet(0, (900, "ld", 8, "idle", 0), number=3, discarded=41))
    assert box.proctrace("cpu", "all").stderr == (
        "proctrace: warning: the tracer lost 41 events; the tracer lost 2 packets\n")


@needs_ctf
def test_an_empty_name_is_not_an_earlier_one(box):
    write_ctf(box, "t", packet(0, *((time, "cc" if time <= 100 else "", 7, "cc", 7)
                                    for time in range(201))))
    assert shares(box, "t")["whole"]["names"] == {"cc": 100, "": 100}


@needs_ctf
@pytest.mark.parametrize("stream, edit, cause", [
    (FIRST, ("sched_switch", "sched_wakeup"), "no sched_switch"),
    (FIRST, ("i32 _prev_tid", "floating_point { exp_dig = 8; mant_dig = 24; } _prev_tid"),
     "no sched_switch"),
    # libbabeltrace2's plugin leaks on a syntax error, and is unloaded before LSan could name it.
    pytest.param(FIRST, ("stream {", "stream {{"), "metadata is not valid",
                 marks=pytest.mark.unsanitized),
    (FIRST[:-5], ("", ""), "cut short"),
    (FIRST[:30], ("", ""), "cut short"),
    (b"", ("", ""), "no streams"),
], ids=["no switch", "wrong type", "metadata", "cut event", "cut header", "no stream"])
def test_bad_traces(box, stream, edit, cause):
    write_ctf(box, "t", stream, edit=edit)
    assert cause in refusal(box, "t")


@needs_ctf
@pytest.mark.parametrize("name", ["channel0_1", "metadata"])
def test_a_real_file_cut_short(box, name):
    shutil.copytree(reference("lttng/traces/arm-2.5"), box.dir / "t", copy_function=shutil.copyfile)
    path = box.dir / "t" / name
    path.write_bytes(path.read_bytes()[:5000])
    message = refusal(box, "t")
    assert "cut short" in message and name in message


@needs_ctf
def test_a_packet_size_that_makes_the_library_abort(box):
    write_ctf(box, "t", FIRST[:40] + struct.pack("<Q", 1 << 63) + FIRST[48:])
    assert "damaged" in box.proctrace("cpu", "t", status=1).stderr


def test_an_empty_folder(box):
    assert "no CTF metadata" in refusal(box, box.dir)


def test_without_the_library_ctf_says_what_to_install(box):
    for part in "bin", "lib":
        shutil.copytree(BUILD / part, box.dir / part, symlinks=True,
                        ignore=shutil.ignore_patterns("ctf.so"))
    write_ctf(box, "t", FIRST)
    assert "install libbabeltrace2-dev" in box.run("bin/proctrace", "cpu", "t", status=1).stderr


def test_the_tool_does_not_link_the_library(box):
    need("ldd")
    libraries = box.run("ldd", PROCTRACE).stdout
    assert "jansson" in libraries and "babeltrace" not in libraries
