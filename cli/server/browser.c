#include "cli/server/browser.h"

#include "shared/base/memory.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The link takes the place of a word "%s", or else comes last. A browser that outlives us must not
 * hold our pipes or get our Ctrl-C. */
static bool start(char *command, char *link)
{
    char **words = mem_alloc(strlen(command) + 2, sizeof *words);
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    size_t count = 0;
    pid_t pid;

    for (char *word; (word = strsep(&command, " "));)
        if (*word)
            words[count++] = strcmp(word, "%s") == 0 ? link : word;
    words[count] = link;
    for (size_t i = 0; i < count; i++)
        if (words[i] == link)
            words[count] = NULL;
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    bool started =
        count > 0 && posix_spawnp(&pid, words[0], &actions, &attributes, words, environ) == 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    free(words);
    return started;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value ? value : "";
}

bool browser_open(const char *link)
{
    bool has_desktop = *variable("DISPLAY") || *variable("WAYLAND_DISPLAY");
    char *commands = mem_printf("%s:%s", variable("BROWSER"), has_desktop ? "xdg-open" : "");
    char *word = mem_strdup(link);
    bool started = false;

    for (char *rest = commands, *command; !started && (command = strsep(&rest, ":"));)
        started = start(command, word);
    free(commands);
    free(word);
    return started;
}
