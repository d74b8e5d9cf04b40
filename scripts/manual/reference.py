"""The commands in Markdown, for docs/commands.md."""

import re
import textwrap

from .help_text import Command, Option, Program

# Words of plain text that are code: options, variables, file names, and what is quoted.
CODE = "|".join([
    r"'[^']+'(?!\w)",
    r"(?<!-)--?[a-z][\w-]*",
    r"[A-Z]+_[A-Z_]+(?:=\w+)?",
    r"[\w*-]*(?:\.(?:old|json|gz|pb|md|html|csv))+\b",
    r"~/[\w./]*\w",
    r"proctrace-\w+",
])


def prose(text: str) -> str:
    pieces = re.split(f"(?<!\\w)({CODE})", text)
    return "".join(
        "`" + piece.strip("'") + "`" if index % 2 else re.sub(r"([*<\\`])", r"\\\1", piece)
        for index, piece in enumerate(pieces)
    )


def paragraph(text: str) -> str:
    if text.startswith(" "):
        return f"```\n{textwrap.dedent(text)}```"
    return textwrap.fill(prose(text), 100, break_long_words=False, break_on_hyphens=False)


def table(*rows: list[str]) -> str:
    head, *body = ("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in rows)
    return "\n".join([head, "|---" * len(rows[0]) + "|", *body])


def option_row(option: Option) -> list[str]:
    letter = f"`-{option.letter}`, " if option.letter else ""
    variable = f" [`{option.variable}`]" if option.variable else ""
    return [f"{letter}`--{option.name}{option.value_suffix}`", prose(option.help) + variable]


def section(command: Command) -> list[str]:
    rows = [option_row(option) for option in command.options if not option.is_common]
    return [
        f"## proctrace {command.name}",
        f"`{command.help.usage[0]}`",
        *map(paragraph, command.help.paragraphs),
        *([table(["Option", "Meaning"], *rows)] if rows else []),
        f"```sh\n{command.help.examples}\n```",
    ]


def commands(program: Program) -> str:
    index = table(["Command", "Purpose"], *(
        [f"[`{command.name}`](#proctrace-{command.name})", prose(command.summary)]
        for command in program.commands
    ))
    blocks = [index, *(block for command in program.commands for block in section(command))]
    return "\n" + "\n\n".join(blocks) + "\n\n"
