/* stand_in: how the probe calls proctrace to trace an automatic root that cannot trace itself.
 *
 * The stand-in takes the process that the command would have had, and runs the command as its
 * child. Its arguments are its name, a mode, the command's path, and the command's own. */
#pragma once

#define STAND_IN_NAME "proctrace-auto"
#define STAND_IN_BEGINS "begin"
/* The process is a root already, and its ticket is in the environment. */
#define STAND_IN_CONTINUES "continue"

enum {
    STAND_IN_WORDS = 3
};
