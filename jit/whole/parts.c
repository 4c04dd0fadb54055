/* Collects the words of a source and of all that it may include. It ignores conditionals, so it
 * finds too many words rather than too few. */
#include "jit/whole/parts.h"

#include "base/names.h"
#include "jit/text/toolkit.h"
#include "jit/whole/preprocess.h"
#include "jit/wire/nvrtc_options.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#define MARK "#if 1 /* if named:"

/* Beside a compile of this much text, the parts cost little. */
enum { MOST_BYTES = 4 << 20, BYTES_PER_INCLUDE = 1024 };

typedef struct part {
    const kiln_header *header;
    const char *start, *end;
    size_t compared; /* how much of the words */
    bool is_named, is_left_out;
} part;

/* A file of the user's, or a built-in one. */
typedef struct text {
    const char *start, *end;
    const char *folder;
    const kiln_header *header;
} text;

static struct {
    whole_job job;
    kiln_bytes words;   /* with a space before and after each */
    kiln_bytes parts;   /* of the headers that have been reached */
    kiln_bytes reached; /* the identities of files */
    kiln_bytes unread;  /* of text */
    size_t bytes;
    bool keeps_all, pastes;
} the;

static void add_text(const char *start, const char *folder, const kiln_header *header) {
    whole_append(&the.unread, &(text){start, strchr(start, '\0'), folder, header}, sizeof(text));
}

static bool is_new(const char *identity) {
    WHOLE_EACH (const char *, each, the.reached)
        if (!strcmp(*each, identity)) return false;
    whole_append(&the.reached, (const void *)&identity, sizeof identity);
    return true;
}

static void reach_built_in(const kiln_header *header) {
    if (is_new(header->name)) add_text(header->text, NULL, header);
}

/* The folders of the back ends are not on the include path. */
static bool is_included_as(const kiln_header *header, const char *name, const kiln_header *from) {
    size_t folder = from ? (size_t)(strrchr(from->name, '/') + 1 - from->name) : 0;
    if (from && !strncmp(header->name, from->name, folder) && !strcmp(header->name + folder, name))
        return true;
    return !strcmp(strchr(header->name, '/') + 1, name) &&
           !whole_matches(header->name, "cpu/* cuda/* hip/*");
}

/* NVIDIA's libraries are too large to read twice. */
static void follow_include(const text *from, const char *at) {
    const char *name = whole_included_name(&the.job, at);
    the.bytes += BYTES_PER_INCLUDE;
    the.keeps_all |= the.bytes > MOST_BYTES || !name || kiln_toolkit_place(name, 0);
    if (the.keeps_all) return;
    for (const kiln_header *header = the.job.built_in; header->name; header++)
        if (is_included_as(header, name, from->header)) reach_built_in(header);
    if (from->header) return;
    whole_file found = whole_find_file(&the.job, name, *at == '"' ? from->folder : "");
    if (found.text && is_new(found.identity)) add_text(found.text, found.folder, NULL);
}

static const char *end_of_part(const char *at) {
    for (int depth = 1; depth;) {
        at = strstr(at + 1, "\n#");
        depth +=
            !strncmp(at, "\n#if", strlen("\n#if")) - !strncmp(at, "\n#endif", strlen("\n#endif"));
    }
    return at;
}

/* Returns where to read on. An #undef does not use its name. */
static const char *read_directive(const text *from, kiln_token hash) {
    if (from->header && !strncmp(hash.start, MARK, strlen(MARK))) {
        part found = {.header = from->header, .start = hash.start, .end = end_of_part(hash.start)};
        whole_append(&the.parts, &found, sizeof found);
        return found.end;
    }
    kiln_token word = kiln_text_next(hash);
    const char *rest = kiln_text_skip_in_line(word.start + word.length);
    the.keeps_all |= kiln_text_is_any(word, "include_next import");
    if (kiln_text_is_any(word, "include")) follow_include(from, rest);
    return kiln_text_is_any(word, "include undef") ? strchrnul(rest, '\n') : hash.start + 1;
}

/* A word that a backslash joins across lines, or the digraph for `#`. */
static bool is_disguise(kiln_token token) {
    const char *end = token.start + token.length;
    if (*token.start == '%') return *end == ':';
    return kiln_text_is_word(token) && *end == '\\' &&
           kiln_is_word_character(end[1 + strspn(end + 1, "\r\n\\")]);
}

static void read_words(text from) {
    the.bytes += (size_t)(from.end - from.start);
    the.keeps_all |= the.bytes > MOST_BYTES;
    for (const char *at = from.start;
         !the.keeps_all && (at = kiln_text_skip_blank(at)) < from.end;) {
        kiln_token token = kiln_text_token(at);
        the.keeps_all |= is_disguise(token);
        the.pastes |= !from.header && at[0] == '#' && at[1] == '#';
        if (kiln_text_is_word(token)) {
            whole_append(&the.words, token.start, token.length);
            whole_append(&the.words, " ", 1);
        }
        at = *at == '#' ? read_directive(&from, token) : at + token.length;
    }
}

/* Moves to the next name in a part's comment. A single mark there only continues the line. */
static bool take_name(kiln_token *name) {
    do {
        name->start += name->length + strspn(name->start + name->length, " \n");
        name->length = strcspn(name->start, " \n");
    } while (name->length == 1);
    return strncmp(name->start, "*/", 2) != 0;
}

static bool has(const char *words, const char *before, kiln_token letters, const char *after) {
    char wanted[NAME_MAX];
    snprintf(wanted, sizeof wanted, "%s%.*s%s", before, (int)letters.length, letters.start, after);
    return strstr(words, wanted);
}

/* Whether some of the words, pasted together, give the name. `after` is as for `has`. */
static bool can_be_pasted(kiln_token name, const char *after) {
    bool ends_a_word[NAME_MAX] = {true};
    for (size_t from = 0; from < name.length; from++)
        for (kiln_token piece = {name.start + from, 1};
             ends_a_word[from] && from + piece.length <= name.length &&
             has(the.words.data, " ", piece, "");
             piece.length++)
            ends_a_word[from + piece.length] |=
                has(the.words.data, " ", piece, from + piece.length < name.length ? " " : after);
    return ends_a_word[name.length];
}

static bool is_among_new_words(part *p) {
    const char *words = the.words.data + p->compared;
    p->compared = the.words.size - 1;
    for (kiln_token name = {p->start, strlen(MARK)}; words[1] && take_name(&name);) {
        bool is_open = *name.start == '*', is_open_at_end = name.start[name.length - 1] == '*';
        kiln_token letters = {name.start + is_open, name.length - is_open - is_open_at_end};
        const char *after = is_open_at_end ? "" : " ";
        if (the.pastes ? is_open || can_be_pasted(letters, after)
                       : has(words, is_open ? "" : " ", letters, after))
            return true;
    }
    return false;
}

/* A part that is named may name others in turn. */
static void settle(void) {
    while (the.unread.size && !the.keeps_all) {
        while (the.unread.size)
            read_words(*(text *)(the.unread.data + (the.unread.size -= sizeof(text))));
        WHOLE_EACH (part, p, the.parts)
            if (!p->is_named && (p->is_named = is_among_new_words(p)))
                whole_append(&the.unread, &(text){p->start + 1, p->end, NULL, p->header},
                             sizeof(text));
    }
}

static void add_request(const kiln_jit_request *request) {
    whole_append(&the.words, " ", 1);
    whole_list_folders(&the.job);
    kiln_clang_options options = {0};
    kiln_options_for_clang(request, &options);
    const char *const *lists[] = {request->defines, request->options, request->instances};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        for (const char *const *each = lists[i]; *each; each++) add_text(*each, "", NULL);
    add_text(whole_keep(&the.job.owned, &options.includes), request->folder, NULL);
    add_text(request->source, request->folder, NULL);
    kiln_clang_options_free(&options);
}

void kiln_parts_begin(const kiln_jit_request *request, const kiln_header *built_in) {
    the.job = (whole_job){.request = request, .built_in = built_in};
}

/* Nothing is read until the compiler opens a header that has parts. */
const char *kiln_parts_of(const kiln_header *header) {
    if (!the.job.request || the.keeps_all || !strstr(header->text, MARK)) return header->text;
    if (!the.words.size) add_request(the.job.request);
    reach_built_in(header);
    settle();
    char *copy = whole_format(&the.job.owned, "%s", header->text);
    WHOLE_EACH (part, p, the.parts) {
        if (p->header != header || p->is_named || the.keeps_all) continue;
        copy[p->start - header->text + (ptrdiff_t)strlen("#if ")] = '0';
        p->is_left_out = true;
    }
    return copy;
}

void kiln_parts_keep_all(void) { the.keeps_all = true; }

void kiln_parts_end(kiln_bytes *left_out) {
    WHOLE_EACH (const part, p, the.parts) {
        if (!p->is_left_out) continue;
        kiln_bytes_printf(left_out, "%s:", p->header->name);
        for (kiln_token name = {p->start, strlen(MARK)}; take_name(&name);)
            kiln_bytes_printf(left_out, " %.*s", (int)name.length, name.start);
        whole_append(left_out, "\n", 1);
    }
    whole_job_close(&the.job);
    kiln_bytes *lists[] = {&the.words, &the.parts, &the.reached, &the.unread};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++) kiln_bytes_free(lists[i]);
    memset(&the, 0, sizeof the);
}
