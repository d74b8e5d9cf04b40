"""Steps of builds by other toolchains, from traces that `scripts/check-answers --toolchains
--record` kept. That script checks the live builds against strace and each tool's own word."""

import json

import pytest

from support import recorded

SCRIPTS = ["tsc in @shop/prices", "tsc in @shop/site", "vite build in @shop/site"]
EXTENSION = ["cc1 cJSON.c", "ld cjson.cpython-311-x86_64-linux-gnu.so"]
GO = ["compile runtime", "compile os", "link container/list.test", "container/list.test"]
# Steps that each wait for the one before, and others that must be there.
EXPECTED = {
    "go": (GO, ["vet container/ring [container/ring.test]"]),
    "npm": (SCRIPTS, []),
    "pnpm": (SCRIPTS, []),
    "yarn": (SCRIPTS, []),
    "turbo": (SCRIPTS, []),
    "pip": (EXTENSION, ["pip wheel"]),
    "uv": (EXTENSION, ["uv build", "build_wheel parser-1"]),
    "pytest": ([], ["pytest checks", "pytest worker #1", "pytest worker #2"]),
    "maven": ([], ["mvn test", "surefire tests in core", "surefire tests in app"]),
    "gradle-cold": ([], ["gradle test", "gradle tests in core", "gradle tests in app"]),
    "gradle-warm": ([], ["gradle test"]),
    "bazel-cold": (["genrule cJSON.o", "genrule demo.out"], ["bazel build", "genrule test.o"]),
    "bazel-warm": ([], ["bazel build"]),
    "sccache-cold": ([], ["cc1 cJSON.c", "cc1 cJSON_Utils.c", "cc1 test.c"]),
    "sccache-warm": ([], ["cc cJSON.c"]),
    "ctest": ([], ["test twin.slow", "test twin.quick", "test parse_number"]),
    "cargo-test": (["test app", "test slow in app", "doctest greeting"], []),
    "dpkg-buildpackage": (["dh_clean", "dh_auto_build", "dh_strip", "dh_builddeb"], []),
}
REMEDIES = {"gradle-warm": "--no-daemon", "bazel-warm": "--batch", "sccache-warm": "--stop-server"}


def awaited(step, by_id):
    reached, todo = set(), [step]
    while todo:
        new = {edge["id"] for edge in todo.pop()["after"]} - reached
        reached |= new
        todo += [by_id[number] for number in new]
    return reached


@pytest.mark.parametrize("name", EXPECTED)
def test_steps_their_order_and_their_cpu_time(box, name):
    chain, others = EXPECTED[name]
    report = json.loads(box.proctrace("report", "-fjson", recorded(f"toolchains/{name}")).stdout)
    by_id = {step["id"]: step for step in report["steps"]}
    by_name = {step["name"]: step for step in report["steps"]}
    assert {*chain, *others} - set(by_name) == set()
    for earlier, later in zip(chain, chain[1:]):
        assert by_name[earlier]["id"] in awaited(by_name[later], by_id), later

    placed_s = sum(item["cpu_s"] for item in (*report["steps"], *report["schedulers"]))
    assert placed_s == pytest.approx(report["cpu_s"], rel=0.01)
    assert report["partial"] == (name in REMEDIES)
    assert [REMEDIES[name] in text for text in report["warnings"] if "partial" in text] == [
        True] * report["partial"]
    assert "causes" not in report
    assert not any("Split" in found["advice"] and "mvn" in found["message"]
                   or found["kind"] == "never_up_to_date" for found in report["findings"])
