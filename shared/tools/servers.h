/* servers: which client a server's programs worked for, and whose work is not in the trace.
 *
 * A server that the build starts is in the trace with all its jobs. One that was already running is
 * not, but it gives each job its client's environment, so those may be there as orphans. */
#pragma once

#include "shared/tools/tool.h"

enum service {
    SERVICE_NONE,
    SERVICE_STARTER, /* it stands between a client and the server that this starts */
    SERVICE_SERVER,
    SERVICE_JOB, /* a server started it for a client */
};

/* One run of a client. */
struct request {
    const struct server *server;
    uint32_t client; /* its first program */
    int64_t end_us;  /* of its process */
    bool is_seen;    /* the work that it asked for, if any, is in the trace */
};

struct served {
    uint32_t request; /* that it is a part of; one more than its index, or 0 */
    uint8_t service;  /* enum service */
};

struct servers {
    ARRAY(struct request) requests; /* in order of start */
    struct served *of_program;      /* NULL if there is no request */
};

/* The programs must be in their final order. */
void servers_find(const struct build *build, struct servers *servers);
void servers_free(struct servers *servers);
enum service servers_service(const struct servers *servers, uint32_t program);
/* For a program that has a service. */
const struct request *servers_request(const struct servers *servers, uint32_t program);

/* Whether a server outside the build did work that the totals lack. */
bool servers_hide_work(const struct build *build);
/* Adds a warning for each such server, and withdraws the build's `cpu_attributed`. */
void servers_warn(struct build *build);
