"""make install, uninstall, deb and dist, each tried away from the checkout; and aarch64."""

import fcntl
import gzip
import os
import platform
import re
import shutil
import subprocess

import pytest

from conda import conda_package
from support import BUILD, REPOSITORY, Trace, need
from trouble import need_to_run

pytestmark = pytest.mark.unsanitized
only_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs x86-64")

CHECK_PORTABLE = REPOSITORY / "scripts/package/check-portable"
MAKEFILE = "hello: hello.c\n\tcc -O2 -g -o $@ $<\n\t./hello\n"
HELLO = """
#include <stdlib.h>
void *volatile kept;
__attribute__((noinline)) void take_memory(void) { kept = malloc(1 << 24); }
int main(void) { take_memory(); }
"""


def in_checkout(*command, **variables):
    """Runs a command that builds. It has no time limit, and keeps the user's package caches."""
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith(("MAKE", "MFLAGS", "DEB"))}
    result = subprocess.run(command, cwd=REPOSITORY, env={**environment, **variables},
                            capture_output=True, text=True, umask=0o077)
    if result.returncode and (reason := re.search("cannot get .*|apt knows no .*", result.stderr)):
        pytest.skip(reason[0])
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def make(*arguments, **variables):
    return in_checkout("make", "-s", "-j2", f"BUILD={os.path.relpath(BUILD, REPOSITORY)}",
                       *arguments, **variables)


def package(target, folder, **variables):
    """Returns a copy of the package, which other workers may be about to build again. A package
    compiles everything anew, so the tests ask for little optimisation."""
    with open(BUILD / f"{target}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        return shutil.copy(REPOSITORY / make(target, **variables).splitlines()[-1], folder)


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


def assert_imports_are_portable(box, probe):
    """Any other name may be missing from musl or an old glibc, and stop their programs."""
    names = box.run("nm", "-Du", probe).stdout.split()[1::2]
    assert set(names) == {"__errno_location", "_dl_debug_addr", "_r_debug", "environ", "getauxval"}


def assert_works(box, programs):
    """Traces a build in both modes, and names a function, with the programs in that folder."""
    box.write("Makefile", MAKEFILE)
    box.write("hello.c", HELLO)
    box.run(programs / "proctrace-run", "--heap-profile", "--profile-only", "hello", "make")
    assert Trace(box.dir / "proctrace.json").one("cc1")["seen"] == "probe"
    assert "take_memory" in box.run(programs / "proctrace", "report").stdout
    box.run("sh", "-ec", 'eval "$("$0" env)"; make -B; :', programs / "proctrace")
    (trace,) = box.automatic_traces()
    assert trace.one("cc1")["seen"] == "probe"


def test_a_staged_install_works_after_a_move(box):
    stage = box.scratch / "it's a \"stage\""
    make("install", f"DESTDIR={stage}", "PREFIX=/opt/my tools")
    moved = (stage / "opt/my tools").rename(box.scratch / "moved here")
    assert listing(stage) == ["opt"]
    assert listing(moved / "lib") == listing(BUILD / "lib")
    for name in ("man/man1/proctrace.1", "man/man1/proctrace-run.1", "doc/proctrace/LICENSE",
                 "bash-completion/completions/proctrace-run", "zsh/site-functions/_proctrace"):
        assert (moved / "share" / name).is_file()
    for path in moved.rglob("*"):
        assert path.resolve(strict=True).is_relative_to(moved)
        assert path.stat().st_mode & 0o777 in (0o644, 0o755)
    assert_works(box, moved / "bin")


def test_uninstall_removes_all_of_its_own_and_nothing_else(box):
    box.write("bin/other", "")
    make("install", f"PREFIX={box.dir}/")
    assert (box.dir / "bin/proctrace").exists()
    for _ in range(2):
        make("uninstall", f"PREFIX={box.dir}/", f"BUILD={box.scratch}/none")
        assert listing(box.dir) == ["bin", "bin/other"]


def test_an_install_leaves_the_old_library_to_running_builds(box):
    make("install", "PREFIX=~/.local", HOME=str(box.dir))
    library = box.dir / ".local/lib/libproctrace.so"
    with open(library, "rb") as old:
        make("install", "PREFIX=~/.local", HOME=str(box.dir))
        assert os.fstat(old.fileno()).st_ino != library.stat().st_ino


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_users_flags_add_no_imports_to_the_probe(box, compiler):
    need(compiler)
    probe = box.dir / "lib/libproctrace.so"
    make(probe, f"BUILD={box.dir}", f"CC={compiler}", "CPPFLAGS=-D_FORTIFY_SOURCE=2",
         "CFLAGS=-O1 -flto -fstack-protector-all", "LDFLAGS=-Wl,-z,relro")
    assert_imports_are_portable(box, probe)
    assert "GNU_RELRO" in box.run("readelf", "-lW", probe).stdout


def test_the_deb_passes_lintian_and_works(box):
    need("dpkg-deb", "lintian")
    deb = package("deb", box.scratch, CFLAGS="-Og -g0", DEBFULLNAME="Build team",
                  DEBEMAIL="builds@example.org")
    box.run("lintian", "--fail-on", "error,warning", deb)

    def field(name):
        return box.run("dpkg-deb", "--field", deb, name).stdout.strip()

    assert field("Maintainer") == "Build team <builds@example.org>"
    assert box.proctrace("--version").stdout == f"proctrace {field('Version')}\n"
    assert re.findall(r"(?:^|, )(\w+)", field("Depends")) == ["libc6", "libjansson4", "zlib1g"]
    assert "libdw1" in field("Recommends") and "libbabeltrace2" in field("Recommends")
    box.run("dpkg-deb", "--extract", deb, box.scratch / "root")
    assert_imports_are_portable(box, box.scratch / "root/usr/lib/proctrace/lib/libproctrace.so")
    assert_works(box, box.scratch / "root/usr/bin")


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    need("micromamba", "apt-get", "dpkg-source")
    folder = tmp_path_factory.mktemp("unpacked")
    archive = package("dist", tmp_path_factory.mktemp("archive"), CFLAGS="-O0")
    subprocess.run(["tar", "-C", folder, "-xf", archive], check=True)
    (tree,) = folder.iterdir()
    assert os.path.basename(archive) == f"{tree.name}.tar.gz"
    return tree


@only_x86
def test_the_archive_works_here(box, unpacked):
    assert re.fullmatch(r"proctrace-[\d.]+-linux-x86_64", unpacked.name)
    assert sorted(os.listdir(unpacked)) == ["bin", "lib", "share"]
    licences = unpacked / "share/doc/proctrace/licenses"
    assert "Lehtinen" in (licences / "jansson.txt").read_text()
    assert "may not be removed" in (licences / "zlib.txt").read_text()
    assert_works(box, unpacked / "bin")


@only_x86
def test_the_archive_works_with_nothing_but_glibc_2_17(box, program, unpacked):
    need("bwrap")
    need_to_run("bwrap", "--bind", "/", "/", "--proc", "/proc", "true")
    sysroot = conda_package("sysroot_linux-64=2.17") / "x86_64-conda-linux-gnu/sysroot"
    act = program("act", f"--sysroot={sysroot}", f"-B{sysroot}/usr/lib64", f"-L{sysroot}/usr/lib64")
    old = ["bwrap", "--ro-bind", sysroot / "lib64", "/lib64", "--ro-bind", unpacked, "/opt",
           "--ro-bind", act, "/bin/act", "--ro-bind", act, "/bin/make", "--proc", "/proc",
           "--dev", "/dev", "--bind", box.scratch, box.scratch]
    build = ["/bin/make", "spawn", "/bin/act", "cpu=200", "exit=3"]

    box.run(*old, "/opt/bin/proctrace-run", "--cpu-profile", *build, status=None)
    box.run(*old, "--setenv", "LD_PRELOAD", "/opt/lib/libproctrace.so", *build, status=None)
    (automatic,) = box.automatic_traces()
    for trace in (Trace(box.dir / "proctrace.json"), automatic):
        child = trace.one("act")
        assert (child["seen"], child["exit_code"]) == ("probe", 3) and child.cpu_us > 150_000
        assert trace.counters
    assert "Hottest functions" in box.run(*old, "/opt/bin/proctrace", "report").stdout

    text = (box.dir / "proctrace.json").read_text()
    for start in ("12:00:00.5Z", "12:00:00.5+00:00", "17:30:00.5+05:30", "08:15:00.5-0345"):
        box.write("zoned.json", re.sub(r'(?<="start_time":")[^"]+', f"2026-01-02T{start}", text))
        spans = box.run(*old, "/opt/bin/proctrace", "export", "zoned.json").stdout
        assert re.search(r'"startTimeUnixNano": ?"1767355200[5-9]', spans), start


@only_x86
def test_the_archive_ignores_a_root_with_other_json_and_zlib_functions(box, unpacked):
    names = ("json_object", "json_pack", "json_delete", "deflate", "deflateInit2_", "gzwrite")
    box.write("other.c", "".join(f"void {name}(void) {{ __builtin_trap(); }}\n" for name in names))
    box.run("cc", "-shared", "-fPIC", "other.c", "-o", "other.so")
    box.run("bash", "-c", "/bin/echo; :", env={
        "LD_PRELOAD": f"{box.dir}/other.so:{unpacked}/lib/libproctrace.so",
        "PROCTRACE_OUTPUT": box.dir / "trace.json.gz",
    })
    text = gzip.decompress((box.dir / "trace.json.gz").read_bytes()).decode()
    assert Trace(box.write("trace.json", text)).one("echo")


def test_an_ordinary_build_is_refused_as_an_archive(box):
    make("install", f"PREFIX={box.dir}")
    errors = box.run(CHECK_PORTABLE, "2.17", box.dir, cwd=REPOSITORY, status=1).stderr
    assert re.search(r"bin/proctrace needs glibc 2\.\d+", errors)
    assert "writer.so needs libjansson.so.4" in errors and "writer.so shares the name" in errors


def test_dist_names_a_missing_tool(box):
    for tool in ("sed", "rm", "mkdir"):
        (box.dir / tool).symlink_to(shutil.which(tool))
    result = box.run("scripts/package/dist", box.scratch, cwd=REPOSITORY, status=1,
                     env={"PATH": box.dir, "CC": "echo"})
    assert result.stderr.startswith("dist: needs micromamba")


@only_x86
def test_aarch64_under_qemu_user(box):
    need("aarch64-linux-gnu-gcc", "qemu-aarch64", "apt-get")
    in_checkout("scripts/aarch64/test-user", BUILD=os.path.relpath(BUILD, REPOSITORY))
    assert_imports_are_portable(box, BUILD / "aarch64/build/lib/libproctrace.so")
