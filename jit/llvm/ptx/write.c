/* Writes an instruction as a block of C++: its types, its inputs, its rule's code, and its
 * results. */
#include "internal.h"

#include <string.h>

static bool is_list(char letter) { return strchr("124", letter); }

static const type *type_of(const instruction *i, char letter) {
    const char *own = strchr("TSR", letter);
    return own ? i->types[(letter == 'S') + 2 * (letter == 'R')] : NULL;
}

static const char *code_of(char letter) {
    static const char letters[] = "TSRWulpP124";
    static const char *const codes[] = {
        "T",           "S",    "R",    "wide<T>",      "u32",
        "u64",         "bool", "bool", "vector<U, 1>", "vector<U, 2>",
        "vector<U, 4>"};
    return codes[strchr(letters, letter) - letters];
}

/* A list is a vector's elements, or the equal pieces of one number. */
static bool suits(const instruction *i, const argument *given, char letter) {
    if (letter == 'a' || given->form == ADDRESS) return letter == 'a' && given->form == ADDRESS;
    if (is_list(letter)) return given->count == (unsigned)(letter - '0');
    if (letter == 'T' && i->elements) return given->form == LIST && given->count == i->elements;
    if (given->form != LIST) return true;
    const type *whole = type_of(i, letter);
    return given->count == 1 ||
           (whole && *whole->name == 'b' && whole->name[1] != 'f' &&
            !(given->count & (given->count - 1)) && whole->bits >= 8 * given->count);
}

static bool are_suitable(const instruction *i, const rule *how) {
    const argument *given = i->arguments;
    bool is_result = *how->arguments != '=';
    for (const char *letter = how->arguments; *letter; letter++) {
        if (strchr("|=", *letter)) continue;
        if (!suits(i, given, *letter) || (given->form == PAIR && letter[1] != '|')) return false;
        for (const value *v = given->values; v < given->values + given->count; v++)
            if (is_result ? *v->code && !v->is_register : !*v->code) return false;
        is_result = false;
        given++;
    }
    return true;
}

/* Each modifier becomes a type, which the headers need to declare only if they test for it. */
static void write_types(const instruction *i, kiln_bytes *out) {
    kiln_bytes_printf(out, "typedef with<");
    for (unsigned k = 0; k < i->word_count; k++)
        kiln_bytes_printf(out, "%sstruct _%.*s", k ? ", " : "", (int)strcspn(i->words[k], ":"),
                          i->words[k]);
    kiln_bytes_printf(out, "> M;\n");
    for (unsigned k = 0; k < i->type_count; k++) {
        if (i->elements)
            kiln_bytes_printf(out, "typedef vector<%s, %u> T;\n", i->types[k]->code, i->elements);
        else
            kiln_bytes_printf(out, "typedef %s %c;\n", i->types[k]->code, "TSRQ"[k]);
    }
    if (i->type_count) kiln_bytes_printf(out, "typedef wrapping<T> U;\n");
}

static void write_input(const instruction *i, const argument *given, char letter, bool is_first,
                        kiln_bytes *out) {
    const type *own = type_of(i, letter);
    const char *first = given->values[0].code;
    if (letter == 'a') {
        /* Of a copy's two addresses, only the first is in shared memory. */
        kiln_bytes_printf(out, "address<%s>(%s, %lluull)", is_first ? "M" : "with<>", first,
                          (unsigned long long)given->offset);
    } else if (given->count > 1 || is_list(letter)) {
        kiln_bytes_printf(out, "join((%s *)0", code_of(letter));
        for (unsigned k = 0; k < given->count; k++)
            kiln_bytes_printf(out, ", %s", given->values[k].code);
        kiln_bytes_printf(out, ")");
    } else {
        kiln_bytes_printf(
            out, own && own->parts > 1 ? "get<%s, M>(as<u32>(%s) >> 16 * k)" : "get<%s, M>(%s)",
            code_of(letter), first);
    }
}

static void write_inputs(const instruction *i, const rule *how, kiln_bytes *out) {
    const char *letters = strchr(how->arguments, '=') + 1;
    const argument *inputs = i->arguments + (*how->arguments != '=');
    for (int k = 0; letters[k]; k++) {
        kiln_bytes_printf(out, "auto %c = ", 'a' + k);
        write_input(i, &inputs[k], letters[k], !k, out);
        kiln_bytes_printf(out, ";\n");
    }
}

static void write_result(const instruction *i, const rule *how, kiln_bytes *out) {
    const type *own = type_of(i, *how->arguments);
    bool has_parts = own && own->parts > 1;
    kiln_bytes_printf(out, "bool q = false;\n%s", has_parts ? "u32 result = 0;\n" : "");
    for (unsigned k = 0; k < (has_parts ? own->parts : 1); k++) {
        kiln_bytes_printf(out, "%sconstexpr int k = %u;\n", has_parts ? "{\n" : "", k);
        write_inputs(i, how, out);
        kiln_bytes_printf(out,
                          has_parts ? "result |= u32(u16(put<%s, M>((%s)))) << 16 * k;\n}\n"
                                    : "auto result = put<%s, M>((%s));\n",
                          code_of(*how->arguments), how->code);
    }
}

static void write_outputs(const argument *to, char letter, kiln_bytes *out) {
    for (unsigned k = 0; k < to->count; k++) {
        const char *name = to->values[k].code;
        if (*name && (is_list(letter) || (to->form == LIST && to->count > 1)))
            kiln_bytes_printf(out, "set(%s, element<%u>(result, %u));\n", name, to->count, k);
        else if (*name)
            kiln_bytes_printf(out, "set(%s, %s);\n", name, k ? "q" : "result");
    }
}

bool ptx_write(const instruction *i, const rule *how, kiln_bytes *out) {
    if (!are_suitable(i, how)) return false;
    if (!*how->code) return true;
    if (*i->guard.code) kiln_bytes_printf(out, "if (%s) ", i->guard.code);
    kiln_bytes_printf(out, "{\n");
    write_types(i, out);
    if (*how->arguments == '=') {
        write_inputs(i, how, out);
        kiln_bytes_printf(out, "%s;\n", how->code);
    } else {
        write_result(i, how, out);
        write_outputs(i->arguments, *how->arguments, out);
    }
    kiln_bytes_printf(out, "}\n");
    return true;
}
