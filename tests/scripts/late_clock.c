/* Linked into a program, this makes the machine seem to have been up for years. It asks libc for
 * the time: a system call is slow enough to leave gaps between spans, which hide their rounding. */
#include "base/symbols.h"

#include <kiln/status.h>
#include <time.h>

enum { SECONDS_UP = 1000 * 24 * 60 * 60 };

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
KILN_API int clock_gettime(clockid_t clock, struct timespec *time) {
    static _Thread_local int (*real)(clockid_t, struct timespec *);
    const char *missing;
    if (!real) kiln_symbol_load(RTLD_NEXT, __func__, (void *)&real, &missing);
    int result = real(clock, time);
    if (clock == CLOCK_MONOTONIC) time->tv_sec += SECONDS_UP;
    return result;
}
