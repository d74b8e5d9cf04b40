/* debuginfod: downloads from the servers in DEBUGINFOD_URLS. Nothing else uses the network. */
#pragma once

#define DEBUGINFOD_LIBRARY "libdebuginfod.so.1"

/* `kind` is "debuginfo" or "executable". Gives the path in the user's cache, or NULL. Free it. */
char *debuginfod_fetch(const char *kind, const char *build_id);
