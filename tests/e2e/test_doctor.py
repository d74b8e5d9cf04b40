"""proctrace doctor: each thing is broken for real, and exactly its check must say so."""

import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from support import BUILD, LAUNCHER, LIBRARY, PROCTRACE, TIMEOUT_S, Sandbox, need, wait_for
from trouble import NAMESPACES, PID_NAMESPACE, children_of, kill_everything, need_to_run

# A sanitized proctrace cannot be profiled or run without /proc. Repeats are left out too.
unsanitized = pytest.mark.unsanitized
PROFILES = {"cpu_profile", "heap_profile"}
NEED_CHILDREN = {"automatic", "files", "cpu_time", "cpu_wait", "io", *PROFILES}
NEED_LAUNCHER = {"children", "polling", "counters", "pressure", "cgroup", "oom", "ctf",
                 *NEED_CHILDREN}
# Without capabilities, even root obeys permissions.
POWERLESS = ("setpriv", "--bounding-set=-all") if os.geteuid() == 0 else ()


def examine(box, under=(), program=PROCTRACE, env=None, status=0, **options):
    """Returns the checks by id. The doctor's PATH has no tools unless `env` gives it some."""
    variables = {"PATH": box.scratch / "no-tools", **(env or {})}
    before = set(box.scratch.rglob("*"))
    words = (f"{name}={value}" for name, value in variables.items())
    result = box.run(*under, shutil.which("env"), *words, program, "doctor", "--format=json",
                     status=status, **options)
    answer = json.loads(result.stdout)
    assert answer["can_trace"] == (status == 0)
    assert set(box.scratch.rglob("*")) == before
    for check in answer["checks"]:
        is_fault = check["status"] in ("limited", "broken")
        assert check["notes"] and all(("mend" in note) == is_fault for note in check["notes"])
    return {check["id"]: check for check in answer["checks"]}


@pytest.fixture(scope="module")
def usual(tmp_path_factory):
    """Each check's status on this machine as it is."""
    box = Sandbox(tmp_path_factory.mktemp("usual"))
    statuses = {name: check["status"] for name, check in examine(box).items()}
    box.close()
    return statuses


@pytest.fixture
def expect(box, usual):
    """Asserts that only the named checks differ from the usual. Each is "STATUS: WORDS"."""

    def expect(faults, skipped=(), **options):
        checks = examine(box, **options)
        wanted = {name: fault.split(": ", 1) for name, fault in faults.items()}
        assert {name: check["status"] for name, check in checks.items()} == {
            **usual, **dict.fromkeys(skipped, "skipped"),
            **{name: status for name, (status, _) in wanted.items()},
        }, checks
        for name, (_, words) in wanted.items():
            assert any(words in note["message"] for note in checks[name]["notes"]), checks[name]
        return checks

    return expect


def copy_tree(place):
    for folder in ("bin", "lib"):
        shutil.copytree(BUILD / folder, place / folder, symlinks=True)
    return place / "bin/proctrace"


def damaged_tree(box, library, damage):
    program = copy_tree(box.scratch / "tree")
    path = box.scratch / "tree/lib" / library
    if not path.exists():
        pytest.skip(f"{library} was not built")
    # The loader maps a library that is cut short, and dies of SIGBUS.
    contents = {"garbage": b"no library\n" * 100, "cut": path.read_bytes()[:2000]}.get(damage)
    path.unlink()
    if contents:
        path.write_bytes(contents)
    return program


def after_mounting(script, namespaces=NAMESPACES):
    need("unshare", "mount")
    words = (*namespaces, "sh", "-c", f'{script} && exec "$@"', "sh")
    need_to_run(*words, "true")
    return words


def hiding(*paths):
    """Covers folders with empty ones, and files with /dev/null."""
    return after_mounting(" && ".join(
        f"mount -t tmpfs none {path}" if os.path.isdir(path) else f"mount --bind /dev/null {path}"
        for path in paths if os.path.exists(path)) or "true")


def test_what_any_machine_can_do_is_ok(usual):
    for name in ("limits", "libraries", "environment", "journals", "launcher", "children",
                 "automatic", "cpu_time", "counters", "build_tools", "servers"):
        assert usual[name] == "ok", name
    for name, library in (("function_names", "symbols.so"), ("ctf", "ctf.so")):
        assert (usual[name] == "ok") == (BUILD / "lib/proctrace" / library).exists()


@unsanitized
def test_the_usual_verdicts_match_the_machine(usual):
    assert {usual[name] for name in PROFILES} == {"ok"}
    for name, path in (("cpu_wait", "/proc/self/schedstat"), ("pressure", "/proc/pressure/io")):
        readable = subprocess.run(["cat", path], capture_output=True, check=False).returncode == 0
        assert (usual[name] == "ok") == readable


def test_text_has_a_line_for_each_check_and_keeps_names_as_text(box, usual):
    folder = box.dir / "\x1b[2Jtools"
    box.write(f"{folder}/sccache", "#!/bin/sh\n", executable=True)
    text = box.proctrace("doctor", env={"PATH": folder}).stdout
    statuses = re.findall(r"^(ok|limited|broken|skipped) ", text, re.MULTILINE)
    assert statuses == list(usual.values())
    assert "\x1b" not in text and "\\x1b[2Jtools/sccache" in text
    assert text.endswith("starts its own\n\nBuilds can be traced.\n")


@pytest.mark.parametrize("name, value", [("RUSTC_WRAPPER", "/opt/sccache"), ("CC", "distcc cc")])
@unsanitized
def test_a_compile_server_is_a_fault_only_if_builds_are_set_to_use_it(box, expect, name, value):
    box.write("tools/docker", "#!/bin/sh\n", executable=True)
    env = {"PATH": box.dir / "tools", "CXX": "not-distcc"}
    expect({"servers": "ok: tools/docker"}, env=env)
    expect({"servers": f"limited: {name} names"}, env={**env, name: value})


@pytest.mark.parametrize("limit, cause", [
    ("--nproc=1", "cannot start a process"), ("--nofile=5", "Too many open files"),
])
@unsanitized
def test_a_tight_limit_is_not_blamed_on_the_installation(box, limit, cause):
    need("prlimit", "setpriv")
    # Root is exempt from the limit on processes.
    user = ("setpriv", "--reuid=65534") if os.geteuid() == 0 and "nproc" in limit else ()
    need_to_run(*user, PROCTRACE, "--version")
    checks = examine(box, under=(*user, "prlimit", limit), status=1)
    assert cause in checks["limits"]["notes"][0]["message"]
    assert "ulimit" in checks["limits"]["notes"][0]["mend"]
    assert "install" not in json.dumps(checks)


def test_its_output_file_has_the_users_mode(box):
    box.proctrace("doctor", "-o", "doctor.txt", umask=0o022)
    assert (box.dir / "doctor.txt").stat().st_mode & 0o777 == 0o644


def test_wrong_usage(box):
    assert "use text or json" in box.proctrace("doctor", "--format=html", status=2).stderr


@pytest.mark.parametrize("library, damage, faults", [
    ("sampler", "removed", {"libraries": "sampler.so: cannot open", "automatic": "no whole trace"}),
    ("sampler", "cut", {"libraries": "sampler.so: it crashed", "automatic": "no whole trace"}),
    ("writer", "garbage", {"libraries": "invalid ELF header", "automatic": "no whole trace"}),
    ("stacks", "removed", dict.fromkeys(PROFILES, "stacks.so: cannot open")),
    ("stacks", "cut", dict.fromkeys(PROFILES, "stacks.so: it crashed")),
    ("symbols", "removed", {"function_names": "built without libdw"}),
    ("symbols", "cut", {"function_names": "crashed"}),
    ("ctf", "garbage", {"ctf": "invalid ELF header"}),
])
@unsanitized
def test_a_damaged_private_library(box, expect, library, damage, faults):
    expect({name: f"broken: {words}" for name, words in faults.items()},
           program=damaged_tree(box, f"proctrace/{library}.so", damage))


def test_a_missing_probe(box, expect):
    program = damaged_tree(box, "libproctrace.so", "removed")
    fault = "broken: cannot find the library"
    expect(dict.fromkeys(("libraries", "launcher", "function_names"), fault), NEED_LAUNCHER,
           program=program, status=1)


def test_a_probe_that_does_not_load(box, expect):
    program = damaged_tree(box, "libproctrace.so", "garbage")
    expect({"libraries": "broken: libproctrace.so", "children": "broken: cannot be preloaded"},
           NEED_CHILDREN, program=program, status=1)


def test_a_tree_moved_to_a_path_that_ld_preload_cannot_hold(box, expect):
    expect({"libraries": "ok: a b:c/lib"}, program=copy_tree(box.scratch / "a b:c"))


@unsanitized
def test_a_machine_with_nothing_but_proctrace(box):
    need("bwrap", "ldd")
    need_to_run("bwrap", "--dev-bind", "/", "/", "true")
    libraries = re.findall(r"(/\S+) \(0x", box.run("ldd", PROCTRACE).stdout)
    binds = [word for path in libraries for word in ("--ro-bind", path, path)]
    result = box.run("bwrap", "--clearenv", *binds, "--ro-bind", BUILD, "/opt", "--proc", "/proc",
                     "--tmpfs", "/tmp", "/opt/bin/proctrace", "doctor")
    for title in ("proctrace-run", "Automatic tracing", "CPU profiles", "Heap profiles"):
        assert re.search(f"^ok +{title}", result.stdout, re.MULTILINE), result.stdout
    assert re.search("^broken +Function names .*libdw", result.stdout, re.MULTILINE)


@pytest.mark.parametrize("variable, value, fault", [
    ("DISABLE", "1", "broken: switches all tracing off"),
    ("DISABLE", "true", "limited: has no effect"),
    ("INTERVAL", "fast", "broken: bad interval 'fast'"),
    ("CPU_PROFILE", "5000", "broken: bad CPU profile rate"),
    ("JOURNAL", "nonsense", "limited: names no running build"),
])
@unsanitized
def test_a_bad_variable_is_judged_as_the_launcher_takes_it(box, expect, variable, value, fault):
    env = {f"PROCTRACE_{variable}": value}
    stops_tracing = fault.startswith("broken")
    expect({"environment": fault}, env=env, status=int(stops_tracing))
    box.run(LAUNCHER, "true", env=env, status=None)
    assert (box.dir / "proctrace.json").exists() != stops_tracing


def test_every_bad_variable_is_named(box, expect):
    values = {"HEAP_PROFILE": "1k", "PROFILE_ONLY": "/bin/cc", "PROFILE_DURATION": "-1",
              "NO_FILES": "1", "DIR": "traces", "ROOTS": "bin/make", "METADATA": "a:b,c",
              "OUTPUT": "/dev/null/t.json", "LOG": "."}
    env = {f"PROCTRACE_{name}": value for name, value in values.items()}
    notes = expect({"environment": "broken: "}, env=env, status=1)["environment"]["notes"]
    assert [note["message"].split(":")[0] for note in notes] == list(env)


def test_good_variables_and_the_users_traces_are_left_alone(box, expect):
    box.run(LAUNCHER, "true")
    kept = box.state / "make-20200101T000000Z-1.json"
    kept.write_text("[]")
    before = {path: path.read_bytes() for path in (kept, box.dir / "proctrace.json")}
    expect({"environment": "ok: automatic tracing is on"}, env={
        "LD_PRELOAD": LIBRARY, "PROCTRACE_OUTPUT": "new/t.json", "PROCTRACE_LOG": "log",
        "PROCTRACE_INTERVAL": "60", "PROCTRACE_CPU_PROFILE": "0", "PROCTRACE_DISABLE": "0",
        "PROCTRACE_METADATA": "a:b,c:d", "PROCTRACE_ROOTS": "+tup, redo",
        "PROCTRACE_PROFILE_ONLY": "cc1",
    })
    assert {path: path.read_bytes() for path in before} == before


def test_other_probes_in_ld_preload(box, expect):
    expect({"environment": "limited: /gone/libproctrace.so does not load"},
           env={"LD_PRELOAD": "/gone/libproctrace.so"})
    copy_tree(box.scratch / "other")
    expect({"environment": "limited: belongs to another proctrace"},
           env={"LD_PRELOAD": box.scratch / "other/lib/libproctrace.so"})


def test_inside_a_traced_build(box, traced, usual):
    trace = traced("sh", "-c", 'PATH=/none "$0" doctor -f json; exit', PROCTRACE)
    checks = json.loads(trace.result.stdout)["checks"]
    assert {check["id"]: check["status"] for check in checks} == usual
    assert trace.summary["complete"] and not list(box.dir.iterdir())


@unsanitized
def test_a_folder_that_does_not_exist_yet_is_not_made(box, expect):
    expect({}, env={"PROCTRACE_DIR": box.scratch / "new/traces"})
    expect({}, env={"PROCTRACE_DIR": ""})


def test_unwritable_folders(box, expect):
    need_to_run(*POWERLESS, "true")
    box.state.chmod(0o500)
    expect({"folder": f"limited: Permission denied; journals and traces go to {box.env['HOME']}"},
           under=POWERLESS)
    for name in ("HOME", "TMPDIR"):
        Path(box.env[name]).chmod(0o500)
    expect({"folder": "broken: no other folder"}, under=POWERLESS, status=1)
    assert "untraced" in box.run(*POWERLESS, LAUNCHER, "true").stderr


def test_an_unwritable_current_folder(box, expect):
    need_to_run(*POWERLESS, "true")
    box.dir.chmod(0o500)
    expect({"files": "limited: were not tried here"}, under=POWERLESS)


def test_a_small_and_a_full_disk(box, expect):
    mount = f"mount -t tmpfs -o size=1m none {box.state}"
    expect({"folder": "limited: has only 1.0 MiB free"}, under=after_mounting(mount))
    expect({"folder": "limited: No space left on device"},
           under=after_mounting(f"{mount} && head -c 1M /dev/zero >{box.state}/filler"))


@unsanitized
def test_a_limit_on_file_size(expect):
    need("prlimit")
    expect({"folder": "limited: past 8.0 MiB"}, under=("prlimit", f"--fsize={8 << 20}"))


@unsanitized
def test_a_folder_that_is_not_local(box, expect):
    need("bindfs")
    # The server ends with the pid namespace.
    under = after_mounting(f"bindfs --no-allow-other {box.env['HOME']} {box.state}", PID_NAMESPACE)
    expect({"folder": "limited: is on FUSE"}, under=under)


def test_a_file_system_without_birth_times_or_storage(box, expect):
    expect({"files": "limited: no birth times", "io": "limited: ramfs"},
           under=after_mounting(f"mount -t ramfs none {box.dir} && cd {box.dir}"))


def test_a_killed_builds_journal_is_named_and_a_running_ones_is_not(box, expect, act):
    build = box.hold(LAUNCHER, "-o", box.new_path(), act, "hold")
    expect({})
    (root,) = (pid for pid in children_of(build.pid) if os.path.samefile(f"/proc/{pid}/exe", act))
    kill_everything(build)
    wait_for(lambda: not os.path.exists(f"/proc/{root}/exe"), "the root's end")
    expect({"journals": f"limited: 1 journal in {box.state}"})
    box.proctrace("recover")
    expect({})


@unsanitized
def test_a_running_build_that_holds_no_lock_is_not_named(box, expect, act, program):
    box.hold(act, "exec", program("act", "-static"), "hold",
             env={"LD_PRELOAD": LIBRARY, "PROCTRACE_OUTPUT": box.new_path()})
    assert box.journals()
    expect({})


@pytest.mark.parametrize("paths, faults", [
    (["/proc/pressure"], {"pressure": "broken: /proc/pressure"}),
    (["/proc/stat"], {"counters": "limited: /proc/stat"}),
    (["/sys/fs/cgroup"], {"cgroup": "limited: no cgroup", "oom": "ok: the whole machine"}),
    (["/sys/fs/cgroup", "/proc/vmstat"],
     {"cgroup": "limited: ", "oom": "broken: ", "counters": "limited: /proc/vmstat"}),
], ids=["pressure", "stat", "cgroup", "oom"])
@unsanitized
def test_hidden_kernel_files(expect, paths, faults):
    expect(faults, under=hiding(*paths))


@unsanitized
def test_without_proc(expect):
    broken = ("files", "cpu_wait", "polling", "counters", "pressure", "oom")
    expect({**dict.fromkeys(broken, "broken: "), "cgroup": "limited: "}, under=hiding("/proc"),
           program="proctrace", env={"PATH": PROCTRACE.parent})


@unsanitized
def test_the_proc_of_another_pid_namespace(expect):
    under = (*NAMESPACES, "--pid", "--fork")
    need_to_run(*under, "true")
    expect({"polling": "broken: shows other processes"}, under=under)


@unsanitized
def test_hidepid(expect):
    # The first process keeps its capabilities, which hides it from one that has none.
    under = after_mounting("mount -o remount,hidepid=2,gid=1 /proc",
                           ("unshare", "--mount", *PID_NAMESPACE[len(NAMESPACES):]))
    expect({"polling": "limited: hides other users' processes"},
           under=(*under, "sh", "-c", '"$@"; exit', "sh", *POWERLESS))


@unsanitized
def test_an_ignored_profiling_signal(expect):
    expect({"cpu_profile": "broken: no call stack"}, under=("env", "--ignore-signal=URG"))


@pytest.mark.parametrize("compiler, words", [
    (("cc", "-static"), "is static"), (("musl-gcc",), "uses musl"),
    (("cc", "-m32", "-nostdlib", "-Wl,-e,main"), "is 32-bit"),
], ids=["static", "musl", "32-bit"])
def test_a_build_tool_that_cannot_be_a_root(box, expect, compiler, words):
    need(compiler[0])
    make = box.dir / "make"
    need_to_run(*compiler, box.write("make.c", "int main(void) { return 0; }\n"), "-o", make)
    box.write("first/ninja", "#!/bin/sh\n", executable=True)
    shutil.copy(make, box.dir / "ninja")
    shutil.copy(make, box.dir / "my-tool")
    env = {"PATH": f"{box.dir}/first:{box.dir}:{box.dir}"}
    checks = expect({"build_tools": f"limited: {make} {words}"}, env=env)
    assert len(checks["build_tools"]["notes"]) == 1
    if "-static" in compiler:
        expect({"build_tools": "limited: my-tool"}, env={**env, "PROCTRACE_ROOTS": "my-*"})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=["INT", "TERM"])
def test_a_signal_leaves_nothing_behind(box, number):
    program = damaged_tree(box, "proctrace/sampler.so", "removed")
    # The first trial's root waits for ever to open this.
    os.mkfifo(box.scratch / "tree/lib/proctrace/sampler.so")
    before = set(box.scratch.rglob("*"))
    doctor = box.start("env", "--default-signal", program, "doctor")
    temporary = Path(box.env["TMPDIR"])
    wait_for(lambda: any(temporary.glob(".proctrace-doctor-*/trial-0/*.journal")), "a trial")
    (trial,) = children_of(doctor.pid)
    assert list(box.dir.iterdir())
    os.killpg(doctor.pid, number)
    assert doctor.communicate(timeout=TIMEOUT_S) == ("", "")
    assert doctor.returncode == -number
    assert set(box.scratch.rglob("*")) == before
    with pytest.raises(ProcessLookupError):
        os.killpg(trial, 0)
