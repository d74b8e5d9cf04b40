/* A document as a plain page, with no script and no use of the network. */
#include "cli/render/document/style.h"

#include <string.h>

static const char style_sheet[] =
    ":root{color-scheme:light dark}"
    "body{font:15px/1.5 system-ui,sans-serif;max-width:64rem;margin:2rem auto;padding:0 1rem}"
    "h2{font-size:1.15rem;margin:1.6rem 0 .4rem}pre{overflow-x:auto}"
    "table{border-collapse:collapse}"
    "td,th{padding:.15rem .7rem;text-align:left;border-bottom:1px solid #8884}"
    "td,p,li{overflow-wrap:anywhere}"
    ".n{text-align:right;white-space:nowrap;font-variant-numeric:tabular-nums}"
    "svg{width:100%;font-size:13px}text{fill:currentColor}circle{fill:#3b7dd8}"
    "polyline{fill:none;stroke:#3b7dd8}.axis{stroke:#8886}"
    ".mark{stroke:#d9482b;stroke-width:2;stroke-dasharray:4 3}";

void html_put_escaped(struct file_writer *out, const char *before, const char *text,
                      const char *after)
{
    file_writer_add(out, before);
    for (; *text; text++) {
        if (strchr("<>&", *text))
            file_writer_add(out, *text == '<' ? "&lt;" : *text == '>' ? "&gt;" : "&amp;");
        else
            file_writer_append(out, text, 1);
    }
    file_writer_add(out, after);
}

static void begin(struct document *document, const char *title)
{
    struct file_writer *out = document->screen.out;

    file_writer_add(out,
                    "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                    "<meta name=\"viewport\" content=\"width=device-width,initial-scale=1\">\n");
    html_put_escaped(out, "<title>", title, "</title>\n");
    file_writer_printf(out, "<style>%s</style>\n</head>\n<body>\n", style_sheet);
}

static void put_cell(const struct document *document, size_t index)
{
    struct file_writer *out = document->screen.out;
    size_t count = document->is_number.count;
    size_t column = index % count;
    const char *tag = index < count ? "th" : "td";

    file_writer_printf(out, "%s<%s%s>", column == 0 ? "<tr>" : "", tag,
                       document->is_number.items[column] ? " class=\"n\"" : "");
    html_put_escaped(out, "", document->texts.items[index], "");
    file_writer_printf(out, "</%s>%s", tag, column == count - 1 ? "</tr>\n" : "");
}

static void write_passage(struct document *document)
{
    static const struct {
        const char *open, *before, *after, *close;
    } tags[] = {
        [PASSAGE_HEADING] = {"<h2>", "", "", "</h2>\n"},
        [PASSAGE_PARAGRAPH] = {"<p>", "", "", "</p>\n"},
        [PASSAGE_LIST] = {"<ol>\n", "<li>", "</li>\n", "</ol>\n"},
        [PASSAGE_LINES] = {"<pre>\n", "", "\n", "</pre>\n"},
        [PASSAGE_TABLE] = {"<table>\n", "", "", "</table>\n"},
    };
    enum passage passage = document->passage;
    struct file_writer *out = document->screen.out;

    file_writer_add(out, tags[passage].open);
    for (size_t i = 0; i < document->texts.count; i++) {
        if (passage == PASSAGE_TABLE)
            put_cell(document, i);
        else
            html_put_escaped(out, tags[passage].before, document->texts.items[i],
                             tags[passage].after);
    }
    file_writer_add(out, tags[passage].close);
}

static void end(struct document *document)
{
    file_writer_add(document->screen.out, "</body>\n</html>\n");
}

const struct document_style document_as_html = {begin, write_passage, end};
