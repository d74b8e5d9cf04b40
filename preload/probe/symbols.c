#include "preload/probe/symbols.h"

#include <link.h>
#include <string.h>

/* Each libc has one of these. */
#pragma weak _r_debug
extern struct r_debug *_dl_debug_addr __attribute__((weak));

int register_at_fork(void (*before)(void), void (*parent)(void), void (*child)(void),
                     void *library);

enum {
    VERSION_HIDDEN = 0x8000
};

struct symbol_table {
    ElfW(Addr) base;
    const ElfW(Sym) * symbols;
    const char *strings;
    const uint32_t *gnu_hash, *old_hash;
    const ElfW(Versym) * versions;
    const ElfW(Verdef) * version_names;
};

bool symbols_libc_is_glibc(void)
{
    return !&_dl_debug_addr;
}

const struct link_map *symbols_first_object(void)
{
    if (&_dl_debug_addr)
        return _dl_debug_addr->r_map;
    return &_r_debug ? _r_debug.r_map : NULL;
}

static const struct link_map *own_object(void)
{
    const struct link_map *object = symbols_first_object();

    while (object && object->l_ld != _DYNAMIC)
        object = object->l_next;
    return object;
}

const char *symbols_own_path(void)
{
    const struct link_map *object = own_object();

    return object ? object->l_name : NULL;
}

void symbols_visit_libraries(void (*visit)(const char *path))
{
    const struct link_map *program = symbols_first_object();

    for (const struct link_map *object = program ? program->l_next : NULL; object;
         object = object->l_next)
        if (object->l_ld != _DYNAMIC && object->l_name)
            visit(object->l_name);
}

static struct symbol_table table_of(const struct link_map *object)
{
    struct symbol_table table = {.base = object->l_addr};

    for (const ElfW(Dyn) *entry = object->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        /* glibc has added the base to some of these, and musl to none. */
        ElfW(Addr) address = entry->d_un.d_ptr;
        const void *pointer = (const void *)(address < table.base ? address + table.base : address);

        if (entry->d_tag == DT_SYMTAB)
            table.symbols = pointer;
        else if (entry->d_tag == DT_STRTAB)
            table.strings = pointer;
        else if (entry->d_tag == DT_GNU_HASH)
            table.gnu_hash = pointer;
        else if (entry->d_tag == DT_HASH)
            table.old_hash = pointer;
        else if (entry->d_tag == DT_VERSYM)
            table.versions = pointer;
        else if (entry->d_tag == DT_VERDEF)
            table.version_names = pointer;
    }
    return table;
}

static bool has_version(const struct symbol_table *table, uint32_t index, const char *version)
{
    unsigned number = table->versions ? table->versions[index] : VER_NDX_GLOBAL;

    if (!version || number == VER_NDX_GLOBAL || !table->version_names)
        return !(number & VERSION_HIDDEN);

    const ElfW(Verdef) *entry = table->version_names;
    while (entry->vd_ndx != (number & ~(unsigned)VERSION_HIDDEN) && entry->vd_next)
        entry = (const void *)((const char *)entry + entry->vd_next);

    const ElfW(Verdaux) *name = (const void *)((const char *)entry + entry->vd_aux);
    return strcmp(table->strings + name->vda_name, version) == 0;
}

static bool defines(const struct symbol_table *table, uint32_t index, const char *name,
                    const char *version)
{
    const ElfW(Sym) *symbol = &table->symbols[index];

    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_BIND(symbol->st_info) != STB_LOCAL &&
           strcmp(table->strings + symbol->st_name, name) == 0 &&
           has_version(table, index, version);
}

/* Returns the symbol's index, or 0. */
static uint32_t find_by_gnu_hash(const struct symbol_table *table, const char *name,
                                 const char *version)
{
    uint32_t bucket_count = table->gnu_hash[0], first_hashed = table->gnu_hash[1];
    const uint32_t *buckets = table->gnu_hash + 4 + table->gnu_hash[2] * (sizeof(ElfW(Addr)) / 4);
    const uint32_t *chains = buckets + bucket_count;
    uint32_t hash = 5381;

    for (const char *next = name; *next; next++)
        hash = hash * 33 + (unsigned char)*next;
    for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index; index++) {
        uint32_t link = chains[index - first_hashed];

        if ((link | 1) == (hash | 1) && defines(table, index, name, version))
            return index;
        if (link & 1)
            break;
    }
    return 0;
}

static uint32_t find_index(const struct symbol_table *table, const char *name, const char *version)
{
    if (table->gnu_hash)
        return find_by_gnu_hash(table, name, version);
    for (uint32_t index = 1; table->old_hash && index < table->old_hash[1]; index++)
        if (defines(table, index, name, version))
            return index;
    return 0;
}

static ElfW(Addr) find_in(const struct link_map *object, const char *name, const char *version)
{
    struct symbol_table table = table_of(object);
    uint32_t index = table.symbols && table.strings ? find_index(&table, name, version) : 0;

    if (index == 0)
        return 0;

    ElfW(Addr) address = table.base + table.symbols[index].st_value;
    if (ELF64_ST_TYPE(table.symbols[index].st_info) == STT_GNU_IFUNC)
        return ((ElfW(Addr)(*)(void))address)();
    return address;
}

static ElfW(Addr) find_from(const struct link_map *object, const char *name, const char *version)
{
    ElfW(Addr) address = 0;

    for (; object && !address; object = object->l_next)
        address = find_in(object, name, version);
    return address;
}

/* The search ends at libc at the latest, and nothing up to there is ever unloaded. */
any_function symbols_next(any_function *cache, const char *name, const char *version)
{
    any_function function = __atomic_load_n(cache, __ATOMIC_RELAXED);

    if (!function) {
        const struct link_map *self = own_object();

        function = (any_function)find_from(self ? self->l_next : NULL, name, version);
        __atomic_store_n(cache, function, __ATOMIC_RELAXED);
    }
    return function;
}

bool symbols_is_wrapped(const char *name)
{
    const struct link_map *self = own_object();

    for (const struct link_map *object = self ? self->l_next : NULL; object;
         object = object->l_next) {
        struct symbol_table table = table_of(object);

        if (table.symbols && table.strings && find_index(&table, name, NULL))
            return !find_index(&table, "__libc_start_main", NULL);
    }
    return false;
}

const void *symbols_find(const char *name)
{
    return (const void *)find_from(symbols_first_object(), name, NULL);
}

const void *symbols_find_in_program(const char *name)
{
    const struct link_map *program = symbols_first_object();

    return program ? (const void *)find_in(program, name, NULL) : NULL;
}

void symbols_at_fork(void (*before)(void), void (*in_child)(void))
{
    __typeof__(&register_at_fork) add = NEXT_AS(register_at_fork, "__register_atfork", NULL);

    if (add)
        add(before, NULL, in_child, NULL);
}
