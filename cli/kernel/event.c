/* The CTF reader's library has this file too, so it calls nothing but libc. */
#include "cli/kernel/event.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct known_event {
    const char *name;
    size_t length;
    enum kernel_event_kind kind;
    enum span_class span_class;
};

#define NAME(text) text, sizeof(text) - 1

static const struct known_event whole_names[] = {
    {NAME("sched_switch"), KERNEL_SWITCH, SPAN_RUNNING},
    {NAME("exit_syscall"), KERNEL_SPAN_END, SPAN_SYSTEM_CALL},
    {NAME("irq_handler_entry"), KERNEL_SPAN_BEGIN, SPAN_HARD_IRQ},
    {NAME("irq_handler_exit"), KERNEL_SPAN_END, SPAN_HARD_IRQ},
    {NAME("softirq_entry"), KERNEL_SPAN_BEGIN, SPAN_SOFT_IRQ},
    {NAME("softirq_exit"), KERNEL_SPAN_END, SPAN_SOFT_IRQ},
    {NAME("irq_softirq_entry"), KERNEL_SPAN_BEGIN, SPAN_SOFT_IRQ},
    {NAME("irq_softirq_exit"), KERNEL_SPAN_END, SPAN_SOFT_IRQ},
    {NAME("erlang:process_scheduled"), KERNEL_SPAN_BEGIN, SPAN_ERLANG_PROCESS},
    {NAME("erlang:process_unscheduled"), KERNEL_SPAN_END, SPAN_ERLANG_PROCESS},
    {NAME("erlang:begin_port_tasks"), KERNEL_SPAN_BEGIN, SPAN_PORT},
    {NAME("erlang:end_port_tasks"), KERNEL_SPAN_END, SPAN_PORT},
    {NAME("sched_process_fork"), KERNEL_FORK, SPAN_RUNNING},
    {NAME("sched_process_exec"), KERNEL_EXEC, SPAN_RUNNING},
    {NAME("sched_process_exit"), KERNEL_EXIT, SPAN_RUNNING},
    {NAME("lttng_statedump_process_state"), KERNEL_THREAD_STATE, SPAN_RUNNING},
};

static const struct known_event prefixes[] = {
    {NAME("syscall_entry_"), KERNEL_SPAN_BEGIN, SPAN_SYSTEM_CALL},
    {NAME("syscall_exit_"), KERNEL_SPAN_END, SPAN_SYSTEM_CALL},
    {NAME("sys_"), KERNEL_SPAN_BEGIN, SPAN_SYSTEM_CALL},
    {NAME("compat_syscall_entry_"), KERNEL_SPAN_BEGIN, SPAN_SYSTEM_CALL},
    {NAME("compat_syscall_exit_"), KERNEL_SPAN_END, SPAN_SYSTEM_CALL},
    {NAME("compat_sys_"), KERNEL_SPAN_BEGIN, SPAN_SYSTEM_CALL},
};

enum kernel_event_kind kernel_event_classify(const char *name, size_t length,
                                             enum span_class *span_class, const char **text)
{
    *span_class = SPAN_RUNNING;
    *text = "";
    for (size_t i = 0; i < ARRAY_LEN(whole_names); i++) {
        const struct known_event *known = &whole_names[i];

        if (length == known->length && memcmp(name, known->name, length) == 0) {
            *span_class = known->span_class;
            return known->kind;
        }
    }
    for (size_t i = 0; i < ARRAY_LEN(prefixes); i++) {
        const struct known_event *known = &prefixes[i];

        if (length >= known->length && memcmp(name, known->name, known->length) == 0) {
            *span_class = known->span_class;
            *text = name + known->length;
            return known->kind;
        }
    }
    return KERNEL_OTHER;
}

static void add_count(struct error *warning, const char *verb, uint64_t count, const char *noun)
{
    size_t used = strlen(warning->message);

    if (count > 0)
        snprintf(warning->message + used, sizeof warning->message - used, "%s%s %" PRIu64 " %s%s",
                 used ? "; " : "", verb, count, noun, count == 1 ? "" : "s");
}

bool kernel_input_warning(const struct kernel_input_facts *facts, struct error *warning)
{
    *warning->message = '\0';
    add_count(warning, "the tracer lost", facts->lost_events, "event");
    add_count(warning, "the tracer lost", facts->lost_packets, "packet");
    add_count(warning, "skipped", facts->skipped_lines, "unreadable line");
    if (facts->skipped_lines > 0) {
        size_t used = strlen(warning->message);

        snprintf(warning->message + used, sizeof warning->message - used, " (%sline %" PRIu64 ")",
                 facts->skipped_lines > 1 ? "the first is " : "", facts->first_skipped_line);
    }
    return *warning->message != '\0';
}
