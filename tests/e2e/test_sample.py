"""`proctrace sample`: the flags, exit statuses and output of Fuchsia's build profiler."""

import json
import os
import signal
import subprocess
from datetime import datetime, timezone

import pytest

from support import PROCTRACE, TIMEOUT_S, assert_perfetto_loads, wait_for

NEVER = "1e300"


class Sampler:
    def __init__(self, box, *flags, **options):
        self.path = box.dir / "new" / "folder" / "counters.json"
        self.process = box.start(PROCTRACE, "sample", "--output", self.path, *flags, **options)
        wait_for(self.events, "the metadata")

    def events(self):
        """Returns what has been written so far."""
        text = self.path.read_text() if self.path.exists() else ""
        for ending in ("", "]"):
            try:
                return json.loads(text + ending)
            except ValueError:
                pass
        return []

    def values(self, name):
        return [next(iter(e["args"].values())) for e in self.events() if e["name"] == name]

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        assert self.process.communicate(timeout=TIMEOUT_S) == ("", "")
        assert self.process.returncode == 0
        return json.loads(self.path.read_text())


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("inherited", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_signal_ends_it_at_once_with_a_last_sample(box, number, inherited):
    sampler = Sampler(box, "--interval", NEVER, preexec_fn=lambda: signal.signal(number, inherited))
    events = sampler.stop(number)
    assert len({event["ts"] for event in events[1:]}) == 2
    assert len(sampler.values("system.context_switches")) == 1


def test_the_exact_text(box):
    box.write("proc/loadavg", "2.08 1.00 0.51 1/99 7\n")
    box.write("proc/meminfo", "MemFree: 2 kB\nMemAvailable: 3 kB\n")
    sampler = Sampler(box, "--proc-dir=proc", "--int", NEVER)
    time = sampler.stop()[1]["ts"]
    lines = sampler.path.read_text().split("\n")
    assert (lines[0], lines[-2:]) == ("[", ["]", ""])
    assert sorted(lines[2:6]) == [
        f'{{"name": "{name}", "cat": "system", "ph": "C", "pid": 1, "tid": 1, "ts": {time}, '
        f'"args": {{{value}}}}},'
        for name, value in [
            ("loadavg.15min", '"load": 0.51'), ("loadavg.1min", '"load": 2.08'),
            ("loadavg.5min", '"load": 1.0'), ("memory.free", '"bytes": 2048'),
        ]
    ]
    assert len(lines) == 12


def test_metadata_alone_when_the_proc_folder_is_missing(box):
    before = datetime.now(timezone.utc)
    labels = "a:1,no colon, b :x:y,a:2,:e,v:,version:9,start_time:then"
    [event] = Sampler(box, "--proc-dir", "absent", "--metadata", labels, "--pid", 1).stop()
    start = datetime.fromisoformat(event["args"].pop("start_time"))
    assert before <= start <= datetime.now(timezone.utc)
    assert event == {
        "name": "system_profiler_metadata", "cat": "metadata", "ph": "M",
        "args": {"version": 1, "a": "2", " b ": "x:y", "": "e", "v": ""},
    }


def test_any_interface_name_stays_text(box):
    (box.dir / "proc/net").mkdir(parents=True)
    (box.dir / "proc/net/dev").write_bytes(b'e"\\\xff:' + b" 1" * 16)
    events = Sampler(box, "--proc-dir", "proc").stop()
    assert 'network.e"\\\ufffd.rx.bytes' in {event["name"] for event in events}


@pytest.mark.parametrize("interval", ["0", "-1"])
def test_samples_are_at_least_10_ms_apart(box, interval):
    sampler = Sampler(box, "--interval", interval)
    wait_for(lambda: len(sampler.values("memory.free")) >= 4)
    times = [event["ts"] for event in sampler.stop() if event["name"] == "memory.free"][:4]
    assert all(later - earlier >= 10000 for earlier, later in zip(times, times[1:]))


def test_a_kill_costs_only_the_closing_bracket(box):
    box.write("proc/meminfo", "MemFree: 2 kB\n")
    sampler = Sampler(box, "--proc-dir", "proc", "--interval", NEVER)
    wait_for(lambda: sampler.values("memory.free"))
    sampler.process.kill()
    sampler.process.wait()
    assert len(json.loads(sampler.path.read_text() + "]")) == 2


def test_pid_counts_the_tree_and_is_outlived(box):
    shell = box.start("sh", "-c", "cat; :", stdin=subprocess.PIPE)
    shell.stdin.write("ready\n")
    shell.stdin.flush()
    shell.stdout.readline()
    sampler = Sampler(box, "--pid", shell.pid, "--interval", "0.02")
    each = len(os.listdir(f"/proc/{shell.pid}/fd"))
    assert wait_for(lambda: sampler.values("fds.process"))[0] == 2 * each
    shell.communicate(timeout=TIMEOUT_S)
    wait_for(lambda: len(sampler.values("memory.free")) > len(sampler.values("fds.process")) + 3)
    sampler.stop()
    assert sampler.values("fds.process")[-1] == 0


def test_the_real_machine_loads_in_perfetto(box):
    sampler = Sampler(box, "--interval", "0.05")
    wait_for(lambda: sampler.values("cpu.idle"))
    counters = sampler.stop()[1:]
    shares = [event for event in counters if event["name"].startswith("cpu.")]
    first = [event["args"]["percent"] for event in shares if event["ts"] == shares[0]["ts"]]
    assert sum(first) == pytest.approx(100)
    assert {event["cat"] for event in counters} <= {"system", "pressure", "network"}
    assert_perfetto_loads(sampler.path)


@pytest.mark.parametrize("flags, status, named", [
    ([], 2, "--output"),
    (["--output", "x", "--interval", "soon"], 2, "soon"),
    (["--output", "x", "--pid", "1.5"], 2, "1.5"),
    (["--output", "x", "--p", "1"], 2, "ambiguous"),
    (["--output", "x", "make"], 2, "make"),
    (["--output", "."], 1, "Is a directory"),
    (["--output", "file/x"], 1, "file"),
    (["--output", "/dev/full"], 1, "No space"),
])
def test_errors_are_one_line_that_names_the_cause(box, flags, status, named):
    box.write("file", "")
    [line] = box.proctrace("sample", *flags, status=status).stderr.splitlines()
    assert named in line
    assert not (box.dir / "x").exists()
