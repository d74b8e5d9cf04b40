#include "preload/stacks/modules.h"

#include "preload/stacks/core.h"
#include "preload/stacks/outbox.h"
#include "shared/signal_safe/chars.h"
#include "shared/signal_safe/sys.h"

#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

enum {
    MAX_ANNOUNCED = 512,
    MAX_BUILD_ID_SIZE = 64,
};

/* The start of glibc's struct dl_find_object, which older headers lack. */
struct found_object {
    uint64_t flags;
    uintptr_t start, end;
    const struct link_map *object;
    uintptr_t eh_frame;
    uint64_t reserved[7];
};

struct module {
    struct dl_phdr_info image;
    uintptr_t start, end, eh_frame;
    const struct link_map *object;
};

/* Threads that race here may announce a module twice, which is harmless. */
static struct announced {
    uintptr_t start, end;
    uint64_t identity;
} announced[MAX_ANNOUNCED];
static size_t announced_count;

/* These two are never unloaded. */
static struct module own, program;
/* From glibc 2.35 on. */
static int (*find_object)(uintptr_t address, struct found_object *found);

static bool describe(const struct link_map *object, uintptr_t base, struct module *module)
{
    const ElfW(Ehdr) *header = (const void *)base;
    struct dl_phdr_info *image = &module->image;

    *module = (struct module){.start = UINTPTR_MAX, .object = object};
    image->dlpi_addr = object->l_addr;
    image->dlpi_name = object->l_name;
    if (!object->l_prev) {
        image->dlpi_phdr = (const void *)getauxval(AT_PHDR);
        image->dlpi_phnum = (ElfW(Half))getauxval(AT_PHNUM);
    } else if (header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0) {
        image->dlpi_phdr = (const void *)(base + header->e_phoff);
        image->dlpi_phnum = header->e_phnum;
    }
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        uintptr_t start = object->l_addr + segment->p_vaddr;

        if (segment->p_type == PT_GNU_EH_FRAME)
            module->eh_frame = start;
        if (segment->p_type == PT_LOAD) {
            module->start = MIN_OF(module->start, start);
            module->end = MAX_OF(module->end, start + segment->p_memsz);
        }
    }
    return module->end != 0;
}

static bool covers(const struct module *module, uintptr_t address)
{
    return address >= module->start && address < module->end;
}

static bool find_module(uintptr_t address, struct module *module)
{
    struct found_object found;

    if (find_object)
        return find_object(address, &found) == 0 && describe(found.object, found.start, module);
    for (const struct link_map *object = symbols_first_object(); object; object = object->l_next)
        if (describe(object, object->l_addr, module) && covers(module, address))
            return true;
    return false;
}

/* The linker sends the unwinder's calls to these; see preload.mk. Which one it makes depends on
 * the age of libgcc. */
int modules_find(uintptr_t address, struct found_object *found) __asm__("__wrap__dl_find_object");
int modules_visit(int (*visit)(struct dl_phdr_info *, size_t, void *),
                  void *argument) __asm__("__wrap_dl_iterate_phdr");

int modules_find(uintptr_t address, struct found_object *found)
{
    struct module module;

    if (find_object)
        return find_object(address, found);
    if (!find_module(address, &module))
        return -1;
    *found =
        (struct found_object){0, module.start, module.end, module.object, module.eh_frame, {0}};
    return 0;
}

int modules_visit(int (*visit)(struct dl_phdr_info *, size_t, void *), void *argument)
{
    /* The short form tells the unwinder not to use its cache, which needs the lock. */
    const size_t size = offsetof(struct dl_phdr_info, dlpi_adds);
    struct module module;
    int result = 0;

    for (const struct link_map *object = symbols_first_object(); object && !result;
         object = object->l_next)
        if (describe(object, object->l_addr, &module))
            result = visit(&module.image, size, argument);
    return result;
}

void modules_start(void)
{
    find_object = NEXT_AS(modules_find, "_dl_find_object", NULL);
    find_module((uintptr_t)&own, &own);
    if (symbols_first_object())
        describe(symbols_first_object(), 0, &program);
}

bool modules_is_own(uintptr_t address)
{
    return covers(&own, address);
}

bool modules_path_matches(uintptr_t address, const char *globs)
{
    struct module module;

    return find_module(address, &module) && chars_match_globs(globs, module.image.dlpi_name);
}

static size_t round_up(size_t size, size_t alignment)
{
    return (size + alignment - 1) & ~(alignment - 1);
}

/* Returns its size; 0 if there is none. */
static size_t find_build_id(const struct dl_phdr_info *image, const unsigned char **id)
{
    for (size_t i = 0; i < image->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &image->dlpi_phdr[i];
        const unsigned char *notes = (const void *)(image->dlpi_addr + segment->p_vaddr);
        size_t alignment = segment->p_align == 8 ? 8 : 4;

        for (size_t at = 0;
             segment->p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
            const ElfW(Nhdr) *note = (const void *)(notes + at);

            at = round_up(at + sizeof *note + note->n_namesz, alignment);
            *id = notes + at;
            at = round_up(at + note->n_descsz, alignment);
            if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof "GNU" &&
                memcmp(note + 1, "GNU", sizeof "GNU") == 0 && note->n_descsz <= MAX_BUILD_ID_SIZE)
                return note->n_descsz;
        }
    }
    return 0;
}

/* Another library may be loaded where one was unloaded, even from the same path. */
static uint64_t identify(const struct module *module)
{
    const unsigned char *id = (const unsigned char *)"";
    size_t id_size = find_build_id(&module->image, &id);
    const char *name = module->image.dlpi_name;
    const uint64_t parts[] = {module->start, module->end, hash_text(name), hash_bytes(id, id_size)};

    return hash_bytes(parts, sizeof parts);
}

bool modules_find_code(uintptr_t address, struct module_code *code)
{
    const struct module *lasting = covers(&own, address) ? &own : &program;
    const unsigned char *id = NULL;
    struct module module;

    if (covers(lasting, address)) {
        *code = (struct module_code){lasting->start, lasting->end, .identity = 0};
        return true;
    }
    if (!find_module(address, &module) || !find_build_id(&module.image, &id))
        return false;
    *code = (struct module_code){module.start, module.end, identify(&module)};
    return true;
}

static void add_path(struct draft *draft, const struct module *module)
{
    const char *name = module->image.dlpi_name;

    if (!module->object->l_prev) {
        draft_add_link(draft, "/proc/self/exe");
        return;
    }
    if (module->start == getauxval(AT_SYSINFO_EHDR)) {
        name = "[vdso]";
    } else if (*name != '/') {
        draft_add_cwd(draft);
        draft->bytes[draft->size - 1] = '/';
    }
    draft_add_text(draft, name);
}

static bool send_module(const struct module *module, const struct record_origin *origin)
{
    struct record_module body = {module->start, module->end, .load_bias = module->image.dlpi_addr};
    const char *path = module->object->l_prev ? module->image.dlpi_name : "/proc/self/exe";
    const unsigned char *id = NULL;
    size_t id_size = find_build_id(&module->image, &id);
    struct stat info = {0};
    struct draft draft;

    SYS(newfstatat, AT_FDCWD, path, &info);
    body.file_size = info.st_size;
    body.modified_ns = timespec_ns(info.st_mtim);
    draft_begin(&draft, RECORD_MODULE, origin, &body, sizeof body);

    size_t start = draft.size;
    add_path(&draft, module);
    draft_mask(&draft, start, environ);
    for (size_t i = 0; i < 2 * id_size; i++)
        draft_add(&draft, &"0123456789abcdef"[i % 2 ? id[i / 2] & 15 : id[i / 2] >> 4], 1);
    draft_add_text(&draft, "");
    return outbox_post(&draft, true);
}

static bool is_announced(uint64_t identity)
{
    for (size_t i = 0; i < MIN_OF(announced_count, (size_t)MAX_ANNOUNCED); i++)
        if (announced[i].identity == identity)
            return true;
    return false;
}

static void remember(const struct module *module, uint64_t identity)
{
    size_t count = __atomic_fetch_add(&announced_count, 1, __ATOMIC_RELAXED);

    for (size_t i = 0; i < MIN_OF(count, (size_t)MAX_ANNOUNCED); i++)
        if (announced[i].start < module->end && module->start < announced[i].end)
            announced[i].identity = 0;
    announced[count % MAX_ANNOUNCED] = (struct announced){module->start, module->end, identity};
}

void modules_announce(const uint64_t *frames, size_t count, const struct record_origin *origin)
{
    struct module module = {0};

    for (size_t i = 0; i < count; i++) {
        if (covers(&module, frames[i]))
            continue;
        if (!find_module(frames[i], &module)) {
            module.end = 0;
            continue;
        }

        uint64_t identity = identify(&module);
        if (!is_announced(identity) && send_module(&module, origin))
            remember(&module, identity);
    }
}
