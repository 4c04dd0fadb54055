#include "runtime/macro_text.h"

#include "base/names.h"
#include "base/statement.h"

#include <kiln/kiln.h>
#include <string.h>

#define SHARED "__attribute((, unused))" /* what <kiln/dialect.h> makes of __shared__ */

static kiln_token token_at(const char *text) {
    const char *start = text + strspn(text, " "), *end = start;
    if (*start == '"' || *start == '\'') {
        for (end++; *end && *end != *start && *end != '\n'; end++) end += end[0] == '\\' && end[1];
        end += *end != '\0';
    } else if (kiln_is_word_character(*start)) {
        bool is_number = *start >= '0' && *start <= '9';
        while (kiln_is_word_character(*end) || (is_number && *end == '\'')) end++;
    } else {
        end += *start != '\0';
    }
    return (kiln_token){start, (size_t)(end - start)};
}

static kiln_token after(kiln_token token) { return token_at(token.start + token.length); }

static bool is_any(kiln_token token, const char *choices) {
    for (kiln_token choice = token_at(choices); choice.length; choice = after(choice))
        if (choice.length == token.length && !memcmp(choice.start, token.start, token.length))
            return true;
    return false;
}

kiln_token kiln_text_token(const char *text) { return token_at(text); }
bool kiln_text_is_any(kiln_token token, const char *choices) { return is_any(token, choices); }
bool kiln_text_is_word(kiln_token token) { return kiln_is_word_character(*token.start); }

/* The end of the text that matches `pattern` token by token, or NULL. */
static const char *match(kiln_token token, const char *pattern) {
    const char *end = NULL;
    for (kiln_token want = token_at(pattern); want.length; want = after(want)) {
        if (want.length != token.length || memcmp(want.start, token.start, want.length) != 0)
            return NULL;
        end = token.start + token.length;
        token = after(token);
    }
    return end;
}

/* <tgmath.h> turns sqrt(x) into __tg_sqrt(...) under clang, and under gcc into
 * __builtin_tgmath(sqrtf, sqrt, sqrtl, ..., (x)). The device overloads the plain name. */
static const char *respell_tgmath(kiln_token token, kiln_bytes *out) {
    static const char prefix[] = "__tg_";
    if (!strncmp(token.start, prefix, strlen(prefix)) && !is_any(token, "__tg_promote"))
        return token.start + strlen(prefix);
    const char *list = match(token, "__builtin_tgmath(");
    if (!list) return NULL;
    kiln_token for_double = after(after(token_at(list)));
    kiln_bytes_printf(out, "%.*s(", (int)for_double.length, for_double.start);
    return strchrnul(list, '(');
}

/* Gives the end of what it replaced, or NULL. */
static const char *respell(kiln_token token, kiln_bytes *out) {
    static const struct {
        const char *host, *device;
    } spellings[] = {
        {"((void *)0)", "(nullptr)"},
        {KILN_EXPANDED_(KILN_UNROLL), "_Pragma(\"unroll\")"},
        /* The two ends of glibc's assert, a statement expression, which NVRTC does not have. */
        {"? 1 : 0), __extension__ ({ if", "? 1 : 0), ([&] { if"},
        {"__extension__ __PRETTY_FUNCTION__); })", "0); }())"},
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++) {
        const char *end = match(token, spellings[i].host);
        if (!end) continue;
        kiln_bytes_printf(out, "%s", spellings[i].device);
        return end;
    }
    return respell_tgmath(token, out);
}

static int depth_change(kiln_token token) { return is_any(token, "(") - is_any(token, ")"); }

static bool ends_statement(kiln_token token, int *parentheses) {
    *parentheses += depth_change(token);
    return !*parentheses && is_any(token, "; { }");
}

static int line_of_next(const char *text, const char *file, int near) {
    kiln_token first = token_at(text), last = first;
    for (int parentheses = 0; last.length && !ends_statement(last, &parentheses);)
        last = after(last);
    size_t length = (size_t)(last.start + last.length - first.start);
    return (int)kiln_statement_line(file, first.start, length, (uint64_t)near);
}

void kiln_text_translate(const char *text, int line, const char *file, kiln_bytes *out) {
    int parentheses = 0;
    for (kiln_token token; (token = token_at(text)).length;) {
        kiln_bytes_add(out, text, (size_t)(token.start - text));
        text = respell(token, out);
        if (text) {
            for (; token.start + token.length <= text && token.length; token = after(token))
                parentheses += depth_change(token);
            continue;
        }
        kiln_bytes_add(out, token.start, token.length);
        text = token.start + token.length;
        if (!ends_statement(token, &parentheses)) continue;
        if (*file) line = line_of_next(text, file, line);
        kiln_bytes_printf(out, "\n#line %d\n", line);
    }
}

kiln_token kiln_text_find_block_name(const char *text) {
    kiln_token token = token_at(text);
    while (token.length && !is_any(token, "threadIdx blockIdx blockDim gridDim __syncthreads") &&
           !match(token, SHARED))
        token = after(token);
    return match(token, SHARED) ? token_at("__shared__") : token;
}

static int nesting(kiln_token token) { return is_any(token, "( [ {") - is_any(token, ") ] }"); }

/* From an opening bracket to the one that closes it. */
static kiln_token closing(kiln_token token) {
    for (int depth = nesting(token); depth > 0 && token.length;) {
        token = after(token);
        depth += nesting(token);
    }
    return token;
}

/* From the `=`, `[` or `{` that follows a declarator's name to the `,` or `;` that ends it. */
static kiln_token declarator_end(kiln_token token) {
    while (token.length && !is_any(token, ", ;")) token = after(closing(token));
    return token;
}

/* Reads one declaration as far as needed. A declarator's name is the last word before `=`, `[`,
 * `,` or `;`, unless that is a tag; a word before `(` makes the declaration a function's. */
static kiln_token mutable_in_declaration(kiln_token token) {
    const kiln_token none = {0};
    kiln_token name = none;
    bool is_base_const = false, is_const = false, is_pointer = false, wants_tag = false;
    for (; token.length; token = after(token)) {
        if (is_any(token, "typedef using template namespace operator constexpr : < }")) return none;
        if (match(token, SHARED)) return none;
        if (is_any(token,
                   "__attribute __attribute__ _Alignas alignas __typeof__ typeof decltype")) {
            token = closing(after(token));
        } else if (is_any(token, "const")) {
            is_const = true;
            is_base_const |= !is_pointer;
        } else if (is_any(token, "*")) {
            is_const = false;
            is_pointer = true;
        } else if (is_any(token, "struct union enum class")) {
            wants_tag = true;
        } else if (kiln_is_word_character(*token.start)) {
            name = wants_tag ? none : token;
            wants_tag = false;
        } else if (is_any(token, "(") && !is_any(after(token), "*")) {
            bool is_function_pointer = name.length && is_any(after(name), ")");
            return is_function_pointer && !is_const ? name : none;
        } else if (is_any(token, "{ [") && !name.length) {
            token = closing(token);
            wants_tag = false;
        } else if (is_any(token, "= [ { , ;")) {
            if (name.length && !is_const) return name;
            token = declarator_end(token);
            if (!is_any(token, ",")) return none;
            name = none;
            is_const = is_base_const;
        }
    }
    return none;
}

kiln_token kiln_text_find_mutable(const char *text) {
    int depth = 0;
    bool is_at_start = true, is_function_body = false;
    kiln_token previous = {text, 0};
    for (kiln_token token = token_at(text); token.length; previous = token, token = after(token)) {
        if (is_at_start || (depth > 0 && is_any(token, "static") && !is_any(previous, "["))) {
            /* `const static` is as constant as `static const`. */
            bool has_prefix = depth > 0 && is_any(previous, "const constexpr");
            kiln_token name = mutable_in_declaration(has_prefix ? previous : token);
            if (name.length) return name;
        }
        if (depth == 0 && is_any(token, "{")) is_function_body = is_any(previous, ")");
        depth += nesting(token);
        is_at_start =
            depth == 0 && (is_any(token, ";") || (is_function_body && is_any(token, "}")));
    }
    return (kiln_token){0};
}
