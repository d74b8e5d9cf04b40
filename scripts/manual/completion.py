"""The tables of commands and options inside the completion scripts."""

import re
import shlex

from .help_text import Command, Option, Program

ZSH_ACTIONS = {"file": "_files", "folder": "_files -/", "folders": "_dir_list", "text": " "}


def value_kind(option: Option) -> str:
    if re.search("FILE|TRACE|PATH", option.value):
        return "file"
    if "DIR" in option.value:
        return "folders" if ":" in option.value else "folder"
    return "text"


def operand_kind(command: Command) -> str:
    kinds = {"": "none", "[DIR]": "folder", "[--] COMMAND...": "command"}
    return kinds.get(command.operands, "file")


def bash_option(option: Option) -> str:
    if not option.value or option.value_is_optional:
        kind = "none"
    else:
        kind = f"choice {' '.join(option.choices)}" if option.choices else value_kind(option)
    return f"'--{option.name} -{option.letter} {kind}'"


def bash(program: Program) -> str:
    lines = [f"commands=({' '.join(command.name for command in program.commands)})", "case $1 in"]
    for command in program.commands:
        lines += [
            f"{command.name})",
            f"    operand='{operand_kind(command)}'",
            "    options=(",
            *(f"        {bash_option(each)}" for each in command.options if not each.is_common),
            "    ) ;;",
        ]
    return "".join(f"    {line}\n" for line in [*lines, "esac"])


def zsh_option(option: Option) -> str:
    first_sentence = option.help.split(". ")[0]
    rest = "[" + re.sub(r"[][\\:]", r"\\\g<0>", first_sentence) + "]"
    long, short = f"--{option.name}", f"-{option.letter}"
    excluded = f"'({short} {long})'"
    if option.value:
        action = ZSH_ACTIONS[value_kind(option)]
        if option.choices:
            action = f"({' '.join(option.choices)})"
        label = option.value.replace(":", r"\:")
        rest += f"{'::' if option.value_is_optional else ':'}{label}:{action}"
        long += "=-" if option.value_is_optional else "="
        short += "+"
    if option.letter:
        return f"{excluded}{{{short},{long}}}{shlex.quote(rest)}"
    return shlex.quote(long + rest)


def zsh(program: Program) -> str:
    lines = [
        "commands=(",
        *("  " + shlex.quote(f"{each.name}:{each.summary}") for each in program.commands),
        ")",
        "case $1 in",
    ]
    for command in program.commands:
        lines += [
            f"  {command.name})",
            f"    operand={operand_kind(command)}",
            "    specs=(",
            *(f"      {zsh_option(each)}" for each in command.options if not each.is_common),
            "    ) ;;",
        ]
    return "".join(f"  {line}\n" for line in [*lines, "esac"])
