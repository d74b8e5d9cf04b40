#include "preload/probe/make_rule.h"

#include "preload/probe/file_id.h"
#include "preload/probe/recorder.h"
#include "preload/probe/state.h"
#include "shared/journal/file_list.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/sys.h"

struct rule_draft {
    struct draft draft;
    struct listed_file file, last;
};

/* Returns whether it was added. A member of an archive, as in lib.a(x.o), is no file. */
static bool add_file(struct rule_draft *rule, const struct make_file *address)
{
    const struct make_file *file = make_file_at(address);
    const char *name = file ? make_text_at(file->name) : NULL;
    struct chars path = chars_in(rule->file.path, sizeof rule->file.path);
    uint8_t entry[FILE_LIST_ENTRY_ROOM];
    struct stat info = {0};

    if (!name)
        return false;
    chars_add(&path, name);
    rule->file.facts = (struct record_file){0};
    if (SYS(newfstatat, AT_FDCWD, name, &info) == 0)
        rule->file.facts = file_id_describe(
            file_id_is_changed(&info) ? file_id_of(AT_FDCWD, name, &info) : 0, FILE_READ, &info);
    if (path.overflowed || (!rule->file.facts.inode && strchr(name, '(')))
        return false;
    path.text[fingerprints_mask(probe.preload.secrets, path.text, path.length)] = '\0';
    draft_add(&rule->draft, entry, file_list_put(entry, &rule->last, &rule->file));
    return true;
}

void make_rule_send(const struct make_file *target, int32_t child, bool with_inputs)
{
    struct record_rule body = {.child_pid = child};
    struct rule_draft rule = {0};

    if (!(probe.ticket.flags & TICKET_FILES))
        return;
    recorder_begin(&rule.draft, RECORD_RULE, &body, sizeof body);
    for (const struct make_prerequisite *at = target->prerequisites;
         with_inputs && make_prerequisite_at(at); at = at->next)
        if (!make_only_orders(at))
            add_file(&rule, at->file);
    body.output_count = add_file(&rule, target);
    for (const struct make_prerequisite *at = target->also_made; make_prerequisite_at(at);
         at = at->next)
        body.output_count += add_file(&rule, at->file);
    memcpy(rule.draft.bytes + sizeof(struct record_header), &body, sizeof body);
    if (make_memory_failed())
        draft_discard(&rule.draft);
    else
        recorder_send(&rule.draft);
}
