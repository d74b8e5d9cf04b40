"""Reads the commands and their options out of `proctrace --help`, as cli/help.c lays it out."""

import re
import subprocess
import textwrap
from dataclasses import dataclass

from harness.product import PROCTRACE

OPTION = re.compile(
    r"(?:-(?P<letter>\w), )?--(?P<name>[\w-]+)(?:\[=(?P<optional>\S+)\]| (?P<value>\S+))?"
    r"\s+(?P<help>.*?)(?:\s+\[(?P<variable>[A-Z_]+(?:=1)?)\])?",
    re.DOTALL,
)
CHOICES = re.compile(r"(?:^|: )((?:[a-z-]+, )*[a-z-]+ or [a-z-]+)(?:$|[.;,])")


@dataclass
class Option:
    name: str
    letter: str
    value: str
    value_is_optional: bool
    help: str
    variable: str

    @property
    def is_common(self) -> bool:
        return self.name in ("help", "version")

    @property
    def choices(self) -> list[str]:
        found = CHOICES.search(re.sub(r" \(.*?\)", "", self.help))
        return re.split(", | or ", found[1]) if found and self.value else []

    @property
    def value_suffix(self) -> str:
        """What follows the option's name in a synopsis."""
        return f"[={self.value}]" if self.value_is_optional else f" {self.value}".rstrip()


@dataclass
class Help:
    """One command's help, or the overview. An indented paragraph keeps its line breaks."""

    usage: list[str]
    paragraphs: list[str]
    sections: dict[str, str]

    @property
    def examples(self) -> str:
        return textwrap.dedent(self.sections["Examples"])


@dataclass
class Command:
    name: str
    group: str
    summary: str
    help: Help
    options: list[Option]

    @property
    def operands(self) -> str:
        return self.help.usage[0].partition("[OPTIONS]")[2].strip()

    @property
    def page(self) -> str:
        return f"proctrace-{self.name}"


@dataclass
class Program:
    version: str
    overview: Help
    commands: list[Command]

    @property
    def groups(self) -> dict[str, list[Command]]:
        groups: dict[str, list[Command]] = {}
        for command in self.commands:
            groups.setdefault(command.group, []).append(command)
        return groups


def one_line(text: str) -> str:
    return " ".join(text.split())


def ask(*arguments: str) -> str:
    return subprocess.check_output([str(PROCTRACE), *arguments], encoding="utf-8")


def parse_help(text: str) -> Help:
    usage, _, rest = text.removeprefix("Usage:").partition("\n\n")
    prose, *parts = re.split(r"\n\n([A-Z][\w ]*):\n(?=  )", rest.rstrip())
    paragraphs = [
        block if block.startswith(" ") else one_line(block)
        for block in re.findall(r"(?:^ .*\n)+|(?:^\S.*\n)+", prose + "\n", re.MULTILINE)
    ]
    return Help([line.strip() for line in usage.splitlines()], paragraphs,
                dict(zip(parts[::2], parts[1::2])))


def parse_option(text: str) -> Option:
    found = OPTION.fullmatch(text.strip())
    if not found:
        raise ValueError(f"cannot parse the help of this option: {text}")
    part = found.groupdict("")
    return Option(part["name"], part["letter"], part["value"] or part["optional"],
                  bool(part["optional"]), one_line(part["help"]), part["variable"])


def read_command(name: str, group: str) -> Command:
    parsed = parse_help(ask(name, "--help"))
    summary = parsed.paragraphs[0].removesuffix(".")
    entries = re.split(r"\n(?= {2,6}-)", parsed.sections["Options"])
    return Command(name, group, summary, parsed, [parse_option(entry) for entry in entries])


def read_program() -> Program:
    overview = parse_help(ask("--help"))
    commands = [
        read_command(name, title)
        for title, body in overview.sections.items() if title != "Examples"
        for name in re.findall(r"^  (\w+)", body, re.MULTILINE)
    ]
    return Program(ask("--version").strip(), overview, commands)
