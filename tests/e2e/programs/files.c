/* usage: files FUNCTION PATH [NEW]. Reads or writes PATH through that function of libc. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int __open_2(const char *path, int flags);
int __openat64_2(int folder, const char *path, int flags);

#define CALL(name, succeeded)         \
    if (strcmp(function, #name) == 0) \
    return !(succeeded)

static int call_open(const char *function, char *path)
{
    int folder = open(".", O_RDONLY | O_DIRECTORY);

    CALL(open, open(path, O_RDONLY) >= 0);
    CALL(open64, open64(path, O_RDONLY) >= 0);
    CALL(openat, openat(folder, path, O_RDONLY) >= 0);
    CALL(openat64, openat64(folder, path, O_RDONLY) >= 0);
    CALL(__open_2, __open_2(path, O_RDONLY) >= 0);
    CALL(__openat64_2, __openat64_2(folder, path, O_RDONLY) >= 0);
    CALL(fopen, fopen(path, "r"));
    CALL(fopen64, fopen64(path, "rb"));
    CALL(freopen, freopen(path, "r", stdin));
    CALL(creat, creat(path, 0600) >= 0);
    CALL(fopen_w, fopen(path, "w+"));
    CALL(openat_w, openat(folder, path, O_RDWR | O_CREAT | O_TRUNC, 0600) >= 0);
    return 2;
}

static int make_then_name(const char *function, char *pattern, const char *path)
{
    char link_path[32];

    CALL(rename, mkstemp(pattern) >= 0 && rename(pattern, path) == 0);
    CALL(renameat, mkstemps(pattern, 0) >= 0 && renameat(AT_FDCWD, pattern, AT_FDCWD, path) == 0);
    CALL(renameat2,
         mkostemp64(pattern, 0) >= 0 && renameat2(AT_FDCWD, pattern, AT_FDCWD, path, 0) == 0);
    snprintf(link_path, sizeof link_path, "/proc/self/fd/%d",
             open(".", O_TMPFILE | O_WRONLY, 0600));
    CALL(linkat, linkat(AT_FDCWD, link_path, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0);
    return 2;
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    return argc == 3 ? call_open(argv[1], argv[2]) : make_then_name(argv[1], argv[2], argv[3]);
}
