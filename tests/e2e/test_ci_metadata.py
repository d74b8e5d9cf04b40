"""The commit, branch and job that a CI service's variables put in a trace."""

import json
import os
import signal

import pytest

from harness.product import clean_environment
from support import LAUNCHER, LIBRARY, PROCTRACE, Trace, need, wait_for

COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"
PARENT = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
KEYS = ("commit", "branch", "job", "repository", "traceparent")
GITHUB = dict(GITHUB_ACTIONS="true", GITHUB_SHA=COMMIT, GITHUB_JOB="linux", GITHUB_HEAD_REF="",
              GITHUB_REF="refs/heads/fix/leak", GITHUB_REF_NAME="fix/leak",
              GITHUB_REPOSITORY="acme/app")
GITHUB_PULL = dict(GITHUB, GITHUB_REF="refs/pull/12/merge", GITHUB_REF_NAME="12/merge")
GITLAB = dict(GITLAB_CI="true", CI_COMMIT_SHA=COMMIT, CI_COMMIT_REF_NAME="fix/leak",
              CI_JOB_NAME="linux", CI_PROJECT_PATH="acme/app")
JENKINS = dict(JENKINS_URL="https://ci.example/", GIT_COMMIT=COMMIT, GIT_BRANCH="origin/fix/leak",
               JOB_NAME="linux", GIT_URL="https://git.example/acme/app.git")
AZURE = dict(TF_BUILD="True", BUILD_SOURCEVERSION=COMMIT, BUILD_SOURCEBRANCH="refs/heads/fix/leak",
             BUILD_SOURCEBRANCHNAME="leak", SYSTEM_JOBDISPLAYNAME="linux",
             BUILD_REPOSITORY_NAME="acme/app")
TRAVIS = dict(TRAVIS="true", TRAVIS_COMMIT=COMMIT, TRAVIS_BRANCH="fix/leak",
              TRAVIS_PULL_REQUEST_BRANCH="", TRAVIS_JOB_NAME="linux", TRAVIS_REPO_SLUG="acme/app")
SERVICES = {
    "github": GITHUB,
    "github-pull": dict(GITHUB_PULL, GITHUB_HEAD_REF="fix/leak"),
    "gitlab": GITLAB,
    "gitlab-merge": dict(GITLAB, CI_COMMIT_REF_NAME="refs/merge-requests/12/merge",
                         CI_MERGE_REQUEST_SOURCE_BRANCH_NAME="fix/leak"),
    "jenkins": JENKINS,
    "jenkins-pull": dict(JENKINS, BRANCH_NAME="PR-12", GIT_BRANCH="PR-12",
                         CHANGE_BRANCH="fix/leak"),
    "jenkins-remotes": dict(JENKINS, GIT_URL="", GIT_URL_1=JENKINS["GIT_URL"]),
    "buildkite": dict(BUILDKITE="true", BUILDKITE_COMMIT=COMMIT, BUILDKITE_BRANCH="fix/leak",
                      BUILDKITE_LABEL="linux", BUILDKITE_REPO="git@git.example:acme/app.git"),
    "circleci": dict(CIRCLECI="true", CIRCLE_SHA1=COMMIT, CIRCLE_BRANCH="fix/leak",
                     CIRCLE_JOB="linux", CIRCLE_REPOSITORY_URL="git@git.example:acme/app.git"),
    "azure": AZURE,
    "azure-pull": dict(AZURE, BUILD_SOURCEBRANCH="refs/pull/12/merge",
                       SYSTEM_PULLREQUEST_SOURCEBRANCH="refs/heads/fix/leak"),
    "travis": TRAVIS,
    "travis-pull": dict(TRAVIS, TRAVIS_BRANCH="main", TRAVIS_PULL_REQUEST_BRANCH="fix/leak"),
    "bitbucket": dict(BITBUCKET_BUILD_NUMBER="7", BITBUCKET_COMMIT=COMMIT,
                      BITBUCKET_BRANCH="fix/leak", BITBUCKET_STEP_UUID="linux",
                      BITBUCKET_REPO_FULL_NAME="acme/app"),
}
EXPECTED = dict(commit=COMMIT, branch="fix/leak", job="linux", repository="acme/app")


def ci_items(metadata):
    return {key: value for key, value in metadata.items() if key in KEYS}


def launched(box, env, metadata=""):
    return box.trace("true", flags=["--metadata", metadata], env=env).metadata


def automatic(box, env, metadata=""):
    need("make")
    box.write("Makefile", "all:\n\t@true\n")
    box.run("make", env=dict(env, LD_PRELOAD=LIBRARY, PROCTRACE_METADATA=metadata))
    (trace,) = box.automatic_traces()
    return trace.metadata


def recovered(box, env, metadata=""):
    path = box.new_path()
    build = box.hold(LAUNCHER, "-o", path, "--metadata", metadata, "sh", "-c", "echo ready; read x",
                     env=env)
    os.killpg(build.pid, signal.SIGKILL)
    build.wait()
    box.proctrace("recover", env=SERVICES["gitlab"] | {"CI_JOB_NAME": "a later job"})
    return Trace(path).metadata


def sampled(box, env, metadata=""):
    path = box.new_path()
    sampler = box.start(PROCTRACE, "sample", "--output", path, "--metadata", metadata, env=env)
    wait_for(lambda: path.exists() and path.stat().st_size, "the first sample")
    sampler.terminate()
    box.release(sampler)
    return json.loads(path.read_text())[0]["args"]


every_way = pytest.mark.parametrize("record", [launched, automatic, recovered, sampled])


@pytest.mark.parametrize("service", SERVICES)
def test_each_service(box, service):
    assert ci_items(launched(box, SERVICES[service])) == EXPECTED


@every_way
def test_values_stay_whole_and_the_users_own_win(box, record):
    job = 'test: [a, b] "c"\\\n' + "é" * 2000
    env = dict(GITHUB, GITHUB_JOB=job + "\udcff", TRACEPARENT=PARENT)
    assert ci_items(record(box, env, "branch:mine")) == dict(
        EXPECTED, branch="mine", job=job + "\ufffd", traceparent=PARENT)


@every_way
def test_secrets_are_masked_and_the_commit_is_not(box, record):
    env = dict(GITHUB, GITHUB_JOB="deploy hunter2hunter2", API_TOKEN="hunter2hunter2",
               CACHE_KEY=COMMIT, DB_PASSWORD="branch")
    assert ci_items(record(box, env)) == dict(EXPECTED, job="deploy ***")


def test_the_journal_holds_no_secret(box):
    env = dict(JENKINS, JOB_NAME="deploy hunter2hunter2", API_TOKEN="hunter2hunter2",
               GIT_URL="https://ci:opensesame@git.example/acme/app")
    box.hold(LAUNCHER, "sh", "-c", "echo ready; read x", env=env)
    journal = box.journals()[0].read_bytes()
    assert COMMIT.encode() in journal
    assert b"hunter2" not in journal and b"opensesame" not in journal


@pytest.mark.parametrize("address, name", [
    ("https://ci:pa/ss@w:ord@git.example:8443/acme/app.git/", "acme/app"),
    ("ssh://git@git.example:22/group/acme/app.git", "group/acme/app"),
    ("git.example:acme/app", "acme/app"),
    ("file:///srv/app.git", "srv/app"),
    ("https://git.example/acme/app?key=a@b/c", None),
    ("https://ci:word@git.example", None),
])
def test_an_address_gives_only_its_path(box, address, name):
    assert launched(box, dict(JENKINS, GIT_URL=address)).get("repository") == name


def test_a_merge_reference_is_no_branch(box):
    assert "branch" not in launched(box, GITHUB_PULL)


def test_outside_ci_only_traceparent_counts(box):
    env = dict(GIT_COMMIT=COMMIT, JOB_NAME="batch", BRANCH_NAME="main", TRACEPARENT=PARENT)
    assert ci_items(launched(box, env)) == {"traceparent": PARENT}


def test_the_tests_do_not_inherit_their_own_ci(tmp_path, monkeypatch):
    names = {"TRACEPARENT"}.union(*SERVICES.values())
    for name in names:
        monkeypatch.setenv(name, "set")
    assert names.isdisjoint(clean_environment(tmp_path))
