"""Go builds: names and edges from what go tells its tools, and a whole automatic trace."""

import json

from support import LIBRARY, need

# Runs a tool only once the journal has its package, under a name that no command holds.
WAIT_TO_BE_SEEN = """#!/bin/sh
case $TOOLEXEC_IMPORTPATH in
'') ;;
seen:*)
    until echo "$TOOLEXEC_IMPORTPATH" | grep -qaFf - "$PROCTRACE_DIR"/*.journal; do
        sleep 0.01
    done ;;
*) TOOLEXEC_IMPORTPATH=seen:$TOOLEXEC_IMPORTPATH exec "$0" "$@" ;;
esac
exec "$@"
"""


def needs_by_name(box, trace):
    steps = json.loads(box.proctrace("report", "-f", "json", trace).stdout)["steps"]
    names = {step["id"]: step["name"] for step in steps}
    return {step["name"]: {names[edge["id"]] for edge in step["after"]} for step in steps}


def test_an_automatic_build_is_whole_and_has_its_imports(box):
    need("go")
    box.env.update(GOPROXY="off", GOTOOLCHAIN="local", GOFLAGS="-buildvcs=false")
    box.write("go.mod", "module m\ngo 1.19\n")
    box.write("a/a.go", "package a\n")
    box.write("b/b.go", "package b\n")
    box.write("c/c.go", 'package c\nimport _ "m/a"\n')
    # With so many files, go passes the arguments in a file of their own.
    for number in range(160):
        box.write(f"c/{'long' * 50}{number}.go", "package c\n")
    wait = box.write("wait", WAIT_TO_BE_SEEN, executable=True)
    box.run("env", "go", "env", env={"LD_PRELOAD": LIBRARY})
    assert list(box.state.iterdir()) == []

    box.run("go", "build", "-p=1", f"-toolexec={wait}", "./...", env={"LD_PRELOAD": LIBRARY})
    (trace,) = box.automatic_traces()
    assert (trace.summary["exit_code"], box.journals()) == (0, [])
    needs = needs_by_name(box, trace.path)
    assert needs["compile seen:m/c"] == {"compile seen:m/a"}
    assert needs["compile seen:m/a"] == needs["compile seen:m/b"] == set()
