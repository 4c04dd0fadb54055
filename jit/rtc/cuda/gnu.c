/* This works on text that has not been preprocessed, so that it also reaches the bodies of macros.
 * What it cannot recognise stays as it is, and NVRTC then reports it. */
#include "jit/rtc/cuda/gnu.h"

#include "jit/text/token.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    kiln_token text;
    int partner;        /* of a bracket; 0 if it has none */
    bool opens_body;    /* it is the first token of the body of a macro without parameters */
    const char *before; /* what goes in front of it */
    const char *instead;
} token;

/* The first and the last token are empty. */
typedef struct {
    token *at;
    int count;
} tokens;

static bool is(const tokens *all, int k, const char *choices) {
    return k >= 0 && k < all->count && kiln_text_is_any(all->at[k].text, choices);
}

static tokens read_tokens(const char *text) {
    kiln_bytes list = {0};
    kiln_bytes_add(&list, &(token){.text = {text, 0}}, sizeof(token));
    for (kiln_token each = {text, 0};;) {
        each = kiln_text_token(kiln_text_skip_blank(each.start + each.length));
        kiln_bytes_add(&list, &(token){.text = each}, sizeof(token));
        if (list.failed) abort();
        if (!each.length) return (tokens){(token *)list.data, (int)(list.size / sizeof(token))};
    }
}

/* While a bracket is open, its `partner` is the bracket that encloses it. */
static void pair_brackets(const tokens *all) {
    int open = 0;
    for (int k = 1; k < all->count; k++) {
        token *each = &all->at[k];
        each->opens_body = is(all, k - 2, "define") &&
                           each[-1].text.start + each[-1].text.length < each->text.start;
        if (is(all, k, "( [ {")) {
            each->partner = open;
            open = k;
        } else if (open && is(all, k, ") ] }")) {
            each->partner = open;
            open = all->at[open].partner;
            all->at[each->partner].partner = k;
        }
    }
    for (int outer; open; open = outer) outer = all->at[open].partner, all->at[open].partner = 0;
}

/* The next token that is not inside this one's brackets. */
static int step(const tokens *all, int k) {
    return (all->at[k].partner > k ? all->at[k].partner : k) + 1;
}

static bool has_statements(const tokens *all, int brace) {
    for (int k = brace + 1; k < all->at[brace].partner; k = step(all, k))
        if (is(all, k, "; if for while switch")) return true;
    return false;
}

/* Where the block's last statement starts, if that may be an expression; otherwise 0. */
static int last_expression(const tokens *all, int brace) {
    int end = all->at[brace].partner, start = brace + 1;
    for (int k = start; k < end - 1; k = step(all, k)) {
        bool is_block =
            is(all, k, "{") && (k == start || is(all, start, "if else for while switch"));
        if ((is(all, k, ";") || is_block) && step(all, k) < end - 1) start = step(all, k);
    }
    return is(all, end - 1, ";") && !is(all, start, "if else for while do switch { ; asm __asm__")
               ? start
               : 0;
}

/* A lambda's `return` would not leave the function, so a block that has one is left alone. */
static bool rewrite_statement_expression(const tokens *all, int paren) {
    int brace = paren + 1, end = all->at[brace].partner;
    if (!is(all, brace, "{") || end + 1 != all->at[paren].partner || !has_statements(all, brace))
        return false;
    for (int k = brace; k < end; k++)
        if (is(all, k, "return")) return false;
    int last = last_expression(all, brace);
    if (last) all->at[last].before = "return ";
    all->at[brace].instead = "[&]{";
    all->at[end].instead = "}()";
    return true;
}

/* Tells "(type){" from the "(...) {" of a function, a lambda, a statement or a macro's call. */
static bool starts_operand(const tokens *all, int paren) {
    const token *before = &all->at[paren - 1];
    if (all->at[paren].opens_body) return true;
    if (kiln_text_is_word(before->text)) return is(all, paren - 1, "return else");
    for (int k = paren - 2; k >= paren - 4; k--)
        if (is(all, k, "operator")) return false;
    if (is(all, paren - 1, ")")) {
        int open = before->partner;
        return is(all, open - 1, "if for while") || is(all, open - 2, "define") ||
               (open && !kiln_text_is_word(all->at[open - 1].text) && !is(all, open + 1, "* &"));
    }
    return !is(all, paren - 1, "] >");
}

static void rewrite_compound_literal(const tokens *all, int paren) {
    int close = all->at[paren].partner;
    if (!is(all, close + 1, "{") || !all->at[close + 1].partner || has_statements(all, close + 1) ||
        !kiln_text_is_word(all->at[paren + 1].text) || !starts_operand(all, paren))
        return;
    all->at[paren].instead = " __kiln_literal<";
    all->at[close].instead = " >";
}

void rtc_rewrite_gnu(const char *text, kiln_bytes *out) {
    tokens all = read_tokens(text);
    pair_brackets(&all);
    for (int k = 1; k < all.count - 1; k++) {
        if (is(&all, k, "(") && all.at[k].partner && !rewrite_statement_expression(&all, k))
            rewrite_compound_literal(&all, k);
    }
    for (const token *each = all.at; each < all.at + all.count; each++) {
        if (!each->before && !each->instead) continue;
        kiln_bytes_add(out, text, (size_t)(each->text.start - text));
        kiln_bytes_printf(out, "%s%s", each->before ? each->before : "",
                          each->instead ? each->instead : "");
        text = each->text.start + (each->instead ? each->text.length : 0);
    }
    kiln_bytes_add(out, text, strlen(text));
    free(all.at);
}
