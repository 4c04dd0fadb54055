#include "jit/rtc/names.h"
#include "base/names.h"
#include "jit/text/token.h"

#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

static void erase_scopes(char *text, const char *start) {
    for (char *from, *to; (from = strstr(text, start)) && (to = strstr(from, "::"));)
        memmove(from, to + 2, strlen(to + 2) + 1);
}

const char *rtc_demangle(rtc_strings *strings, const char *symbol) {
    char *text = strncmp(symbol, "_Z", 2) ? NULL : __cxa_demangle(symbol, NULL, NULL, NULL);
    if (text) {
        erase_scopes(text, "(anonymous namespace)");
        erase_scopes(text, "_INTERNAL_");
    }
    const char *name = rtc_strings_add(strings, "%s", text ? text : symbol);
    free(text);
    return name;
}

const char *rtc_function_name(rtc_strings *strings, const char *symbol, const char **parameters) {
    const char *text = rtc_demangle(strings, symbol), *open = text + strlen(text);
    if (open > text && open[-1] == ')') {
        for (int depth = 0; --open > text;) {
            depth += (*open == ')') - (*open == '(');
            if (!depth) break;
        }
    }
    *parameters = open;
    if (!strncmp(text, "void ", strlen("void "))) text += strlen("void ");
    return rtc_strings_add(strings, "%.*s", (int)(open - text), text);
}

const char *rtc_tidy_type(rtc_strings *strings, const char *type, size_t length) {
    static const char suffix[] = " const";
    while (length && type[length - 1] == ' ') length--;
    size_t base = length;
    while (base && type[base - 1] == '*') base--;
    size_t stars = length - base;
    bool is_const = base > strlen(suffix) && !memchr(type, '*', base) &&
                    !memcmp(type + base - strlen(suffix), suffix, strlen(suffix));
    return rtc_strings_add(strings, "%s%.*s%s%.*s", is_const ? "const " : "",
                           (int)(is_const ? base - strlen(suffix) : base), type, stars ? " " : "",
                           (int)stars, type + base);
}

static kiln_token next_token(kiln_token token) {
    return kiln_text_token(kiln_text_skip_blank(token.start + token.length));
}

static const char *end_of_directive(const char *at) {
    while (*(at = kiln_text_skip_in_line(at)) && *at != '\n') at += kiln_text_token(at).length;
    return at;
}

void rtc_guess_kernels(const char *source, rtc_strings *out) {
    bool is_template = false, is_kernel = false;
    for (kiln_token token = {source, 0}; (token = next_token(token)).length;) {
        if (*token.start == '#') token = (kiln_token){end_of_directive(token.start), 0};
        if (kiln_text_is_any(token, "; { }")) is_template = is_kernel = false;
        is_template |= kiln_text_is_any(token, "template");
        is_kernel |= kiln_text_is_any(token, "__global__ __KILN_INDEX_KERNEL");
        if (!is_kernel || is_template || !kiln_text_is_word(token) || *token.start == '_' ||
            *next_token(token).start != '(')
            continue;
        rtc_strings_add(out, "%.*s", (int)token.length, token.start);
        is_kernel = false;
    }
}

void rtc_use_namespaces(const char *source, kiln_bytes *out) {
    for (const char *at = source; (at = strstr(at, "namespace"));) {
        at += strlen("namespace");
        const char *name = at + strspn(at, SPACE);
        size_t length = strspn(name, KILN_NAME_CHARACTERS ":");
        if (name > at && length && name[length + strspn(name + length, SPACE)] == '{')
            kiln_bytes_printf(out, "using namespace %.*s;\n", (int)length, name);
    }
}
