/* Defines and expands macros. */
#include "jit/whole/preprocess.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_DEPTH = 512 };

/* Tokens that are read before the rest of the file. */
typedef struct context {
    const whole_token *at, *end;
    whole_macro
        *macro; /* NULL for a list that is expanded by itself, so that reading stops there */
    kiln_bytes owned;
} context;

typedef struct argument {
    kiln_bytes raw, expanded;
    bool is_expanded;
} argument;

typedef struct call {
    whole_reader *reader;
    const whole_macro *macro;
    argument *arguments;
    kiln_bytes result;
    bool can_paste; /* the left side of a ## would not be empty */
} call;

static int read_parameters(whole_unit *unit, const whole_token *line, int count,
                           whole_macro *macro) {
    kiln_bytes names = {0};
    int at = 2;
    for (; at < count && !whole_token_is(&line[at], ")"); at++) {
        whole_token name = line[at];
        if (whole_token_is(&name, "...")) {
            macro->is_variadic = true;
            if (!whole_token_is(&line[at - 1], "( ,")) continue;
            name.symbol = whole_named(unit, "__VA_ARGS__");
        }
        if (!whole_token_is(&name, ",")) whole_append(&names, &name, sizeof name);
    }
    macro->parameter_count = WHOLE_COUNT(names, whole_token);
    macro->parameters = (const whole_token *)whole_keep(&unit->owned, &names);
    return at + (at < count);
}

void whole_define(whole_unit *unit, const whole_token *line, int count, const char *definition) {
    if (!count) return;
    whole_macro *macro = whole_allocate(&unit->owned, sizeof *macro + (size_t)count * sizeof *line);
    macro->definition = definition;
    macro->is_function = count > 1 && whole_token_is(&line[1], "(") && !line[1].has_space;
    int start = macro->is_function ? read_parameters(unit, line, count, macro) : 1;
    macro->body_count = count - start;
    macro->body = memcpy(macro + 1, line + start, (size_t)macro->body_count * sizeof *line);
    line->symbol->macro = macro;
}

static context *top(const whole_reader *reader) {
    return reader->contexts.size ? (context *)(reader->contexts.data + reader->contexts.size) - 1
                                 : NULL;
}

static void pop(whole_reader *reader) {
    context *last = top(reader);
    if (last->macro) last->macro->is_active = false;
    kiln_bytes_free(&last->owned);
    reader->contexts.size -= sizeof *last;
}

/* The context that the next token comes from, or NULL for the files. */
static context *current(whole_reader *reader) {
    context *last;
    while ((last = top(reader)) && last->macro && (last->at == last->end || reader->unit->error))
        pop(reader);
    return last;
}

static whole_token next(whole_reader *reader) {
    whole_spend(reader, sizeof(whole_token));
    context *from = current(reader);
    if (reader->unit->error || (from && from->at == from->end)) return (whole_token){0};
    whole_token token = from ? *from->at++ : whole_read(reader);
    const whole_macro *macro = token.symbol ? token.symbol->macro : NULL;
    if (macro && macro->is_active) token.blocked = macro;
    return token;
}

static bool is_at_parenthesis(whole_reader *reader) {
    const context *from = current(reader);
    if (from) return from->at < from->end && whole_token_is(from->at, "(");
    return *kiln_text_skip_blank(reader->input->at) == '(';
}

/* Arguments that are too many join the last, since the compiler reports them where it matters. */
static void read_arguments(call *c) {
    next(c->reader);
    for (int depth = 0, number = 0;;) {
        whole_token token = next(c->reader);
        if (!token.symbol) whole_fail(c->reader, "the arguments of a macro have no end");
        depth += whole_token_is(&token, "(") - whole_token_is(&token, ")");
        if (!token.symbol || depth < 0) return;
        if (!depth && whole_token_is(&token, ",") && number + 1 < c->macro->parameter_count)
            number++;
        else
            whole_append(&c->arguments[number].raw, &token, sizeof token);
    }
}

static argument *argument_for(const call *c, const whole_token *token) {
    for (int i = 0; i < c->macro->parameter_count; i++)
        if (c->macro->parameters[i].symbol == token->symbol) return &c->arguments[i];
    return NULL;
}

static const kiln_bytes *expanded(call *c, argument *which) {
    if (!which->is_expanded)
        whole_expand_list(c->reader, (const whole_token *)which->raw.data,
                          WHOLE_COUNT(which->raw, whole_token), &which->expanded);
    which->is_expanded = true;
    return &which->expanded;
}

static whole_token quote(whole_reader *reader, const kiln_bytes *tokens) {
    kiln_bytes plain = {0}, quoted = {0};
    whole_spell((const whole_token *)tokens->data, WHOLE_COUNT(*tokens, whole_token), &plain);
    whole_append(&quoted, "\"", 1);
    for (const char *at = kiln_bytes_text(&plain); *at; at++) {
        whole_append(&quoted, "\\", *at == '"' || *at == '\\');
        whole_append(&quoted, at, 1);
    }
    whole_append(&quoted, "\"", 1);
    whole_spend(reader, quoted.size);
    whole_token token = {.symbol = whole_named(reader->unit, quoted.data)};
    kiln_bytes_free(&plain);
    kiln_bytes_free(&quoted);
    return token;
}

static whole_token *last_of(const call *c) {
    return (whole_token *)(c->result.data + c->result.size) - 1;
}

static void paste(call *c, const whole_token *right) {
    kiln_bytes text = {0};
    whole_spell(last_of(c), 1, &text);
    whole_spell(right, 1, &text);
    whole_spend(c->reader, text.size);
    *last_of(c) = (whole_token){.symbol = whole_named(c->reader->unit, text.data),
                                .has_space = last_of(c)->has_space};
    kiln_bytes_free(&text);
}

static void add(call *c, const whole_token *tokens, int count, bool has_space, bool is_pasted) {
    whole_spend(c->reader, (size_t)count * sizeof *tokens);
    for (int i = 0; i < count && !c->reader->unit->error; i++) {
        whole_token token = tokens[i];
        if (!i) token.has_space = has_space;
        if (!i && is_pasted && c->can_paste && c->result.size)
            paste(c, &token);
        else
            whole_append(&c->result, &token, sizeof token);
    }
    c->can_paste = count || (is_pasted && c->can_paste);
}

static bool has_rest(const call *c) {
    return c->macro->is_variadic && c->macro->parameter_count &&
           c->arguments[c->macro->parameter_count - 1].raw.size;
}

static void add_argument(call *c, const whole_token *at, const whole_token *end, bool is_pasted) {
    argument *which = argument_for(c, at);
    bool is_rest = c->macro->is_variadic && which == &c->arguments[c->macro->parameter_count - 1];
    bool is_raw = is_pasted || (at + 1 < end && whole_token_is(at + 1, "##"));
    /* In GNU's `, ## __VA_ARGS__` the comma goes if there are none. */
    if (is_pasted && is_rest && c->result.size && whole_token_is(last_of(c), ",")) {
        if (!has_rest(c)) c->result.size -= sizeof *at;
        is_pasted = false;
    }
    const kiln_bytes *tokens = is_raw ? &which->raw : expanded(c, which);
    add(c, (const whole_token *)tokens->data, WHOLE_COUNT(*tokens, whole_token), at->has_space,
        is_pasted);
}

static const whole_token *closing(const whole_token *at, const whole_token *end) {
    for (int depth = 0; at < end; at++)
        if (!(depth += whole_token_is(at, "(") - whole_token_is(at, ")"))) break;
    return at;
}

static void substitute(call *c) {
    const whole_token *end = c->macro->body + c->macro->body_count, *end_of_option = NULL;
    bool is_pasted = false;
    for (const whole_token *at = c->macro->body; at < end; at++) {
        if (at == end_of_option) continue;
        if (whole_token_is(at, "##")) {
            is_pasted = true;
            continue;
        }
        if (whole_token_is(at, "__VA_OPT__") && at + 1 < end) {
            end_of_option = closing(++at, end);
            if (has_rest(c)) continue;
            at = end_of_option - 1;
            add(c, NULL, 0, false, is_pasted);
        } else if (whole_token_is(at, "#") && at + 1 < end && argument_for(c, at + 1)) {
            whole_token text = quote(c->reader, &argument_for(c, at + 1)->raw);
            add(c, &text, 1, at++->has_space, is_pasted);
        } else if (argument_for(c, at)) {
            add_argument(c, at, end, is_pasted);
        } else {
            add(c, at, 1, at->has_space, is_pasted);
        }
        is_pasted = false;
    }
}

static void start_expansion(whole_reader *reader, whole_macro *macro, bool has_space) {
    argument *arguments = calloc((size_t)macro->parameter_count + 1, sizeof *arguments);
    if (!arguments) abort();
    call c = {.reader = reader, .macro = macro, .arguments = arguments};
    if (macro->is_function) read_arguments(&c);
    substitute(&c);
    for (int i = 0; i <= macro->parameter_count; i++) {
        kiln_bytes_free(&arguments[i].raw);
        kiln_bytes_free(&arguments[i].expanded);
    }
    free(arguments);
    whole_append(&c.result, "", 0);
    whole_token *first = (whole_token *)c.result.data;
    if (c.result.size) first->has_space = has_space;
    context added = {first, first + WHOLE_COUNT(c.result, whole_token), macro, c.result};
    macro->is_active = true;
    whole_append(&reader->contexts, &added, sizeof added);
}

/* What follows `defined` or `__has_include` is not expanded. */
static void copy_operand(whole_reader *reader, kiln_bytes *out) {
    int depth = 0;
    do {
        whole_token token = next(reader);
        if (!token.symbol) return;
        depth += whole_token_is(&token, "(") - whole_token_is(&token, ")");
        whole_append(out, &token, sizeof token);
    } while (depth > 0);
}

static whole_symbol *value_of_built_in(whole_reader *reader, const whole_token *token) {
    if (!whole_token_is(token, "__LINE__ __COUNTER__")) return token->symbol;
    int value = whole_token_is(token, "__LINE__") ? reader->input->line : reader->counter++;
    return whole_named(reader->unit, whole_format(&reader->unit->owned, "%d", value));
}

static void expand(whole_reader *reader, whole_token token, kiln_bytes *out) {
    whole_macro *macro = token.blocked ? NULL : token.symbol->macro;
    if (!reader->piece.doubt) reader->piece.doubt = token.symbol->doubt;
    /* The compiler would expand these otherwise. */
    reader->piece.is_scattered |=
        (macro && token.symbol->is_of_platform) || whole_token_is(&token, "__COUNTER__");
    reader->unit->tests_platform |= token.symbol->is_of_platform;
    if (macro && (!macro->is_function || is_at_parenthesis(reader))) {
        start_expansion(reader, macro, token.has_space);
        return;
    }
    token.symbol = value_of_built_in(reader, &token);
    whole_append(out, &token, sizeof token);
    if (reader->is_in_condition && whole_token_is(&token, "defined __has_include"))
        copy_operand(reader, out);
}

void whole_expand_token(whole_reader *reader, whole_token token, kiln_bytes *out) {
    whole_spend(reader, sizeof token);
    do expand(reader, token, out);
    while (current(reader) && (token = next(reader)).symbol);
}

void whole_expand_list(whole_reader *reader, const whole_token *tokens, int count,
                       kiln_bytes *out) {
    whole_append(out, "", 0);
    if (!count) return;
    if (++reader->depth > MOST_DEPTH) whole_fail(reader, "the macros are nested too deeply");
    whole_append(&reader->contexts, &(context){.at = tokens, .end = tokens + count},
                 sizeof(context));
    for (whole_token token; (token = next(reader)).symbol;) expand(reader, token, out);
    current(reader);
    pop(reader);
    reader->depth--;
}
