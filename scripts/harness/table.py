"""Tables whose rows appear as they are measured, and choosing which rows to run."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

from harness.workloads import CACHE


class Table:
    """Prints the heading at once. The first column is aligned left, the others right."""

    def __init__(self, first_width: int, *headings: str) -> None:
        self.widths = [first_width, *(len(heading) for heading in headings[1:])]
        self.row(*headings)

    def row(self, first: str, *cells: object) -> None:
        rest = (str(cell).rjust(width) for cell, width in zip(cells, self.widths[1:]))
        print("  ".join([first.ljust(self.widths[0]), *rest]), flush=True)


def add_cache_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--cache", type=lambda text: Path(text).resolve(), metavar="DIR",
                        default=os.environ.get("PROCTRACE_PROJECTS", str(CACHE / "projects")),
                        help="where to keep the sources and the configured folders "
                             "(default: $PROCTRACE_PROJECTS, else %(default)s)")


def parse_with_rows(parser: argparse.ArgumentParser, names: Sequence[str]) -> argparse.Namespace:
    """Parses the command line. `rows` gets the names that start with one of its words, or all."""
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"a prefix of: {', '.join(names)}")
    options = parser.parse_args()
    for word in options.rows:
        if not any(name.startswith(word) for name in names):
            parser.error(f"no row starts with '{word}' (there are {', '.join(names)})")
    options.rows = [name for name in names if name.startswith(tuple(options.rows) or "")]
    return options
