/* A document in GitHub's Markdown. */
#include "cli/render/document/style.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#define ZERO_WIDTH_SPACE "&#8203;"
#define FENCE "```\n"

enum {
    MAX_BYTES = 60000, /* a pull-request comment holds 65,536 characters */
    MAX_CELL_WIDTH = 160,
    MAX_TEXT_WIDTH = 2000,
};

static bool is_word(char byte)
{
    return isalnum((unsigned char)byte);
}

static bool starts_emoji(const char *at)
{
    size_t length = *at == ':' ? strspn(at + 1, "abcdefghijklmnopqrstuvwxyz0123456789_+-") : 0;

    return length > 0 && at[1 + length] == ':' && strspn(at + 1, "0123456789") != 2;
}

/* Mentions, issue numbers, bare addresses and :emoji: are found after backslashes have been read,
 * so only a character in between stops them. */
static bool starts_link(const char *start, const char *at)
{
    return *at == '@' || starts_emoji(at) || (*at == '#' && isdigit((unsigned char)at[1])) ||
           strncmp(at, "://", 3) == 0 || (at - start >= 2 && strncasecmp(at - 2, "www.", 4) == 0);
}

static bool is_markup(const char *start, const char *at, bool starts_block)
{
    if (*at == '_')
        return at == start || !is_word(at[-1]) || !is_word(at[1]);
    if (strchr("\\`*[]|~#$", *at))
        return true;
    if (!starts_block)
        return false;
    if (at == start)
        return strchr("+-=", *at) != NULL;
    return (*at == '.' || *at == ')') && (at[1] == ' ' || !at[1]) &&
           start + strspn(start, "0123456789") == at;
}

static void add_escaped(struct buffer *out, const char *text, bool is_cell)
{
    struct buffer cut = {0};

    width_add_cut(&cut, text + strspn(text, " "), is_cell ? MAX_CELL_WIDTH : MAX_TEXT_WIDTH);

    const char *start = buffer_text(&cut);
    for (const char *at = start; *at; at++) {
        if (is_markup(start, at, !is_cell))
            buffer_add_char(out, '\\');
        if (*at == '<' || *at == '>' || *at == '&')
            buffer_add(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else
            buffer_add_char(out, *at);
        if (starts_link(start, at))
            buffer_add(out, ZERO_WIDTH_SPACE);
    }
    buffer_free(&cut);
}

static void add_row(struct buffer *out, const struct document *document, size_t first)
{
    for (size_t i = 0; i < document->is_number.count; i++) {
        buffer_add(out, "| ");
        add_escaped(out, document->texts.items[first + i], true);
        buffer_add_char(out, ' ');
    }
    buffer_add_char(out, '|');
    if (first > 0)
        return;
    buffer_add(out, "\n|");
    for (size_t i = 0; i < document->is_number.count; i++)
        buffer_add(out, document->is_number.items[i] ? "--:|" : "---|");
}

static void add_line(struct buffer *out, const struct document *document, size_t index)
{
    const char *text = document->texts.items[index];

    if (document->passage == PASSAGE_TABLE) {
        add_row(out, document, index);
    } else if (document->passage == PASSAGE_LINES) {
        /* Indented this far, backticks cannot end the fence. */
        if (text[strspn(text, " ")] == '`')
            buffer_add(out, "    ");
        width_add_cut(out, text, MAX_TEXT_WIDTH);
    } else {
        if (document->passage == PASSAGE_HEADING)
            buffer_add(out, "### ");
        if (document->passage == PASSAGE_LIST)
            buffer_printf(out, "%zu. ", index + 1);
        add_escaped(out, text, false);
    }
    buffer_add_char(out, '\n');
}

static void write_passage(struct document *document)
{
    size_t stride = MAX_OF(document->is_number.count, 1);
    const char *fence = document->passage == PASSAGE_LINES ? FENCE : "";
    struct buffer text = {0};
    size_t fitting = 0;

    if (document->written > MAX_BYTES)
        return;
    buffer_printf(&text, "%s%s", document->previous == PASSAGE_NONE ? "" : "\n", fence);
    for (size_t i = 0; i < document->texts.count; i += stride) {
        add_line(&text, document, i);
        if (document->written + text.size > MAX_BYTES)
            break;
        fitting = text.size;
    }
    document->written += text.size;
    buffer_truncate(&text, fitting);
    file_writer_printf(document->screen.out, "%s%s", buffer_text(&text), fitting > 0 ? fence : "");
    buffer_free(&text);
}

static void end(struct document *document)
{
    if (document->written > MAX_BYTES)
        file_writer_add(document->screen.out,
                        "\n*Cut short to fit a comment. The other formats have the rest.*\n");
}

const struct document_style document_as_markdown = {.write_passage = write_passage, .end = end};
