"""`proctrace import`: LTTng kernel traces as traces of ours."""

import json
import re
import tarfile
from collections import Counter

import pytest

from harness.trace import check_lanes, parse_events, slice_of
from support import BUILD, assert_perfetto_loads, need, reference

START_S = 1_700_000_000


def event(ms, kind, cpu=0, **fields):
    payload = ", ".join(f"{key} = {json.dumps(value)}" for key, value in fields.items())
    seconds, ns = divmod(round(ms * 10**6), 10**9)
    return f"[{START_S + seconds}.{ns:09}] box {kind}: {{ cpu_id = {cpu} }}, {{ {payload} }}\n"


def switch(ms, old, old_name, new, new_name, cpu=0):
    return event(ms, "sched_switch", cpu, prev_comm=old_name, prev_tid=old, next_comm=new_name,
                 next_tid=new)


def fork(ms, parent, name, child, child_pid=None):
    return event(ms, "sched_process_fork", parent_comm=name, parent_tid=parent, parent_pid=parent,
                 child_comm=name, child_tid=child, child_pid=child_pid or child)


def execute(ms, tid, file):
    return event(ms, "sched_process_exec", filename=file, tid=tid, old_tid=tid)


def listed(ms, tid, pid, name):
    return event(ms, "lttng_statedump_process_state", tid=tid, pid=pid, ppid=1, name=name)


# A shell runs `env make`, which runs a compiler with two threads, and then a fork with the same
# pid. On CPU 1, a daemon's second thread runs before the tracer lists it.
BUILD_TEXT = "".join([
    switch(0, 0, "swapper/0", 10, "bash"),
    switch(1, 51, "worker", 0, "swapper/1", cpu=1),
    listed(2, 50, 50, "daemon"), listed(2, 51, 50, "worker"), listed(2, 60, 60, "asleep"),
    fork(3, 10, "bash", 11),
    switch(4, 10, "bash", 11, "bash"),
    execute(5, 11, "/bin/env"),
    execute(7, 11, "/bin/make"),
    fork(8, 11, "make", 12),
    event(9, "syscall_entry_wait4"),
    switch(10, 11, "make", 12, "make"),
    execute(11, 12, '/bin/c"c'),
    fork(12, 12, "cc", 13, child_pid=12),
    switch(15, 0, "swapper/1", 13, "helper", cpu=1),
    event(16, "syscall_entry_read"),
    event(17, "irq_handler_entry", irq=27, name="disk"),
    event(17.0005, "irq_handler_exit", irq=27),
    event(18, "syscall_exit_read"),
    event(25, "sched_process_exit", cpu=1, comm="helper", tid=13),
    switch(25, 13, "helper", 0, "swapper/1", cpu=1),
    event(30, "irq_softirq_entry", cpu=1, vec=1),
    event(31, "irq_softirq_exit", cpu=1, vec=1),
    event(40, "sched_process_exit", comm="cc", tid=12),
    switch(40, 12, "cc", 11, "make"),
    event(41, "syscall_exit_wait4"),
    fork(42, 11, "make", 12),
    switch(43, 11, "make", 12, "make"),
    event(44, "syscall_entry_exit_group"),
    switch(45, 12, "make", 0, "swapper/0"),
    event(50, "kmem_kfree"),
])


class Imported:
    def __init__(self, box, source, **options):
        self.path = box.new_path()
        self.stderr = box.proctrace("import", source, "-o", self.path, **options).stderr
        self.events = parse_events(self.path.read_bytes())
        self.lanes = {item["tid"]: item["args"]["name"] for item in self.events
                      if item["name"] == "thread_name"}
        self.drawn = [(item["cat"], slice_of(item)) for item in self.events if item["ph"] == "X"]
        check_lanes([item for _, item in self.drawn])
        self.programs = self.of("process")

    def of(self, category):
        return [item for kind, item in self.drawn if kind == category]

    def on(self, lane):
        return [(item.name, item.start_ns / 1e6, item.end_ns / 1e6) for _, item in self.drawn
                if self.lanes[item.lane[1]] == lane]

    def counter(self, name):
        return [value for item in self.events if item["ph"] == "C" and item["name"] == name
                for value in item["args"].values()]


def answer(box, *arguments):
    return json.loads(box.proctrace(*arguments, "--format", "json").stdout)


def test_programs(box):
    trace = Imported(box, "-", input=BUILD_TEXT)
    names = {item["id"]: item.name for item in trace.programs}
    assert [(item.name, names.get(item.get("parent")), item.start_ns / 1e6, item.end_ns / 1e6,
             item["user_us"], "unfinished" in item) for item in trace.programs] == [
        ("make + system", None, 0, 50, 0, True),
        ("daemon", "make + system", 0, 50, 1000, True),
        ("bash", "make + system", 0, 50, 4000, True),
        ("env", "bash", 3, 7, 3000, False),
        ("make", "env", 7, 50, 6000, True),
        ('c"c', "make", 8, 40, 40000, False),
        ("make (fork)", "make", 42, 45, 2000, False),
    ]
    for item in trace.programs:
        assert not {"exit_code", "cwd", "max_rss_bytes", "system_us"} & set(item.args)
    assert trace.events[0]["args"]["start_time"] == "2023-11-14T22:13:20+00:00"
    assert trace.stderr == ""
    assert [step["name"] for step in answer(box, "report", trace.path)["steps"]] == [
        'c"c', "make (fork)"]
    periods = answer(box, "cpu", "-r", "0.01", trace.path)["periods"]
    assert [period["busy_ns"] / 1e6 for period in periods] == [11, 15, 15, 10, 5]


def test_lanes_and_counters(box):
    trace = Imported(box, box.write("events.txt", BUILD_TEXT))
    assert trace.on("CPU 1") == [("worker", 0, 1), ("helper", 15, 25)]
    assert trace.on("make (11)") == [
        ("make", 4, 10), ("wait4", 9, 10), ("make", 40, 43), ("wait4", 40, 41)]
    assert trace.on("make (12)")[:3] == [
        ("cc", 10, 40), ("read", 16, 18), ("irq 27 disk", 17, 17.0005)]
    assert trace.on("idle (CPU 1)") == [("softirq TIMER", 30, 31)]
    assert trace.counter("cpu.0.busy") == [100] * 45 + [0] * 5
    assert trace.counter("cpu.busy")[13:17] == [50, 50, 100, 100]
    assert max(trace.counter("build.jobs")) == 1
    assert_perfetto_loads(trace)


def test_a_thread_is_on_one_cpu_at_a_time_though_events_were_lost(box):
    trace = Imported(box, "-", input="".join([
        event(0, "kmem_kfree"),
        event(1, "syscall_entry_read"), event(2, "syscall_entry_write", cpu=1),
        event(3, "syscall_exit_read"), event(4, "syscall_exit_write", cpu=1),
        switch(5, 0, "swapper/2", 7, "cc", cpu=2),
        switch(6, 7, "cc", 0, "swapper/0"), switch(7, 7, "cc", 0, "swapper/1", cpu=1),
    ]))
    assert [item["user_us"] for item in trace.programs] == [0, 7000]


def test_a_process_listed_as_a_thread_of_its_own_child(box):
    trace = Imported(box, "-", input="".join([
        switch(0, 0, "swapper/0", 10, "sh"),
        event(1, "sched_process_fork", parent_tid=10, child_tid=11),
        listed(2, 10, 11, "sh"),
    ]))
    assert [(item["pid"], item.get("parent")) for item in trace.programs[1:]] == [(10, 1), (11, 2)]


def test_an_exec_whose_fork_was_lost_does_not_end_the_last_owner_of_its_tid(box):
    trace = Imported(box, "-", input="".join([
        switch(0, 0, "swapper/0", 10, "daemon"),
        fork(1, 10, "daemon", 11, child_pid=10),
        event(2, "sched_process_exit", comm="daemon", tid=11),
        execute(3, 11, "/bin/cc"),
        event(4, "kmem_kfree"),
    ]))
    assert [(item.name, item["pid"], item.start_ns / 1e6, "unfinished" in item)
            for item in trace.programs[1:]] == [("daemon", 10, 0, True), ("cc", 11, 3, True)]


def test_an_earlier_import_in_the_folder_is_not_the_input(box):
    earlier = Imported(box, "-", input=BUILD_TEXT).path
    assert "no CTF trace" in box.proctrace("import", earlier.parent, "-o", earlier, status=1).stderr


def test_many_threads_share_lanes(box):
    text = "".join(switch(tid, tid, "t", tid + 1, "t") for tid in range(1, 301))
    trace = Imported(box, "-", input=text)
    assert "301 threads ran" in trace.stderr
    assert len(trace.of("running")) == 301 and len(trace.on("others (CPU 0)")) == 201


@pytest.mark.parametrize("text, output, cause", [
    (event(0, "kmem_kfree"), "out.json", "sched_switch"),
    (BUILD_TEXT, "in.txt", "is the input"),
    (switch(0, 0, "", 1, "a") + switch(10**12, 1, "a", 0, ""), "out.json", "too long a time"),
], ids=["no switch", "own input", "decades"])
def test_bad_input_writes_nothing(box, text, output, cause):
    source = box.write("in.txt", text)
    assert cause in box.proctrace("import", "in.txt", "-o", output, status=1).stderr
    assert list(box.dir.iterdir()) == [source] and source.read_text() == text


def real_trace(box, name):
    if not (BUILD / "lib/proctrace/ctf.so").exists():
        pytest.skip("built without libbabeltrace2")
    path = reference("lttng/traces") / name
    if not path.exists():
        with tarfile.open(f"{path}.tar.xz") as archive:
            archive.extractall(path := box.dir / name)
    return path


def busy_by_cpu(text, begin_ns, end_ns):
    """From babeltrace's text: each switch ends a stretch of its `prev_tid`."""
    switches = re.findall(r"^\[(\d+)\.(\d+)\].* sched_switch: { cpu_id = (\d+) }"
                          r".*prev_tid = (\d+).*next_tid = (\d+)", text, re.MULTILINE)
    busy, since, running = Counter(), {}, {}
    for seconds, ns, cpu, old, new in switches:
        busy[f"CPU {cpu}"] += (int(seconds + ns) - since.get(cpu, begin_ns)) * (old != "0")
        since[cpu], running[cpu] = int(seconds + ns), new != "0"
    for cpu in since:
        busy[f"CPU {cpu}"] += (end_ns - since[cpu]) * running[cpu]
    return +busy


@pytest.mark.parametrize("name", ["arm-2.5", "build-2.10", "threads-2.8"])
def test_real_traces(box, name):
    need("babeltrace2")
    folder = real_trace(box, name)
    trace = Imported(box, folder)
    text = box.run("babeltrace2", "--clock-seconds", folder).stdout
    box.proctrace("import", "-", "-o", "text.json", input=text)
    assert (box.dir / "text.json").read_bytes() == trace.path.read_bytes()
    execs = [item for item in trace.programs if "exe" in item and not item.forked]
    assert len(execs) == text.count(" sched_process_exec: ")

    expected = json.loads(reference(f"lttng/expected/{name}/cpu.json").read_text())
    whole, by_name, by_cpu = expected["whole"], Counter(), Counter()
    for item in trace.of("cpu"):
        by_name[item.name] += item.end_ns - item.start_ns
        by_cpu[trace.lanes[item.lane[1]]] += item.end_ns - item.start_ns
    assert +by_name == whole["names"] and sum(by_cpu.values()) == whole["busy_ns"]
    assert +by_cpu == busy_by_cpu(text, whole["begin_ns"], whole["end_ns"])
    periods = answer(box, "cpu", trace.path)["periods"]
    # Each program's time is in whole microseconds.
    assert [period["busy_ns"] for period in periods] == pytest.approx(
        [period["busy_ns"] for period in expected["periods"]["1s"]], abs=2000 * len(trace.programs))
    assert_perfetto_loads(trace)


def test_the_build_in_a_real_trace(box):
    path = Imported(box, real_trace(box, "build-2.10")).path
    report = answer(box, "report", path)
    assert Counter(step["name"] for step in report["steps"]) == {"cc1": 7, "ld": 1}
    assert report["findings"] == []
    assert box.proctrace("report", path).stdout.startswith("make + system ")
    assert "Recorded at -j4 on 2 cores" in box.proctrace("whatif", path).stdout
    assert "8 in both builds, 0 added" in box.proctrace("diff", path, path).stdout
