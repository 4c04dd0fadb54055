/* The characters of C's names, whatever the host's locale. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* The characters of the names that users give as text: defines, kernels and instances. */
#define KILN_NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789"

/* Whether `c` can be part of a name or a number in source text, which may be UTF-8. */
static inline bool kiln_is_word_character(char c) {
    return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z') || c & 0x80;
}

/* Whether a kernel's name is that of a template's instance, and not a signature. */
static inline bool kiln_is_instance_name(const char *name) {
    const char *close = strrchr(name, '>');
    return strchr(name, '<') && !(close && strchr(close, ')'));
}
