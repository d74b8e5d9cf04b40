#include "shared/tools/compile_phases.h"

#include "shared/signal_safe/chars.h"
#include "shared/tools/tool.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLED_COMPILERS "cc1 cc1plus cc1obj cc1objplus lto1 clang clang++ cc c++ rustc"
/* Even on an idle machine, a program's wall time is a little more than its CPU time. */
#define LEAST_STRETCH 1.03

/* The later one wins in a stack that has both. */
enum phase {
    PHASE_UNKNOWN,
    PHASE_PARSING,
    PHASE_INSTANTIATING,
    PHASE_GENERATING,
};

/* The start of a function's name. Stripped compilers still export these. */
static const struct {
    const char *function;
    enum phase phase;
} marks[] = {
    {"c_common_parse_file", PHASE_PARSING},
    {"c_parse_file", PHASE_PARSING},
    {"c_parse_final_cleanups", PHASE_PARSING},
    {"instantiate_", PHASE_INSTANTIATING},
    {"tsubst", PHASE_INSTANTIATING},
    {"fn_type_unification", PHASE_INSTANTIATING},
    {"lookup_template_class", PHASE_INSTANTIATING},
    {"symbol_table::finalize_compilation_unit", PHASE_GENERATING},
    {"symbol_table::compile", PHASE_GENERATING},
    {"execute_one_pass", PHASE_GENERATING},
    {"clang::ParseAST", PHASE_PARSING},
    {"clang::Sema::Instantiate", PHASE_INSTANTIATING},
    {"clang::EmitBackendOutput", PHASE_GENERATING},
    {"clang::emitBackendOutput", PHASE_GENERATING},
    {"rustc_interface::", PHASE_PARSING},
    {"rustc_monomorphize::", PHASE_INSTANTIATING},
    {"rustc_codegen_", PHASE_GENERATING},
    {"LLVMRust", PHASE_GENERATING},
};

int64_t timing_cpu_us(const struct program *program, const struct timing *timing)
{
    double wall_us = (double)(program->end_us - program->start_us);
    double cpu_us = (double)program_cpu_us(program);

    if (cpu_us <= 0 || wall_us < cpu_us * LEAST_STRETCH)
        return timing->length_us;
    return (int64_t)((double)timing->length_us * cpu_us / wall_us);
}

const struct timing *timing_find_longest(const struct program *program, enum timing_kind kind)
{
    const struct timing *longest = NULL;

    FOR_EACH_TIMING (timing, program)
        if (timing->kind == kind && (!longest || timing->length_us > longest->length_us))
            longest = timing;
    return longest;
}

struct compile_phases compile_phases_timed(const struct program *program)
{
    struct compile_phases phases = {0};

    FOR_EACH_TIMING (timing, program) {
        int64_t cpu_us = timing->kind == TIMING_PHASE ? timing_cpu_us(program, timing) : 0;

        phases.frontend_us += strcmp(timing->name, PHASE_FRONTEND) == 0 ? cpu_us : 0;
        phases.backend_us += strcmp(timing->name, PHASE_BACKEND) == 0 ? cpu_us : 0;
        phases.templates_us += strcmp(timing->name, PHASE_TEMPLATES) == 0 ? cpu_us : 0;
        phases.headers_us += strcmp(timing->name, PHASE_HEADERS) == 0 ? cpu_us : 0;
    }
    return phases;
}

static enum phase phase_of_frame(const struct frame *frame)
{
    enum phase phase = PHASE_UNKNOWN;

    for (uint32_t i = 0; i < frame->name_count; i++) {
        const char *function = frame->names[i].function + (*frame->names[i].function == '<');

        for (size_t at = 0; at < ARRAY_LEN(marks); at++)
            if (chars_after(function, marks[at].function))
                phase = MAX_OF(phase, marks[at].phase);
    }
    return phase;
}

/* By stack. The caller frees them. */
static uint8_t *find_phases(const struct profile *profile)
{
    uint8_t *of_frame = mem_alloc(profile->frames.count, 1);
    uint8_t *of_stack = mem_alloc(profile->stacks.count, 1);

    for (size_t i = 0; i < profile->frames.count; i++)
        of_frame[i] = (uint8_t)phase_of_frame(&profile->frames.items[i]);
    for (size_t i = 0; i < profile->stacks.count; i++) {
        const struct stack_node *node = &profile->stacks.items[i];

        of_stack[i] =
            (uint8_t)MAX_OF(of_frame[node->frame],
                            node->caller == NO_STACK ? PHASE_UNKNOWN : of_stack[node->caller]);
    }
    free(of_frame);
    return of_stack;
}

/* A stack with no mark is of the compiler's start, or too deep in its parser to reach one. If most
 * have none, the compiler's functions have no names, and nothing is known. */
struct compile_phases compile_phases_sampled(const struct build *build, const struct program *only)
{
    const struct profile *profile = &build->profile;
    uint8_t *phases = find_phases(profile);
    uint32_t last = NO_PROGRAM;
    int64_t ns[PHASE_GENERATING + 1] = {0};
    bool counts = false;

    for (size_t i = 0; i < profile->cpu_samples.count; i++) {
        const struct cpu_sample *sample = &profile->cpu_samples.items[i];
        const struct program *program = &build->programs.items[sample->program];

        if (sample->program != last)
            counts = (!only || program == only) && !program->timings &&
                     words_listed(tool_of_program(program).name, SAMPLED_COMPILERS);
        last = sample->program;
        if (counts)
            ns[sample->stack == NO_STACK ? PHASE_UNKNOWN : phases[sample->stack]] += sample->cpu_ns;
    }
    free(phases);

    int64_t known_front_ns = ns[PHASE_PARSING] + ns[PHASE_INSTANTIATING];
    if (ns[PHASE_UNKNOWN] > known_front_ns + ns[PHASE_GENERATING])
        return (struct compile_phases){0};
    return (struct compile_phases){(ns[PHASE_UNKNOWN] + known_front_ns) / NS_PER_US,
                                   ns[PHASE_GENERATING] / NS_PER_US,
                                   .templates_us = ns[PHASE_INSTANTIATING] / NS_PER_US};
}
