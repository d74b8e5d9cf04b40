#include "cli/symbols/library/lookup.h"

#include "cli/symbols/library/debug_info.h"
#include "cli/symbols/library/names.h"
#include "cli/symbols/library/symbol_table.h"
#include "cli/symbols/library/unwind_table.h"

#include <stdlib.h>
#include <string.h>

struct tables {
    struct code_ranges symbols;
    struct unwind_table unwind;
    struct debug_info debug;
};

static void name_frame(struct tables *tables, struct pool *pool, struct frame *frame)
{
    struct frame_name names[MAX_INLINE_DEPTH];
    const char *symbol = symbol_table_find(&tables->symbols, frame->address);
    size_t count = debug_info_find(&tables->debug, frame->address, names);

    /* The symbol is the name that people know: "malloc" where DWARF has "__GI___libc_malloc". */
    if (symbol)
        names[count - 1].function = symbol;
    if (!names[count - 1].function) {
        frame->function_start = unwind_table_find(&tables->unwind, frame->address);
        return;
    }

    struct frame_name *kept = pool_alloc(pool, count, sizeof *kept);
    for (size_t i = 0; i < count; i++)
        if (names[i].function)
            kept[frame->name_count++] = (struct frame_name){
                names_readable(pool, names[i].function),
                names[i].file,
                names[i].line,
            };
    frame->names = kept;
}

static const char *describe_lack(const struct binary *binary, const struct tables *tables)
{
    if (tables->debug.is_damaged)
        return "has debug information that cannot be read";
    if (tables->debug.dwarf || (binary->parts[PART_SYMBOLS] && tables->symbols.count > 0))
        return NULL;
    if (binary->parts[PART_SYMBOLS])
        return "has symbols that cannot be read";
    return binary->files.count > 0 ? "is stripped, and no debug file was found" : binary->problem;
}

void lookup_frames(struct lookup *lookup)
{
    struct tables tables = {0};
    struct binary binary;

    elf_version(EV_CURRENT);
    binary_find(&binary, lookup->module, lookup->search);
    symbol_table_add(&tables.symbols, binary.parts[PART_SYMBOLS], SHT_SYMTAB);
    symbol_table_add(&tables.symbols, binary.parts[PART_CODE], SHT_DYNSYM);
    code_ranges_sort(&tables.symbols);
    unwind_table_open(&tables.unwind, binary.parts[PART_CODE]);
    debug_info_open(&tables.debug, binary.parts[PART_DWARF], lookup->search, lookup->pool);
    for (size_t i = 0; i < lookup->frame_count; i++)
        name_frame(&tables, lookup->pool, &lookup->frames[i]);

    const char *lack = describe_lack(&binary, &tables);
    /* The kernel's vDSO has a name but no file. */
    if (lack && strchr(lookup->module->path, '/'))
        lookup->warning = pool_printf(lookup->pool, "'%s' %s", lookup->module->path, lack);
    lookup->is_damaged = tables.debug.is_damaged;
    lookup->complete = !lack && tables.debug.dwarf && !tables.debug.lacks_units &&
                       binary.parts[PART_CODE] && binary.parts[PART_SYMBOLS];
    debug_info_close(&tables.debug);
    free(tables.symbols.items);
    binary_close(&binary);
}

const char *lookup_name(struct pool *pool, const char *symbol)
{
    return names_readable(pool, symbol);
}
