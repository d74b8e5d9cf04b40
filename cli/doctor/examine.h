/* examine: runs the doctor's trials and checks. */
#pragma once

#include "cli/doctor/diagnosis.h"

/* Leaves no file or process behind, even when a signal ends this process meanwhile. Free the result
 * with diagnosis_free. */
void examine_machine(struct diagnosis *diagnosis);
