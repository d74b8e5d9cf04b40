"""The README, docs/ and the man pages agree with the program and with each other."""

import re
import sys

import pytest

from manual.help_text import read_program
from support import BUILD, REPOSITORY, need

# test_help.py puts --help under the sanitizers.
pytestmark = pytest.mark.unsanitized
REMEDY = "run `make && scripts/make-manual`, and commit what it writes"
PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]
MAN_PAGES = sorted(REPOSITORY.glob("docs/man/*.1"))
REFERENCE = (REPOSITORY / "docs/commands.md").read_text()
COMMANDS = {command.name: command for command in read_program().commands}
FENCED = re.compile(r"^ *```.*?\n(.*?)^ *```", re.MULTILINE | re.DOTALL)


def section(title):
    return REFERENCE.partition(f"\n## {title}\n")[2].partition("\n## ")[0]


def test_generated_files_are_fresh(box):
    result = box.run(sys.executable, "-B", REPOSITORY / "scripts/make-manual", "--check",
                     env={"PROCTRACE_BUILD": BUILD}, status=None)
    assert (result.returncode, result.stdout + result.stderr) == (0, ""), REMEDY


@pytest.mark.parametrize("name", COMMANDS)
def test_documented_options_are_those_of_help(box, name):
    """It does without the generator's parser, so an option which that drops is noticed."""
    text = box.proctrace(name, "--help").stdout
    in_help = re.findall(r"^  (?:-(\w), |    )--([\w-]+)", text.partition("Options:")[2], re.M)
    tables = section(f"proctrace {name}") + section("Options")
    roff = (REPOSITORY / f"docs/man/proctrace-{name}.1").read_text()
    plain = re.sub(r"\\f.|\\", "", roff)
    assert re.findall(r"^\| (?:`-(\w)`, )?`--([\w-]+)", tables, re.M) == in_help, REMEDY
    assert re.findall(r"^\.TP\n(?:-(\w), )?--([\w-]+)", plain, re.M) == in_help, REMEDY


def test_every_format_can_be_completed():
    assert [
        name for name, command in COMMANDS.items() for option in command.options
        if option.name == "format" and len(option.choices) < 2
    ] == [], "word the option's help as cli/command.h says"


def code_in(markdown):
    """Each line of a fenced block, and each span between backticks."""
    blocks = "".join(FENCED.findall(markdown)).replace("\\\n", " ")
    spans = re.findall(r"`([^`]+)`", FENCED.sub("", markdown))
    return blocks.splitlines() + [span.replace("\n", " ") for span in spans]


def misuses(code):
    """Yields each option that the code gives to a command of ours which lacks it."""
    for name, rest in re.findall(r"\bproctrace(?: |-(?=run))(\w+)(?=((?: [^|;&#)]*)?))", code):
        if name not in COMMANDS:
            continue
        options = {f"--{option.name}": option for option in COMMANDS[name].options}
        options |= {f"-{option.letter}": option for option in options.values() if option.letter}
        words = iter(re.sub(r"""'[^']*'|"[^"]*("|$)|\$\(.*""", "X", rest).split())
        for word in words:
            flag = re.match(r"--[\w-]+|-[a-zA-Z]", word)
            if word == "--" or (name == "run" and not flag):
                break
            if flag and flag[0] not in options:
                yield f"{name} {flag[0]}"
            elif flag and flag[0] == word and options[word].value_suffix.startswith(" "):
                next(words, None)


def test_misuses_are_noticed():
    page = ("```sh\nproctrace-run -o x --fast make -j8\nproctrace diff \\\n --rows 1 | jq -r .\n"
            "```\n`proctrace report -z` and `proctrace run -q -- make --keep-going`")
    found = [misuse for code in code_in(page) for misuse in misuses(code)]
    assert found == ["run --fast", "diff --rows", "report -z"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_options_in_the_docs_exist(page):
    assert [misuse for code in code_in(page.read_text()) for misuse in misuses(code)] == []


def test_the_variables_are_those_that_the_source_reads():
    source = "".join(path.read_text() for folder in ("cli", "preload", "shared")
                     for path in (REPOSITORY / folder).rglob("*.[ch]"))
    ours = set(re.findall(r'"(PROCTRACE_\w+)=?"', source))
    of_options = set(re.findall(r'\.variable = "(\w+)"', source))
    documented = {
        name for row in re.findall(r"^\| (.*?) \|", section("Variables"), re.M)
        for name in re.findall(r"`(\w+)", row)
    }
    assert "PROCTRACE_DIR" in ours
    assert (ours | of_options) - documented == set(), "add these to docs/commands.md"
    assert [name for name in documented if not re.search(f'"{name}=?"', source)] == []


def test_the_default_roots_are_those_of_the_source():
    source = (REPOSITORY / "shared/signal_safe/roots.h").read_text()
    macro = source.partition("DEFAULT_ROOTS")[2].partition("\n\n")[0]
    roots = "".join(re.findall(r'"(.*)"', macro))
    listed = re.search(r"the default, which is (.*) \|", REFERENCE)[1].replace("`", "")
    assert re.split(", | and ", listed) == roots.split(",")


def anchors(page):
    """As GitHub makes them."""
    titles = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    prose = re.sub(r"`[^`]*`", "", FENCED.sub("", page.read_text()))
    broken = []
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)(?:#([^)]*))?\)", prose):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_mandoc_finds_no_fault(box):
    need("mandoc")
    result = box.run("mandoc", "-T", "lint", *MAN_PAGES, status=None)
    # That one is about this machine's clock.
    assert [line for line in (result.stdout + result.stderr).splitlines()
            if "date in the future" not in line] == []


def test_groff_finds_no_fault(box):
    need("groff")
    assert box.run("groff", "-man", "-Tutf8", "-ww", "-z", *MAN_PAGES).stderr == ""
