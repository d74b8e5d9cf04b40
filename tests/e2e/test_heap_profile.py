"""Heap profiles of programs with a known heap, as Google's pprof reads them.

Each amount that is checked rests on about 4000 samples or more, so 10% is six standard deviations.
"""

import collections
import json
import os
import re
import signal

import pytest

from support import MB, PROGRAMS, assert_perfetto_loads, need, reference

BATCH, BATCH_BYTES = 16384, 16 * MB
DENSE = "--heap-profile=4096"
CXX_SOURCE = """
#include <vector>

struct alignas(64) Line { char bytes[1024]; };
struct Node { char bytes[1024]; };
void *volatile kept;

namespace store {
template <class Item> __attribute__((noinline)) void keep()
{
    for (int count = 0; count < 16384; count++)
        kept = new Item;
}

__attribute__((noinline)) void churn()
{
    for (int count = 0; count < 16384; count++) {
        std::vector<char> bytes(1024);
        kept = bytes.data();
    }
}
}

int main()
{
    store::churn();
    store::keep<Node>();
    store::keep<Line>();
}
"""
PLUGIN_SOURCE = """
#include <stdlib.h>

extern char _start[];

/* To an unwinder that takes the frame for a smaller one, the stack ends here. */
void *allocate(void)
{
    void *volatile frame[WORDS];

    for (int word = 0; word < WORDS; word++)
        frame[word] = _start + 8;
    frame[0] = malloc(1 << 20);
    return frame[0];
}
"""
HOST_SOURCE = """
#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>

static void *(*allocate)(void);

void on_signal(int number) { allocate(); }
void by_signal(int size) { raise(SIGUSR1); }
void by_large_frame(int size) { char bytes[1 << 20]; allocate(); }
void by_growing_frame(int size) { char bytes[size]; allocate(); }

int main(int count, char **paths)
{
    signal(SIGUSR1, on_signal);
    while (*++paths) {
        rename(*paths, "plugin.so");
        void *plugin = dlopen("./plugin.so", RTLD_NOW);
        allocate = dlsym(plugin, "allocate");
        by_signal(count);
        by_large_frame(count);
        by_growing_frame(count);
        dlclose(plugin);
    }
}
"""


def about(amount):
    return pytest.approx(amount, rel=0.1)


@pytest.fixture
def heap(program):
    return program("heap", "-O2")


def export(box, trace, *options):
    folder = box.new_path("")
    box.proctrace("pprof", trace.path, "-o", folder, *options)
    return folder


def read(box, path, sample_type):
    """Returns each function's amount, with that of its callees."""
    table = box.run(reference("judges/pprof"), "-top", "-nodefraction=0", "-unit=B",
                    "-symbolize=none", f"-sample_index={sample_type}", path, env=os.environ).stdout
    rows = re.findall(r"^ *\S+ +\S+% +\S+% +(\d+)B? +\S+% +(.+?)(?: \(.*inline\))?$", table, re.M)
    return collections.Counter({name: int(amount) for amount, name in rows})


def profile(box, *command, flags=(DENSE,), **options):
    """Returns a function from a sample type to the amounts in the command's heap.pb.gz."""
    folder = export(box, box.trace(*command, flags=flags, **options))
    return lambda sample_type: read(box, folder / "heap.pb.gz", sample_type)


def test_every_allocating_function_is_counted_once(box, heap):
    allocated = profile(box, heap, "family")("alloc_space")
    names = ("malloc", "calloc", "realloc", "reallocarray", "memalign", "aligned_alloc",
             "posix_memalign", "valloc", "pvalloc")
    assert {name: allocated[f"by_{name}"] for name in names} == about(
        dict.fromkeys(names, BATCH_BYTES))


def test_the_default_period_is_unbiased_for_any_size(box, heap):
    amounts = profile(box, heap, "sizes", flags=["--heap-profile"])
    space, objects = amounts("alloc_space"), amounts("alloc_objects")
    for name, size in (("tiny_blocks", 100), ("period_blocks", 128000), ("huge_blocks", 8 * MB)):
        assert (space[name], objects[name]) == about((512 * MB, 512 * MB / size)), name


def test_in_use_is_what_was_held_at_the_peak(box, heap):
    amounts = profile(box, heap, "peak")
    for sample_type, batch, expected in (
        ("alloc_space", BATCH_BYTES, (1, 2, 1)), ("alloc_objects", BATCH, (1, 2, 1)),
        ("inuse_space", BATCH_BYTES, (0, 2, 0)), ("inuse_objects", BATCH, (0, 2, 0)),
    ):
        found = amounts(sample_type)
        batches = tuple(found[name] / batch for name in ("early", "at_peak", "late"))
        assert batches == about(expected), sample_type


def test_threads_free_each_others_blocks(box, heap):
    amounts = profile(box, heap, "threads")
    allocated, held = amounts("alloc_space"), amounts("inuse_space")
    names = ("early", "by_malloc", "by_realloc")
    assert [allocated[name] for name in names] == about([4 * BATCH_BYTES] * 3)
    assert [held[name] for name in names] == about([0, 0, 4 * BATCH_BYTES])


def test_forks_count_their_own_blocks(box, heap):
    amounts = profile(box, heap, "forks")
    for sample_type in ("alloc_space", "inuse_space"):
        found = amounts(sample_type)
        assert (found["early"], found["late"]) == about((BATCH_BYTES, 2 * BATCH_BYTES))


def test_realloc_that_fails_stays_in_place_or_moves(box, heap):
    held = profile(box, heap, "resizes")("inuse_space")
    expected = {"at_peak": BATCH_BYTES, "refused_growth": 0, "early": 0, "shrunk": BATCH * 960,
                "grown": 2 * BATCH_BYTES}
    assert {name: held[name] for name in expected} == about(expected)


def test_cxx_new_and_delete(box):
    need("c++")
    box.run("c++", "-std=c++17", "-O2", "-g", box.write("new.cc", CXX_SOURCE), "-o", "new")
    amounts = profile(box, "./new")
    for sample_type, churned in (("alloc_space", BATCH_BYTES), ("inuse_space", 0)):
        found = amounts(sample_type)
        totals = [sum(amount for name, amount in found.items() if part in name)
                  for part in ("store::churn", "store::keep")]
        assert totals == about([churned, 2 * BATCH_BYTES]), sample_type


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_stacks_are_whole_through_odd_frames_and_a_rebuilt_library(box, build_id):
    # The two differ in the size of a frame, and in no address.
    for words in (40, 80):
        box.run("cc", "-O2", "-shared", "-fPIC", f"-DWORDS={words}", f"-Wl,--build-id={build_id}",
                box.write("plugin.c", PLUGIN_SOURCE), "-o", f"{words}.so")
    box.run("cc", box.write("host.c", HOST_SOURCE), "-rdynamic", "-ldl", "-o", "host")
    found = profile(box, "./host", "40.so", "80.so")("alloc_space")
    for caller in ("by_signal", "by_large_frame", "by_growing_frame"):
        assert found[caller] == 2 << 20, caller
    assert found["main"] >= 6 << 20


def test_anonymous_mappings_are_a_type_of_their_own(box, heap):
    amounts = profile(box, heap, "mappings")
    held = {name: amount / MB for name, amount in amounts("mapped_inuse_space").items()
            if name.startswith("map_") and amount}
    assert held == {"map_kept": 32, "map_halved": 8, "map_grown": 24, "map_committed": 4}
    assert amounts("alloc_space")["map_kept"] == 0


def test_dumps_show_growth(box, heap):
    folder = export(box, box.trace(heap, "growth", flags=[DENSE]), "--dump-interval", 100)
    dumps = sorted(set(folder.glob("heap*.pb.gz")) - {folder / "heap.pb.gz"})
    held = [read(box, path, "inuse_space")["by_malloc"] for path in dumps]
    for batches in (1, 2, 3):
        assert about(batches * BATCH_BYTES) in held
    rising = held[:held.index(max(held))]
    assert rising == sorted(rising)


def test_a_killed_program_keeps_its_samples(box, heap):
    amounts = profile(box, "sh", "-c", f"{heap} killed; exit $?", status=128 + signal.SIGKILL)
    assert amounts("inuse_space")["by_malloc"] == about(BATCH_BYTES)


def blocks(box, heap, scenario, status=0, flags=()):
    """Returns the size and time of release of each sampled block, from the trace's own rows."""
    trace = box.trace("sh", "-c", f"{heap} {scenario}; exit $?", status=status,
                      flags=[DENSE, "--profile-only", heap.name, *flags])
    return [(row[2], row[5]) for event in json.loads(trace.path.read_text())
            if event["name"] == "proctrace_profile" for row in event["args"].get("allocations", [])]


@pytest.mark.parametrize("scenario", [
    "cycle", "cycle-quit", "cycle-exec", "cycle-seccomp", "cycle-vfork",
    pytest.param("cycle-user", marks=pytest.mark.skipif(os.geteuid() != 0, reason="needs root")),
])
def test_records_that_were_held_back_are_written_at_the_end(box, heap, scenario):
    releases = [freed for size, freed in blocks(box, heap, scenario) if size == 1024]
    assert len(releases) > 3000 and -1 not in releases


def test_after_the_duration_only_releases_are_recorded(box, heap):
    sizes, releases = zip(*blocks(box, heap, "cycle-slow", flags=["--profile-duration=2000"]))
    assert set(sizes) == {1024} and min(releases) >= 2_000_000


def test_a_kill_loses_a_hundredth_of_the_small_records_at_most(box, heap):
    releases = [freed for size, freed in blocks(box, heap, "cycle-die", 137) if size == 1024]
    assert len(releases) > 3000 and releases.count(-1) <= len(releases) / 100


def test_a_kill_loses_no_record_of_a_large_block(box, heap):
    found = dict(blocks(box, heap, "cycle-large", 137))
    assert found[MB] > 0 and found[2 * MB] == -1


def test_a_preloaded_allocator_is_sampled_and_still_used(box, heap, program):
    allocator = program("allocator", "-shared", "-fPIC")
    amounts = profile(box, heap, "zeroed", env={"LD_PRELOAD": allocator})
    assert amounts("alloc_space")["by_calloc"] == about(BATCH_BYTES)
    assert amounts("mapped_space")["malloc"] == 256 * MB


def test_an_own_allocator_is_said(box, heap, program):
    def messages(command):
        trace = box.trace(command, "peak", flags=[DENSE])
        return box.proctrace("pprof", trace.path, "-o", box.new_path("")).stderr

    warning = "may miss other allocations, of programs that bring their own allocator"
    assert warning in messages(program("heap", "-O2", PROGRAMS / "allocator.c"))
    assert "own allocator" not in messages(heap)


@pytest.mark.parametrize("flag", ["--heap-profile=2", "--cpu-profile"])
def test_results_and_errno_are_unchanged(box, heap, flag):
    trace = box.trace(heap, "results", flags=[flag])
    assert trace.result.stdout == box.run(heap, "results").stdout


def test_perfetto_loads_a_trace_with_allocations(box, heap):
    assert_perfetto_loads(box.trace(heap, "peak", flags=["--heap-profile"]))
