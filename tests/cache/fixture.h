/* cmocka tests that each start with an empty cache, and capture Kiln's log. */
#pragma once

#include "tests/cache/answers.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>

static inline int use_empty_cache(void **state) {
    (void)state;
    static int count;
    char name[32];
    snprintf(name, sizeof name, "cache%d", count++);
    test_capture_log();
    return setenv("KILN_CACHE_DIR", test_path(name), true);
}

#define CACHE_TEST(name) cmocka_unit_test_setup(name, use_empty_cache)
