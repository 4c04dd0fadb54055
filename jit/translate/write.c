#include "jit/translate/write.h"

#include "jit/translate/directive.h"

#include <kiln/kiln.h>
#include <stdlib.h>
#include <string.h>

#define ADDITION_START " /*<*/"
#define ADDITION_END "/*>*/"

enum { MOST_BLANK_LINES = 8, MOST_NESTED_SPANS = 256 };

typedef struct writer {
    text_unit *unit;
    bool is_traced;
    kiln_bytes out;
    int line, origin; /* of the output's last line */
    int nesting;      /* of spans */
    int held; /* the last token of a replaced range, whose trailing text that range writes */
    bool wants_number;
} writer;

static void put(writer *to, const char *text, size_t length) {
    kiln_bytes_add(&to->out, text, length);
    for (size_t i = 0; i < length; i++) {
        if (text[i] != '\n') continue;
        to->line++;
        if (to->is_traced) kiln_bytes_add(&to->unit->origins, &to->origin, sizeof to->origin);
    }
}

static void put_string(writer *to, const char *text) { put(to, text, strlen(text)); }

static void end_line(writer *to) {
    if (to->out.size && to->out.data[to->out.size - 1] != '\n') put_string(to, "\n");
}

static void go_to(writer *to, int at) {
    const text_token *token = &to->unit->tokens[at];
    if (to->unit->is_macro_body) return;
    /* Adjacent tokens may be a single token to the compiler, as in ++ and L"x", so they must stay
     * together. */
    bool stands_apart = token->is_spaced || token->is_directive ||
                        text_is(to->unit, at, "( ) , ; { }") ||
                        text_is(to->unit, at - 1, "( ) , ; { }");
    if (to->is_traced && !stands_apart) return;
    if (to->is_traced || token->is_directive) end_line(to);
    to->origin = at;
    if (to->is_traced) return;
    /* Write a #line only between statements. Inside brackets it could be among a macro's
     * arguments. */
    bool starts_statement = token->statement == at && !to->nesting;
    bool is_off = token->line < to->line || token->line > to->line + MOST_BLANK_LINES;
    if (to->wants_number || (is_off && (starts_statement || token->is_directive))) {
        end_line(to);
        kiln_bytes_printf(&to->out, "#line %d\n", token->line);
        to->line = token->line;
        to->wants_number = false;
    }
    for (int n = 0; to->line < token->line && n < 1 << 12; n++) put_string(to, "\n");
}

static void put_span(writer *to, int first, int last);

static void put_attached(writer *to, int at, const char *text) {
    while (text && *text) {
        size_t length = strcspn(text, "\1");
        if (length) {
            if (to->origin != at) go_to(to, at);
            put_string(to, ADDITION_START);
            put(to, text, length);
            put_string(to, ADDITION_END);
        }
        if (!text[length]) return;
        char *end;
        int first = (int)strtol(text + length + 1, &end, 10), last = (int)strtol(end + 1, &end, 10);
        if (++to->nesting < MOST_NESTED_SPANS) put_span(to, first, last);
        to->nesting--;
        text = end + 1;
    }
}

static void put_directive(writer *to, int at) {
    const text_token *token = &to->unit->tokens[at];
    kiln_token file;
    int line = text_line_directive(token->text, &file);
    if (line && to->is_traced) return;
    if (line)
        end_line(to);
    else
        go_to(to, at);
    if (token->instead)
        put_string(to, token->instead);
    else
        put(to, token->text.start, token->text.length);
    put_string(to, "\n");
    if (line) to->line = line;
    /* A #line in a branch that the compiler skipped has had no effect. */
    to->wants_number =
        kiln_text_is_any(text_directive_keyword(token->text), "else endif " TEXT_ELIF) ||
        token->instead;
}

/* Lines of Kiln's own, on behalf of a token. */
static void put_directives(writer *to, int at, const char *lines) {
    end_line(to);
    to->origin = at;
    put_string(to, lines);
    to->wants_number = true;
}

static bool is_among_statements(const text_unit *unit, int at) {
    while ((at = unit->tokens[at].parent))
        if (!unit->tokens[at].role || unit->tokens[at].role == TEXT_LIST) return false;
    return true;
}

/* Gives the last token that it has dealt with. */
static int put_token(writer *to, int at) {
    const text_unit *unit = to->unit;
    const text_token *token = &unit->tokens[at];
    if (token->heading) put_directives(to, at, token->heading);
    go_to(to, at);
    if (token->hoisted) {
        put_attached(to, at, token->hoisted);
        go_to(to, at);
    }
    put_attached(to, at, token->before);
    if (token->is_spaced) put_string(to, " ");
    int last = token->instead ? token->through : at, held = to->held;
    to->held = last;
    if (token->instead && token->is_respelt)
        put_string(to, token->instead);
    else if (token->instead)
        put_attached(to, at, token->instead);
    else
        put(to, token->text.start, token->text.length);
    to->held = held;
    if (last != held) put_attached(to, last, unit->tokens[last].after);
    to->wants_number = unit->kind == TEXT_SOURCE && !to->nesting && text_is(unit, last, "; { }") &&
                       unit->tokens[last].role != TEXT_LIST && is_among_statements(unit, last);
    return last;
}

/* The directives of a declaration that is left out stay, so that conditions still pair up. */
static int put_without(writer *to, int start) {
    const text_token *tokens = to->unit->tokens;
    int last = start;
    for (int at = start; at < to->unit->count - 1; at++) {
        if (tokens[at].is_directive) continue;
        if (tokens[at].depth <= tokens[start].depth && tokens[at].statement != start) break;
        last = at;
    }
    for (int at = start; at < last; at++)
        if (tokens[at].is_directive) put_directive(to, at);
    put_directives(to, start, tokens[start].poison);
    return last;
}

static void put_span(writer *to, int first, int last) {
    for (int at = first; at <= last && to->out.size < 1 << 28; at++) {
        const text_token *token = &to->unit->tokens[at];
        if (token->is_directive)
            put_directive(to, at);
        else
            at = token->poison ? put_without(to, at) : put_token(to, at);
    }
}

static bool mentions_any(const text_job *job, const char *names) {
    const text_unit *unit;
    for (size_t i = 0; (unit = text_unit_at(job, i)); i++)
        for (int at = 1; at < unit->count - 1; at++)
            if (text_is(unit, at, names) &&
                (job->host & KILN_USES_STD_ || (at > 2 && text_is(unit, at - 2, "std"))))
                return true;
    return false;
}

/* A single-source kernel's text cannot have #include lines, so these are added for it. The larger
 * ones come only for a name of theirs. */
static void put_standard_headers(writer *to) {
    static const char *const larger[][2] = {
        {"array", "array"},
        {"complex", "complex polar conj real imag arg norm proj"},
        {"tuple", "tuple make_tuple tie apply tuple_cat forward_as_tuple"},
        {"functional", "plus minus multiplies divides modulus negate less greater less_equal "
                       "greater_equal equal_to not_equal_to logical_and logical_or logical_not "
                       "bit_and bit_or bit_xor invoke ref cref"},
        {"iterator", "begin end size data distance advance next prev"},
        {"numeric", "accumulate inner_product iota partial_sum gcd lcm"},
        {"cstring", "memcpy memset"},
    };
    put_directives(to, 0,
                   "#include \"kiln_host_macros.h\"\n#include <algorithm>\n#include <cmath>\n"
                   "#include <cfloat>\n#include <climits>\n#include <cstdlib>\n"
                   "#include <cstddef>\n#include <cstdint>\n#include <limits>\n"
                   "#include <type_traits>\n#include <utility>\n");
    for (size_t i = 0; i < sizeof larger / sizeof *larger; i++)
        if (mentions_any(to->unit->job, larger[i][1]))
            put_directives(to, 0, text_format(to->unit->job, "#include <%s>\n", larger[i][0]));
    if (to->unit->opens_std) put_directives(to, 0, "using namespace std;\n");
}

static const char *write_unit(writer *to) {
    text_unit *unit = to->unit;
    if (unit->needs_helpers && unit->kind == TEXT_SOURCE && !unit->is_macro_body)
        put_directives(to, 0, "#include \"kiln_as_host.h\"\n");
    if (unit->needs_std) put_standard_headers(to);
    put_span(to, 1, unit->count - 2);
    if (!unit->is_macro_body) put_string(to, "\n");
    return text_keep(unit->job, &to->out);
}

const char *text_write(text_unit *unit) { return write_unit(&(writer){.unit = unit, .line = 1}); }

const char *text_write_traced(text_unit *unit) {
    writer to = {.unit = unit, .is_traced = true};
    kiln_bytes_free(&unit->origins);
    kiln_bytes_printf(&to.out, "#line 1 \"" TEXT_TRACED_FILE "%d>\"\n", unit->number);
    return write_unit(&to);
}

void text_remove_additions(char *line) {
    char *statement = line, *kept = line;
    for (char *at = line;; at++) {
        for (char *end; !strncmp(at, ADDITION_START, strlen(ADDITION_START)) &&
                        (end = strstr(at, ADDITION_END));)
            at = end + strlen(ADDITION_END);
        if (*at && !strchr(";{}", *at)) {
            *kept++ = *at;
            continue;
        }
        size_t length = (size_t)(kept - statement);
        memmove(at - length, statement, length);
        memset(statement, ' ', (size_t)(at - kept));
        if (!*at) return;
        statement = kept = at + 1;
    }
}
