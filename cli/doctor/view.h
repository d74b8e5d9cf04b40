/* view: a diagnosis for people and for scripts. */
#pragma once

#include "cli/doctor/diagnosis.h"

#include <stdio.h>

void diagnosis_print_text(FILE *out, const struct diagnosis *diagnosis);
void diagnosis_print_json(FILE *out, const struct diagnosis *diagnosis);
