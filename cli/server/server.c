#include "cli/server/server.h"

#include "shared/base/memory.h"

#include <errno.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MAX_CLIENTS = 16, /* browsers open connections ahead of need, and leave them silent */
    MAX_REQUEST_BYTES = 32 * 1024,
    SEND_TIMEOUT_S = 60,
};

struct client {
    size_t size;
    char text[MAX_REQUEST_BYTES + 1];
};

struct request {
    const char *method, *target, *host, *origin; /* the last two are NULL if absent */
};

bool server_open(struct server *server, int port, struct error *err)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)port),
                                  .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), reuse = 1;

    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) == 0 &&
        bind(fd, (struct sockaddr *)&address, size) == 0 && listen(fd, MAX_CLIENTS) == 0 &&
        getsockname(fd, (struct sockaddr *)&address, &size) == 0) {
        *server = (struct server){fd, ntohs(address.sin_port)};
        return true;
    }
    if (errno == EADDRINUSE)
        error_format(err,
                     "port %d is in use, perhaps by another `proctrace open` or by "
                     "trace_processor: stop that, or give --port",
                     port);
    else
        error_format_with_errno(err, "cannot listen on 127.0.0.1:%d", port);
    if (fd >= 0)
        close(fd);
    return false;
}

void server_close(struct server *server)
{
    close(server->listener);
}

static struct request parse_request(char *text)
{
    struct request request = {0};
    char *line = strsep(&text, "\r\n");

    request.method = strsep(&line, " ");
    request.target = line ? strsep(&line, " ?") : "";
    while ((line = strsep(&text, "\r\n"))) {
        const char *name = strsep(&line, ":");

        if (line && strcasecmp(name, "Host") == 0)
            request.host = line + strspn(line, " \t");
        else if (line && strcasecmp(name, "Origin") == 0)
            request.origin = line + strspn(line, " \t");
    }
    return request;
}

/* A page whose own name was rebound to 127.0.0.1 sends that name. Any port will do, because an SSH
 * tunnel may change it. */
static bool is_loopback_name(const char *host)
{
    return host && strcspn(host, ":") == strlen("localhost") &&
           (strncmp(host, "127.0.0.1", strlen("127.0.0.1")) == 0 ||
            strncasecmp(host, "localhost", strlen("localhost")) == 0);
}

static void send_head(int fd, const char *status, const char *origin, off_t size)
{
    dprintf(fd,
            "HTTP/1.1 %s\r\nContent-Length: %lld\r\nContent-Type: application/octet-stream\r\n"
            "Cache-Control: no-store\r\nConnection: close\r\n",
            status, (long long)size);
    if (origin)
        dprintf(fd,
                "Access-Control-Allow-Origin: %s\r\nAccess-Control-Allow-Methods: GET\r\n"
                "Access-Control-Allow-Private-Network: true\r\n",
                origin);
    dprintf(fd, "\r\n");
}

/* Returns whether the whole file was sent. */
static bool answer(int fd, struct request request, const struct offer *offer)
{
    bool is_get = strcmp(request.method, "GET") == 0;
    struct stat info;
    off_t sent = 0;

    if (!is_loopback_name(request.host) ||
        (request.origin && strcmp(request.origin, offer->origin) != 0)) {
        send_head(fd, "403 Forbidden", NULL, 0);
    } else if (strcmp(request.target, offer->target) != 0 || fstat(offer->fd, &info) != 0) {
        send_head(fd, "404 Not Found", offer->origin, 0);
    } else if (strcmp(request.method, "OPTIONS") == 0) {
        send_head(fd, "200 OK", offer->origin, 0);
    } else if (!is_get && strcmp(request.method, "HEAD") != 0) {
        send_head(fd, "501 Not Implemented", offer->origin, 0);
    } else {
        send_head(fd, "200 OK", offer->origin, info.st_size);
        while (is_get && sent < info.st_size)
            if (sendfile(fd, offer->fd, &sent, (size_t)(info.st_size - sent)) <= 0)
                return false;
        return is_get;
    }
    return false;
}

static void hang_up(struct pollfd *slot)
{
    if (slot->fd >= 0)
        close(slot->fd);
    *slot = (struct pollfd){.fd = -1, .events = POLLIN};
}

/* Returns whether the whole file was sent. */
static bool hear(struct pollfd *slot, struct client *client, const struct offer *offer)
{
    ssize_t size =
        recv(slot->fd, client->text + client->size, MAX_REQUEST_BYTES - client->size, MSG_DONTWAIT);

    client->size += (size_t)MAX_OF(size, 0);
    client->text[client->size] = '\0';

    bool is_whole = strstr(client->text, "\r\n\r\n") != NULL;
    bool sent = is_whole && answer(slot->fd, parse_request(client->text), offer);
    if (is_whole || size <= 0 || client->size == MAX_REQUEST_BYTES)
        hang_up(slot);
    return sent;
}

/* It takes the place of the oldest. */
static bool admit(int listener, struct pollfd *slot, struct client *client)
{
    struct timeval timeout = {.tv_sec = SEND_TIMEOUT_S};
    int fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC);

    if (fd < 0)
        return errno == EAGAIN || errno == ECONNABORTED;
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof timeout);
    hang_up(slot);
    slot->fd = fd;
    client->size = 0;
    return true;
}

bool server_run(const struct server *server, const struct offer *offer, struct error *err)
{
    struct client *clients = mem_alloc(MAX_CLIENTS, sizeof *clients);
    struct pollfd slots[MAX_CLIENTS + 1];
    bool sent = false, working = true;

    signal(SIGPIPE, SIG_IGN);
    for (size_t i = 0; i <= MAX_CLIENTS; i++)
        slots[i] = (struct pollfd){.fd = i < MAX_CLIENTS ? -1 : server->listener, .events = POLLIN};
    for (size_t oldest = 0; working && !sent;) {
        if (poll(slots, ARRAY_LEN(slots), -1) < 0) {
            working = errno == EINTR;
            continue;
        }
        for (size_t i = 0; i < MAX_CLIENTS && !sent; i++)
            sent = slots[i].revents && hear(&slots[i], &clients[i], offer);
        if (!sent && slots[MAX_CLIENTS].revents) {
            working = admit(server->listener, &slots[oldest], &clients[oldest]);
            oldest = (oldest + 1) % MAX_CLIENTS;
        }
    }
    if (!sent)
        error_format_with_errno(err, "cannot serve the trace");
    for (size_t i = 0; i < MAX_CLIENTS; i++)
        hang_up(&slots[i]);
    free(clients);
    return sent;
}
