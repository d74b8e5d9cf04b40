#include "shared/assembly/unpaired.h"

#include "shared/assembly/command.h"
#include "shared/assembly/processes.h"

#include <string.h>

enum {
    MAX_UNPAIRED = 1024
};

/* NO_PROCESS if the index is past the end. */
static uint32_t take_child(struct account *parent, size_t index)
{
    if (index >= parent->unpaired.count)
        return NO_PROCESS;

    struct unpaired_child *unpaired = parent->unpaired.items;
    uint32_t process = unpaired[index].process;
    memmove(unpaired + index, unpaired + index + 1,
            (--parent->unpaired.count - index) * sizeof *unpaired);
    return process;
}

void unpaired_note_shell(struct assembly *assembly, uint32_t process,
                         const struct command_text *command)
{
    uint32_t parent = process_at(assembly, process)->parent;
    struct account *account = process_account(assembly, parent);
    const char *string = command_shell_string(command);

    if (!string || !account || account->silent)
        return;
    if (account->unpaired.count >= MAX_UNPAIRED)
        take_child(account, 0);
    *ARRAY_PUSH(&account->unpaired) = (struct unpaired_child){process, true, hash_text(string)};
}

void unpaired_note_call(struct account *parent, uint64_t token, const char *command,
                        int64_t begun_us)
{
    if (parent->shell_calls.count < MAX_UNPAIRED)
        *ARRAY_PUSH(&parent->shell_calls) =
            (struct shell_call){token, hash_text(command), begun_us};
}

/* The first shell to have reported since the call, with its command if there is one. */
static uint32_t take_shell(const struct assembly *assembly, struct account *parent,
                           const struct shell_call *call)
{
    size_t chosen = parent->unpaired.count;

    for (size_t i = 0; i < parent->unpaired.count; i++) {
        const struct unpaired_child *candidate = &parent->unpaired.items[i];
        const struct account *shell = process_account(assembly, candidate->process);
        bool same_command = candidate->command_hash == call->command_hash;

        if (!candidate->is_shell || !shell || shell->last_seen_us < call->begun_us)
            continue;
        if (same_command || chosen == parent->unpaired.count)
            chosen = i;
        if (same_command && shell->exited)
            break;
    }
    return take_child(parent, chosen);
}

uint32_t unpaired_take_shell(const struct assembly *assembly, struct account *parent,
                             uint64_t token, int64_t *begun_us)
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

uint32_t unpaired_take_foreign(const struct assembly *assembly, struct account *parent)
{
    size_t chosen = parent->unpaired.count;

    for (size_t i = parent->unpaired.count; i-- > 0;) {
        const struct account *child = process_account(assembly, parent->unpaired.items[i].process);

        if (!parent->unpaired.items[i].is_shell && child &&
            (chosen == parent->unpaired.count || child->exited || child->gone))
            chosen = i;
    }
    return take_child(parent, chosen);
}

void unpaired_forget(struct account *parent, uint32_t child)
{
    for (size_t i = parent->unpaired.count; i-- > 0;)
        if (parent->unpaired.items[i].process == child)
            take_child(parent, i);
}
