/* server: hands one file to one web page, over HTTP on 127.0.0.1. */
#pragma once

#include "shared/base/error.h"

struct server {
    int listener;
    int port;
};

struct offer {
    int fd;             /* a regular file */
    const char *target; /* the only path that is served, with its leading slash */
    const char *origin; /* of the only page that may ask for it */
};

/* Port 0 takes any that is free. */
bool server_open(struct server *server, int port, struct error *err);
/* Answers requests until the whole file has been sent once. */
bool server_run(const struct server *server, const struct offer *offer, struct error *err);
void server_close(struct server *server);
