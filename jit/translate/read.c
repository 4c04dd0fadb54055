/* Cuts text into a unit, and finds its brackets and statements. */
#include "jit/translate/directive.h"

#include <kiln/kiln.h>
#include <stdlib.h>
#include <string.h>

static int count_lines(const char *from, const char *to) {
    int count = 0;
    for (; from < to; from++) count += *from == '\n';
    return count;
}

static kiln_token token_at(const char *at) {
    kiln_token token = kiln_text_token(at);
    bool is_mark = token.length == 1 && at[1] && strchr("-:#=<>!&|+*/%^", *at);
    if (is_mark && kiln_text_is_any((kiln_token){at, 2},
                                    "-> :: ## == <= >= != && || << >> += -= *= /= %= &= |= ^="))
        token.length = 2;
    return token;
}

/* Whether the blank has a line's end that is neither in a comment nor joined to the next line. */
static bool ends_line(const char *at, const char *end) {
    for (; at < end; at++) {
        if (*at == '\n' || (*at == '/' && at[1] == '/')) return true;
        if (*at == '\\')
            at += 1 + (at[1] == '\r' && at[2] == '\n');
        else if (*at == '/' && at[1] == '*' && !(at = strstr(at + 2, "*/")))
            return true;
        else if (*at == '*')
            at++;
    }
    return false;
}

static kiln_token directive_at(const char *start) {
    for (const char *end = start + 1;;) {
        const char *next = kiln_text_skip_blank(end);
        if (!*next || ends_line(end, next)) return (kiln_token){start, (size_t)(end - start)};
        end = next + kiln_text_token(next).length;
    }
}

static void cut(text_unit *unit, const char *text) {
    kiln_bytes list = {0};
    text_token token = {.text = {text, 0}, .line = 1};
    kiln_bytes_add(&list, &token, sizeof token);
    for (const char *end = text; !list.failed;) {
        const char *at = kiln_text_skip_blank(end);
        token.line += count_lines(token.text.start, at);
        token.is_spaced = at != end;
        token.is_directive =
            *at == '#' && !unit->is_macro_body && (end == text || ends_line(end, at));
        token.text = token.is_directive ? directive_at(at) : token_at(at);
        kiln_bytes_add(&list, &token, sizeof token);
        if (!*at) break;
        end = at + token.text.length;
        kiln_token file;
        int line = token.is_directive ? text_line_directive(token.text, &file) : 0;
        if (line) token.line = line - 1 - count_lines(at, end);
        if (line && file.length) token.marker = (int)(list.size / sizeof token) - 1;
    }
    unit->count = (int)(list.size / sizeof token);
    unit->tokens = (text_token *)text_keep(unit->job, &list);
}

int text_keyword_of(const text_unit *unit, int brace) {
    int at = text_previous(unit, brace);
    for (int steps = 0; at && steps < 16; steps++, at = text_previous(unit, at)) {
        if (text_is(unit, at, "struct union enum class")) {
            int earlier = text_previous(unit, at);
            return text_is(unit, earlier, "enum") ? earlier : at;
        }
        if (text_is(unit, at, ")")) {
            /* If a `)` comes before the brace, it ends either an attribute or macro after the
             * keyword, or a function's parameters. */
            at = text_previous(unit, unit->tokens[at].partner);
            if (!text_attribute_end(unit, at) &&
                !text_is(unit, text_previous(unit, at), "struct union enum"))
                return 0;
        } else if (!text_is_name(unit, at) && !text_is(unit, at, ": :: ##")) {
            return 0;
        }
    }
    return 0;
}

int text_literal_of(const text_unit *unit, int brace) {
    int close = text_previous(unit, brace), open = unit->tokens[close].partner;
    if (!unit->is_c || !text_is(unit, close, ")") || !open ||
        !text_is_name(unit, text_next(unit, open)))
        return 0;
    int earlier = text_previous(unit, open);
    if (text_ends_operand(unit, earlier) || text_is(unit, earlier, "]")) return 0;
    /* After `)` it is a function's parameters, unless that ends a cast or a condition. */
    const text_token *token = &unit->tokens[open];
    bool is_in_code = token->is_in_block || token->parent || unit->is_macro_body;
    if (token->parent && unit->tokens[token->parent].role == TEXT_SCOPE) is_in_code = false;
    return text_is(unit, earlier, ")") && !is_in_code ? 0 : open;
}

static text_role role_of(const text_unit *unit, int brace) {
    int previous = text_previous(unit, brace), parent = unit->tokens[brace].parent;
    bool is_in_list = unit->tokens[parent].role == TEXT_LIST && !text_is(unit, previous, ")");
    if (text_is(unit, previous, "=") || is_in_list || text_literal_of(unit, brace))
        return TEXT_LIST;
    int start = unit->tokens[brace].statement;
    if (text_is(unit, start, "inline")) start = text_next(unit, start);
    if (text_is(unit, start, "namespace") || *unit->tokens[previous].text.start == '"')
        return TEXT_SCOPE;
    int keyword = text_keyword_of(unit, brace);
    if (keyword) return text_is(unit, keyword, "enum") ? TEXT_ENUM : TEXT_RECORD;
    /* A macro may stand for an initialiser. No statement starts with a designator. */
    int first = text_next(unit, brace);
    return !previous && text_is(unit, first, ". [") ? TEXT_LIST : TEXT_BLOCK;
}

typedef struct position {
    int parent, statement; /* `statement` is 0 between statements */
} position;

static bool holds_statements(const text_token *token, int index) {
    return !index || token->role == TEXT_BLOCK || token->role == TEXT_SCOPE;
}

/* In the host's file, a macro's call at file scope may have no semicolon. */
static bool follows_macro_call(const text_unit *unit, int at, const position *now) {
    int close = text_previous(unit, at), macro = unit->tokens[close].partner - 1;
    return unit->kind == TEXT_HOST_FILE && text_is(unit, close, ")") && macro > 0 &&
           macro == now->statement &&
           (!now->parent || unit->tokens[now->parent].role == TEXT_SCOPE) &&
           (text_is(unit, at, "namespace") ||
            !strncmp(unit->tokens[macro].text.start, "KILN_", strlen("KILN_")));
}

static void place(text_unit *unit, int at, position *now) {
    text_token *token = &unit->tokens[at], *parent = &unit->tokens[now->parent];
    if (now->parent && text_is(unit, at, ") ] }")) {
        token->partner = now->parent;
        parent->partner = at;
        token->parent = now->parent = parent->parent;
        token->statement = now->statement = parent->statement;
        token->depth = parent->depth;
        token->is_in_block = parent->is_in_block;
        if (holds_statements(parent, 1) &&
            holds_statements(&unit->tokens[now->parent], now->parent))
            now->statement = 0;
        return;
    }
    if (!now->statement || follows_macro_call(unit, at, now)) now->statement = at;
    token->statement = now->statement;
    token->parent = now->parent;
    token->depth = parent->depth + (now->parent != 0);
    token->is_in_block = parent->is_in_block || parent->role == TEXT_BLOCK;
    if (text_is(unit, at, "{")) token->role = role_of(unit, at);
    if (text_is(unit, at, "( [ {")) now->parent = at;
    if (text_is(unit, at, "; {") && holds_statements(&unit->tokens[now->parent], now->parent))
        now->statement = 0;
}

/* Each branch of an #if starts from the state before the first, so that the branches may have
 * different brackets. */
static void find_structure(text_unit *unit) {
    kiln_bytes conditions = {0};
    position now = {0};
    for (int at = 1; at < unit->count - 1; at++) {
        text_token *token = &unit->tokens[at];
        if (!token->is_directive) {
            place(unit, at, &now);
            continue;
        }
        token->parent = now.parent;
        kiln_token keyword = text_directive_keyword(token->text);
        if (kiln_text_is_any(keyword, TEXT_IF)) kiln_bytes_add(&conditions, &now, sizeof now);
        if (conditions.failed) abort();
        if (conditions.size && kiln_text_is_any(keyword, "else " TEXT_ELIF))
            memcpy(&now, conditions.data + conditions.size - sizeof now, sizeof now);
        if (conditions.size && kiln_text_is_any(keyword, "endif")) conditions.size -= sizeof now;
    }
    kiln_bytes_free(&conditions);
}

/* A header of a C file is C, unless it is named as C++ or has C++ that the host would have read. */
static bool is_cpp_header(const text_unit *unit) {
    const char *suffix = strrchr(unit->name, '.');
    if (suffix && kiln_text_is_any((kiln_token){suffix, strlen(suffix)}, ".cu .cuh .hh .hpp .hxx"))
        return true;
    int depth = 0, hidden_from = 0;
    for (int at = 1; at < unit->count - 1; at++) {
        kiln_token text = unit->tokens[at].text;
        if (unit->tokens[at].is_directive) {
            kiln_token keyword = text_directive_keyword(text);
            depth += kiln_text_is_any(keyword, TEXT_IF) - kiln_text_is_any(keyword, "endif");
            if (depth < hidden_from) hidden_from = 0;
            if (!hidden_from && kiln_text_is_any(keyword, TEXT_IF " " TEXT_ELIF) &&
                memmem(text.start, text.length, "__", 2))
                hidden_from = depth;
        } else if (!hidden_from &&
                   (text_is(unit, at, "::") || (text_is(unit, at, "template operator") &&
                                                text_is(unit, at + 1, "< + - * / += -= *= /=")))) {
            return true;
        }
    }
    return false;
}

static text_unit *create(text_unit facts, const char *text) {
    kiln_bytes memory = {0};
    kiln_bytes_add(&memory, &facts, sizeof facts);
    text_unit *unit = (text_unit *)text_keep(facts.job, &memory);
    cut(unit, text);
    if (unit->is_c && unit->kind == TEXT_HEADER && !unit->is_macro_body)
        unit->is_c = !is_cpp_header(unit);
    find_structure(unit);
    return unit;
}

text_unit *text_read(text_job *job, const char *name, text_kind kind, const char *text,
                     size_t size) {
    static const char mark[] = "\xef\xbb\xbf";
    const char *copy = text_format(job, "%.*s", (int)size, text);
    if (!strncmp(copy, mark, strlen(mark))) copy += strlen(mark);
    text_unit *unit = create((text_unit){.job = job,
                                         .name = text_format(job, "%s", name),
                                         .kind = kind,
                                         .is_c = job->host & KILN_IS_C_,
                                         .number = (int)(job->units.size / sizeof(void *))},
                             copy);
    if (kind != TEXT_HOST_FILE) kiln_bytes_add(&job->units, (const void *)&unit, sizeof(void *));
    if (job->units.failed) abort();
    return unit;
}

text_unit *text_read_macro_body(const text_unit *file, const char *text) {
    return create((text_unit){.job = file->job,
                              .name = file->name,
                              .kind = file->kind,
                              .is_macro_body = true,
                              .is_c = file->is_c,
                              .number = file->number},
                  text);
}
