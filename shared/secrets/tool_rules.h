/* tool_rules: passwords that only the tool of a command gives away, as in `mysql -p`. */
#pragma once

#include "shared/secrets/secret_cursor.h"

/* Whether the name is an option that holds a password of the current tool. */
bool tool_rules_is_password_option(const struct secret_cursor *cursor);
const char *tool_rules_judge(struct secret_cursor *cursor, struct secret_span value,
                             const char *next);
/* mysql -pVALUE */
const char *tool_rules_attached(struct secret_cursor *cursor);
/* Makes the name the current tool, if it is one that takes passwords. */
void tool_rules_note_tool(struct secret_cursor *cursor);
/* echo VALUE | docker login --password-stdin */
void tool_rules_input(struct secret_cursor *cursor);
/* ANY-CLIENT -u USER -p VALUE. A port, an address or a file is no password. */
const char *tool_rules_user_and_password(struct secret_cursor *cursor);
