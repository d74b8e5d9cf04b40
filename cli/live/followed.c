#include "cli/live/followed.h"

#include "shared/base/path.h"
#include "shared/secrets/secrets.h"
#include "shared/session/folder.h"
#include "shared/session/recovery.h"
#include "shared/tools/naming.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_running(int fd)
{
    struct stat info;

    return fstat(fd, &info) == 0 && S_ISREG(info.st_mode) && info.st_uid == geteuid() &&
           info.st_nlink > 0 && recovery_build_is_live(fd);
}

static bool is_followed(const struct followed *followed, const char *journal)
{
    struct stat info, other;

    for (size_t i = 0; i < followed->builds.count; i++)
        if (stat(journal, &info) == 0 && fstat(followed->builds.items[i]->fd, &other) == 0 &&
            info.st_ino == other.st_ino && info.st_dev == other.st_dev)
            return true;
    return false;
}

/* Takes over `journal`. */
static void follow(struct followed *followed, char *journal)
{
    int fd = is_followed(followed, journal)
                 ? -1
                 : open(journal, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

    if (fd >= 0 && is_running(fd)) {
        struct followed_build *build = mem_alloc(1, sizeof *build);

        *build = (struct followed_build){journal, fd, .assembly = assemble_open(fd, journal)};
        *ARRAY_PUSH(&followed->builds) = build;
        return;
    }
    if (fd >= 0)
        close(fd);
    free(journal);
}

static void follow_folder(struct followed *followed, const char *folder)
{
    DIR *entries = opendir(folder);

    if (!entries)
        return;
    for (const struct dirent *entry; (entry = readdir(entries));)
        if (path_has_suffix(entry->d_name, JOURNAL_SUFFIX))
            follow(followed, mem_printf("%s/%s", folder, entry->d_name));
    closedir(entries);
}

static bool update_build(struct followed_build *build)
{
    struct build *living = &build->running.build;

    if (!is_running(build->fd) || !assemble_feed(build->assembly, NULL, &(struct error){0}))
        return false;
    running_update(&build->running, build->assembly);
    secrets_mask_build(living, environ);
    naming_name_programs(living);
    /* Until its first exec, a launched root has only its tool's name. */
    if (!build->has_sought_last_run && living->programs.count > 0 &&
        living->programs.items[0].cwd) {
        build->last_run = last_run_find(living, build->running.output, build->journal);
        build->has_sought_last_run = true;
    }
    return true;
}

static void drop(struct followed_build *build)
{
    running_free(&build->running);
    assemble_close(build->assembly);
    close(build->fd);
    free(build->journal);
    free(build);
}

void followed_update(struct followed *followed)
{
    char folder[PATH_MAX];
    size_t kept = 0;

    for (enum folder_choice choice = 0; choice < FOLDER_CHOICES; choice++)
        if (folder_is_in_use(choice, folder))
            follow_folder(followed, folder);
    for (size_t i = 0; i < followed->builds.count; i++) {
        if (update_build(followed->builds.items[i]))
            followed->builds.items[kept++] = followed->builds.items[i];
        else
            drop(followed->builds.items[i]);
    }
    followed->builds.count = kept;
}

void followed_free(struct followed *followed)
{
    for (size_t i = 0; i < followed->builds.count; i++)
        drop(followed->builds.items[i]);
    free((void *)followed->builds.items);
}
