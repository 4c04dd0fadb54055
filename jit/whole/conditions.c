/* Evaluates an #if. What depends on the compiler's own macros is a guess, which it then checks. */
#include "jit/whole/headers.h"
#include "jit/whole/platform.h"
#include "jit/whole/preprocess.h"
#include "jit/wire/nvrtc_options.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DEPTH = 256 };

typedef struct value {
    uint64_t bits;
    bool is_unsigned;
} value;

typedef struct condition {
    whole_reader *reader;
    const whole_input *place;
    const whole_token *at, *end;
    kiln_bytes text; /* for the compiler */
    bool is_guess;
    whole_doubt *doubt;
    int depth;
} condition;

static void define(whole_unit *unit, const char *option) {
    int length = (int)strcspn(option, "=");
    const char *text = whole_format(&unit->owned, "#define %.*s %s", length, option,
                                    option[length] ? option + length + 1 : "1");
    kiln_bytes line = {0};
    whole_lex_text(unit, text + strlen("#define"), &line);
    whole_define(unit, (const whole_token *)line.data, WHOLE_COUNT(line, whole_token), text);
    kiln_bytes_free(&line);
}

void whole_predefine(whole_unit *unit) {
    for (const char *at = WHOLE_PLATFORM, *end; (end = strchr(at, ' ')); at = end + 1) {
        const char *option = whole_format(&unit->owned, "%.*s", (int)(end - at), at);
        whole_intern(unit, kiln_text_token(option))->is_of_platform = true;
        if (unit->job->is_as_nvcc && strchr(option, '=')) define(unit, option);
    }
    kiln_clang_options options = {0};
    kiln_options_for_clang(unit->job->request, &options);
    KILN_EACH_ARGUMENT (argument, options) {
        if (!strncmp(argument, "-D", 2)) define(unit, argument + 2);
        if (strncmp(argument, "-U", 2) != 0) continue;
        whole_named(unit, argument + 2)->macro = NULL;
        whole_named(unit, argument + 2)->was_undefined = true;
    }
    kiln_clang_options_free(&options);
    for (const char *const *each = unit->job->request->defines; *each; each++) define(unit, *each);
}

/* The number that one of Kiln's headers defines the macro as. It is 1 for any other definition, and
 * 0 for none. */
static uint64_t value_in_headers(whole_unit *unit, const char *name) {
    const char *start = whole_format(&unit->owned, "#define %s", name);
    for (const kiln_header *header = unit->job->built_in; header->name; header++) {
        if (!whole_matches(header->name,
                           "standard/math.h standard/limits.h standard/std* standard/float.h "
                           "glue/kiln_as_nvcc.h glue/kiln_compiler_macros.h "
                           "glue/kiln_system_macros.h"))
            continue;
        for (const char *at = header->text; (at = strstr(at, start));) {
            if (!strchr(" (", *(at += strlen(start)))) continue;
            uint64_t number = strtoull(at, NULL, 0);
            return number ? number : 1;
        }
    }
    return 0;
}

/* The likely value of a macro of the compiler's, or 0. A wrong guess costs one more compile. */
static uint64_t likely_value(whole_unit *unit, const char *name) {
    const kiln_jit_request *request = unit->job->request;
    bool is_nvidia = whole_matches(request->target, "sm_*");
    if (!strcmp(name, "__CUDA_ARCH__"))
        return is_nvidia ? 10 * strtoul(request->target + strlen("sm_"), NULL, 10) : 800;
    if (!strcmp(name, "__cplusplus")) return 201703;
    if (!strcmp(name, "__CUDACC_VER_MAJOR__")) return 13;
    if (whole_matches(name, "CUDART_VERSION CUDA_VERSION")) return 13000;
    if (!strcmp(name, "__KILN_HIP__")) return whole_matches(request->target, "gfx*");
    if (!strcmp(name, "__KILN_CPU__")) return !whole_matches(request->target, "gfx* sm_*");
    if (whole_matches(name, "__BYTE_ORDER* BYTE_ORDER")) return 1234;
    if (whole_matches(name, "__CUDACC__ __CUDACC_RTC__ __CUDACC_VER_MINOR__ __STDC__ __host__ "
                            "__device__ __global__ __forceinline__ __align__ __has_include NULL "
                            "restrict assert"))
        return 1;
    return value_in_headers(unit, name);
}

static void set_doubt(condition *c, whole_header header, const char *macro, bool is_grave) {
    if (c->doubt && c->doubt->is_grave >= is_grave) return;
    c->doubt = whole_allocate(&c->reader->unit->owned, sizeof *c->doubt);
    *c->doubt =
        (whole_doubt){header, macro, c->place->name, c->place->start_line, .is_grave = is_grave};
}

/* A header of the project's may define any macro. A library's is likely to define only those that
 * start with its name, and is sure to define its version. */
static void raise_doubt(condition *c, const whole_symbol *name) {
    whole_unit *unit = c->reader->unit;
    if (name->was_undefined) return;
    const char *implicit = whole_implicit_header_of(name->text.start);
    unit->tests_platform |= implicit != NULL;
    if (implicit && unit->job->is_as_nvcc)
        set_doubt(c, (whole_header){.name = implicit, .is_for_host = true}, name->text.start, true);
    WHOLE_EACH (const whole_header, header, unit->headers) {
        bool is_systems = whole_is_system_macro(header->name, name->text.start);
        if (*name->text.start == '_' && !is_systems) continue;
        bool is_its_own = is_systems || whole_is_macro_of(header->name, name->text.start);
        bool is_grave = is_systems || (is_its_own && strstr(name->text.start, "_VER")) ||
                        (header->is_quoted && !header->is_for_host);
        if (is_its_own || !header->is_for_host) set_doubt(c, *header, name->text.start, is_grave);
    }
}

static uint64_t known(condition *c, uint64_t number) {
    kiln_bytes_printf(&c->text, " %d", (int)number);
    return number;
}

static uint64_t value_of_name(condition *c, whole_symbol *name, bool is_defined_test) {
    whole_unit *unit = c->reader->unit;
    if (!c->doubt) c->doubt = name->doubt;
    bool is_of_platform = name->is_of_platform || (!unit->may_have_float_h &&
                                                   whole_matches(name->text.start, "FLT_* DBL_*"));
    unit->tests_platform |= is_of_platform;
    if (name->macro) return known(c, is_defined_test);
    if (is_of_platform && unit->job->is_as_nvcc) return known(c, 0);
    uint64_t likely = likely_value(unit, name->text.start);
    kiln_bytes_printf(&c->text, is_defined_test ? " defined(%s)" : " %s", name->text.start);
    c->is_guess = name->is_tested = true;
    if (!likely) raise_doubt(c, name);
    return is_defined_test ? likely != 0 : likely;
}

static bool is_at(const condition *c, const char *choices) {
    return c->at < c->end && whole_token_is(c->at, choices);
}

static const char *take(condition *c) {
    const char *text = c->at++->symbol->text.start;
    kiln_bytes_printf(&c->text, " %s", text);
    return text;
}

/* The compiler reports a malformed condition. */
static void expect(condition *c, const char *mark) {
    if (is_at(c, mark))
        take(c);
    else
        c->is_guess = true;
}

/* Returns the text between the parentheses. */
static const char *take_operand(condition *c) {
    const whole_token *first = ++c->at;
    for (int depth = 1; c->at < c->end && (depth += is_at(c, "(") - is_at(c, ")"));) c->at++;
    kiln_bytes text = {0};
    whole_spell(first, (int)(c->at - first), &text);
    c->at += c->at < c->end;
    return whole_keep(&c->reader->unit->owned, &text);
}

static uint64_t read_name(condition *c) {
    whole_unit *unit = c->reader->unit;
    const whole_token *name = c->at++;
    if (whole_token_is(name, "true false")) return known(c, whole_token_is(name, "true"));
    if (whole_token_is(name, "defined") && c->at < c->end)
        return value_of_name(
            c, is_at(c, "(") ? whole_named(unit, take_operand(c)) : c->at++->symbol, true);
    if (!is_at(c, "(")) return value_of_name(c, name->symbol, false);
    const char *operand = take_operand(c);
    if (whole_token_is(name, "__has_include") && strlen(operand) > 2 && strchr("\"<", *operand)) {
        if (whole_has_include(c->reader, operand)) return known(c, 1);
        operand = whole_format(&unit->owned, "<%.*s>", (int)strlen(operand) - 2, operand + 1);
    }
    kiln_bytes_printf(&c->text, " %s(%s)", name->symbol->text.start, operand);
    c->is_guess = true;
    return 0;
}

static value read_literal(condition *c) {
    const char *text = take(c);
    char *end;
    value number = {.bits = strtoull(text, &end, 0)};
    number.is_unsigned = strpbrk(end, "uU") || number.bits > INT64_MAX;
    c->is_guess |= end == text || end[strspn(end, "uUlL")];
    return number;
}

static value read_expression(condition *c, int lowest);

static value read_operand(condition *c) {
    if (c->at == c->end) {
        c->is_guess = true;
        return (value){0};
    }
    if (is_at(c, "( + - ~ ! not")) {
        enum { UNARY = 12 };
        char mark = *take(c);
        value inner = read_expression(c, mark == '(' ? 0 : UNARY);
        if (mark == '(') expect(c, ")");
        if (mark == '!' || mark == 'n') return (value){.bits = !inner.bits};
        inner.bits = mark == '-' ? -inner.bits : mark == '~' ? ~inner.bits : inner.bits;
        return inner;
    }
    return whole_is_word(c->at->symbol) ? (value){.bits = read_name(c)} : read_literal(c);
}

static int precedence(const condition *c) {
    static const char *const levels[] = {"?",     "|| or",     "&& and", "|",   "^",    "&",
                                         "== !=", "< > <= >=", "<< >>",  "+ -", "* / %"};
    for (int i = 0; i < (int)(sizeof levels / sizeof *levels); i++)
        if (is_at(c, levels[i])) return i + 1;
    return -1;
}

/* Cases that are rare and intricate are left to the compiler. */
static uint64_t divide_or_shift(condition *c, char mark, uint64_t a, uint64_t b) {
    bool is_shift = mark == '<' || mark == '>';
    if (a > INT64_MAX || b > INT64_MAX || (is_shift ? b > 63 : !b)) {
        c->is_guess = true;
        return 0;
    }
    return mark == '<' ? a << b : mark == '>' ? a >> b : mark == '/' ? a / b : a % b;
}

static value apply(condition *c, const char *mark, value left, value right) {
    uint64_t a = left.bits, b = right.bits;
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    if (whole_matches(mark, "|| or")) return (value){.bits = a || b};
    if (whole_matches(mark, "&& and")) return (value){.bits = a && b};
    if (whole_matches(mark, "<< >>"))
        return (value){divide_or_shift(c, *mark, a, b), left.is_unsigned};
    bool is_less = is_unsigned ? a < b : (int64_t)a < (int64_t)b;
    switch (*mark) {
    case '=': return (value){.bits = a == b};
    case '!': return (value){.bits = a != b};
    case '<': return (value){.bits = is_less || (mark[1] && a == b)};
    case '>': return (value){.bits = !is_less && (mark[1] || a != b)};
    case '|': return (value){a | b, is_unsigned};
    case '^': return (value){a ^ b, is_unsigned};
    case '&': return (value){a & b, is_unsigned};
    case '+': return (value){a + b, is_unsigned};
    case '-': return (value){a - b, is_unsigned};
    case '*': return (value){a * b, is_unsigned};
    default: return (value){divide_or_shift(c, *mark, a, b), is_unsigned};
    }
}

static value read_expression(condition *c, int lowest) {
    if (++c->depth > MOST_DEPTH) {
        whole_fail(c->reader, "the condition is nested too deeply");
        c->at = c->end;
    }
    value left = read_operand(c);
    for (int level; (level = precedence(c)) >= lowest;) {
        const char *mark = take(c);
        value right = read_expression(c, *mark == '?' ? 0 : level + 1);
        if (*mark == '?') {
            expect(c, ":");
            value other = read_expression(c, level);
            left = (value){left.bits ? right.bits : other.bits,
                           right.is_unsigned || other.is_unsigned};
        } else {
            left = apply(c, mark, left, right);
        }
    }
    c->depth--;
    return left;
}

bool whole_evaluate(whole_reader *reader, const whole_input *place, const whole_token *line,
                    int count, whole_doubt **doubt) {
    kiln_bytes tokens = {0};
    reader->is_in_condition = true;
    reader->piece.doubt = NULL;
    whole_expand_list(reader, line, count, &tokens);
    reader->is_in_condition = false;
    const whole_token *first = (const whole_token *)tokens.data;
    condition c = {reader, place, first, first + WHOLE_COUNT(tokens, whole_token),
                   .doubt = reader->piece.doubt};
    bool is_true = read_expression(&c, 0).bits;
    for (; c.at < c.end; c.is_guess = true) take(&c);
    if (c.text.failed) abort();
    if (c.is_guess) is_true = whole_guess(reader, place, kiln_bytes_text(&c.text), is_true);
    kiln_bytes_free(&c.text);
    kiln_bytes_free(&tokens);
    *doubt = c.doubt;
    return is_true;
}
