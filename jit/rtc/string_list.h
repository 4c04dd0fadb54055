/* A list of strings that are freed together. */
#pragma once

#include <stddef.h>

typedef struct rtc_strings {
    char **items; /* ended by NULL, once anything was added */
    size_t count;
} rtc_strings;

/* Returns the string added. A worker that runs out of memory aborts, which fails the build. */
const char *rtc_strings_add(rtc_strings *list, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void rtc_strings_free(rtc_strings *list);
