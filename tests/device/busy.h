/* A kernel that keeps a queue busy for some milliseconds, so that a missing order shows. */
#pragma once

#include "tests/support/support.h"

enum { BUSY_THREADS = 1 << 12 };

/* `mask` is 0, which the compiler cannot know. */
KILN_FOR(store_late, (i), (int *out, int value, unsigned steps, unsigned mask), {
    unsigned state = (unsigned)i;
    for (unsigned step = 0; step < steps; step++) state = (state ^ state >> 7) * 1664525 + step;
    out[i] = value + (int)(state & mask);
})

/* Stores `value` in BUSY_THREADS ints, late. The checker holds work back by itself. */
#define STORE_LATE(queue, out, value)                                                              \
    KILN_LAUNCH(queue, store_late, kiln_over(BUSY_THREADS), out, value,                            \
                test_is_on("check") ? 1 : 1 << 18, 0)
