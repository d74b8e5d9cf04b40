/* session: the start of a trace, for the launcher and for an automatic root alike.
 * Never allocates. */
#pragma once

#include "shared/base/error.h"
#include "shared/journal/record.h"
#include "shared/signal_safe/ticket.h"

#include <limits.h>

struct session_settings {
    const char *tool;   /* names the journal */
    const char *output; /* absolute; NULL for PLACE_AUTOMATIC */
    enum placement placement;
    const char *metadata; /* "K:V,K:V", or NULL */
    int64_t interval_ns;
    uint32_t ticket_flags;
    struct ticket_profile profile;
    struct record_keep keep;
    int64_t detail_limit_bytes;
};

struct session {
    struct session_settings settings;
    char journal[PATH_MAX];
    int fd; /* the caller's to close */
    int64_t start_time_ns;
    bool in_own_folder;
    struct error folder_problem; /* why PROCTRACE_DIR was passed over; empty if it was not */
};

/* Makes an empty journal, in the first folder that takes it. */
bool session_create(struct session *session, const struct session_settings *settings,
                    struct error *err);
struct ticket session_ticket(const struct session *session, struct record_process root);
/* Makes the calling process the root, and gives the build's ticket. */
bool session_begin(const struct session *session, char ticket[TICKET_MAX_SIZE], struct error *err);
/* Removes a journal that nothing will be made of. */
void session_abandon(const struct session *session);

/* The calling process, as a record names it. */
struct record_origin session_origin(void);
/* Appends a record that is a body alone. */
void session_record(int journal_fd, enum record_type type, const void *body, size_t size);
/* Appends a record that is one text. */
void session_note(int journal_fd, enum record_type type, const char *text);
/* Puts a warning in the trace. */
void session_warn(int journal_fd, const char *text);
/* Differs between machines and between boots; empty if unknown. */
void session_boot_id(char *text, size_t size);
