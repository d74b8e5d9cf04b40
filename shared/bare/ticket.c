#include "shared/bare/ticket.h"

#include "shared/bare/chars.h"

enum field {
    FIELD_ROOT_PID,
    FIELD_ROOT_PID_SPACE,
    FIELD_FLAGS,
    FIELD_INTERVAL,
    FIELD_START_TIME,
    FIELD_ROOT_SESSION,
    FIELD_COUNT,
};

bool ticket_parse(const char *text, struct ticket *ticket)
{
    int64_t fields[FIELD_COUNT] = {0};

    for (int i = 0; *text != '/'; i++) {
        int64_t number = chars_take_number(&text);

        if (number < 0 || *text++ != ':')
            return false;
        if (i < FIELD_COUNT)
            fields[i] = number;
    }
    *ticket = (struct ticket){
        .root_pid = (int32_t)fields[FIELD_ROOT_PID],
        .root_pid_space = (uint32_t)fields[FIELD_ROOT_PID_SPACE],
        .flags = (uint32_t)fields[FIELD_FLAGS],
        .interval_ns = fields[FIELD_INTERVAL],
        .start_time_ns = fields[FIELD_START_TIME],
        .root_session = (int32_t)fields[FIELD_ROOT_SESSION],
        .journal = text,
    };
    return ticket->interval_ns > 0;
}

bool ticket_format(const struct ticket *ticket, char text[TICKET_MAX_SIZE])
{
    const int64_t fields[FIELD_COUNT] = {
        [FIELD_ROOT_PID] = ticket->root_pid,
        [FIELD_ROOT_PID_SPACE] = ticket->root_pid_space,
        [FIELD_FLAGS] = ticket->flags,
        [FIELD_INTERVAL] = ticket->interval_ns,
        [FIELD_START_TIME] = ticket->start_time_ns,
        [FIELD_ROOT_SESSION] = ticket->root_session,
    };
    struct chars out = chars_in(text, TICKET_MAX_SIZE);

    for (int i = 0; i < FIELD_COUNT; i++) {
        chars_add_number(&out, (uint64_t)fields[i]);
        chars_add(&out, ":");
    }
    chars_add(&out, ticket->journal);
    return !out.overflowed;
}
