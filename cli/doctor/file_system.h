/* file_system: what kind of storage a folder is on. */
#pragma once

#include "shared/base/common.h"

struct file_system {
    const char *name;   /* NULL unless it is remote or in memory */
    bool is_remote;     /* each call goes to a server, or to a process as with FUSE */
    int64_t free_bytes; /* as df counts them; may be UNMEASURED */
};

struct file_system file_system_of(const char *path);
