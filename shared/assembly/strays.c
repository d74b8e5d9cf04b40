#include "shared/assembly/strays.h"

#include "shared/assembly/command.h"
#include "shared/assembly/processes.h"

#include <string.h>

enum {
    MAX_STRAYS = 1024
};

/* NO_PROCESS if the index is past the end. */
static uint32_t take_stray(struct live *parent, size_t index)
{
    if (index >= parent->strays.count)
        return NO_PROCESS;

    struct stray *strays = parent->strays.items;
    uint32_t process = strays[index].process;
    memmove(strays + index, strays + index + 1, (--parent->strays.count - index) * sizeof *strays);
    return process;
}

static uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

void strays_note_shell(struct assembly *assembly, uint32_t process,
                       const struct command_text *command)
{
    uint32_t parent = process_at(assembly, process)->parent;
    struct live *live = parent == NO_PROCESS ? NULL : process_at(assembly, parent)->live;
    const char *string = command_shell_string(command);

    if (!string || !live || live->silent)
        return;
    if (live->strays.count >= MAX_STRAYS)
        take_stray(live, 0);
    *ARRAY_PUSH(&live->strays) = (struct stray){process, true, hash_text(string)};
}

void strays_note_call(struct live *parent, uint64_t token, const char *command, int64_t begun_us)
{
    if (parent->shell_calls.count < MAX_STRAYS)
        *ARRAY_PUSH(&parent->shell_calls) =
            (struct shell_call){token, hash_text(command), begun_us};
}

/* The first shell to have reported since the call, with its command if there is one. */
static uint32_t take_shell(const struct assembly *assembly, struct live *parent,
                           const struct shell_call *call)
{
    size_t chosen = parent->strays.count;

    for (size_t i = 0; i < parent->strays.count; i++) {
        const struct stray *stray = &parent->strays.items[i];
        const struct live *shell = process_at(assembly, stray->process)->live;
        bool same_command = stray->command_hash == call->command_hash;

        if (!stray->is_shell || !shell || shell->last_seen_us < call->begun_us)
            continue;
        if (same_command || chosen == parent->strays.count)
            chosen = i;
        if (same_command && shell->exited)
            break;
    }
    return take_stray(parent, chosen);
}

uint32_t strays_take_shell(const struct assembly *assembly, struct live *parent, uint64_t token,
                           int64_t *begun_us)
{
    for (size_t i = parent->shell_calls.count; i-- > 0;) {
        struct shell_call call = parent->shell_calls.items[i];

        if (call.token == token) {
            parent->shell_calls.items[i] = parent->shell_calls.items[--parent->shell_calls.count];
            *begun_us = call.begun_us;
            return take_shell(assembly, parent, &call);
        }
    }
    return NO_PROCESS;
}

uint32_t strays_take_foreign(const struct assembly *assembly, struct live *parent)
{
    size_t chosen = parent->strays.count;

    for (size_t i = parent->strays.count; i-- > 0;) {
        const struct live *child = process_at(assembly, parent->strays.items[i].process)->live;

        if (!parent->strays.items[i].is_shell && child &&
            (chosen == parent->strays.count || child->exited || child->gone))
            chosen = i;
    }
    return take_stray(parent, chosen);
}

void strays_forget(struct live *parent, uint32_t child)
{
    for (size_t i = parent->strays.count; i-- > 0;)
        if (parent->strays.items[i].process == child)
            take_stray(parent, i);
}
