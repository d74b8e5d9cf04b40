#include "shared/tools/servers.h"

#include "shared/base/hash.h"
#include "shared/signal_safe/chars.h"
#include "shared/tools/subject.h"

#include <stdlib.h>
#include <string.h>

struct finder {
    const struct build *build;
    const struct program *programs;
    struct servers *servers;
    ARRAY(uint32_t) open;    /* requests that had not ended when last looked at */
    ARRAY(uint32_t) started; /* the programs that are servers */
};

static struct request *request_of(const struct servers *servers, uint32_t program)
{
    uint32_t number = servers->of_program ? servers->of_program[program].request : 0;

    return number > 0 ? &servers->requests.items[number - 1] : NULL;
}

static bool is_wrapper(const struct finder *finder, const struct request *request)
{
    return tool_of_program(&finder->programs[request->client]).tool->style == STYLE_WRAPPER;
}

static bool has_word(const struct program *program, const char *prefix, bool may_go_on)
{
    struct words words = {program->argv, program->argc};

    for (const char *word, *rest; prefix && (word = words_take(&words));)
        if ((rest = chars_after(word, prefix)) && (may_go_on || !*rest))
            return true;
    return false;
}

static bool is_server(const struct program *program, const struct tool_call *call,
                      const struct server *server)
{
    if (server->mark)
        return has_word(program, server->mark, true) && !tool_has(call, TOOL_STANDS_IN);
    return !server->is_remote && call->tool->server == server && call->arguments.count == 0 &&
           !program->in_place;
}

static void add_request(struct finder *finder, uint32_t index, const struct tool_call *call)
{
    struct servers *servers = finder->servers;
    const struct server *server = call->tool->server;

    if (!servers->of_program)
        servers->of_program = mem_alloc(finder->build->programs.count, sizeof *servers->of_program);
    *ARRAY_PUSH(&finder->open) = (uint32_t)servers->requests.count;
    *ARRAY_PUSH(&servers->requests) = (struct request){
        server, index, finder->programs[index].end_us, tool_has_argument(call, server->idle_words)};
    servers->of_program[index].request = (uint32_t)servers->requests.count;
}

static void add_server(struct finder *finder, uint32_t index)
{
    struct served *served = finder->servers->of_program;

    served[index].service = SERVICE_SERVER;
    *ARRAY_PUSH(&finder->started) = index;
    for (uint32_t i = finder->programs[index].parent;
         i != NO_PROGRAM && served[i].request == served[index].request &&
         served[i].service == SERVICE_NONE &&
         (finder->programs[i].forked || program_has_trait(&finder->programs[i], TOOL_STANDS_IN));
         i = finder->programs[i].parent)
        served[i].service = SERVICE_STARTER;
}

/* How well a job fits a request; 0 if it cannot be for that one. A compiler cache changes the
 * options, but keeps the folder and the source. Its checks of the compiler fit any request. */
static int fit_of(const struct finder *finder, const struct request *request,
                  const struct program *job, const struct tool_call *call)
{
    const struct program *client = &finder->programs[request->client];

    if (request->server->is_remote || client->invocation != job->invocation)
        return 0;
    if (!is_wrapper(finder, request))
        return 1;
    if (job->orphan && call->tool->style != STYLE_COMPILER)
        return 0;
    if (job->cwd != client->cwd)
        return 1;
    return 2 + 2 * has_word(client, subject_named_sources(*call).first, false) +
           has_word(client, tool_option_value(call, "-o"), false);
}

/* `server` is NULL for an orphan. */
static void add_job(struct finder *finder, uint32_t index, const struct tool_call *call,
                    const struct server *server)
{
    const struct program *job = &finder->programs[index];
    size_t kept = 0;
    int best_fit = 0;

    for (size_t i = 0; i < finder->open.count; i++) {
        uint32_t open = finder->open.items[i];
        const struct request *request = &finder->servers->requests.items[open];

        if (request->end_us < job->start_us)
            continue;
        finder->open.items[kept++] = open;

        int fit = !server || server == request->server ? fit_of(finder, request, job, call) : 0;
        if (fit > best_fit) {
            best_fit = fit;
            finder->servers->of_program[index] = (struct served){open + 1, SERVICE_JOB};
        }
    }
    finder->open.count = kept;
}

static bool writes_in(const struct build *build, const struct program *program, const char *part)
{
    FOR_EACH_ACCESS (access, build, program)
        if (access->kind == ACCESS_WRITE && strstr(build->files.items[access->file].path, part))
            return true;
    return false;
}

/* A descendant of a client, or a later program in its process. */
static void add_to_request(struct finder *finder, uint32_t index, const struct tool_call *call)
{
    const struct program *program = &finder->programs[index];
    struct served *served = finder->servers->of_program;
    struct request *request = request_of(finder->servers, program->parent);
    const struct server *server = request->server;

    served[index].request = served[program->parent].request;
    if (program->pid == finder->programs[request->client].pid) {
        request->end_us = program->end_us;
        request->is_seen |= server->own_file && writes_in(finder->build, program, server->own_file);
    }
    /* A wrapper runs the compiler itself for what it cannot hand over. */
    request->is_seen |= call->tool->style == STYLE_COMPILER && is_wrapper(finder, request) &&
                        !(server->is_remote && tool_has_argument(call, "-E -M -MM"));
    if (is_server(program, call, server))
        add_server(finder, index);
}

static void visit(struct finder *finder, uint32_t index)
{
    const struct program *program = &finder->programs[index];
    const struct servers *servers = finder->servers;
    struct tool_call call = tool_of_program(program);
    const struct request *above =
        program->parent < index && !program->orphan ? request_of(servers, program->parent) : NULL;
    enum service service = above ? servers_service(servers, program->parent) : SERVICE_NONE;

    if (service == SERVICE_SERVER && !program->forked && !program->in_place)
        add_job(finder, index, &call, above->server);
    else if (program->orphan && servers->of_program && !call.tool->server)
        add_job(finder, index, &call, NULL);
    else if (call.tool->server && !program->forked &&
             (!above || above->server != call.tool->server))
        add_request(finder, index, &call);
    else if (above && service != SERVICE_JOB)
        add_to_request(finder, index, &call);
}

static bool had_server(const struct finder *finder, const struct request *request)
{
    const struct program *client = &finder->programs[request->client];

    for (size_t i = finder->started.count; i-- > 0;) {
        const struct program *server = &finder->programs[finder->started.items[i]];

        if (request_of(finder->servers, finder->started.items[i])->server == request->server &&
            server->invocation == client->invocation && server->start_us <= request->end_us &&
            server->end_us >= client->start_us)
            return true;
    }
    return false;
}

/* A compiler cache does little but run compilers, so it hides nothing if those are seen. Its hits
 * may run none. */
static void judge_requests(const struct finder *finder)
{
    const struct servers *servers = finder->servers;
    struct map shows_jobs = {0}; /* by server and invocation */

    for (uint32_t i = 0; i < finder->build->programs.count; i++) {
        const struct request *request = request_of(servers, i);

        if (servers_service(servers, i) == SERVICE_JOB && is_wrapper(finder, request))
            map_put(
                &shows_jobs,
                hash_mix(hash_mix(0, (uintptr_t)request->server), finder->programs[i].invocation),
                0);
    }
    for (size_t i = 0; i < servers->requests.count; i++) {
        struct request *request = &servers->requests.items[i];
        uint16_t invocation = finder->programs[request->client].invocation;

        request->is_seen |= map_get(&shows_jobs, hash_mix(hash_mix(0, (uintptr_t)request->server),
                                                          invocation)) != MAP_ABSENT ||
                            had_server(finder, request);
    }
    map_free(&shows_jobs);
}

void servers_find(const struct build *build, struct servers *servers)
{
    struct finder finder = {build, build->programs.items, .servers = servers};

    *servers = (struct servers){0};
    for (uint32_t i = 0; i < build->programs.count; i++)
        visit(&finder, i);
    if (servers->of_program)
        judge_requests(&finder);
    free(finder.open.items);
    free(finder.started.items);
}

void servers_free(struct servers *servers)
{
    free(servers->requests.items);
    free(servers->of_program);
}

enum service servers_service(const struct servers *servers, uint32_t program)
{
    return servers->of_program ? servers->of_program[program].service : SERVICE_NONE;
}

const struct request *servers_request(const struct servers *servers, uint32_t program)
{
    return request_of(servers, program);
}

bool servers_hide_work(const struct build *build)
{
    struct servers servers;
    bool hide_work = false;

    servers_find(build, &servers);
    for (size_t i = 0; i < servers.requests.count; i++)
        hide_work |= !servers.requests.items[i].is_seen;
    servers_free(&servers);
    return hide_work;
}

void servers_warn(struct build *build)
{
    struct servers servers;

    servers_find(build, &servers);
    for (size_t i = 0; i < servers.requests.count; i++) {
        const struct request *request = &servers.requests.items[i];

        if (request->is_seen)
            continue;
        build_warn(build,
                   "%s gave work to %s outside the build, so the totals are partial: to see it "
                   "all, %s",
                   tool_of_program(&build->programs.items[request->client]).name,
                   request->server->name, request->server->remedy);
        build->cpu_attributed = -1;
    }
    servers_free(&servers);
}
