"""Only shared/tools knows other programs by name."""

import re

import pytest

from support import REPOSITORY

pytestmark = pytest.mark.unsanitized
STRING = r'"(?:[^"\\\n]|\\.)*"'
# Character literals and comments are matched so that a quote in them starts no string.
TOKEN = re.compile(rf"'(?:[^'\\]|\\.)+'|/\*.*?\*/|#include[^\n]*|((?:{STRING}[\s\\]*)+)", re.S)
COMPARISON = re.compile(r"\b(?:\w*cmp|strstr|memmem|\w*listed|\w*_globs|\w*has_suffix|chars_after"
                        r"|starts_with|tool_named)\([^;{]*$")
TABLE = (REPOSITORY / "shared/tools/tool_table.c").read_text()
ROWS = TABLE[TABLE.index("tool_table[] ="):TABLE.index("{0},")]
NAMES = {name for row in re.findall(rf"^    \{{((?:{STRING}\s*)+)", ROWS, re.M)
         for name in row.replace('"', "").split()}
NAMES.remove("cat")  # it is also a key of a trace's events
# These are also everyday words or formats, and so count only in a comparison.
WORDS = set("[ as bzip2 cut date diff env false gzip head install just parallel sort stack tail "
            "test time timeout touch true xz zstd".split())
EXCEPTIONS = {
    "shared/signal_safe/roots.c": "the probe cannot load the table; a unit test ties the two",
    "shared/signal_safe/time_flags.c": "the probe adds them, and it cannot load the table",
    "preload/probe/wrap_shell.c": "libc's system() and popen() run `sh`, whatever the build is",
    "shared/assembly/command.c": "it recognises those calls of `sh`",
    "shared/signal_safe/source_names.h": "these are extensions of files",
    "shared/signal_safe/job_variables.c": "only the probe sees them, and it cannot load the table",
    "shared/signal_safe/secret_names.c": "these are words in the names of variables",
    "shared/signal_safe/value_kinds.c": "these are switches and extensions of files",
    "shared/secrets/shell_text.c": "echo and printf are a part of the shell's language",
    "shared/proc/network.c": "these are names of network interfaces",
}


def names_in(source):
    """The names in strings that are compared, or that are nothing but a list of names."""
    found = set()
    for match in TOKEN.finditer(source):
        words = set(re.findall(r'[^\s\\",*/]+', match[1] or ""))
        if COMPARISON.search(source[max(match.start() - 200, 0):match.start()]):
            found |= words & NAMES
        elif words <= NAMES:
            found |= words - WORDS
    return found


def test_no_other_source_knows_a_name():
    sources = [path for top in ("shared", "preload", "cli")
               for path in (REPOSITORY / top).rglob("*.[ch]")
               if REPOSITORY / "shared/tools" not in path.parents]
    found = {str(path.relative_to(REPOSITORY)): names_in(path.read_text()) for path in sources}
    assert {path: names for path, names in found.items() if names and path not in EXCEPTIONS} == {}
    assert [path for path in EXCEPTIONS if not found[path]] == []


@pytest.mark.parametrize("source, names", [
    ('if (strcmp(call.name, "meson") == 0)', {"meson"}),
    ('return words_listed(name,\n "gmake "\n "newmake");', {"gmake"}),
    ('strcmp(path_base(exe), "test")', {"test"}),
    ('static const char *const linkers[] = {"ld.gold", "mold"};', {"ld.gold", "mold"}),
    ('error_set(err, "cannot make a pipe"); /* "ninja" */', set()),
])
def test_a_name_is_noticed(source, names):
    assert names_in(source) == names
