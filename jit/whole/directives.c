/* Obeys the preprocessor's directives. Those that the compiler must obey too become pieces. */
#include "jit/whole/preprocess.h"

#include <stdlib.h>
#include <string.h>

enum { LAST_LINE = 1 << 30 };

/* An #if with its other branches. */
typedef struct group {
    bool is_done; /* a branch has been taken */
    whole_doubt *doubt;
} group;

typedef struct whole_pushed_macro {
    struct whole_pushed_macro *next;
    whole_macro *macro;
} whole_pushed_macro;

typedef struct directive {
    whole_reader *reader;
    whole_unit *unit;
    whole_input place; /* at its `#` */
    const char *keyword;
    const char *rest; /* the text after the keyword */
    kiln_bytes list;
    const whole_token *tokens; /* those after the keyword */
    int count;
} directive;

static directive read_directive(whole_reader *reader) {
    directive d = {.reader = reader, .unit = reader->unit, .place = *reader->input};
    whole_token keyword = whole_lex(d.unit, reader->input, true);
    d.keyword = keyword.symbol ? keyword.symbol->text.start : "";
    d.rest = kiln_text_skip_in_line(reader->input->at);
    whole_lex_line(reader, &d.list);
    d.tokens = (const whole_token *)d.list.data;
    d.count = WHOLE_COUNT(d.list, whole_token);
    return d;
}

static const char *text_of(const directive *d) {
    return whole_format(&d->unit->owned, "%.*s", (int)(d->reader->input->at - d->place.start),
                        d->place.start);
}

static const char *expanded_text(const directive *d) {
    kiln_bytes tokens = {0}, text = {0};
    whole_expand_list(d->reader, d->tokens, d->count, &tokens);
    whole_spell((const whole_token *)tokens.data, WHOLE_COUNT(tokens, whole_token), &text);
    kiln_bytes_free(&tokens);
    return whole_keep(&d->unit->owned, &text);
}

int whole_open_groups(const whole_reader *reader) { return WHOLE_COUNT(reader->groups, group); }

static group *innermost(const whole_reader *reader) {
    return (group *)reader->groups.data + whole_open_groups(reader) - 1;
}

whole_doubt *whole_open_doubt(const whole_reader *reader) {
    return reader->groups.size ? innermost(reader)->doubt : NULL;
}

/* An #ifndef whose next line defines its macro as nothing, or as 1 if it is named for a header. */
static bool is_include_guard(const directive *d) {
    whole_input ahead = *d->reader->input;
    whole_token words[4];
    for (int i = 0; i < 4; i++) words[i] = whole_lex(d->unit, &ahead, i > 0);
    bool is_its_macro = false;
    for (int i = 0; i < d->count; i++) is_its_macro |= d->tokens[i].symbol == words[2].symbol;
    return is_its_macro && whole_token_is(&words[1], "define") &&
           (!words[3].symbol ||
            (whole_token_is(&words[3], "1") && strstr(words[2].symbol->text.start, "_H")));
}

static bool is_true(const directive *d) {
    if (!strcmp(d->keyword, "else")) return true;
    kiln_bytes line = {0};
    if (strstr(d->keyword, "def"))
        whole_lex_text(d->unit, strstr(d->keyword, "ndef") ? "!defined" : "defined", &line);
    whole_append(&line, d->tokens,
                 (size_t)(line.size && d->count ? 1 : d->count) * sizeof *d->tokens);
    whole_doubt *doubt = NULL;
    bool value = whole_evaluate(d->reader, &d->place, (const whole_token *)line.data,
                                WHOLE_COUNT(line, whole_token), &doubt);
    kiln_bytes_free(&line);
    group *open = innermost(d->reader);
    if (doubt && !(open->doubt && open->doubt->is_grave) && !is_include_guard(d)) {
        open->doubt = doubt;
        whole_add_directive(d->reader, &d->place, "");
    }
    return value;
}

/* If the branch should have been taken after all, these are what it would have changed. */
static void spread_doubt(const directive *skipped, whole_doubt *doubt) {
    if (doubt && skipped->count && whole_matches(skipped->keyword, "define undef"))
        skipped->tokens->symbol->doubt = doubt;
    if (doubt && *skipped->rest == '"' && !strcmp(skipped->keyword, "include"))
        doubt->hides_device = true;
}

/* Reads up to the directive that ends the current branch. At the end of the file it has no
 * keyword. */
static directive skip_branch(whole_reader *reader) {
    whole_doubt *doubt = whole_open_doubt(reader);
    int depth = 0;
    for (whole_token token; (token = whole_lex(reader->unit, reader->input, false)).symbol;) {
        if (doubt && whole_token_is(&token, "__device__ __global__")) doubt->hides_device = true;
        if (!reader->input->is_line_start || !whole_token_is(&token, "#")) continue;
        directive d = read_directive(reader);
        if (!depth && whole_matches(d.keyword, "elif elifdef elifndef else endif")) return d;
        depth += whole_matches(d.keyword, "if ifdef ifndef") - !strcmp(d.keyword, "endif");
        spread_doubt(&d, doubt);
        kiln_bytes_free(&d.list);
    }
    return (directive){.keyword = ""};
}

static void obey_conditional(directive *d) {
    whole_reader *reader = d->reader;
    if (*d->keyword == 'i')
        whole_append(&reader->groups, &(group){.doubt = whole_open_doubt(reader)}, sizeof(group));
    if (whole_open_groups(reader) == reader->input->outer_groups) {
        whole_fail(reader, whole_format(&d->unit->owned, "#%s has no #if", d->keyword));
        return;
    }
    while (*d->keyword && strcmp(d->keyword, "endif") != 0) {
        if (!innermost(reader)->is_done && is_true(d)) {
            innermost(reader)->is_done = true;
            return;
        }
        kiln_bytes_free(&d->list);
        *d = skip_branch(reader);
    }
    if (*d->keyword) reader->groups.size -= sizeof(group);
}

/* The #undef keeps the compiler from warning of macros that only the host code defines twice. */
static void write_macro(const directive *d, whole_symbol *name) {
    whole_input before = d->place;
    before.start_line -= before.start_line > 1;
    whole_add_directive(d->reader, &before,
                        whole_format(&d->unit->owned, "#undef %s\n%s", name->text.start,
                                     name->macro ? name->macro->definition : ""))
        ->doubt = NULL;
    name->doubt = whole_open_doubt(d->reader);
    name->was_undefined = true;
}

static void obey_macro(const directive *d) {
    whole_symbol *name = d->tokens->symbol;
    name->macro = NULL;
    if (*d->keyword == 'd') whole_define(d->unit, d->tokens, d->count, text_of(d));
    write_macro(d, name);
}

static void obey_macro_stack(const directive *d) {
    kiln_token quoted = d->tokens[2].symbol->text;
    if (quoted.length < 3) return;
    whole_symbol *name = whole_intern(d->unit, (kiln_token){quoted.start + 1, quoted.length - 2});
    if (whole_token_is(d->tokens, "push_macro")) {
        whole_pushed_macro *pushed = whole_allocate(&d->unit->owned, sizeof *pushed);
        *pushed = (whole_pushed_macro){name->pushed, name->macro};
        name->pushed = pushed;
    } else if (name->pushed) {
        name->macro = name->pushed->macro;
        name->pushed = name->pushed->next;
        write_macro(d, name);
    }
}

static void obey_pragma(const directive *d) {
    if (whole_token_is(d->tokens, "once")) {
        whole_append(&d->reader->read_once, (const void *)&d->place.identity, sizeof(void *));
    } else if (whole_token_is(d->tokens, "push_macro pop_macro") && d->count > 2) {
        obey_macro_stack(d);
    } else if (!whole_token_is(d->tokens, "omp acc comment warning")) {
        whole_piece *piece = whole_add_directive(d->reader, &d->place, text_of(d));
        if (!whole_matches(d->tokens->symbol->text.start, "pack GCC STDC nv_diag* diag_*") &&
            !(whole_token_is(d->tokens, "clang") && !strstr(piece->start, "loop")))
            piece->kind = WHOLE_PRAGMA;
    }
}

static void obey_include(const directive *d) {
    const char *name = strchr("\"<", *d->rest) ? d->rest : expanded_text(d);
    size_t length = *name ? strcspn(name + 1, *name == '"' ? "\"\n" : ">\n") : 0;
    if (!length || !strchr("\"<", *name) || !name[1 + length] || name[1 + length] == '\n')
        whole_fail(d->reader, "#include needs \"FILE\" or <FILE>");
    else
        whole_include(d->reader, &d->place,
                      whole_format(&d->unit->owned, "%.*s", (int)length + 2, name),
                      !strcmp(d->keyword, "include_next"));
}

/* `text` is that after #line. */
static void obey_line(const directive *d, const char *text) {
    whole_input *input = d->reader->input;
    long line = strtol(text, NULL, 10);
    if (line > 0 && line < LAST_LINE) input->line = (int)line - 1;
    const char *at = strchr(text, '"');
    if (!at) return;
    kiln_bytes name = {0};
    for (at++; *at && *at != '"'; at++) {
        at += *at == '\\' && at[1];
        whole_append(&name, at, 1);
    }
    input->name = whole_keep(&d->unit->owned, &name);
}

/* Such as one for an old cuBLAS, whose version is not known. */
static bool is_hosts_error(const directive *d) {
    const whole_doubt *doubt = whole_open_doubt(d->reader);
    return doubt && doubt->header.is_for_host && whole_matches(d->keyword, "error warning");
}

void whole_obey_directive(whole_reader *reader) {
    directive d = read_directive(reader);
    if (whole_matches(d.keyword, "if ifdef ifndef elif elifdef elifndef else endif"))
        obey_conditional(&d);
    else if (whole_matches(d.keyword, "define undef") && d.count)
        obey_macro(&d);
    else if (whole_matches(d.keyword, "include include_next"))
        obey_include(&d);
    else if (!strcmp(d.keyword, "pragma") && d.count)
        obey_pragma(&d);
    else if (!strcmp(d.keyword, "line"))
        obey_line(&d, expanded_text(&d));
    else if (*d.keyword >= '0' && *d.keyword <= '9')
        obey_line(&d, text_of(&d) + 1);
    else if (*d.keyword && !is_hosts_error(&d))
        whole_add_directive(reader, &d.place, text_of(&d));
    kiln_bytes_free(&d.list);
}
