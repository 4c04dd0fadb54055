/* Tells the user of the headers that were passed over, wherever they may matter to the kernels. */
#include "base/names.h"
#include "jit/text/messages.h"
#include "jit/whole/passes.h"

#include <string.h>

static void add_name(const whole_header *header, kiln_bytes *log) {
    kiln_bytes_printf(log, header->is_quoted ? "\"%s\"" : "<%s>", header->name);
}

static void end_line(kiln_bytes *log) {
    if (log->size && log->data[log->size - 1] != '\n') kiln_bytes_printf(log, "\n");
}

static bool is_in_kept_code(const whole_unit *unit, const whole_piece *piece) {
    const whole_token *first = &unit->tokens[piece->first];
    if (piece->count) {
        for (int i = 0; i < piece->count; i++)
            if (first[i].is_kept && first[i].declaration) return true;
        return false;
    }
    if (piece->kind != WHOLE_CODE &&
        (piece->doubt->hides_device ||
         !strncmp(piece->start, "#pragma pack", strlen("#pragma pack"))))
        return true;
    /* An empty macro, or a branch that was not taken, may lie within a declaration or a class. */
    const whole_declaration *next = &unit->declarations[first->declaration];
    if (piece->kind != WHOLE_CODE && next->first == piece->first)
        return next->parent && unit->declarations[next->parent].form == WHOLE_INTACT;
    return first->declaration && first->is_kept;
}

static void report(const whole_doubt *doubt, kiln_bytes *log) {
    end_line(log);
    kiln_bytes_printf(log, "%s:%d: %s: the kernels depend on whether ", doubt->file, doubt->line,
                      doubt->is_grave ? "error" : "warning");
    add_name(&doubt->header, log);
    kiln_bytes_printf(log, " defines %s, but that header %s. Define %s, or give the option -U%s\n",
                      doubt->macro,
                      doubt->header.is_for_host ? "is only for host code" : "cannot be found",
                      doubt->macro, doubt->macro);
}

/* A macro that nothing defined may change a layout and still be no error. In `struct cell { ... }
 * PACKED;` it is taken for a variable, and a PACK_BEGIN before other code is passed over. */
static int find_attribute(const whole_unit *unit) {
    WHOLE_EACH_DECLARATION (d, unit) {
        bool is_trailing = d->tag && d->name && !d->is_typedef && !d->is_device && d->is_reached;
        int at = is_trailing ? d->name : d->first;
        const whole_symbol *name = unit->tokens[at].symbol;
        const char *text = name->text.start;
        if (!name->uses && !name->was_undefined &&
            (*text == '_' || !strpbrk(text, "abcdefghijklmnopqrstuvwxyz")) &&
            (is_trailing || (strstr(text, "PACK") && !name->is_declared)))
            return at;
    }
    return 0;
}

bool whole_report_doubts(const whole_unit *unit, kiln_bytes *log) {
    bool ok = true;
    WHOLE_EACH (const whole_piece, piece, unit->pieces) {
        if (!piece->doubt || piece->doubt->is_reported || !is_in_kept_code(unit, piece)) continue;
        piece->doubt->is_reported = true;
        report(piece->doubt, log);
        ok &= !piece->doubt->is_grave;
    }
    WHOLE_EACH (const whole_header, header, unit->headers) {
        if (header->is_for_host) continue;
        end_line(log);
        kiln_bytes_printf(log, "%s:%d: warning: cannot find ", header->file, header->line);
        add_name(header, log);
        kiln_bytes_printf(log, ", so the kernels are compiled without it\n");
        int attribute = ok ? find_attribute(unit) : 0;
        if (!attribute) continue;
        const whole_piece *piece = whole_piece_of(unit, attribute);
        report(&(whole_doubt){*header, whole_text(unit, attribute), piece->file, piece->line,
                              .is_grave = true},
               log);
        ok = false;
    }
    return ok;
}

/* Whether the log has the header's own name as a word, as with std::vector and <vector>. */
static bool is_named(const whole_header *header, const char *log) {
    const char *slash = strrchr(header->name, '/'), *stem = slash ? slash + 1 : header->name;
    size_t length = strcspn(stem, ".");
    for (const char *at = log; length && (at = strstr(at, "::")); at += 2)
        if (!strncmp(at + 2, stem, length) && !kiln_is_word_character(at[2 + length])) return true;
    return false;
}

static void list_host_headers(const whole_unit *unit, kiln_bytes *log) {
    bool has_named = false;
    WHOLE_EACH (const whole_header, header, unit->headers)
        has_named |= header->is_for_host && is_named(header, kiln_bytes_text(log));
    kiln_bytes list = {0};
    WHOLE_EACH (const whole_header, header, unit->headers) {
        if (!header->is_for_host || (has_named && !is_named(header, kiln_bytes_text(log))))
            continue;
        if (list.size) kiln_bytes_printf(&list, ", ");
        add_name(header, &list);
    }
    if (list.size)
        kiln_bytes_printf(
            log, "note: kernels cannot use these headers, which are only for host code: %s\n",
            list.data);
    kiln_bytes_free(&list);
}

void whole_explain_failure(const whole_unit *unit, kiln_bytes *log) {
    const char *text = kiln_bytes_text(log);
    bool lacks_name = kiln_message_is_about_unknown_name(text) || strstr(text, "incomplete") ||
                      strstr(text, "undefined template") || strstr(text, "namespace name");
    end_line(log);
    if (strstr(kiln_bytes_text(log), "identifier \"cuda"))
        kiln_bytes_printf(
            log, "note: a kernel cannot call the CUDA runtime, or launch another kernel\n");
    if (lacks_name) list_host_headers(unit, log);
    WHOLE_EACH (const whole_header, header, unit->headers) {
        if (header->is_for_host) continue;
        kiln_bytes_printf(log, "%s:%d: %s: cannot find ", header->file, header->line,
                          lacks_name ? "error" : "note");
        add_name(header, log);
        kiln_bytes_printf(log, "; if the kernels need it, add its folder to the include folders\n");
    }
}
