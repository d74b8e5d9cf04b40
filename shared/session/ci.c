#include "shared/session/ci.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_CHOICES = 4
};

/* Each field lists variables, the best first. */
struct service {
    const char *signs[MAX_CHOICES]; /* one of these is set where the service runs */
    const char *commit[MAX_CHOICES], *branch[MAX_CHOICES], *job[MAX_CHOICES];
    const char *repository[MAX_CHOICES];
};

/* Jenkins is last, since its names are plain enough to be set by others. */
static const struct service services[] = {
    {
        .signs = {"GITHUB_ACTIONS", "GITHUB_SHA"},
        .commit = {"GITHUB_SHA"},
        .branch = {"GITHUB_HEAD_REF", "GITHUB_REF_NAME", "GITHUB_REF"},
        .job = {"GITHUB_JOB"},
        .repository = {"GITHUB_REPOSITORY"},
    },
    {
        .signs = {"GITLAB_CI", "CI_COMMIT_SHA"},
        .commit = {"CI_COMMIT_SHA"},
        .branch = {"CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH", "CI_COMMIT_REF_NAME"},
        .job = {"CI_JOB_NAME"},
        .repository = {"CI_PROJECT_PATH"},
    },
    {
        .signs = {"BUILDKITE", "BUILDKITE_COMMIT"},
        .commit = {"BUILDKITE_COMMIT"},
        .branch = {"BUILDKITE_BRANCH"},
        .job = {"BUILDKITE_LABEL", "BUILDKITE_PIPELINE_SLUG"},
        .repository = {"BUILDKITE_REPO"},
    },
    {
        .signs = {"CIRCLECI", "CIRCLE_SHA1"},
        .commit = {"CIRCLE_SHA1"},
        .branch = {"CIRCLE_BRANCH", "CIRCLE_TAG"},
        .job = {"CIRCLE_JOB"},
        .repository = {"CIRCLE_REPOSITORY_URL", "CIRCLE_PROJECT_REPONAME"},
    },
    {
        .signs = {"TF_BUILD", "BUILD_SOURCEVERSION"},
        .commit = {"BUILD_SOURCEVERSION"},
        .branch = {"SYSTEM_PULLREQUEST_SOURCEBRANCH", "BUILD_SOURCEBRANCH"},
        .job = {"SYSTEM_JOBDISPLAYNAME", "AGENT_JOBNAME"},
        .repository = {"BUILD_REPOSITORY_NAME"},
    },
    {
        .signs = {"TRAVIS", "TRAVIS_COMMIT"},
        .commit = {"TRAVIS_COMMIT"},
        .branch = {"TRAVIS_PULL_REQUEST_BRANCH", "TRAVIS_BRANCH"},
        .job = {"TRAVIS_JOB_NAME", "TRAVIS_JOB_NUMBER"},
        .repository = {"TRAVIS_REPO_SLUG"},
    },
    {
        .signs = {"BITBUCKET_BUILD_NUMBER", "BITBUCKET_COMMIT"},
        .commit = {"BITBUCKET_COMMIT"},
        .branch = {"BITBUCKET_BRANCH", "BITBUCKET_TAG"},
        .job = {"BITBUCKET_STEP_UUID"},
        .repository = {"BITBUCKET_REPO_FULL_NAME"},
    },
    {
        .signs = {"JENKINS_URL", "JENKINS_HOME"},
        .commit = {"GIT_COMMIT"},
        .branch = {"CHANGE_BRANCH", "BRANCH_NAME", "GIT_LOCAL_BRANCH", "GIT_BRANCH"},
        .job = {"JOB_NAME"},
        .repository = {"GIT_URL", "GIT_URL_1"},
    },
};

/* Empty where a variable has nothing to give. */
struct value {
    const char *text;
    size_t length;
};

typedef struct value value_reader(const char *text);

static struct value whole(const char *text)
{
    return (struct value){text, strlen(text)};
}

static const char *without_prefix(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : text;
}

/* "refs/pull/12/merge" and "12/merge" are a service's own references, and name no branch. */
static struct value branch_name(const char *text)
{
    static const char *const prefixes[] = {"refs/heads/", "refs/tags/", "refs/remotes/", "origin/"};

    for (size_t i = 0; i < ARRAY_LEN(prefixes); i++)
        text = without_prefix(text, prefixes[i]);

    size_t digits = strspn(text, "0123456789");
    if (without_prefix(text, "refs/") != text || (digits && strcmp(text + digits, "/merge") == 0))
        return whole("");
    return whole(text);
}

/* What follows the host in "SCHEME://USER:PASSWORD@HOST:PORT/PATH" or "USER@HOST:PATH". */
static const char *path_of_address(const char *text)
{
    const char *scheme_end = strstr(text, "://"), *user_end = strrchr(text, '@');
    const char *host = scheme_end ? scheme_end + strlen("://") : text;

    if (user_end && user_end >= host)
        host = user_end + 1;
    host += strcspn(host, scheme_end ? "/" : ":/");
    return host + strspn(host, ":/");
}

static struct value repository_name(const char *text)
{
    const size_t suffix_length = strlen(".git");

    if (!strpbrk(text, ":@"))
        return whole(text);
    /* Either may start a query or be part of a password, so no part is surely free of secrets. */
    if (strpbrk(text, "?#"))
        return whole("");

    struct value name = whole(path_of_address(text));
    while (name.length > 0 && name.text[name.length - 1] == '/')
        name.length--;
    if (name.length > suffix_length &&
        memcmp(name.text + name.length - suffix_length, ".git", suffix_length) == 0)
        name.length -= suffix_length;
    return name;
}

static struct value first_value(const char *const names[MAX_CHOICES], value_reader *read)
{
    struct value value = whole("");

    for (size_t i = 0; i < MAX_CHOICES && names[i] && value.length == 0; i++) {
        const char *text = getenv(names[i]);

        if (text)
            value = read(text);
    }
    return value;
}

static const struct service *current_service(void)
{
    static const struct service none;

    for (size_t i = 0; i < ARRAY_LEN(services); i++)
        if (first_value(services[i].signs, whole).length > 0)
            return &services[i];
    return &none;
}

void ci_visit_metadata(ci_visitor *visit, void *context)
{
    static const char *const traceparent[MAX_CHOICES] = {"TRACEPARENT"};
    const struct service *service = current_service();
    const struct {
        const char *key;
        struct value value;
    } items[] = {
        {"commit", first_value(service->commit, whole)},
        {"branch", first_value(service->branch, branch_name)},
        {"job", first_value(service->job, whole)},
        {"repository", first_value(service->repository, repository_name)},
        {"traceparent", first_value(traceparent, whole)},
    };

    for (size_t i = 0; i < ARRAY_LEN(items); i++)
        if (items[i].value.length > 0)
            visit(context, items[i].key, items[i].value.text, items[i].value.length);
}
