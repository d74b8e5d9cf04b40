"""The man pages. proctrace(1) also takes the sections that are written in docs/commands.md."""

import dataclasses
import re
import textwrap

from harness.product import LAUNCHER

from .help_text import Command, Help, Option, Program, one_line

SECTIONS_OF_REFERENCE = {"Exit status": "EXIT STATUS", "Variables": "ENVIRONMENT", "Files": "FILES"}
ESCAPES = str.maketrans({
    "\\": r"\e", "-": r"\-", "'": r"\(aq", "`": r"\(ga", "~": r"\(ti", "^": r"\(ha", '"': r"\(dq",
})


def escape(text: str) -> str:
    return re.sub(r"[^\0-\x7f]", lambda c: f"\\[u{ord(c[0]):04X}]", text.translate(ESCAPES))


def bold(text: str) -> str:
    return rf"\fB{escape(text)}\fR"


def placeholders(text: str) -> str:
    return re.sub(r"[A-Z]+", r"\\fI\g<0>\\fR", escape(text))


def as_text(lines: list[str]) -> list[str]:
    """Keeps roff from taking a line for a request."""
    return [r"\&" + line if line.startswith(".") or not line else line for line in lines]


def fill(roff: str) -> list[str]:
    return as_text(textwrap.wrap(roff, 76, break_long_words=False, break_on_hyphens=False))


def verbatim(text: str) -> list[str]:
    # .EE switches hyphenation on again.
    return [".EX", *as_text(escape(textwrap.dedent(text)).splitlines()), ".EE", ".nh"]


def joined(blocks: list[list[str]], request: str) -> list[str]:
    return [line for block in blocks for line in (request, *block)][1:]


def from_markdown(text: str) -> str:
    pieces = re.sub(r"\[([^]]*)\]\([^)]*\)", r"\1", one_line(text)).split("`")
    return "".join(bold(piece) if i % 2 else escape(piece) for i, piece in enumerate(pieces))


def section_of_reference(reference: str, title: str) -> list[str]:
    """Converts a section of paragraphs and two-column tables."""
    lines = []
    for block in reference.split(f"\n## {title}\n")[1].split("\n## ")[0].strip().split("\n\n"):
        if not block.startswith("|"):
            lines += [".PP", *fill(from_markdown(block))]
            continue
        for row in block.splitlines()[2:]:
            term, meaning = row.strip("| ").split(" | ")
            lines += [".TP", from_markdown(term), *fill(from_markdown(meaning))]
    return lines[1:] if lines[0] == ".PP" else lines


def synopsis(usage: str) -> list[str]:
    words, rest = re.split(r"(?= [\[A-Z]|$)", usage, maxsplit=1)
    return [bold(words) + placeholders(rest)]


def option_entry(option: Option) -> list[str]:
    letter = bold(f"-{option.letter}") + ", " if option.letter else ""
    variable = f" [{bold(option.variable)}]" if option.variable else ""
    term = letter + bold(f"--{option.name}") + placeholders(option.value_suffix)
    return [".TP", term, *fill(escape(option.help) + variable)]


def see_also(pages: list[str]) -> list[str]:
    return ",\n".join(f".BR {escape(page)} (1)" for page in pages).splitlines()


def page(name: str, summary: str, text: Help, sections: dict[str, list[str]],
         related: list[str], version: str, date: str) -> str:
    paragraphs = [verbatim(p) if p.startswith(" ") else fill(escape(p)) for p in text.paragraphs]
    body = {
        "NAME": fill(escape(f"{name} - {summary[0].lower()}{summary[1:]}")),
        "SYNOPSIS": joined([synopsis(usage) for usage in text.usage], ".br"),
        "DESCRIPTION": joined(paragraphs, ".PP"),
        **sections,
        "EXAMPLES": verbatim(text.examples),
        "SEE ALSO": see_also(related),
    }
    lines = [
        r'.\" Written by scripts/make-manual. Do not edit.',
        f'.TH {name.upper()} 1 {date} "{version}" "User Commands"',
        # Names of options and variables must not be hyphenated.
        ".nh",
        ".ad l",
        *(line for title, content in body.items() for line in (f".SH {title}", *content)),
    ]
    return "\n".join(lines) + "\n"


def main_page(program: Program, reference: str, date: str) -> str:
    listing = []
    for title, commands in program.groups.items():
        listing.append(f".SS {title}")
        for command in commands:
            listing += [".TP 11", bold(command.name), *fill(escape(command.summary))]
    sections = {
        "COMMANDS": listing,
        "OPTIONS": section_of_reference(reference, "Options"),
        **{heading: section_of_reference(reference, title)
           for title, heading in SECTIONS_OF_REFERENCE.items()},
    }
    related = sorted(command.page for command in program.commands)
    return page("proctrace", "Show where a build's time and memory went", program.overview,
                sections, related, program.version, date)


def command_page(program: Program, command: Command, date: str) -> str:
    sections = {
        "OPTIONS": [line for option in command.options for line in option_entry(option)],
        "NOTES": [".BR proctrace (1)", "lists the exit statuses, variables and files."],
    }
    text = command.help
    if command.page == LAUNCHER.name:
        as_program = text.usage[0].replace(" ", "-", 1)
        text = dataclasses.replace(text, usage=[as_program, *text.usage])
    related = [other.page for other in program.groups[command.group] if other is not command]
    return page(command.page, command.summary, text, sections,
                ["proctrace", *sorted(related)], program.version, date)


def pages(program: Program, reference: str, date: str) -> dict[str, str]:
    """Returns the text for each file name."""
    return {
        "proctrace.1": main_page(program, reference, date),
        **{f"{each.page}.1": command_page(program, each, date) for each in program.commands},
    }
