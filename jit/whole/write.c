/* Writes what is kept as one text. It has the user's own spelling, macros and comments wherever it
 * can, at their true lines and columns, so that messages and debuggers show the user's code. */
#include "jit/whole/headers.h"
#include "jit/whole/passes.h"
#include "jit/whole/preprocess.h"

#include <stdlib.h>
#include <string.h>

enum { WIDEST_INDENT = 240 };

typedef struct writer {
    whole_unit *unit;
    kiln_bytes *out;
    const char *copied; /* the end of the last text that was copied from a file */
} writer;

static void add(const writer *w, const char *from, const char *to) {
    whole_append(w->out, from, (size_t)(to - from));
}

/* A message quotes the whole line, so a comment at its end is kept too. */
static void finish_line(writer *w) {
    if (w->copied) {
        const char *comment = w->copied + strspn(w->copied, " \t");
        const char *end = comment + strcspn(comment, "\r\n\\");
        if (!strncmp(comment, "//", 2)) add(w, w->copied, end);
    }
    w->copied = NULL;
}

static void move_to(writer *w, const whole_piece *piece) {
    if (w->copied && w->copied == piece->gap) {
        add(w, piece->gap, piece->start);
        return;
    }
    finish_line(w);
    kiln_bytes_line_directive(w->out, piece->line, piece->file);
    const char *at = piece->start - (piece->column < WIDEST_INDENT ? piece->column : 0);
    for (; at < piece->start; at++) whole_append(w->out, *at == '\t' ? "\t" : " ", 1);
}

static void write_token(writer *w, const whole_piece *piece, const whole_token *token) {
    const char *text = token->symbol->text.start;
    bool is_suffix = !token->has_space && *text == '_' && token > w->unit->tokens + piece->first &&
                     strchr(token[-1].symbol->text.start, '"');
    if (token->is_kept && token->blocked) {
        kiln_bytes_printf(w->out, "\n#undef %s", text);
        kiln_bytes_line_directive(w->out, piece->line, piece->file);
        kiln_bytes_printf(w->out, "%s\n%s", text, token->blocked->definition);
        kiln_bytes_line_directive(w->out, piece->line, piece->file);
    } else if (token->is_kept) {
        kiln_bytes_printf(w->out, is_suffix ? "%s" : " %s", text);
    }
    if (token->after) kiln_bytes_printf(w->out, "%s", token->after);
}

/* A macro that gives both device and host code is written as its expansion. */
static void write_code(writer *w, const whole_piece *piece) {
    const whole_token *first = w->unit->tokens + piece->first, *end = first + piece->count;
    bool has_some = false, has_all = !piece->is_scattered && first->is_kept;
    for (const whole_token *token = first; token < end; token++) {
        has_some |= token->is_kept || token->after;
        has_all &= token->is_kept && (!token->after || token + 1 == end);
    }
    if (!has_some && !has_all) return;
    move_to(w, piece);
    w->copied = has_all ? piece->end : NULL;
    if (!has_all) {
        for (const whole_token *token = first; token < end; token++) write_token(w, piece, token);
        return;
    }
    add(w, piece->start, piece->end);
    if (piece->count && end[-1].after) kiln_bytes_printf(w->out, "%s", end[-1].after);
}

static bool is_written(const whole_unit *unit, const whole_piece *directive) {
    if (directive->kind == WHOLE_LIBRARY) return whole_wants_library(unit, directive);
    return directive->start < directive->end &&
           (directive->kind == WHOLE_DIRECTIVE || unit->tokens[directive->first].is_kept);
}

/* If the host code's instance was misread, the error is at its line here. */
static void write_instances(const whole_unit *unit, kiln_bytes *out) {
    int line = 0;
    kiln_bytes_line_directive(out, 1, WHOLE_INSTANCES_FILE);
    WHOLE_EACH (const whole_instance, instance, unit->instances) {
        if (!instance->is_dropped)
            kiln_bytes_printf(out, "using __kiln_launch_%d = decltype(&%s);", line, instance->name);
        kiln_bytes_printf(out, "\n");
        line++;
    }
}

void whole_write(whole_unit *unit, kiln_bytes *out) {
    writer w = {unit, out, NULL};
    kiln_bytes_line_directive(out, 1, "<nvcc>");
    whole_write_supplies(unit, out);
    WHOLE_EACH (const whole_piece, piece, unit->pieces) {
        if (piece->kind == WHOLE_CODE) {
            write_code(&w, piece);
        } else if (is_written(unit, piece)) {
            move_to(&w, piece);
            add(&w, piece->start, piece->end);
        }
    }
    finish_line(&w);
    write_instances(unit, out);
    if (out->failed) abort();
}
