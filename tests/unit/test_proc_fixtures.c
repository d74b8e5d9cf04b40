/* Each reference case is two /proc trees, and the counters that the second must give. */
#include "cli/sample/process_tree.h"
#include "tests/unit/proc_support.h"
#include "tests/unit/unit.h"

#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

static void check_against(const struct fake_proc *fake, json_t *expected)
{
    const char *name;
    json_t *args;

    CU_ASSERT_TRUE(json_object_size(expected) > 0);
    CHECK_INT(fake->values.count, json_object_size(expected));
    json_object_foreach(expected, name, args)
    {
        const struct emitted *found = fake_proc_find(fake, name);
        const json_t *value = found ? json_object_get(args, found->kind.unit) : NULL;
        double tolerance = json_is_integer(value) ? 0 : 0.01;
        bool agrees = value && found->kind.is_integer == json_is_integer(value) &&
                      fabs(found->value - json_number_value(value)) <= tolerance;

        CHECK_TEXT(agrees ? name : "missing or wrong", name);
    }
}

static void check_case(const char *name)
{
    const char *fixtures = unit_reference_path("proc/fixtures");
    struct pool pool = {0};
    struct fake_proc fake;

    if (!fixtures)
        return;

    const char *folder = pool_printf(&pool, "%s/%s", fixtures, name);
    json_t *params = json_load_file(pool_printf(&pool, "%s/params.json", folder), 0, NULL);
    json_t *expected = json_load_file(pool_printf(&pool, "%s/expected.json", folder), 0, NULL);
    struct process_tree tree = {.root_pid =
                                    (int32_t)json_integer_value(json_object_get(params, "pid"))};
    struct machine_options options = {
        .page_size = (long)json_integer_value(json_object_get(params, "page_size"))};

    fake_proc_open(&fake, options);
    machine_close(fake.machine);
    options.proc_dir = fake_proc_path(&fake, "current");
    fake.machine = machine_open(&options);
    for (int i = 0; i < 2; i++) {
        char target[PATH_MAX];

        unlink(options.proc_dir);
        CU_ASSERT_PTR_NOT_NULL_FATAL(realpath(pool_printf(&pool, "%s/t%d", folder, i), target));
        CHECK_INT(symlink(target, options.proc_dir), 0);
        fake_proc_sample(&fake, json_number_value(json_object_get(params, "interval_s")));
        process_tree_sample(&tree, options.proc_dir, &fake.sink);
    }
    check_against(&fake, expected);
    fake_proc_close(&fake);
    json_decref(params);
    json_decref(expected);
    pool_free(&pool);
}

TEST(real_build)
{
    check_case("real-build");
}

TEST(kvm_host)
{
    check_case("kvm-host");
}

TEST(old_kernel)
{
    check_case("old-kernel");
}

TEST(wrap_and_fall)
{
    check_case("wrap-and-fall");
}

TEST(big_256cpu)
{
    check_case("big-256cpu");
}

TEST(sparse)
{
    check_case("sparse");
}
