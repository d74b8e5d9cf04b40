/* Maven, Gradle and their like, which do most of a build inside one JVM. */
#include "shared/tools/subject.h"
#include "shared/tools/tool_table.h"

#include <string.h>

enum {
    MOST_GOALS_SHOWN = 3,
};

const struct server gradle_daemon = {
    "a Gradle daemon",
    "pass --no-daemon",
    "org.gradle.launcher.daemon.bootstrap.GradleDaemon",
    .idle_words = "--no-daemon --foreground --stop --status --version -v --help",
    .own_file = "/fileHashes/",
};
const struct server maven_daemon = {
    "a Maven daemon",
    "run mvn in place of mvnd",
    "-Dmvnd.id=",
    .idle_words = "--stop --status --purge --version -v --help",
};

static bool add_goals(struct buffer *out, struct tool_call call)
{
    int count = 0;

    for (const char *goal; count < MOST_GOALS_SHOWN && (goal = tool_take_operand(&call));)
        count += subject_add_word(out, goal);
    return count > 0;
}

/* The JVMs that they fork have a class path and temporary files for a command. */
static enum title add_fork_title(struct buffer *out, const struct untitled_step *step)
{
    static const struct {
        const char *mark, *title;
    } forks[] = {
        {"surefirebooter", "surefire tests"},
        {"surefire.booter.ForkedBooter", "surefire tests"},
        {"Gradle Test Executor", "gradle tests"},
        {"Gradle Worker Daemon", "gradle worker"},
        {"KotlinCompileDaemon", "kotlin daemon"},
    };

    for (size_t i = 0; i < ARRAY_LEN(forks); i++) {
        if (memmem(step->command->argv, program_argv_size(step->command), forks[i].mark,
                   strlen(forks[i].mark))) {
            buffer_add(out, forks[i].title);
            return TITLE_OF_WORKER;
        }
    }
    return TITLE_NONE;
}

const struct toolchain jvm_toolchain = {.add_subject = add_goals, .add_title = add_fork_title};
