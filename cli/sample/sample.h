/* sample: samples the machine's counters into a trace of their own, beside any build. */
#pragma once

#include "shared/base/error.h"

struct sample_settings {
    const char *output;
    const char *metadata; /* "K:V,K:V" */
    const char *proc_dir;
    int64_t interval_ns;
    int32_t pid; /* whose tree's descriptors are counted; 0 for none */
};

/* Runs until SIGINT, SIGTERM or SIGHUP, which it leaves blocked, or until a write fails. */
bool sample_until_signal(const struct sample_settings *settings, struct error *err);
