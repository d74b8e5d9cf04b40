"""The rows of the scoreboard: real projects, and how each is configured and built."""

from dataclasses import dataclass, field

from harness.workloads import Command


@dataclass(frozen=True)
class Project:
    name: str
    package: str | None  # Debian's source package
    configure: tuple[Command, ...]
    build: Command  # without -j
    files: dict[str, str] = field(default_factory=dict)  # added to the source
    # Whether the edges of kind `file` must also be ninja's inputs, one for one.
    exact_file_edges: bool = False
    # Scored only with --held-out, so that the product is not tuned on it.
    held_out: bool = False


def cmake(generator: str, *options: str) -> Command:
    return ("cmake", "-G", generator, "-B", "out", *options)


def meson(*options: str) -> Command:
    """Unless the compilers are named, Meson puts any ccache or sccache in front of them."""
    return ("env", "CC=cc", "CXX=c++", "meson", "setup", "out", *options)


NINJA = ("ninja", "-C", "out")
MAKE = ("make", "-C", "out")

LIBUV_CCACHE = cmake("Ninja", "-DLIBUV_BUILD_TESTS=OFF", "-DCMAKE_C_FLAGS=-O1",
                     "-DCMAKE_C_COMPILER_LAUNCHER=ccache")

PRECOMPILE = """\
cmake_language(DEFER CALL target_precompile_headers leveldb PRIVATE
               <algorithm> <atomic> <condition_variable> <map> <mutex> <set> <string> <vector>)
"""

CRATES = {
    "Cargo.toml": """\
[package]
name = "crates"
version = "0.1.0"
edition = "2021"

[dependencies]
serde = "1"
thiserror = "1"
""",
    ".cargo/config.toml": """\
[source.crates-io]
replace-with = "debian"

[source.debian]
directory = "/usr/share/cargo/registry"
""",
    "src/main.rs": """\
#[derive(Debug, thiserror::Error)]
#[error("failed")]
struct Failure;

fn main() {
    println!("{}", Failure);
}
""",
}

PROJECTS = (
    Project("redis-make", "redis", (),
            ("make", "MALLOC=libc", "OPTIMIZATION=-O0", "LUA_DEBUG=yes", "USE_SYSTEMD=no")),
    Project("fribidi-autotools", "fribidi", (("./configure", "CFLAGS=-O1"),), ("make",)),
    Project("fribidi-meson", "fribidi", (meson("-Ddocs=false"),), NINJA),
    Project("cjson-cmake-make", "cjson",
            (cmake("Unix Makefiles", "-DENABLE_CUSTOM_COMPILER_FLAGS=OFF"),), MAKE),
    Project("googletest-ninja", "googletest",
            (cmake("Ninja", "-Dgtest_build_samples=ON", "-DBUILD_GMOCK=OFF"),), NINJA,
            exact_file_edges=True),
    Project("leveldb-clang-pch", "leveldb",
            (cmake("Ninja", "-DCMAKE_C_COMPILER=clang", "-DCMAKE_CXX_COMPILER=clang++",
                   "-DLEVELDB_BUILD_TESTS=OFF", "-DLEVELDB_BUILD_BENCHMARKS=OFF",
                   "-DCMAKE_PROJECT_INCLUDE=precompile.cmake"),), NINJA,
            files={"precompile.cmake": PRECOMPILE}),
    Project("libyaml-lto", "libyaml",
            (cmake("Ninja", "-DBUILD_SHARED_LIBS=ON", "-DCMAKE_C_FLAGS=-O2 -flto=auto"),), NINJA),
    Project("libuv-ccache-cold", "libuv1", (LIBUV_CCACHE, ("ccache", "--clear")), NINJA),
    Project("libuv-ccache-warm", "libuv1", (LIBUV_CCACHE, NINJA, (*NINJA, "clean")), NINJA),
    Project("lz4-make-clang", "lz4", (), ("make", "CC=clang", "CFLAGS=-O0")),
    Project("crates-cargo", None, (("cargo", "generate-lockfile", "--offline"),),
            ("cargo", "build", "--offline"), files=CRATES),

    Project("libevent-autotools", "libevent",
            # Debian's patches leave it older than its sources, and it names another automake.
            (("touch", "Makefile.in"),
             ("./configure", "CFLAGS=-O0", "--disable-openssl", "--disable-libevent-regress"),),
            ("make",), held_out=True),
    Project("jsoncpp-meson", "libjsoncpp", (meson("--buildtype=plain"),), NINJA, held_out=True),
    Project("libdeflate-make", "libdeflate", (), ("make", "all", "test_programs"), held_out=True),
)
