/* merge: several builds on one timeline, placed by their start times.
 *
 * Each keeps its root, and `root_hosts` says where that ran. The build.* counters are summed. The
 * other counters of one host are joined, as they measure the same machine; those of any host but
 * the earliest build's are named "cpu.user@HOST". Usable cores and memory add up over hosts. The
 * ending is that of the first build that failed. Profiles are joined, and take the longest period.
 */
#pragma once

#include "shared/base/error.h"
#include "shared/model/build.h"

/* Fills a newly initialised build from at least one part, each within shared/model/bounds.h. False
 * if the result is not. The parts are used up, but still the caller's to free. */
bool merge_builds(struct build *parts, size_t count, struct build *merged, struct error *err);
