#include "jit/rtc/contents.h"

#include "jit/rtc/names.h"

#include <stdlib.h>
#include <string.h>

static void *append(void *array, size_t *count, const void *item, size_t size) {
    char *grown = reallocarray(array, *count + 1, size);
    if (!grown) abort();
    memcpy(grown + (*count)++ * size, item, size);
    return grown;
}

void rtc_contents_add_kernel(rtc_contents *contents, kiln_jit_kernel kernel) {
    contents->kernels = append(contents->kernels, &contents->kernel_count, &kernel, sizeof kernel);
}

kiln_jit_kernel *rtc_contents_found_kernel(rtc_contents *contents, const char *symbol,
                                           size_t length) {
    const char *parameters;
    kiln_jit_kernel kernel = {0};
    kernel.symbol = rtc_strings_add(&contents->strings, "%.*s", (int)length, symbol);
    kernel.name = rtc_function_name(&contents->strings, kernel.symbol, &parameters);
    rtc_contents_add_kernel(contents, kernel);
    return &contents->kernels[contents->kernel_count - 1];
}

static bool is_users(const char *name) {
    static const char *const others[] = {"$",
                                         ".",
                                         "__",
                                         "nv::",
                                         "std::",
                                         "cuda::",
                                         "cub::",
                                         "thrust::",
                                         "cooperative_groups::",
                                         "vtable for",
                                         "guard variable"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (!strncmp(name, others[i], strlen(others[i]))) return false;
    return true;
}

void rtc_contents_found_variable(rtc_contents *contents, const char *symbol, size_t length,
                                 size_t size) {
    kiln_jit_variable variable = {.size = size};
    variable.symbol = rtc_strings_add(&contents->strings, "%.*s", (int)length, symbol);
    variable.name = rtc_demangle(&contents->strings, variable.symbol);
    if (is_users(variable.name))
        contents->variables =
            append(contents->variables, &contents->variable_count, &variable, sizeof variable);
}

void rtc_contents_free(rtc_contents *contents) {
    for (size_t i = 0; i < contents->kernel_count; i++) free((void *)contents->kernels[i].params);
    free(contents->kernels);
    free(contents->variables);
    rtc_strings_free(&contents->strings);
    *contents = (rtc_contents){0};
}
