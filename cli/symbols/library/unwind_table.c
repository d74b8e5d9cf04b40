#include "cli/symbols/library/unwind_table.h"

#include <dwarf.h>
#include <string.h>

struct table_head {
    uint8_t version, pointer_encoding, count_encoding, entry_encoding;
    int32_t frames;
    uint32_t count;
};

struct table_entry {
    int32_t start, description;
};

/* How an FDE begins when its addresses are relative and of 4 bytes. */
struct description {
    uint32_t length, common_part;
    int32_t start;
    uint32_t size;
};

static const Elf_Data *read_section(const struct elf_file *file, const char *name,
                                    uint64_t *address)
{
    GElf_Shdr header;
    Elf_Scn *section = file ? elf_file_section(file, name, &header) : NULL;

    *address = section ? header.sh_addr : 0;
    return section ? elf_rawdata(section, NULL) : NULL;
}

void unwind_table_open(struct unwind_table *table, const struct elf_file *file)
{
    const Elf_Data *index = read_section(file, ".eh_frame_hdr", &table->base);
    const Elf_Data *frames = read_section(file, ".eh_frame", &table->frames_address);
    struct table_head head;

    table->count = 0;
    if (!index || !frames || index->d_size < sizeof head ||
        frames->d_size < sizeof(struct description))
        return;
    memcpy(&head, index->d_buf, sizeof head);
    if (head.version != 1 || head.pointer_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
        head.count_encoding != DW_EH_PE_udata4 ||
        head.entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
        head.count > (index->d_size - sizeof head) / sizeof(struct table_entry))
        return;
    table->entries = (const char *)index->d_buf + sizeof head;
    table->count = head.count;
    table->frames = frames->d_buf;
    table->frames_size = frames->d_size;
}

static struct table_entry entry_at(const struct unwind_table *table, size_t index)
{
    struct table_entry entry;

    memcpy(&entry, table->entries + index * sizeof entry, sizeof entry);
    return entry;
}

static uint64_t moved(uint64_t address, int64_t distance)
{
    return address + (uint64_t)distance;
}

/* Code without unwind information may follow a function, so its size counts too. */
static bool covers(const struct unwind_table *table, struct table_entry entry, uint64_t address)
{
    uint64_t start = moved(table->base, entry.start), place = moved(table->base, entry.description);
    uint64_t offset = place - table->frames_address;
    struct description description;

    if (offset > table->frames_size - sizeof description)
        return false;
    memcpy(&description, table->frames + offset, sizeof description);
    return moved(place + offsetof(struct description, start), description.start) == start &&
           address - start < description.size;
}

uint64_t unwind_table_find(const struct unwind_table *table, uint64_t address)
{
    size_t first = 0;

    if (table->count == 0)
        return 0;
    for (size_t left = table->count; left > 1; left -= left / 2)
        if (moved(table->base, entry_at(table, first + left / 2).start) <= address)
            first += left / 2;

    struct table_entry entry = entry_at(table, first);
    return covers(table, entry, address) ? moved(table->base, entry.start) : 0;
}
