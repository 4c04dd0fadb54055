#include "jit/translate/directive.h"

#include <stdlib.h>
#include <string.h>

kiln_token text_directive_subject(const text_unit *unit, int at, const char *keywords) {
    const text_token *token = &unit->tokens[at];
    if (!token->is_directive) return (kiln_token){"", 0};
    kiln_token keyword = text_directive_keyword(token->text);
    return kiln_text_is_any(keyword, keywords) ? text_directive_next(token->text, keyword)
                                               : (kiln_token){"", 0};
}

int text_line_directive(kiln_token directive, kiln_token *file) {
    kiln_token keyword = text_directive_keyword(directive);
    kiln_token number = text_directive_next(directive, keyword);
    if (!kiln_text_is_any(keyword, "line") || !number.length) return 0;
    *file = text_directive_next(directive, number);
    long line = strtol(number.start, NULL, 10);
    return line > 0 && line < 1 << 30 ? (int)line : 0;
}

const char *text_file_of(const text_unit *unit, int at) {
    kiln_token file;
    int marker = unit->tokens[at].marker;
    if (!marker || !text_line_directive(unit->tokens[marker].text, &file)) return unit->name;
    kiln_bytes name = {0};
    for (size_t i = 1; i + 1 < file.length; i++) {
        i += file.start[i] == '\\';
        kiln_bytes_add(&name, file.start + i, 1);
    }
    return text_keep(unit->job, &name);
}

kiln_token text_included_name(const text_unit *unit, int at) {
    kiln_token first = text_directive_subject(unit, at, "include");
    if (!first.length || !strchr("\"<", *first.start)) return (kiln_token){"", 0};
    return (kiln_token){first.start + 1, strcspn(first.start + 1, "\">\r\n")};
}

int text_find_define(const text_unit *unit, kiln_token name) {
    for (int at = 1; name.length && at < unit->count; at++)
        if (text_same(text_directive_subject(unit, at, "define"), name)) return at;
    return 0;
}
