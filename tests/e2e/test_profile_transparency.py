"""Sampling call stacks does not change the build, and reaches the programs that it should."""

import collections
import signal
import struct

import pytest

from support import LAUNCHER, LIBRARY, Trace, need
from test_hazards import ECHO, HAZARDS, OLD, files, outcome  # noqa: F401

pytestmark = pytest.mark.unsanitized

BOTH = ["--cpu-profile", "--heap-profile"]
VARIABLES = {"PROCTRACE_CPU_PROFILE": 1, "PROCTRACE_HEAP_PROFILE": 1}
# Copies the journal once the command has ended, and keeps the shell's remarks out of stderr.
KEEP_JOURNAL = ["sh", "-c", 'exec 3>&2 2>/dev/null; (exec "$@" 2>&3 3>&-); status=$?; '
                'cp "$PROCTRACE_DIR"/*.journal kept; exit $status', "sh"]
CPU_SAMPLE, ALLOCATION = 23, 24
MAPS = ["cat", "/proc/self/maps"]

STORM = """
#include <stdexcept>
#include <thread>
static void storm() {
    for (int i = 0; i < 30000; i++)
        try { throw std::runtime_error(std::string(200, 'x')); } catch (const std::exception &) {}
}
int main() { std::thread a(storm), b(storm); storm(); a.join(); b.join(); }
"""
JAVA = """
class Main {
    public static void main(String[] arguments) {
        int caught = 0;
        for (int i = 0; i < 200000; i++)
            try { (i % 1000 == 0 ? null : "a").length(); }
            catch (NullPointerException e) { caught++; }
        System.out.println(caught);
    }
}
"""
NODE = """
let sum = 0;
for (let i = 0; i < 5e5; i++) sum += JSON.stringify({i}).length;
console.log(sum, require("child_process").execSync("echo marker").toString());
"""


def kept_bodies(box):
    """The bodies of the kept journal's records, by type."""
    data, bodies, at = (box.dir / "kept").read_bytes(), collections.defaultdict(list), 0
    while at + 48 <= len(data):
        size, kind, body_size = struct.unpack_from("IHH", data, at + 8)
        bodies[kind].append(data[at + 48:at + 48 + body_size])
        at += size
    return bodies


def profile(box, *command, flags=BOTH, **options):
    return box.trace(*KEEP_JOURNAL, *command, flags=["-q", *flags], **options).result


def sampled_seconds(box):
    return sum(struct.unpack("q", body)[0] for body in kept_bodies(box)[CPU_SAMPLE]) / 1e9


@pytest.mark.parametrize("hazard", HAZARDS, ids=lambda hazard: hazard.name)
def test_a_command_is_unchanged(box, files, hazard):  # noqa: F811
    if hazard.only_if and outcome(box, *files.words(hazard.only_if))[0]:
        pytest.skip(f"`{hazard.only_if}` fails here")
    box.write("no-interpreter", ECHO, executable=True)
    box.write("SConstruct", f"DefaultEnvironment(tools=[]).Command('a', [], '{ECHO}; env')")
    command, path = files.words(hazard.command), box.new_path()
    launcher = [LAUNCHER, "-q", "-o", path, "--cpu-profile", "--heap-profile=4096", "--"]
    assert outcome(box, *launcher, *command) == outcome(box, *command)
    assert not hazard.sees or Trace(path).find(hazard.sees)


@pytest.mark.parametrize("host, status", [
    *((host, 0) for host in
      ("handler", "sigwait", "blocked", "fork", "sleep", "dlopen", "wrong-table")),
    ("crash", 128 + signal.SIGSEGV), ("killed", 128 + signal.SIGKILL),
])
def test_an_awkward_host_is_unchanged_and_sampled(box, program, host, status):
    assert profile(box, program("sampled", "-ldl"), host, status=status).stderr == ""
    # Each spends at least 0.2 s of CPU time where it can be sampled.
    assert sampled_seconds(box) > 0.05


@pytest.mark.parametrize("runtime", ["c++", "node", "java", "rustc"])
def test_a_runtime_is_unchanged_and_sampled(box, runtime):
    need(runtime)
    if runtime == "c++":
        box.run("c++", "-pthread", box.write("storm.cc", STORM), "-o", "storm")
    command = {
        "c++": ["./storm"],
        "node": ["node", "-e", NODE],
        "java": ["java", box.write("Main.java", JAVA)],
        "rustc": ["rustc", "-O", "--emit=asm=-", box.write("a.rs", 'fn main() { println!("a") }')],
    }[runtime]
    plain = box.run(*command, status=None)
    if plain.returncode:
        pytest.skip(f"{runtime} does not work here: {plain.stderr}")
    result = profile(box, *command)
    assert (result.stdout, result.stderr) == (plain.stdout, plain.stderr)
    assert sampled_seconds(box) > 0 and kept_bodies(box)[ALLOCATION]


def test_a_program_is_profiled_behind_another_preloads_execvp(box, files):  # noqa: F811
    script = f'LD_PRELOAD="$LD_PRELOAD {files["early"]}" env cat /proc/self/maps'
    result = profile(box, "sh", "-c", script)
    assert result.stdout.startswith("execvp cat\n") and "stacks.so" in result.stdout
    assert result.stderr == ""


@pytest.fixture
def by_execve(program):
    """The words that put that preload behind the probe."""
    library = program("by_execve", "-shared", "-fPIC")
    return ["sh", "-c", f'LD_PRELOAD="$LD_PRELOAD {library}" exec "$@"', "sh"]


def test_an_exec_that_passes_the_probe_twice_shows_no_more_variables(box, by_execve):
    def names(*launcher):
        lines = box.run(*launcher, *by_execve, "env", "/usr/bin/env").stdout.splitlines()
        return sorted(line.split("=")[0] for line in lines)

    assert names(LAUNCHER, *BOTH) == names(LAUNCHER)


def test_other_threads_keep_their_environment_during_an_exec(box, program, by_execve):
    command = [*by_execve, program("sampled", "-ldl"), "failed-execs"]
    assert box.run(LAUNCHER, "-q", *BOTH, *command).stderr == ""


def test_an_old_glibc_is_sampled(box, files):  # noqa: F811
    assert profile(box, files.compile("sampled", OLD + " -lrt"), "blocked").stderr == ""
    assert sampled_seconds(box) > 0.05


def test_the_library_is_loaded_only_on_request(traced):
    assert "stacks.so" not in traced(*MAPS).result.stdout
    assert "stacks.so" not in traced(*MAPS, env=dict.fromkeys(VARIABLES, 0)).result.stdout
    assert "stacks.so" in traced(*MAPS, env=VARIABLES).result.stdout


def test_the_library_stays_out_of_the_environment(traced):
    assert "stacks.so" not in traced("sh", "-c", "env; :", env=VARIABLES).result.stdout


def test_programs_are_chosen_by_name(traced):
    script = "head -n 999 /proc/self/maps; cat /proc/self/maps >&2"
    variables = {**VARIABLES, "PROCTRACE_PROFILE_ONLY": "ld,c?t"}
    result = traced("sh", "-c", script, env=variables).result
    assert "stacks.so" not in result.stdout and "stacks.so" in result.stderr


@pytest.mark.parametrize("only, warns", [("ld", True), ("cat", False)])
def test_choosing_no_program_is_a_warning(traced, only, warns):
    variables = {**VARIABLES, "PROCTRACE_PROFILE_ONLY": only}
    warnings = traced("sh", "-c", "cat /dev/null; :", env=variables).summary["warnings"]
    assert any("no program was profiled" in warning for warning in warnings) == warns


@pytest.mark.parametrize("first_line", ["#!/bin/sh", "#!/bin/sh -e", "#!/usr/bin/env sh"])
def test_an_automatic_root_keeps_its_name_and_arguments(box, first_line):
    body = "cat /proc/$$/comm /proc/$$/cmdline; grep -q stacks.so /proc/$$/maps"
    box.write("configure", f"{first_line}\n{body}\n", executable=True)
    command = ["./configure", "a b", ""]
    result = box.run(*command, env={"LD_PRELOAD": LIBRARY, **VARIABLES})
    assert result.stdout == box.run(*command, status=1).stdout
    (trace,) = box.automatic_traces()
    assert trace.root.name == "configure" and len(trace.find("cat")) == 1


def test_a_lower_rate_gives_heavier_samples(box, program):
    profile(box, program("sampled", "-ldl"), "fork", flags=["--cpu-profile=100"])
    assert set(kept_bodies(box)[CPU_SAMPLE]) == {struct.pack("q", 10_000_000)}
    assert not kept_bodies(box)[ALLOCATION]


def test_sampling_ends_after_the_duration(box, program):
    flags = [*BOTH, "--profile-duration", "50"]
    profile(box, program("sampled", "-ldl"), "fork", flags=flags)
    assert sampled_seconds(box) < 0.1


@pytest.mark.parametrize("flags, message", [
    (["--cpu-profile=fast"], "bad CPU profile rate 'fast'"),
    (["--cpu-profile=1001"], "from 1 to 1000"),
    (["--heap-profile=0"], "bad heap profile period '0'"),
    (["--heap-profile=" + "9" * 30], "bad heap profile period"),
    ([*BOTH, "--profile-duration=-1"], "bad profile duration '-1'"),
    ([*BOTH, "--profile-only="], "bad list of programs"),
    ([*BOTH, "--profile-only=/bin/cc"], "without folders"),
    (["--profile-only=cc"], "--profile-only needs --cpu-profile or --heap-profile"),
])
def test_a_bad_option_is_refused(box, flags, message):
    assert message in box.run(LAUNCHER, *flags, "--", "true", status=125).stderr


def test_a_bad_variable_is_a_warning_in_an_automatic_trace(box):
    trace = box.trace_preloaded(*MAPS, env={"PROCTRACE_CPU_PROFILE": "fast"})
    assert "stacks.so" not in trace.result.stdout
    assert "bad CPU profile rate 'fast'" in trace.path.read_text()
