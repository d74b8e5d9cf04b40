#include "cli/render/page/page.h"

#include "cli/render/page/page_data.h"
#include "cli/render/page/page_flames.h"
#include "cli/render/page/page_groups.h"

/* The assembler finds these files from the top of the repository, where make runs. */
#define FILE_BYTES(name) ".incbin \"cli/render/page/assets/" name "\"\n"
#define EMBED(symbol, files)                                                                      \
    __asm__(".pushsection .rodata\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol ":\n" files \
            ".byte 0\n.popsection");                                                              \
    extern const char(symbol)[]

EMBED(page_head, FILE_BYTES("head.html"));
EMBED(page_style, FILE_BYTES("page.css"));
EMBED(page_body, FILE_BYTES("body.html"));
/* The scripts share one scope. Each comes after those that it uses. */
/* clang-format off */
EMBED(page_script,
      FILE_BYTES("data.js")
      FILE_BYTES("format.js")
      FILE_BYTES("view.js")
      FILE_BYTES("lanes.js")
      FILE_BYTES("charts.js")
      FILE_BYTES("timeline.js")
      FILE_BYTES("navigation.js")
      FILE_BYTES("search.js")
      FILE_BYTES("details.js")
      FILE_BYTES("calls.js")
      FILE_BYTES("flame.js")
      FILE_BYTES("rows.js")
      FILE_BYTES("tables.js")
      FILE_BYTES("summary.js")
      FILE_BYTES("address.js")
      FILE_BYTES("main.js"));
/* clang-format on */

static void write_findings(struct page *page, const struct block *block)
{
    struct json_writer *writer = &page->writer;

    page_write_text(page, "ifNone", block->text);
    json_begin_array(writer, "findings");
    for (size_t i = 0; i < block->findings->list.count; i++) {
        const struct finding *finding = &block->findings->list.items[i];

        json_begin_object(writer, NULL);
        page_write_text(page, "message", finding->message);
        page_write_text(page, "advice", finding->advice);
        json_write_integer(writer, "saving", finding->saving_us);
        json_write_integer(writer, "step", page_index(finding->step));
        json_write_integer(writer, "otherStep", page_index(finding->other_step));
        json_write_integer(writer, "program", page_index(finding->program));
        json_write_text(writer, "kind", finding->kind);
        json_end(writer);
    }
    json_end(writer);
}

static void write_texts(struct page *page, const char *key, const char *const *texts, size_t count)
{
    json_begin_array(&page->writer, key);
    for (size_t i = 0; i < count; i++)
        page_write_text(page, NULL, texts[i]);
    json_end(&page->writer);
}

static void write_block(struct page *page, const struct block *block)
{
    const struct caveats *caveats = &block->caveats;

    json_begin_object(&page->writer, NULL);
    if (block->type == BLOCK_FACTS || block->type == BLOCK_TABLE)
        page_write_table(page, block->type == BLOCK_FACTS ? "facts" : "table", block->table,
                         FOR_PAGE);
    else if (block->type == BLOCK_FINDINGS)
        write_findings(page, block);
    else if (block->type == BLOCK_CAVEATS)
        write_texts(page, caveats->is_urgent ? "warnings" : "notes", caveats->texts,
                    caveats->count);
    else
        write_texts(page, "notes", &block->text, 1);
    json_end(&page->writer);
}

void page_write(struct file_writer *out, struct answer *answer)
{
    struct page page = {.writer = {.out = out, .style = {.line_depth = 1, .is_inert = true}}};

    file_writer_printf(out, "%s<style>\n%s</style>\n%s", page_head, page_style, page_body);
    file_writer_add(out, "<script type=\"application/json\" id=\"data\">");
    json_begin_object(&page.writer, NULL);
    /* First, so that the texts which every program repeats get short indexes. */
    page_data_write(&page, answer);
    page_groups_write(&page, answer->report);
    page_flames_write(&page, answer);
    json_begin_array(&page.writer, "answer");
    for (size_t i = 0; i < answer->blocks.count; i++)
        if (answer->blocks.items[i].audiences & FOR_PAGE)
            write_block(&page, &answer->blocks.items[i]);
    json_end(&page.writer);
    page_write_strings(&page);
    json_end(&page.writer);
    file_writer_printf(out, "</script>\n<script>\n%s</script>\n", page_script);
}
