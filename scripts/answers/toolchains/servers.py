"""Bazel and sccache, with a server that the build starts and with one that was running."""

import json
import re
import subprocess
from collections.abc import Iterator

from answers.toolchain import Run, Site, Toolchain

BAZEL = ("bazel", "--output_user_root=../bazel")
BAZEL_BUILD = ("build", "--experimental_repository_disable_download", "--profile=../profile.json",
               "//:all")
SOURCES = ("cJSON.c", "cJSON_Utils.c", "test.c")
BAZEL_RULES = """
genrule(name = "cJSON", srcs = ["cJSON.c", "cJSON.h"], outs = ["cJSON.o"],
        cmd = "cc -O1 -c $(location cJSON.c) -o $@")
genrule(name = "test", srcs = ["test.c", "cJSON.h"], outs = ["test.o"],
        cmd = "cc -O1 -c $(location test.c) -o $@")
genrule(name = "demo", srcs = ["cJSON.o", "test.o"], outs = ["demo.out"],
        cmd = "cc $(SRCS) -lm -o $@")
"""
OUTPUTS = {"cJSON": "cJSON.o", "test": "test.o", "demo": "demo.out"}


def prepare_bazel(site: Site) -> None:
    site.need("bazel")
    site.unpack_debian_source("cjson")
    site.write({"WORKSPACE": "", "BUILD": BAZEL_RULES})
    site.run(*BAZEL, "--batch", "help")  # unpacks itself


def clean_bazel(site: Site) -> None:
    site.remove("../bazel/*/execroot", "../bazel/*/action_cache")


def warm_bazel(site: Site) -> None:
    clean_bazel(site)
    site.run(*BAZEL, "info", "server_pid")


def stop_bazel(site: Site) -> None:
    site.run(*BAZEL, "shutdown")


def judge_bazel(run: Run) -> Iterator[str]:
    events = json.loads(run.site.folder.with_name("profile.json").read_text())["traceEvents"]
    steps = {target: run.step(f"genrule {output}") for target, output in OUTPUTS.items()}
    for target, step in steps.items():
        action, = (event for event in events if event.get("cat") == "action processing"
                   and event["name"] == f"Executing genrule //:{target}")
        # Bazel's time includes making and removing the sandbox.
        if not step["cpu_s"] > 0 or step["wall_s"] > action["dur"] / 1e6:
            yield f"{step['name']} took {step['wall_s']} s, and Bazel says {action['dur']} us"
    edges = {(later, earlier) for later in steps for earlier in steps
             if run.waits_for(steps[later], steps[earlier])}
    if edges != {("demo", "cJSON"), ("demo", "test")}:
        yield f"the edges are {edges}"
    yield from run.expect_partial(False)


def prepare_sccache(site: Site) -> None:
    site.use_conda("sccache")
    site.environment |= {"SCCACHE_SERVER_UDS": str(site.folder.with_name("sccache.socket")),
                         "SCCACHE_DIR": str(site.folder.with_name("sccache"))}
    site.unpack_debian_source("cjson")
    # Two clients that find no server at once would each start one, and only one can be stopped.
    site.write({"cached.mk": "CC = sccache cc\nCFLAGS = -O1\nall: cJSON.o cJSON_Utils.o\n"
                "cJSON.o cJSON_Utils.o: | test.o\n"})


def clean_sccache(site: Site) -> None:
    site.remove("*.o", "../sccache")


def warm_sccache(site: Site) -> None:
    clean_sccache(site)
    site.run("sccache", "--start-server")


def stop_sccache(site: Site) -> None:
    site.write({"statistics": subprocess.check_output(["sccache", "--stop-server"],
                                                      env=site.environment, text=True)})


def judge_sccache(run: Run) -> Iterator[str]:
    misses, = re.findall(r"Cache misses +(\d+)", (run.site.folder / "statistics").read_text())
    if len(run.steps) != int(misses):
        yield f"{len(run.steps)} steps for {misses} compiles"
    for source in SOURCES:
        cpu_s = sum(item.cpu_us for item in run.trace.find("cc1", source)) / 1e6
        step = run.step(f"cc1 {source}")
        if not 0 < cpu_s <= step["cpu_s"] < cpu_s + 0.25:
            yield f"{step['name']} has {step['cpu_s']} s of CPU time, and its cc1 {cpu_s} s"
    yield from run.expect_partial(False)


MAKE = ("make", "-f", "cached.mk", "-j2")
ROWS = [
    Toolchain("bazel-cold", (*BAZEL, *BAZEL_BUILD), prepare_bazel, clean_bazel, judge_bazel,
              stop_bazel, has_own_pids=True),
    Toolchain("bazel-batch", (*BAZEL, "--batch", *BAZEL_BUILD), prepare_bazel, clean_bazel,
              judge_bazel, has_own_pids=True),
    Toolchain("bazel-warm", (*BAZEL, *BAZEL_BUILD), prepare_bazel, warm_bazel,
              lambda run: run.expect_partial(True, "--batch"), stop_bazel),
    Toolchain("sccache-cold", MAKE, prepare_sccache, clean_sccache, judge_sccache, stop_sccache),
    Toolchain("sccache-warm", MAKE, prepare_sccache, warm_sccache,
              lambda run: run.expect_partial(True, "--stop-server"), stop_sccache),
]
