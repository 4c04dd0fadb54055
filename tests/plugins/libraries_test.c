/* Libraries that share one Kiln, and the program's own context. */
#include "plugin.h"
#include "tests/support/support.h"

#include <dlfcn.h>
#include <string.h>

static void *open_plugin(const char *path, int flags, plugin_function **function) {
    void *plugin = dlopen(path, RTLD_NOW | flags);
    if (!plugin) fail_msg("%s", dlerror());
    void *address = dlsym(plugin, "plugin_queue");
    assert_non_null(address);
    memcpy((void *)function, (const void *)&address, sizeof address);
    return plugin;
}

static void libraries_keep_their_own_kernels_of_one_name(void **state) {
    (void)state;
    plugin_function *two, *three;
    void *first = open_plugin(PLUGIN_2, RTLD_GLOBAL, &two);
    void *second = open_plugin(PLUGIN_3, RTLD_GLOBAL, &three);
    int *y = test_zeros(6 * sizeof *y);
    assert_ok(two(test_queue, y));
    assert_ok(three(test_queue, y + 2));
    assert_int_equal(dlclose(second), 0);
    assert_ok(two(test_queue, y + 4));
    assert_ok(kiln_queue_wait(test_queue));
    assert_memory_equal(y, ((int[]){2, -2, 3, -3, 2, -2}), 6 * sizeof *y);
    assert_int_equal(dlclose(first), 0);
}

/* The next plug-in usually lands at the address that the last one had. */
static void queued_work_outlives_its_plugin(void **state) {
    (void)state;
    enum { ROUNDS = 6 };
    int *y = test_zeros(sizeof *y * 2 * ROUNDS);
    for (size_t round = 0; round < ROUNDS; round++) {
        plugin_function *function;
        void *plugin = open_plugin(round % 2 ? PLUGIN_3 : PLUGIN_2, RTLD_LOCAL, &function);
        assert_ok(function(test_queue, y + 2 * round));
        assert_int_equal(dlclose(plugin), 0);
    }
    assert_ok(kiln_queue_wait(test_queue));
    for (size_t round = 0; round < ROUNDS; round++) {
        assert_int_equal(y[2 * round], 2 + round % 2);
        assert_int_equal(-y[2 * round + 1], 2 + round % 2);
    }
}

TEST_MAIN(cmocka_unit_test(libraries_keep_their_own_kernels_of_one_name),
          cmocka_unit_test(queued_work_outlives_its_plugin))
