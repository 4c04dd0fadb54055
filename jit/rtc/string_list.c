#include "jit/rtc/string_list.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *rtc_strings_add(rtc_strings *list, const char *format, ...) {
    char **items = (char **)reallocarray((void *)list->items, list->count + 2, sizeof *items);
    va_list arguments;
    va_start(arguments, format);
    if (!items || vasprintf(&items[list->count], format, arguments) < 0) abort();
    va_end(arguments);
    items[++list->count] = NULL;
    list->items = items;
    return items[list->count - 1];
}

void rtc_strings_free(rtc_strings *list) {
    while (list->count) free(list->items[--list->count]);
    free((void *)list->items);
    list->items = NULL;
}
