#include "cli/doctor/diagnosis.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void verdict_add(struct verdict *verdict, enum health health, const char *mend, const char *format,
                 ...)
{
    struct note note = {.mend = mend};
    va_list args;

    if (health == HEALTH_OK && verdict->health != HEALTH_OK)
        return;
    va_start(args, format);
    int length = vasprintf(&note.message, format, args);
    va_end(args);
    if (length < 0)
        mem_exhausted();
    *ARRAY_PUSH(&verdict->notes) = note;
    verdict->health = MAX_OF(verdict->health, health);
}

void diagnosis_free(struct diagnosis *diagnosis)
{
    for (size_t i = 0; i < diagnosis->verdicts.count; i++) {
        struct verdict *verdict = &diagnosis->verdicts.items[i];

        for (size_t note = 0; note < verdict->notes.count; note++)
            free(verdict->notes.items[note].message);
        free(verdict->notes.items);
    }
    free(diagnosis->verdicts.items);
}
