"""Builds a row of toolchains/ three times: twice to judge and compare, and once under strace."""

import gzip
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path

from answers.toolchain import Run, Site, Toolchain, nothing
from harness import strace
from harness.product import BUILD, LAUNCHER, LIBRARY, REPOSITORY, ask
from harness.trace import Trace
from harness.workloads import work_folder

HEADINGS = ("CPU s", "steps", "in steps", "in schedulers", "programs", "strace", "diff")
CHANGES = ("slower", "faster", "added", "removed", "bigger")


def build(row: Toolchain, site: Site, output: Path) -> Run:
    command, environment = row.command, site.environment
    folder, log = site.folder.with_name("automatic"), output.with_suffix(".log")
    if row.automatic:
        shutil.rmtree(folder, ignore_errors=True)
        environment = environment | {"LD_PRELOAD": str(LIBRARY), "PROCTRACE_DIR": str(folder)}
    else:
        command = (str(LAUNCHER), "-q", "-o", str(output), "--", *command)
    row.clean(site)
    try:
        # Not a pipe, which a server would keep open.
        with log.open("w") as printed:
            status = subprocess.call(command, cwd=site.folder, env=environment,
                                     stdin=subprocess.DEVNULL, stdout=printed, stderr=printed)
    finally:
        row.stop(site)
    if status:
        raise RuntimeError(f"the build ended with {status}: see {log}")
    if row.automatic:
        left = sorted(folder.glob("*.json")) + sorted(folder.glob("*.journal"))
        if [path.suffix for path in left] != [".json"]:
            raise RuntimeError(f"automatic tracing left {[path.name for path in left]}")
        shutil.move(left[0], output)
    return Run(site, Trace(output), ask("report", output), log.read_text(errors="replace"))


def build_under_strace(row: Toolchain, site: Site, output: Path) -> tuple[list[strace.Exec], Trace]:
    """strace lasts as long as any server, so the build is over when its trace is there."""
    log = site.folder.with_name("strace.log")
    output.unlink(missing_ok=True)
    row.clean(site)
    with subprocess.Popen((*strace.strace_prefix(log), LAUNCHER, "-q", "-o", output, "--",
                           *row.command), cwd=site.folder, env=site.environment,
                          stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                          stderr=subprocess.DEVNULL) as process:
        try:
            while process.poll() is None and not output.exists():
                time.sleep(0.05)
            execs = strace.successful_execs(log)[1:]  # the first is the launcher
        finally:
            row.stop(site)
            process.kill()
    return execs, Trace(output)


def compare_with_strace(row: Toolchain, execs: list[strace.Exec], trace: Trace) -> list[str]:
    # A server that was already running is not under strace, and nor are its jobs.
    orphans = [item for item in trace.slices if item.get("orphan") and item["seen"] == "probe"]
    if row.stop is not nothing:
        for orphan in orphans:
            execs += [(item["pid"], item.program) for item in (orphan, *trace.descendants(orphan))
                      if not item.forked]
    if row.has_own_pids:
        names = Counter(name for _, name in execs)
        names.subtract(item.program for item in trace.programs)
        # Bazel tries its sandbox with a `true` that has no environment, and is too short to poll.
        return [f"strace has {count:+} of {name}" for name, count in names.items()
                if count and (name, count) != ("true", 1)]
    return strace.differences(execs, trace)


def count_against_strace(row: Toolchain, execs: list[strace.Exec], run: Run) -> list[str]:
    """strace slows the thread that polls, so its own trace would not show what polling can do."""
    if row.least_programs * len(execs) <= len(run.trace.programs) <= len(execs):
        return []
    return [f"the trace has {len(run.trace.programs)} of strace's {len(execs)} programs"]


def keep_for_tests(name: str, trace: Path, folder: Path, cache: Path) -> None:
    """Replaces the copy that the tests have, if any, by one without counters or local names."""
    kept = REPOSITORY / f"tests/e2e/traces/toolchains/{name}.json.gz"
    text = "".join(line for line in trace.open() if '"ph":"C"' not in line)
    for local, neutral in ((folder.parent, "/build"), (cache, "/opt"), (BUILD, "/opt/proctrace"),
                           (REPOSITORY, "/source"), (Path.home(), "/home/builder")):
        text = text.replace(str(local), neutral)
    text = re.sub(r'"host:(name|kernel)":"[^"]*"', r'"host:\1":"builder"', text)
    if kept.exists():
        kept.write_bytes(gzip.compress(text.encode(), mtime=0))


def check(row: Toolchain, cache: Path, results: Path,
          record: bool) -> tuple[list[object], list[str]]:
    """Returns a cell for each of HEADINGS, and the faults."""
    first, second, straced = (results / f"{row.name}-{run}.json" for run in (1, 2, "strace"))
    with work_folder() as (folder, environment):
        site = Site(folder, environment, cache)
        row.prepare(site)
        execs, trace = build_under_strace(row, site, straced)
        is_polled = row.least_programs < 1
        faults = [] if is_polled else compare_with_strace(row, execs, trace)
        for output in (first, second):
            run = build(row, site, output)
            faults += row.judge(run)
            faults += count_against_strace(row, execs, run) if is_polled else []
    if record:
        keep_for_tests(row.name, second, folder, cache)

    cpu_s = run.report["cpu_s"]
    in_steps = sum(step["cpu_s"] for step in run.steps) / cpu_s
    in_schedulers = sum(item["cpu_s"] for item in run.report.get("schedulers", [])) / cpu_s
    if in_steps + in_schedulers < row.least_cpu_in_steps:
        faults.append(f"the report places only {in_steps + in_schedulers:.0%} of the CPU time")
    diff = ask("diff", first, second)
    changes = [f"diff: {kind}: {change['name']}" for kind in CHANGES for change in diff[kind]]
    return [f"{cpu_s:.1f}", len(run.steps), f"{in_steps:.1%}", f"{in_schedulers:.1%}",
            len((run.trace if is_polled else trace).programs), len(execs),
            len(changes) or "quiet"], faults + changes
