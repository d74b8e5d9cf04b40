/* browser: shows a link in the user's web browser. */
#pragma once

#include "shared/base/common.h"

/* Tries each command in BROWSER, then xdg-open if there is a desktop. It does not wait. False if
 * none could be started. */
bool browser_open(const char *link);
