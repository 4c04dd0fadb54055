/* Linked into a program, this makes the machine seem to have been up for years. */
#include <dlfcn.h>
#include <time.h>

enum { SECONDS_UP = 1000 * 24 * 60 * 60 };

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *time) {
    static _Thread_local int (*real)(clockid_t, struct timespec *);
    if (!real) *(void **)&real = dlsym(RTLD_NEXT, "clock_gettime");
    int result = real(clock, time);
    if (clock == CLOCK_MONOTONIC) time->tv_sec += SECONDS_UP;
    return result;
}
