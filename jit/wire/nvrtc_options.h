/* Translates NVRTC's options for Clang, so that a program can pass the same ones to every
 * device. */
#pragma once

#include "jit/wire/request.h"

#include <stdbool.h>
#include <string.h>

/* An option of Kiln's own, for a host whose plain char is unsigned. */
#define KILN_UNSIGNED_CHAR_OPTION "-fno-signed-char"

static inline bool kiln_option_is(const char *option, const char *name) {
    size_t dashes = strspn(option, "-"), length = strcspn(option + dashes, "= ");
    return dashes && length == strlen(name) && !strncmp(option + dashes, name, length);
}

/* Returns an option's value, or NULL. The value follows a "=" or a space, or is the next option,
 * which `*at` then moves to. */
const char *kiln_option_take_value(const char *const **at);
/* The same for --std. A standard that is too old gives the oldest that serves. Kiln's headers need
 * C++14, and the text that it writes for a single-source kernel needs C++17. */
const char *kiln_option_take_standard(const kiln_jit_request *request, const char *const **at);

/* It starts as {0}. */
typedef struct kiln_clang_options {
    kiln_bytes arguments; /* each ends with a NUL */
    kiln_bytes includes;  /* lines that go between the prelude and the source */
    bool no_contraction;
} kiln_clang_options;

/* An option that is not NVRTC's goes to Clang as it is. */
void kiln_options_for_clang(const kiln_jit_request *request, kiln_clang_options *out);
void kiln_clang_options_free(kiln_clang_options *options);

// NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable
#define KILN_EACH_ARGUMENT(word, options)                                                          \
    for (const char *word = (options).arguments.data;                                              \
         (word) && (word) < (options).arguments.data + (options).arguments.size;                   \
         (word) += strlen(word) + 1)
// NOLINTEND(bugprone-macro-parentheses)
