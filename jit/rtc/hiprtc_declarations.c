#include "jit/rtc/hiprtc_declarations.h"
#include "base/names.h"

#include <ctype.h>
#include <string.h>

#define PRAGMA(state) " _Pragma(\"clang force_cuda_host_device " state "\") "

static const char *past_escaped(const char *at, char last) {
    for (at++; *at && *at != last && *at != '\n'; at++)
        if (*at == '\\' && at[1]) at += 1 + (at[1] == '\r' && at[2] == '\n');
    return at + (*at == last);
}

/* A comment, a literal and a directive are each one token. */
static const char *past_token(const char *at) {
    if (!strncmp(at, "/*", 2)) {
        const char *end = strstr(at + 2, "*/");
        return end ? end + 2 : at + strlen(at);
    }
    if (*at == '#' || !strncmp(at, "//", 2)) return past_escaped(at, '\n');
    if (*at == '"' || *at == '\'') return past_escaped(at, *at);
    const char *end = at;
    while (kiln_is_word_character(*end) || (*end == '\'' && isdigit((unsigned char)*at))) end++;
    return end + (end == at);
}

void hiprtc_shield_kernels(const char *text, size_t size, kiln_bytes *out) {
    static const char keyword[] = "__global__";
    bool is_shielded = false;
    int depth = 0;
    for (const char *at = text, *end; at < text + size; at = end) {
        end = past_token(at);
        kiln_bytes_add(out, at, (size_t)(end - at));
        depth += (*at == '(') - (*at == ')');
        if (!is_shielded && end - at == sizeof keyword - 1 &&
            !memcmp(at, keyword, sizeof keyword - 1)) {
            kiln_bytes_printf(out, PRAGMA("end"));
            is_shielded = true;
            depth = 0;
        } else if (is_shielded && depth <= 0 && (*at == '{' || *at == ';')) {
            kiln_bytes_printf(out, PRAGMA("begin"));
            is_shielded = false;
        }
    }
}
