"""Seeded random build graphs of sleeping steps, as a build.ninja or a Makefile."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

# How a step gets its output in place. A "tool" is a script that the steps after it run.
STYLES = ("redirect", "rename", "copy", "tool")


@dataclass(frozen=True)
class Node:
    name: str  # also the name of its output
    seconds: float
    after: tuple[str, ...] = ()
    style: str = "redirect"


def random_graph(seed: int, count: int, seconds: tuple[float, float] = (0.05, 0.3),
                 max_inputs: int = 3, styles: Sequence[str] = STYLES) -> list[Node]:
    """Returns `count` nodes in topological order, each sleeping for a time in that range."""
    chance = random.Random(seed)
    nodes: list[Node] = []
    for index in range(count):
        inputs = chance.sample(nodes, chance.randint(0, min(max_inputs, index)))
        nodes.append(Node(f"n{index}.out", round(chance.uniform(*seconds), 3),
                          tuple(node.name for node in inputs), chance.choice(styles)))
    return nodes


def edges(nodes: Sequence[Node]) -> set[tuple[str, str]]:
    """Returns a pair (earlier, later) for each dependency."""
    return {(earlier, node.name) for node in nodes for earlier in node.after}


def needed_edges(nodes: Sequence[Node]) -> set[tuple[str, str]]:
    """Returns the edges that no chain of others stands in for."""
    behind: dict[str, set[str]] = {}
    for node in nodes:
        behind[node.name] = set(node.after).union(*(behind[name] for name in node.after))
    return {(earlier, node.name) for node in nodes for earlier in node.after
            if not any(earlier in behind[other] for other in node.after)}


def declared(node: Node, without: tuple[str, str] | None) -> str:
    """Returns what a node's rule lists. Its command still uses the edge that is left out."""
    return " ".join(name for name in node.after if (name, node.name) != without)


def critical_path(nodes: Sequence[Node]) -> tuple[float, list[str]]:
    """Returns the seconds and the names of the longest chain, first to last."""
    best: dict[str, tuple[float, list[str]]] = {}
    for node in nodes:
        seconds, names = max((best[name] for name in node.after), default=(0.0, []))
        best[node.name] = (seconds + node.seconds, names + [node.name])
    return max(best.values(), default=(0.0, []))


def commands(nodes: Sequence[Node]) -> dict[str, list[str]]:
    """Returns the shell commands that make each node. The first does the sleeping."""
    tools = {node.name for node in nodes if node.style == "tool"}
    result = {}
    for node in nodes:
        name = node.name
        work = [f"./{used}" if used in tools else f"cksum {used}" for used in node.after]
        work.append(f"sleep {node.seconds}")
        finish = []
        if node.style == "copy":
            work.append(f"cp /etc/passwd {name}")
        elif node.style == "tool":
            work.append(f"printf '\\043!/bin/sh\\n' > {name} && chmod +x {name}")
        elif node.style == "rename":
            work.append(f"uname > {name}.tmp")
            finish = [f"mv {name}.tmp {name}"]
        else:
            work.append(f"uname > {name}")
        result[name] = [" && ".join(work), *finish]
    return result


def write_ninja(nodes: Sequence[Node], folder: Path,
                without: tuple[str, str] | None = None) -> None:
    lines = ["rule run", "  command = $work", "  description = $out"]
    work = commands(nodes)
    for node in nodes:
        lines += [f"build {node.name}: run {declared(node, without)}",
                  f"  work = {' && '.join(work[node.name])}"]
    (folder / "build.ninja").write_text("\n".join(lines) + "\n")


def write_makefile(nodes: Sequence[Node], folder: Path, split_lines: bool = False,
                   without: tuple[str, str] | None = None) -> None:
    """With `split_lines`, a rename is a line of its own, and so a second step."""
    lines = [f"all: {' '.join(node.name for node in nodes)}"]
    work = commands(nodes)
    joint = "\n\t@" if split_lines else " && "
    for node in nodes:
        lines += [f"{node.name}: {declared(node, without)}",
                  f"\t@{joint.join(work[node.name])}"]
    (folder / "Makefile").write_text("\n".join(lines) + "\n")
