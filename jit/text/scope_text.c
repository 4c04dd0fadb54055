#include "jit/text/scope.h"

#include <string.h>

static const char *end_of_directive(const char *at) {
    for (; *at && *at != '\n'; at++) {
        if (*at == '\\' && at[1])
            at += 1 + (at[1] == '\r' && at[2] == '\n');
        else if (*at == '"')
            at += kiln_text_token(at).length - 1;
        else if (*at == '/' && at[1] == '*' && strstr(at + 2, "*/"))
            at = strstr(at + 2, "*/") + 1;
    }
    return at;
}

static void add_string(kiln_bytes *to, const char *start, size_t length) {
    kiln_bytes_add(to, start, length);
    kiln_bytes_add(to, "", 1);
}

static const char *add_directive(kiln_scope_text *to, kiln_token mark) {
    const char *end = end_of_directive(mark.start);
    kiln_token keyword = kiln_text_next(mark), subject = kiln_text_next(keyword);
    if (subject.start < end && kiln_text_is_any(keyword, "define"))
        add_string(&to->defines, subject.start, (size_t)(end - subject.start));
    if (subject.start < end && kiln_text_is_any(keyword, "include")) {
        add_string(&to->includes, subject.start + 1, strcspn(subject.start + 1, "\">\r\n"));
        kiln_bytes_printf(&to->code, "@;");
    }
    for (const char *at = mark.start; at < end; at++)
        if (*at == '\n') kiln_bytes_add(&to->code, at, 1);
    return end;
}

void kiln_scope_text_add(kiln_scope_text *to, const char *text) {
    kiln_token token = {text, 0};
    while ((token = kiln_text_next(token)).length) {
        if (*token.start != '#') continue;
        kiln_bytes_add(&to->code, text, (size_t)(token.start - text));
        text = add_directive(to, token);
        token = (kiln_token){text, 0};
    }
    kiln_bytes_printf(&to->code, "%s\n", text);
}

void kiln_scope_text_free(kiln_scope_text *text) {
    kiln_bytes_free(&text->code);
    kiln_bytes_free(&text->defines);
    kiln_bytes_free(&text->includes);
}
