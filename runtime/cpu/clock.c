/* The clock that kernels read. */
#include "jit/wire/cpu_abi.h"

#include <time.h>

uint64_t kiln_cpu_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
