#include "tests/unit/proc_support.h"

#include "shared/base/path.h"
#include "tests/unit/unit.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void keep_value(void *context, const struct counter_kind *kind, double value)
{
    struct fake_proc *fake = context;
    struct emitted emitted = {*kind, value};

    CU_ASSERT_TRUE(isfinite(value) && value >= 0);
    emitted.kind.name = pool_intern(&fake->pool, kind->name);
    emitted.kind.category = pool_intern(&fake->pool, kind->category);
    emitted.kind.unit = pool_intern(&fake->pool, kind->unit);
    *ARRAY_PUSH(&fake->values) = emitted;
}

void fake_proc_open(struct fake_proc *fake, struct machine_options options)
{
    *fake = (struct fake_proc){.folder = "/tmp/proctrace-unit-XXXXXX", .sink = {keep_value, fake}};
    CU_ASSERT_PTR_NOT_NULL_FATAL(mkdtemp(fake->folder));
    if (!options.proc_dir)
        options.proc_dir = fake->folder;
    fake->machine = machine_open(&options);
    CU_ASSERT_PTR_NOT_NULL_FATAL(fake->machine);
}

const char *fake_proc_path(struct fake_proc *fake, const char *name)
{
    return pool_printf(&fake->pool, "%s/%s", fake->folder, name);
}

void fake_proc_write(struct fake_proc *fake, const char *name, const char *text)
{
    const char *path = fake_proc_path(fake, name);
    struct error err;

    remove(path);
    if (!text)
        return;

    FILE *file = path_make_parents(path, 0700, &err) ? fopen(path, "we") : NULL;
    CU_ASSERT_PTR_NOT_NULL(file);
    if (file) {
        fputs(text, file);
        CHECK_INT(fclose(file), 0);
    }
}

void fake_proc_sample(struct fake_proc *fake, double elapsed_s)
{
    fake->values.count = 0;
    fake->now_ns += llround(elapsed_s * NS_PER_S);
    machine_sample(fake->machine, fake->now_ns, &fake->sink);
}

const struct emitted *fake_proc_find(const struct fake_proc *fake, const char *name)
{
    for (size_t i = 0; i < fake->values.count; i++) {
        if (strcmp(fake->values.items[i].kind.name, name) == 0)
            return &fake->values.items[i];
    }
    return NULL;
}

void fake_proc_check(const struct fake_proc *fake, const char *name, double expected,
                     const char *file, unsigned line)
{
    const struct emitted *found = fake_proc_find(fake, name);
    char actual_text[64], expected_text[64];

    snprintf(actual_text, sizeof actual_text, "%.6f", found ? found->value : ABSENT);
    snprintf(expected_text, sizeof expected_text, "%.6f", expected);
    unit_check_text(actual_text, expected_text, name, file, line);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    (void)walk;
    return remove(path);
}

void fake_proc_close(struct fake_proc *fake)
{
    CHECK_INT(nftw(fake->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0);
    machine_close(fake->machine);
    free(fake->values.items);
    pool_free(&fake->pool);
}
