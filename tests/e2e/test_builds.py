"""Small builds with real tools, judged by strace, the kernel's CPU total and Perfetto."""

import pytest

from harness.workloads import SMALL
from support import LIBRARY, assert_perfetto_loads

pytestmark = pytest.mark.unsanitized


@pytest.fixture(params=SMALL, ids=lambda workload: workload.name)
def command(request, box):
    workload = request.param
    if reason := workload.why_unavailable():
        pytest.skip(reason)
    workload.prepare(box.dir, box.env)
    return workload.command


def test_the_trace_has_every_program_and_all_the_cpu(box, command):
    trace = box.trace_with_strace(*command)
    assert len(trace.programs) > 5
    assert trace.summary["complete"] is True
    assert trace.summary["cpu_attributed"] >= 0.99
    assert not any("unfinished" in item for item in trace.slices)
    assert_perfetto_loads(trace)


def test_the_build_is_traced_automatically(box, command):
    box.run(*command, env={"LD_PRELOAD": LIBRARY})
    (trace,) = box.automatic_traces()
    assert trace.root.program == command[0].removeprefix("./")
    assert trace.find("collect2")
    assert box.journals() == []
