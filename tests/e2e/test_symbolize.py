"""proctrace symbolize, on traces with a frame at every instruction of real programs."""

import collections
import functools
import gzip
import http.server
import json
import os
import random
import re
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from support import BUILD, PROCTRACE, PROGRAMS, need

INLINED = ["innermost", "middle", "outer"]
Frame = collections.namedtuple("Frame", "function_start functions places")


def output_of(*command):
    return subprocess.check_output([str(word) for word in command], text=True)


def build(box, *flags, compiler="gcc", source="inlined.c", name="app"):
    need(compiler)
    optimize = "-O" if compiler == "rustc" else "-O2"
    box.run(compiler, optimize, "-g", *flags, PROGRAMS / source, "-o", name)
    return box.dir / name


def build_id(binary):
    found = re.search(r"Build ID: (\w+)", output_of("readelf", "-n", binary))
    return found[1] if found else ""


def extents(binary, pattern, *flags):
    """The ranges of addresses of the functions whose symbols match, as nm has them."""
    rows = [line.split() for line in output_of("nm", "-S", *flags, binary).splitlines()]
    return [range(int(row[0], 16), int(row[0], 16) + int(row[1], 16)) for row in rows
            if len(row) == 4 and row[2] in "tT" and re.search(pattern, row[3])]


def addresses_in(binary, pattern="^(outer|exported|main)$"):
    addresses = [address for extent in extents(binary, pattern) for address in extent]
    assert addresses
    return addresses


def trace_at(box, binary, addresses=None):
    """A real trace, with one sample added for each address of the binary."""
    addresses = addresses or addresses_in(binary)
    path, info = box.trace("true").path, binary.stat()
    tables = {
        "cpu_period_ns": 4000000,
        "texts": [str(binary), build_id(binary)],
        "modules": [[0, 1, info.st_size, f"{info.st_mtime_ns:x}", "0", "10000000", 0]],
        "frames": [[0, f"{address:x}", "0"] for address in addresses],
        "stacks": [[index, -1] for index in range(len(addresses))],
        "cpu_samples": [[1, index, 1, 4000000] for index in range(len(addresses))],
    }
    events = json.loads(path.read_text())
    events.insert(-1, {"name": "proctrace_profile", "ph": "M", "args": tables})
    path.write_text(json.dumps(events))
    return path


def frames_of(path):
    """Maps addresses to Frames."""
    tables = collections.defaultdict(list)
    for event in json.loads((gzip.open if path.suffix == ".gz" else open)(path, "rb").read()):
        if event["name"] == "proctrace_profile":
            for name in ("texts", "frames"):
                tables[name] += event["args"].get(name, [])
    texts = [*tables["texts"], "??"]
    return {
        int(address, 16): Frame(
            int(start, 16), [texts[index] for index in names[::3]],
            [(Path(texts[file]).name, line) for file, line in zip(names[1::3], names[2::3])])
        for _module, address, start, *names in tables["frames"]
    }


def chains(path):
    return [frame.functions for frame in frames_of(path).values()]


def symbolize(box, *arguments, **options):
    return box.proctrace("symbolize", *arguments, **options).stderr


def addr2line(binary, addresses):
    """Maps addresses to their functions and places."""
    found = {}
    text = output_of("addr2line", "-afie", binary, *map(hex, addresses))
    for block in re.split(r"^0x", text, flags=re.M)[1:]:
        address, *lines = block.splitlines()
        places = [re.match(r"(.*):(\d+|\?)", line).groups() for line in lines[1::2]]
        found[int(address, 16)] = (
            lines[::2], [(Path(file).name, int(line.replace("?", "0"))) for file, line in places])
    return found


def split_debug_file(box, binary, debug):
    debug.parent.mkdir(parents=True, exist_ok=True)
    box.run("objcopy", "--only-keep-debug", binary, debug)
    box.run("strip", binary)


def identity(path):
    return path.stat().st_ino, path.stat().st_ctime_ns, path.read_bytes()


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", []), ("gcc", ["-gdwarf-4", "-no-pie"]), ("gcc", ["-gz"]), ("clang", ["-gdwarf-4"]),
])
def test_functions_and_lines_are_those_of_addr2line(box, compiler, flags):
    binary = build(box, *flags, compiler=compiler)
    trace = trace_at(box, binary)
    assert "warning" not in symbolize(box, trace)
    assert INLINED in chains(trace)
    for address, (functions, places) in addr2line(binary, addresses_in(binary)).items():
        frame = frames_of(trace)[address]
        assert frame.functions == functions
        # Line 0 is code that belongs to no line.
        assert [place for place in frame.places if place[1]] == [p for p in places if p[1]]


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize("flag", ["-gdwarf-5", "-gsplit-dwarf"])
def test_inlined_calls_have_their_lines(box, compiler, flag):
    trace = trace_at(box, build(box, flag, compiler=compiler))
    symbolize(box, trace)
    source = [line.strip() for line in (PROGRAMS / "inlined.c").read_text().splitlines()]
    calls = ["state = state * 31 + step;", "innermost(step);", "middle(steps);"]
    places = [("inlined.c", source.index(call) + 1) for call in calls]
    assert Frame(0, INLINED, places) in frames_of(trace).values()


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cxx_names(box, compiler):
    binary = build(box, compiler=compiler, source="inlined.cc")
    trace = trace_at(box, binary, addresses_in(binary, "measure"))
    symbolize(box, trace)
    assert ["shapes::Box<long>::grow", "shapes::measure"] in chains(trace)


@pytest.mark.parametrize("flags, method", [
    ([], r"<?inlined::shapes::Square>?::area"),
    (["-Csymbol-mangling-version=v0"], r"<inlined::shapes::Square>::area"),
])
def test_rust_names(box, flags, method):
    binary = build(box, *flags, compiler="rustc", source="inlined.rs")
    trace = trace_at(box, binary, addresses_in(binary, "6shapes7measure"))
    symbolize(box, trace)
    assert {chain[-1] for chain in chains(trace)} == {"inlined::shapes::measure"}
    assert any(re.fullmatch(method, name) for chain in chains(trace) for name in chain)


@pytest.mark.parametrize("symbol, name", [
    ("outer.constprop.0.isra.0", "outer"), ("outer.cold", "outer"), ("_ZN1a1bEi.part.3", "a::b"),
    ("main.part", "main.part"), ("_Znonsense", "_Znonsense"),
])
def test_copies_of_a_function_have_its_name(box, symbol, name):
    binary = build(box, "-g0")
    trace = trace_at(box, binary, addresses_in(binary, "^outer$"))
    box.run("objcopy", f"--redefine-sym=outer={symbol}", binary)
    symbolize(box, trace)
    assert {tuple(chain) for chain in chains(trace)} == {(name,)}


def test_the_c_library_has_its_public_names(box):
    libc = Path(output_of("gcc", "-print-file-name=libc.so.6").strip()).resolve()
    starts = [extents(libc, f"^{name}@", "-D")[0][0] for name in ("malloc", "free")]
    trace = trace_at(box, libc, starts)
    symbolize(box, trace)
    assert [frames_of(trace)[start].functions[-1] for start in starts] == ["malloc", "free"]


def test_a_stripped_binary_gives_exported_names_and_function_starts(box):
    binary = build(box, "-rdynamic")
    (outer,), (exported,) = extents(binary, "^outer$"), extents(binary, "^exported$")
    assert exported.stop < outer.start, "padding follows the exported function"
    trace = trace_at(box, binary, [*outer, *exported, exported.stop])
    box.run("strip", binary)
    assert f"'{binary}' is stripped" in symbolize(box, trace)
    frames = frames_of(trace)
    assert all(frames[address] == Frame(outer.start, [], []) for address in outer)
    assert all(frames[address].functions == ["exported"] for address in exported)
    assert frames[exported.stop] == Frame(0, [], [])


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]], ids=["build-id", "checksum"])
@pytest.mark.parametrize("place", ["names.dbg", ".debug/names.dbg", "far/names.dbg"])
def test_debug_link(box, flags, place):
    binary = build(box, *flags)
    addresses = addresses_in(binary)
    split_debug_file(box, binary, box.dir / place)
    box.run("objcopy", f"--add-gnu-debuglink={place}", binary)
    trace = trace_at(box, binary, addresses)

    (box.dir / place).rename(box.dir / "right")
    build(box, *flags, "-Douter=wrong", "-O1", name=place)
    assert "is stripped" in symbolize(box, trace, "--binary-path", "far")
    assert not any(chains(trace))

    (box.dir / "right").rename(box.dir / place)
    assert "warning" not in symbolize(box, trace, "--binary-path", "far")
    assert INLINED in chains(trace)


def test_a_later_run_fills_in_from_a_build_id_tree(box):
    binary = build(box, "-rdynamic")
    trace, id = trace_at(box, binary), build_id(binary)
    split_debug_file(box, binary, box.dir / f"debug/.build-id/{id[:2]}/{id[2:]}.debug")
    symbolize(box, trace)
    assert [] in chains(trace)
    assert "warning" not in symbolize(box, trace, "--binary-path", "debug")
    assert INLINED in chains(trace)
    assert all(frame.places[0][0] == "inlined.c" for frame in frames_of(trace).values())


def test_a_later_run_fills_in_from_a_dwo_file(box):
    trace = trace_at(box, build(box, "-gsplit-dwarf"))
    (dwo,) = box.dir.glob("*.dwo")
    dwo.rename(box.dir / "right")
    os.mkfifo(dwo)
    symbolize(box, trace)
    assert ["outer"] in chains(trace) and INLINED not in chains(trace)
    (box.dir / "right").rename(dwo)
    symbolize(box, trace)
    assert INLINED in chains(trace)


def test_debug_information_that_dwz_shares(box):
    need("dwz")
    binary, other = build(box), build(box, "-O1", name="other")
    box.run("dwz", "-m", "common", binary, other)
    trace = trace_at(box, binary)
    (box.dir / "common").rename(box.dir / "right")
    os.mkfifo(box.dir / "common")
    symbolize(box, trace)
    assert {tuple(chain) for chain in chains(trace)} == {("outer",), ("exported",), ("main",)}
    (box.dir / "right").rename(box.dir / "common")
    symbolize(box, trace)
    assert INLINED in chains(trace)


@pytest.mark.parametrize("by_variable", [False, True])
@pytest.mark.parametrize("layout", ["{path}", "/app", "/.build-id/{head}/{tail}"])
def test_on_another_machine(box, layout, by_variable):
    binary = build(box)
    trace, id = trace_at(box, binary), build_id(binary)
    copy = Path(f"{box.dir}/copy" + layout.format(path=binary, head=id[:2], tail=id[2:]))
    copy.parent.mkdir(parents=True)
    binary.rename(copy)
    (box.dir / "decoy").mkdir()
    build(box, "-Douter=wrong", "-O1", name="decoy/app")
    folders = "absent::decoy:copy"
    if by_variable:
        messages = symbolize(box, trace, env={"PERFETTO_BINARY_PATH": folders})
    else:
        messages = symbolize(box, trace, "--binary-path", folders)
    assert "warning" not in messages
    assert INLINED in chains(trace)


@pytest.mark.parametrize("flags, damage, warning", [
    ([], "rm app", "is missing"),
    ([], "mv other app", "was replaced after it ran: its build-id differs"),
    (["-Wl,--build-id=none"], "mv other app", "was replaced after it ran: its size or time"),
    (["-Wl,--build-id=none"], "touch -d 2001-01-01 app", "was replaced"),
    ([], "truncate -s 5000 app", "is corrupt"),
    ([], ": > app", "is corrupt"),
    ([], "echo text > app", "is corrupt"),
    ([], "rm app; mkfifo app", "is not a regular file"),
    ([], "ln -sf /dev/zero app", "is not a regular file"),
    ([], "rm app; mkdir app", "is not a regular file"),
])
def test_a_bad_binary_gives_a_warning_and_no_name(box, flags, damage, warning):
    binary = build(box, *flags)
    trace = trace_at(box, binary)
    before = identity(trace)
    build(box, *flags, "-Douter=wrong", "-O1", name="other")
    box.run("sh", "-c", damage)
    assert f"warning: '{binary}' {warning}" in symbolize(box, trace)
    assert identity(trace) == before


@pytest.mark.parametrize("section", [".debug_info", ".debug_abbrev", ".debug_line"])
def test_corrupt_dwarf_leaves_the_symbols(box, section):
    binary = build(box)
    trace = trace_at(box, binary, addresses_in(binary, "^outer$"))
    (box.dir / "noise").write_bytes(random.Random(1).randbytes(2000))
    box.run("objcopy", f"--update-section={section}=noise", binary)
    assert f"'{binary}' has debug information that cannot be read" in symbolize(box, trace)
    assert {chain[-1] for chain in chains(trace)} == {"outer"}
    assert {name for chain in chains(trace) for name in chain} <= set(INLINED)


@pytest.mark.parametrize("flag", ["-g", "-g0", "-s"])
def test_a_second_run_changes_nothing_even_without_the_binary(box, flag):
    addresses = addresses_in(build(box))
    binary = build(box, flag)
    trace = trace_at(box, binary, addresses)
    assert "unchanged" not in symbolize(box, trace)
    before = identity(trace)
    assert "unchanged" in symbolize(box, trace)
    binary.unlink()
    assert ("is missing" in symbolize(box, trace)) == (flag == "-s")
    assert identity(trace) == before


def test_compression_mode_time_and_links_are_kept(box):
    packed, link = box.dir / "trace.json.gz", box.dir / "link.json"
    packed.write_bytes(gzip.compress(trace_at(box, build(box)).read_bytes()))
    packed.chmod(0o640)
    link.symlink_to(packed)
    before = packed.stat()
    symbolize(box, link)
    assert INLINED in chains(packed) and link.is_symlink()
    assert (packed.stat().st_mode, packed.stat().st_mtime) == (before.st_mode, before.st_mtime)


def test_a_failure_leaves_the_trace(box):
    trace = trace_at(box, build(box))
    before, files = identity(trace), sorted(trace.parent.iterdir())
    script = 'trap "" XFSZ; ulimit -f 1; exec "$0" symbolize "$1"'
    assert "cannot write" in box.run("sh", "-c", script, PROCTRACE, trace, status=1).stderr
    assert (identity(trace), sorted(trace.parent.iterdir())) == (before, files)


def test_a_trace_that_was_cut_short_is_left(box):
    trace = trace_at(box, build(box))
    trace.write_bytes(trace.read_bytes()[:-40])
    before = identity(trace)
    assert "cut short" in symbolize(box, trace, status=1)
    assert identity(trace) == before


def test_a_whole_trace_that_was_merged_from_a_cut_one_gets_its_names(box):
    cut, merged = trace_at(box, build(box)), box.new_path()
    cut.write_bytes(cut.read_bytes()[:-40])
    box.proctrace("merge", cut, "-o", merged)
    symbolize(box, merged)
    assert any(frame.functions for frame in frames_of(merged).values())


def test_a_journal_with_a_damaged_start_is_left(box):
    journal = box.write("torn.journal", "torn")
    assert "is a journal" in symbolize(box, journal, status=1)


def test_a_folder_means_each_of_its_traces(box):
    binary, folder = build(box), box.dir / "traces"
    folder.mkdir()
    traces = [trace_at(box, binary).rename(folder / f"{name}.json") for name in "ac"]
    plain = box.trace("true").path.rename(folder / "plain.json")
    before = identity(plain)
    (folder / "b.json").write_text("not a trace")
    assert "left 1 of the 4 files" in symbolize(box, folder, status=1)
    assert all(INLINED in chains(trace) for trace in traces)
    assert identity(plain) == before


def test_the_default_trace(box):
    trace = trace_at(box, build(box)).rename(box.dir / "proctrace.json")
    symbolize(box)
    assert INLINED in chains(trace)


def test_what_cannot_be_symbolized(box):
    assert "--cpu-profile" in symbolize(box, box.trace("true").path, status=1)
    assert "cannot open" in symbolize(box, "absent.json", status=1)
    os.mkfifo(box.dir / "pipe")
    for path in ("-", "pipe"):
        assert "not a regular file" in symbolize(box, path, status=1)
    assert "DEBUGINFOD_URLS" in symbolize(box, "--debuginfod", status=1)


def test_without_libdw(box):
    assert not re.search(r"libdw|libelf|libstdc", output_of("readelf", "-d", PROCTRACE))
    for folder in ("bin", "lib"):
        shutil.copytree(BUILD / folder, box.dir / folder, symlinks=True,
                        ignore=shutil.ignore_patterns("symbols.so"))
    result = box.run("bin/proctrace", "symbolize", trace_at(box, build(box)), status=1)
    assert "install libdw-dev" in result.stderr


def test_the_network_is_used_only_when_asked(box):
    if "libdebuginfod.so.1" not in output_of("/sbin/ldconfig", "-p"):
        pytest.skip("libdebuginfod is not installed")
    binary, requests = build(box), []
    trace = trace_at(box, binary)
    wanted = f"/buildid/{build_id(binary)}/debuginfo"
    split_debug_file(box, binary, box.dir / f"served{wanted}")

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    handler = functools.partial(Handler, directory=box.dir / "served")
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        env = {"DEBUGINFOD_URLS": f"http://127.0.0.1:{server.server_port}"}
        try:
            assert "is stripped" in symbolize(box, trace, env=env)
            assert requests == []
            symbolize(box, trace, "--debuginfod", env=env)
        finally:
            server.shutdown()
    assert requests == [wanted]
    assert INLINED in chains(trace)


@pytest.mark.parametrize("flags", [[], ["-no-pie", "-Wl,--build-id=none"]])
def test_recorded_stacks(box, flags):
    trace = box.trace(build(box, *flags), 200_000_000, flags=["--cpu-profile"]).path
    assert "/app'" not in symbolize(box, trace)
    assert INLINED in chains(trace) and ["main"] in chains(trace)


@pytest.mark.parametrize("flags", [[], ["-Wl,--build-id=none"]])
def test_a_path_that_is_not_utf8(box, flags):
    binary = build(box, *flags, name=os.fsdecode(b"a[\xe9\xff]*\xc3\xa9"))
    trace = box.trace(binary, 200_000_000, flags=["--cpu-profile"]).path
    copy = shutil.copy(trace, box.dir / "copy.json")
    build(box, *flags, "-Douter=wrong", "-O1", name="a[aa]*é")
    symbolize(box, trace)
    assert INLINED in chains(trace)

    (box.dir / "a[aa]*é").unlink()
    (box.dir / "moved").mkdir()
    binary.rename(box.dir / "moved" / binary.name)
    assert "bytes of its path that are not UTF-8" in symbolize(box, copy)
    symbolize(box, copy, "--binary-path", "moved")
    assert INLINED in chains(copy)
