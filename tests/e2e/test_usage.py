"""A slice has its program's own CPU, memory, run-queue wait and I/O, and nobody else's."""

import pytest

from support import MB

# Starting and ending a small program takes far less CPU and memory than these.
SLACK_US = 60_000
SMALL = 30 * MB


def assert_cpu(item, milliseconds):
    # The kernel rounds user and system time separately.
    assert milliseconds * 1000 - 1000 <= item.cpu_us < milliseconds * 1000 + SLACK_US


def assert_peak(item, megabytes):
    # The kernel's count of resident pages lags by a batch for each CPU.
    assert megabytes * MB * 0.95 <= item["max_rss_bytes"] < megabytes * MB + SMALL


@pytest.mark.parametrize("method", ["fork", "spawn", "exec"])
def test_cpu_is_split_between_a_program_and_the_next(box, act, method):
    trace = box.trace(act, "cpu=100", method, act, "cpu=200")
    first, second = trace.slices
    assert_cpu(first, 100)
    assert_cpu(second, 200)
    assert second.wall_us >= 200_000
    assert 0.95 <= trace.summary["cpu_attributed"] <= 1


def test_a_shell_is_not_charged_for_its_children(box, act):
    trace = box.trace("sh", "-c", f"sh -c '{act} cpu=150 memory=100; true'; true")
    assert len(trace.find("sh")) == 2
    for shell in trace.find("sh"):
        assert_cpu(shell, 0)
        assert shell["max_rss_bytes"] < SMALL


def test_threads_count_and_forks_do_not(box, act):
    _, parent, fork = box.trace(act, "spawn", act, "thread_cpu=100", "fork_cpu=200").slices
    assert_cpu(parent, 100)
    assert_cpu(fork, 200)


def test_cpu_before_an_exec_goes_to_the_program_that_forked(box):
    loop = "i=0; while [ $i -lt 100000 ]; do i=$((i + 1)); done"
    trace = box.trace("sh", "-c", f"({loop}; cat /proc/$(exec sh -c 'echo $PPID')/schedstat; "
                                  "exec /bin/true); true")
    used_us = int(trace.result.stdout.split()[0]) // 1000
    assert trace.root.cpu_us >= 0.9 * used_us
    assert trace.one("true").cpu_us < used_us / 2


@pytest.mark.parametrize("method", ["fork", "spawn", "exec"])
def test_a_small_child_of_a_400_mb_parent_is_small(box, act, method):
    parent, child = box.trace(act, "memory=400", method, "/bin/true").slices
    assert_peak(parent, 400)
    assert 0 < child["max_rss_bytes"] < SMALL


def test_a_small_static_child_of_a_big_parent_is_small_or_unmeasured(box, act, program):
    _, child = box.trace(act, "memory=200", "spawn", program("act", "-static")).slices
    assert child.get("max_rss_bytes", 0) < SMALL


def test_the_peak_counts_memory_since_freed(box, act):
    parent, child = box.trace(act, "spawn", act, "freed_memory=100").slices
    assert parent["max_rss_bytes"] < SMALL
    assert_peak(child, 100)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_a_killed_child_keeps_its_status_peak_and_cpu(box, act, method):
    parent, child = box.trace(act, method, act, "memory=100", "cpu=100", "signal=9").slices
    assert child["signal"] == 9
    assert_peak(child, 100)
    assert child.cpu_us >= 99_000
    assert_cpu(parent, 0)


def test_run_queue_wait_is_the_kernels(box, act):
    job = f"{act} cpu=150 show=schedstat"
    trace = box.trace(act, "pin", "exec", "sh", "-c", f"{job} cpu=1 >1 & {job} cpu=2 >2 & wait")
    for number in (1, 2):
        item = trace.one("act", "show=schedstat", f"cpu={number}")
        waited_us = int((box.dir / str(number)).read_text().split()[1]) / 1000
        # The two differ by the wait before the exec and after the reading, when it hardly runs.
        assert item["cpu_wait_us"] == pytest.approx(waited_us, rel=0.5, abs=SLACK_US)
        assert item["cpu_wait_us"] > 0


def test_storage_io_is_the_programs_own(box, act):
    trace = box.trace("sh", "-c", f"{act} disk=8 show=io cpu=20 exec {act} cpu=21; true")
    kernel = dict(line.split(": ") for line in trace.result.stdout.splitlines())
    if int(kernel["write_bytes"]) < 8 * MB:
        pytest.skip("the temporary folder is not on storage that the kernel accounts for")
    shell, worker, successor = trace.slices
    for key in ("read_bytes", "write_bytes"):
        assert worker[key] == pytest.approx(int(kernel[key]), abs=MB)
        assert shell[key] < MB and successor[key] < MB
