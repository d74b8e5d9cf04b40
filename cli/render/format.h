/* format: what a command can write. Each is a bit, so that a command can offer a set of them. */
#pragma once

enum format {
    FORMAT_TEXT = 1 << 0,
    FORMAT_JSON = 1 << 1,
    FORMAT_MARKDOWN = 1 << 2,
    FORMAT_HTML = 1 << 3,
    FORMAT_OTLP = 1 << 4,
    FORMAT_CSV = 1 << 5,
    FORMAT_COMPILE_COMMANDS = 1 << 6,
};
