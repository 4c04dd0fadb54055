#include "jit/rtc/ptx.h"

#include "jit/rtc/names.h"
#include "kernels/launch/kiln_gpu_abi.h"

#include <stdlib.h>

static void *append(void *array, size_t *count, const void *item, size_t size) {
    char *grown = reallocarray(array, *count + 1, size);
    if (!grown) abort();
    memcpy(grown + (*count)++ * size, item, size);
    return grown;
}

void rtc_contents_add_kernel(rtc_contents *contents, kiln_jit_kernel kernel) {
    contents->kernels = append(contents->kernels, &contents->kernel_count, &kernel, sizeof kernel);
}

static bool skip(const char **at, const char *word) {
    if (strncmp(*at, word, strlen(word)) != 0) return false;
    *at += strlen(word);
    return true;
}

static void read_kernel(const char *at, rtc_contents *out) {
    const char *parameters;
    kiln_jit_kernel kernel = {0};
    kernel.symbol = rtc_strings_add(&out->strings, "%.*s", (int)strcspn(at, "( \n"), at);
    kernel.name = rtc_function_name(&out->strings, kernel.symbol, &parameters);
    rtc_contents_add_kernel(out, kernel);
}

static bool is_users(const char *name) {
    static const char *const others[] = {"$",
                                         "__",
                                         "nv::",
                                         "cuda::",
                                         "cub::",
                                         "thrust::",
                                         "cooperative_groups::",
                                         "vtable for",
                                         "guard variable"};
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (skip(&name, others[i])) return false;
    return true;
}

/* ".align 4 .b8 NAME[12] = {...};" or ".attribute(.managed) .align 4 .u32 NAME;" */
static void read_variable(const char *at, rtc_contents *out) {
    skip(&at, ".attribute(.managed) ");
    if (!skip(&at, ".align ")) return;
    char *end;
    at += strcspn(at, ".\n");
    size_t bits = strtoul(at + strcspn(at, "0123456789\n"), &end, 10);
    if (*end != ' ') return;
    at = end + 1;
    size_t length = strcspn(at, "[ ;\n");
    kiln_jit_variable variable = {.size = bits / 8};
    if (at[length] == '[') variable.size *= strtoul(at + length + 1, NULL, 10);
    variable.symbol = rtc_strings_add(&out->strings, "%.*s", (int)length, at);
    variable.name = rtc_demangle(&out->strings, variable.symbol);
    if (is_users(variable.name))
        out->variables = append(out->variables, &out->variable_count, &variable, sizeof variable);
}

/* Declarations start in the first column, and instructions do not. */
void rtc_contents_read(const char *ptx, rtc_contents *out) {
    bool is_in_kernel = false, has_raising_function = false;
    for (const char *line = ptx, *end; *line; line = *end ? end + 1 : end) {
        const char *at = line;
        end = strchrnul(line, '\n');
        if (!skip(&at, ".visible ")) skip(&at, ".weak ");
        if (skip(&at, ".entry ")) {
            read_kernel(at, out);
            is_in_kernel = true;
        } else if (skip(&at, ".func ")) {
            is_in_kernel = false;
        } else if (skip(&at, ".global ") || skip(&at, ".const ")) {
            read_variable(at, out);
        } else if (*line == '\t' && memmem(line, (size_t)(end - line), __KILN_LINK_SYMBOL,
                                           strlen(__KILN_LINK_SYMBOL))) {
            if (is_in_kernel) out->kernels[out->kernel_count - 1].can_raise = true;
            has_raising_function |= !is_in_kernel;
        }
    }
    for (size_t i = 0; i < out->kernel_count; i++)
        out->kernels[i].can_raise |= has_raising_function;
}

void rtc_contents_free(rtc_contents *contents) {
    for (size_t i = 0; i < contents->kernel_count; i++) free((void *)contents->kernels[i].params);
    free(contents->kernels);
    free(contents->variables);
    rtc_strings_free(&contents->strings);
}
