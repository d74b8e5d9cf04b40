#include "cli/doctor/file_system.h"

#include <sys/vfs.h>

/* By statfs's f_type. Older headers lack several of the numbers. */
static const struct {
    uint32_t magic;
    bool is_remote; /* else in memory */
    const char *name;
} kinds[] = {
    {0x01021994, false, "tmpfs"}, {0x858458f6, false, "ramfs"}, {0x00006969, true, "NFS"},
    {0xff534d42, true, "SMB"},    {0xfe534d42, true, "SMB"},    {0x01021997, true, "9p"},
    {0x00c36400, true, "Ceph"},   {0x5346414f, true, "AFS"},    {0x0bd00bd0, true, "Lustre"},
    {0x65735546, true, "FUSE"},
};

struct file_system file_system_of(const char *path)
{
    struct file_system system = {.free_bytes = UNMEASURED};
    struct statfs disk;

    if (statfs(path, &disk) != 0)
        return system;
    if (disk.f_blocks > 0)
        system.free_bytes = (int64_t)(disk.f_bavail * (uint64_t)disk.f_frsize);
    for (size_t i = 0; i < ARRAY_LEN(kinds); i++) {
        if (kinds[i].magic == (uint32_t)disk.f_type) {
            system.name = kinds[i].name;
            system.is_remote = kinds[i].is_remote;
        }
    }
    return system;
}
