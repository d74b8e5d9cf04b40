/* ending: sees the process end, by any road that leads through libc. */
#pragma once

/* Registers the exit handlers. */
void ending_watch(void);
/* For a process that is about to exit with `code`. */
void ending_note_exit(int code);
