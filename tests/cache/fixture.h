/* cmocka tests that each start with an empty cache, and count Kiln's warnings. */
#pragma once

#include "tests/cache/answers.h"
#include "tests/support/support.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

static atomic_int warnings;

static inline void count_warning(const char *message, void *user) {
    (void)message, (void)user;
    warnings++;
}

static inline int use_empty_cache(void **state) {
    (void)state;
    static int count;
    char name[32];
    snprintf(name, sizeof name, "cache%d", count++);
    warnings = 0;
    kiln_set_log_callback(count_warning, NULL);
    return setenv("KILN_CACHE_DIR", test_path(name), true);
}

#define CACHE_TEST(name) cmocka_unit_test_setup(name, use_empty_cache)

#define skip_because(reason)                                                                       \
    do {                                                                                           \
        puts("skipped: " reason);                                                                  \
        skip();                                                                                    \
    } while (0)
