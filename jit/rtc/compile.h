/* One run of NVRTC over a request's source. */
#pragma once

#include "jit/request.h"
#include "jit/rtc/nvrtc.h"

typedef struct rtc_pass {
    const char *architecture; /* "sm_90" or "compute_90" */
    const char *prologue;     /* code that none of the user's macros affect */
    const char *epilogue;     /* code that follows the source */
    const char *const *names; /* name expressions, ended by NULL */
    bool is_minimal;          /* without textures and the runtime API, which is faster */
    bool only_names;          /* no code is wanted */
} rtc_pass;

/* Appends the compiler's messages to the log. Gives NULL on failure; else destroy the program. */
rtc_program rtc_compile(const kiln_jit_request *request, const rtc_pass *pass, kiln_bytes *log);

/* Appends what a pair of NVRTC's getters gives. */
bool rtc_fetch(rtc_program program, rtc_result (*size_of)(rtc_program, size_t *),
               rtc_result (*get)(rtc_program, char *), kiln_bytes *out);

/* A list of strings that are freed together. */
typedef struct rtc_strings {
    char **items; /* ended by NULL, once anything was added */
    size_t count;
} rtc_strings;

/* Returns the string added. A worker that runs out of memory aborts, which fails the build. */
const char *rtc_strings_add(rtc_strings *list, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void rtc_strings_free(rtc_strings *list);
