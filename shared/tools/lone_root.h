/* lone_root: whether an automatic root that started no process is worth a trace. */
#pragma once

#include "shared/model/build.h"

/* True for tools that do their work in one process, as in `pytest` or `pip install`. */
bool lone_root_did_work(const struct build *build);
