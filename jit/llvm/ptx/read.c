/* Reads a statement's declarations, labels and instructions. */
#include "internal.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n\f\v"
#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_$%" DIGITS

enum { MAX_DEPTH = 32, MAX_SYMBOLS = 4096 };

/* A register or a label. Its name in C++ has its place in the list of symbols. */
typedef struct symbol {
    char name[NAME_BYTES];
    const char *scope; /* where its braces open; NULL once they have closed */
    bool is_label, is_predicate, is_defined;
} symbol;

typedef struct reader {
    ptx_source *source;
    const char *at;
    const char *scopes[MAX_DEPTH];
    unsigned depth;
    kiln_bytes symbols, declarations, body, error;
    bool has_instruction;
} reader;

/* Keeps the first reason. */
__attribute__((format(printf, 2, 3))) static bool fail(reader *r, const char *format, ...) {
    char text[3 * NAME_BYTES];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (!r->error.size) kiln_bytes_printf(&r->error, "%s", text);
    return false;
}

static bool misread(reader *r, const char *wanted) {
    if (!*r->at) return fail(r, "inline PTX ends where %s should be", wanted);
    return fail(r, "inline PTX has \"%.*s\" where %s should be",
                (int)strnlen(r->at, 1 + strcspn(r->at + 1, SPACE ",;")) & 63, r->at, wanted);
}

static char peek(reader *r) { return *(r->at += strspn(r->at, SPACE)); }

static bool take(reader *r, const char *text) {
    bool is_next = peek(r) && !strncmp(r->at, text, strlen(text));
    if (is_next) r->at += strlen(text);
    return is_next;
}

static bool expect(reader *r, const char *text) {
    return take(r, text) || misread(r, (char[]){'"', *text, '"', '\0'});
}

/* A name may have dots and `::` in it, as in ld.shared::cta and %tid.x. */
static bool read_name(reader *r, char name[NAME_BYTES]) {
    size_t length = 0;
    while (peek(r) == '%' && r->at[1] == '%') r->at++;
    for (size_t more = 1; more; length += more)
        more = strncmp(r->at + length, "::", 2) ? strspn(r->at + length, NAME_CHARACTERS ".") : 2;
    if (!length || length >= NAME_BYTES) return misread(r, "a name");
    snprintf(name, NAME_BYTES, "%.*s", (int)length, r->at);
    r->at += length;
    return true;
}

/* ---- Numbers ---- */

static bool read_expression(reader *r, unsigned level, unsigned depth, uint64_t *number);

static bool read_factor(reader *r, unsigned depth, uint64_t *number) {
    char first = peek(r), *end;
    if (depth > MAX_DEPTH || !first || !strchr("(+-~" DIGITS, first)) return misread(r, "a number");
    if (take(r, "(")) return read_expression(r, 0, depth + 1, number) && expect(r, ")");
    if (!strchr(DIGITS, first)) {
        r->at++;
        if (!read_factor(r, depth + 1, number)) return false;
        *number = first == '-' ? -*number : first == '~' ? ~*number : *number;
        return true;
    }
    bool is_binary = first == '0' && (r->at[1] | ' ') == 'b';
    *number = strtoull(r->at + (is_binary ? 2 : 0), &end, is_binary ? 2 : 0);
    r->at = end + (*end == 'U');
    return true;
}

static uint64_t compute(char operation, uint64_t a, uint64_t b) {
    switch (operation) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '<': return a << b % 64;
    case '>': return (uint64_t)((int64_t)a >> b % 64);
    case '+': return a + b;
    case '-': return a - b;
    default: return a * b;
    }
}

static bool read_expression(reader *r, unsigned level, unsigned depth, uint64_t *number) {
    static const char *const levels[][2] = {{"|", "|"},   {"^", "^"}, {"&", "&"},
                                            {"<<", ">>"}, {"+", "-"}, {"*", "*"}};
    if (level == sizeof levels / sizeof *levels) return read_factor(r, depth, number);
    if (!read_expression(r, level + 1, depth, number)) return false;
    while (take(r, levels[level][0]) || take(r, levels[level][1])) {
        char operation = r->at[-1];
        uint64_t other = 0;
        if (!read_expression(r, level + 1, depth, &other)) return false;
        *number = compute(operation, *number, other);
    }
    return true;
}

/* Reads 0f3F800000, 0d3FF0000000000000 or 1.0, if one is next. */
static bool take_float(reader *r, value *out) {
    const char *start = r->at + (peek(r) == '-'), *digits = start + strspn(start, DIGITS);
    char *end, kind = (char)(*digits | ' ');
    unsigned long long bits = 0;
    if (digits == start + 1 && *start == '0' && (kind == 'f' || kind == 'd')) {
        bits = strtoull(digits + 1, &end, 16);
    } else if (digits > start && (*digits == '.' || kind == 'e')) {
        memcpy(&bits, &(double){strtod(start, &end)}, sizeof bits);
    } else {
        return false;
    }
    snprintf(out->code, NAME_BYTES, "%sas<%s>(%lluull)", start > r->at ? "-" : "",
             kind == 'f' ? "float" : "double", bits);
    r->at = end;
    return true;
}

/* ---- Registers and labels ---- */

static size_t symbol_count(const reader *r) { return r->symbols.size / sizeof(symbol); }
static symbol *symbol_at(const reader *r, size_t place) {
    return (symbol *)r->symbols.data + place;
}

static symbol *add_symbol(reader *r, const char *name) {
    symbol added = {.scope = r->scopes[r->depth]};
    snprintf(added.name, NAME_BYTES, "%s", name);
    if (symbol_count(r) < MAX_SYMBOLS) kiln_bytes_add(&r->symbols, &added, sizeof added);
    if (symbol_count(r) < MAX_SYMBOLS && !r->symbols.failed)
        return symbol_at(r, symbol_count(r) - 1);
    fail(r, "inline PTX has more than %d registers and labels", MAX_SYMBOLS);
    return NULL;
}

static symbol *find_symbol(const reader *r, const char *name, bool is_label) {
    for (size_t k = symbol_count(r); k--;) {
        symbol *s = symbol_at(r, k);
        if (s->scope && s->is_label == is_label && !strcmp(s->name, name)) return s;
    }
    return NULL;
}

/* A common register's name starts with "p" for a predicate, and otherwise with "r". */
static const char *find_common(const reader *r, const char *name) {
    const kiln_bytes *all = &r->source->registers;
    for (size_t at = 0; at < all->size; at += strlen(all->data + at) + 1)
        if (!strcmp(all->data + at + 1, name)) return all->data + at;
    return NULL;
}

static bool name_register(reader *r, const char *name, value *out) {
    const symbol *own = find_symbol(r, name, false);
    const char *common = own ? NULL : find_common(r, name), *special = ptx_special_register(name);
    *out = (value){.is_register = own || common,
                   .is_predicate = own ? own->is_predicate : common && *common == 'p'};
    if (own) {
        snprintf(out->code, NAME_BYTES, "r%td", own - symbol_at(r, 0));
    } else if (common) {
        snprintf(out->code, NAME_BYTES, PTX_REGISTER_PREFIX "%td",
                 common - r->source->registers.data);
        kiln_bytes_printf(&r->declarations, "extern __device__ u64 %s;\n", out->code);
    } else if (special) {
        snprintf(out->code, NAME_BYTES, "%s", special);
    } else if (strcmp(name, "_") != 0) {
        return fail(r,
                    "the CPU does not support \"%s\" in inline PTX: it is no operand, declared "
                    "register or known special register",
                    name);
    }
    return true;
}

/* Whether the braces that are open here close within this statement. */
static bool is_enclosed(const reader *r) {
    int open = 1;
    for (const char *at = r->at; *at && open; at++) open += (*at == '{') - (*at == '}');
    return r->depth && !open;
}

static bool declare(reader *r, const char *name, const type *kind) {
    bool is_predicate = !strcmp(kind->name, "pred");
    if (!is_enclosed(r)) {
        if (find_common(r, name)) return true;
        kiln_bytes_printf(&r->source->registers, "%c%s%c", is_predicate ? 'p' : 'r', name, '\0');
        return true;
    }
    symbol *added = add_symbol(r, name);
    if (!added) return false;
    added->is_predicate = is_predicate;
    kiln_bytes_printf(&r->declarations, "u%u r%zu = 0;\n", kind->bits, symbol_count(r) - 1);
    return true;
}

/* `r<4>` stands for r0 to r3. */
static bool read_declarator(reader *r, const type *kind) {
    char name[NAME_BYTES], numbered[2 * NAME_BYTES];
    uint64_t count = 0;
    if (!read_name(r, name)) return false;
    if (!take(r, "<")) return declare(r, name, kind);
    if (!read_factor(r, 0, &count) || !expect(r, ">")) return false;
    if (count >= MAX_SYMBOLS) return fail(r, "inline PTX has too many registers \"%s\"", name);
    for (unsigned k = 0; k < count; k++) {
        snprintf(numbered, sizeof numbered, "%s%u", name, k);
        if (!declare(r, numbered, kind)) return false;
    }
    return true;
}

static bool read_declaration(reader *r) {
    char name[NAME_BYTES] = "";
    if (!read_name(r, name)) return false;
    const type *kind = *name == '.' ? ptx_type_named(name + 1) : NULL;
    if (!kind) return fail(r, "the CPU does not support \".reg %s\" in inline PTX", name);
    do {
        if (!read_declarator(r, kind)) return false;
    } while (take(r, ","));
    return expect(r, ";");
}

/* Writes the name of the label, which need not be defined yet. */
static symbol *write_label(reader *r, const char *name) {
    symbol *label = find_symbol(r, name, true);
    if (!label && (label = add_symbol(r, name))) label->is_label = true;
    if (label) kiln_bytes_printf(&r->body, "label%td", label - symbol_at(r, 0));
    return label;
}

static bool define_label(reader *r, const char *name) {
    symbol *label = write_label(r, name);
    if (!label) return false;
    if (label->is_defined) return fail(r, "inline PTX defines the label \"%s\" twice", name);
    label->is_defined = true;
    kiln_bytes_printf(&r->body, ":;\n");
    return true;
}

static bool read_branch(reader *r, const value *guard) {
    char name[NAME_BYTES];
    kiln_bytes_printf(&r->body, "if (%s) goto ", *guard->code ? guard->code : "true");
    bool ok = read_name(r, name) && write_label(r, name);
    kiln_bytes_printf(&r->body, ";\n");
    return ok && expect(r, ";");
}

/* The braces may have opened in an earlier statement. A label that is still to be defined belongs
 * to outer ones. */
static void close_scope(reader *r) {
    for (size_t k = 0; r->depth && k < symbol_count(r); k++) {
        symbol *s = symbol_at(r, k);
        if (s->scope == r->scopes[r->depth])
            s->scope = s->is_label && !s->is_defined ? r->scopes[r->depth - 1] : NULL;
    }
    r->depth -= r->depth > 0;
}

/* ---- Instructions ---- */

static bool read_value(reader *r, value *out) {
    char name[NAME_BYTES];
    uint64_t number = 0;
    if (take_float(r, out)) return true;
    if (strchr("(+-~" DIGITS, peek(r))) {
        bool ok = read_expression(r, 0, 0, &number);
        snprintf(out->code, NAME_BYTES, "%lluull", (unsigned long long)number);
        return ok;
    }
    bool is_negated = take(r, "!");
    if (!read_name(r, name) || !name_register(r, name, out)) return false;
    if (!is_negated) return true;
    if (!out->is_predicate)
        return fail(r, "inline PTX negates \"%s\", which is no predicate", name);
    memmove(out->code + 1, out->code, NAME_BYTES - 1);
    *out->code = '!';
    out->is_register = false;
    return true;
}

static bool read_argument(reader *r, argument *out) {
    out->form = take(r, "{") ? LIST : take(r, "[") ? ADDRESS : PLAIN;
    do {
        if (out->count == MAX_ELEMENTS) return misread(r, "\"}\"");
        if (!read_value(r, &out->values[out->count++])) return false;
    } while (out->form == LIST && take(r, ","));
    if (out->form == LIST) return expect(r, "}");
    if (out->form == ADDRESS) {
        uint64_t offset = 0;
        bool ok = peek(r) == ']' || read_expression(r, 0, 0, &offset);
        out->offset = (int64_t)offset;
        return ok && expect(r, "]");
    }
    if (!take(r, "|")) return true;
    out->form = PAIR;
    return read_value(r, &out->values[out->count++]);
}

static bool read_arguments(reader *r, instruction *i) {
    if (take(r, ";")) return true;
    do {
        if (i->argument_count == MAX_ARGUMENTS) return misread(r, "\";\"");
        if (!read_argument(r, &i->arguments[i->argument_count++])) return false;
    } while (take(r, ","));
    i->argument_count -= ptx_has_word(i, "L2::cache_hint"); /* the policy is only a hint */
    return expect(r, ";");
}

/* Cuts "ld.global.v2.f32" into words and types. */
static bool split_name(instruction *i) {
    char *rest = memcpy(i->pieces, i->name, NAME_BYTES);
    for (const char *word; (word = strsep(&rest, "."));) {
        const type *kind = i->word_count ? ptx_type_named(word) : NULL;
        if (!strcmp(word, "shared::cta")) word = "shared";
        if (kind ? i->type_count == MAX_TYPES : i->word_count == MAX_WORDS || ptx_has_word(i, word))
            return false;
        if (kind)
            i->types[i->type_count++] = kind;
        else
            i->words[i->word_count++] = word;
        if (*word == 'v' && word[1] && strchr("248", word[1]))
            i->elements = (unsigned)word[1] - '0';
    }
    /* A reduction is an atomic whose result goes to the sink. */
    if (!strcmp(i->words[0], "red"))
        i->words[0] = "atom", i->arguments[i->argument_count++].count = 1;
    return true;
}

static bool read_instruction(reader *r, instruction *i) {
    if (!strcmp(i->name, "bra") || !strcmp(i->name, "bra.uni")) return read_branch(r, &i->guard);
    bool is_known = split_name(i) && ptx_knows(i);
    if (!is_known) return fail(r, "the CPU does not support the PTX instruction \"%s\"", i->name);
    if (!read_arguments(r, i)) return false;
    const rule *how = ptx_rule_for(i);
    if (!how || !ptx_write(i, how, &r->body))
        return fail(r, "the CPU does not support the PTX instruction \"%s\" with these operands",
                    i->name);
    if (r->source->warp_size != 32 && ptx_has_word(i, "sync") && strncmp(i->name, "bar", 3) != 0)
        return fail(r, "the PTX instruction \"%s\" needs warps of 32 lanes", i->name);
    for (unsigned k = 0; k < i->type_count; k++)
        r->source->has_short_floats |= strstr(i->types[k]->name, "f16") != NULL;
    return true;
}

static bool read_item(reader *r) {
    if (take(r, ";")) return true;
    if (take(r, "}")) return close_scope(r), true;
    if (take(r, "{")) {
        if (r->depth + 1 == MAX_DEPTH) return fail(r, "inline PTX has too many braces");
        r->scopes[++r->depth] = r->at;
        return true;
    }
    if (take(r, ".reg")) return read_declaration(r);
    if (take(r, ".pragma")) return r->at += strcspn(r->at, ";"), true;
    instruction i = {0};
    if (take(r, "@") && !read_value(r, &i.guard)) return false;
    if (!read_name(r, i.name)) return false;
    if (take(r, ":")) return define_label(r, i.name);
    r->has_instruction = true;
    return read_instruction(r, &i);
}

static bool read_all(reader *r) {
    while (peek(r))
        if (!read_item(r)) return false;
    for (size_t k = 0; k < symbol_count(r); k++)
        if (symbol_at(r, k)->is_label && !symbol_at(r, k)->is_defined)
            return fail(r,
                        "the CPU does not support a branch out of its asm statement, as to \"%s\"",
                        symbol_at(r, k)->name);
    return true;
}

/* ---- Statements ---- */

/* Writes the "$0", "${0}", "$$" or "${:uid}" at `at` as PTX, and returns what follows it. */
static const char *expand_operand(const ptx_statement *s, const char *at, kiln_bytes *text) {
    bool has_braces = at[1] == '{';
    const char *digits = at + 1 + has_braces;
    char *end = (char *)digits;
    unsigned long place = strspn(digits, DIGITS) ? strtoul(digits, &end, 10) : s->operand_count;
    if (place >= s->operand_count)
        kiln_bytes_printf(text, has_braces ? "0" : "$");
    else if (s->operands[place].kind == PTX_NUMBER)
        kiln_bytes_printf(text, "%lld", (long long)s->operands[place].number);
    else
        kiln_bytes_printf(text, "%%%lu", place);
    if (!has_braces) return end + (end == digits && *end == '$');
    end += strcspn(end, "}");
    return end + (*end == '}');
}

/* Also takes the comments out. */
static void expand(const ptx_statement *s, kiln_bytes *text) {
    for (const char *at = s->text; *at;) {
        if (*at == '$') {
            at = expand_operand(s, at, text);
        } else if (!strncmp(at, "//", 2)) {
            at += strcspn(at, "\n");
        } else if (!strncmp(at, "/*", 2) && strstr(at + 2, "*/")) {
            at = strstr(at + 2, "*/") + 2;
            kiln_bytes_add(text, " ", 1);
        } else {
            kiln_bytes_add(text, at++, 1);
        }
    }
}

static bool write_parameters(reader *r, const ptx_statement *s, kiln_bytes *out) {
    for (unsigned k = 0; k < s->operand_count; k++) {
        const ptx_operand *operand = &s->operands[k];
        char name[NAME_BYTES];
        snprintf(name, sizeof name, "%%%u", k);
        if (operand->kind == PTX_NUMBER) continue;
        if (!add_symbol(r, name)) return false;
        kiln_bytes_printf(out, "%s", out->size ? ", " : "");
        kiln_bytes_printf(out, operand->bits ? "u%u " : "char *", operand->bits);
        kiln_bytes_printf(out, "%sr%zu", operand->kind == PTX_OUTPUT ? "&" : "",
                          symbol_count(r) - 1);
    }
    return true;
}

bool ptx_translate(ptx_source *source, const ptx_statement *statement, kiln_bytes *out) {
    kiln_bytes text = {0}, parameters = {0};
    expand(statement, &text);
    reader r = {.source = source, .at = kiln_bytes_text(&text), .scopes = {kiln_bytes_text(&text)}};
    bool ok = write_parameters(&r, statement, &parameters) && read_all(&r);
    /* An empty statement serves to keep the compiler from moving accesses past it. */
    if (!r.has_instruction && statement->clobbers_memory)
        kiln_bytes_printf(&r.body, "__threadfence_block();\n");
    if (ok)
        kiln_bytes_printf(out, "(%s) {\n%s%s}\n", kiln_bytes_text(&parameters),
                          kiln_bytes_text(&r.declarations), kiln_bytes_text(&r.body));
    else
        kiln_bytes_printf(out, "%s", kiln_bytes_text(&r.error));
    kiln_bytes *own[] = {&text, &parameters, &r.symbols, &r.declarations, &r.body, &r.error};
    for (size_t k = 0; k < sizeof own / sizeof *own; k++) {
        out->failed |= own[k]->failed || source->registers.failed;
        kiln_bytes_free(own[k]);
    }
    return ok;
}
