/* sections: the parts of the report, in reading order. Each adds facts, tables, findings or caveats
 * to the answer, and so is in every format. A new one is a file in sections/ and a line here. */
#pragma once

#include "cli/answers/answer.h"
#include "cli/answers/report/report.h"

#define REPORT_SECTIONS(SECTION)   \
    SECTION(section_totals)        \
    SECTION(section_since)         \
    SECTION(section_causes)        \
    SECTION(section_findings)      \
    SECTION(section_warnings)      \
    SECTION(section_invocations)   \
    SECTION(section_counters)      \
    SECTION(section_steps)         \
    SECTION(section_schedulers)    \
    SECTION(section_programs)      \
    SECTION(section_critical_path) \
    SECTION(section_memory_peak)   \
    SECTION(section_costly_files)  \
    SECTION(section_compiler)      \
    SECTION(section_hot_functions) \
    SECTION(section_allocators)    \
    SECTION(section_caveats)

typedef void report_section(struct answer *answer, struct report *report);

#define DECLARE_SECTION(name) report_section name;
REPORT_SECTIONS(DECLARE_SECTION)
