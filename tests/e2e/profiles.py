"""Profiles made by hand, as trace events."""


def profile_events(cpu=(), heap=()):
    """A sample is a program's id, its functions from the outermost, and seconds or bytes."""
    texts, frames, stacks = [], [], []

    def stack_of(functions):
        caller = -1
        for function in functions:
            if function not in texts:
                frames.append([-1, f"{len(texts) + 1:x}", "0", len(texts), -1, 0])
                texts.append(function)
            node = [texts.index(function), caller]
            if node not in stacks:
                stacks.append(node)
            caller = stacks.index(node)
        return caller

    samples = [[program, stack_of(path), 1, seconds * 10**9] for program, path, seconds in cpu]
    blocks = [[program, stack_of(path), size, size, 0, -1, 0] for program, path, size in heap]
    tables = [
        {"cpu_period_ns": 10**6 * bool(cpu), "heap_period_bytes": 128000 * bool(heap)},
        {"texts": texts}, {"frames": frames}, {"stacks": stacks}, {"cpu_samples": samples},
        {"allocations": blocks},
    ]
    return [{"name": "proctrace_profile", "ph": "M", "args": table} for table in tables]
