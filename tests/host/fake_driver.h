/* What the fake libcuda.so.1 saw. It exports this as `fake_driver`. */
#pragma once

#include <stdint.h>

typedef struct fake_state {
    int current_contexts, retained_contexts, live_blocks, live_modules;
    int calls_without_context;
    int loads_to_refuse;
    unsigned wait_result;
    uint64_t launches, threads;
} fake_state;
