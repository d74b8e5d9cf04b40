"""Events for traces that a test writes itself."""


def metadata(start="2026-03-01T08:00:00+00:00", **args):
    return {"name": "system_profiler_metadata", "ph": "M",
            "args": {"version": 1, "start_time": start, "host:cores": 2, **args}}


def run_of(name, start, length, **args):
    return {"name": name, "cat": "process", "ph": "X", "ts": start, "dur": length,
            "args": {"id": 1, "argv": [name], **args}}
