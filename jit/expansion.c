#include "jit/expansion.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TEXTS = 256, MAX_PARAMETERS = 16, MAX_DEPTH = 128, BUCKETS = 1024 };
enum { MAX_STEPS = 2 * KILN_MAX_EXPANSION_TOKENS };

typedef struct span {
    const char *at, *end;
} span;

typedef struct macro {
    struct macro *next;
    span name, body, parameters[MAX_PARAMETERS];
    int parameter_count;
    bool is_function, is_open;
    /* The last use's sizes and its result. A doubling repeats one use, which then costs nothing. */
    double arguments[MAX_PARAMETERS], size;
} macro;

typedef struct survey {
    const kiln_jit_request *request;
    kiln_bytes texts[MAX_TEXTS], paths[MAX_TEXTS];
    size_t text_count, steps;
    macro *macros[BUCKETS];
    span culprit;
} survey;

/* The macro whose body is being measured, and the sizes of its arguments. */
typedef struct scope {
    const macro *macro;
    const double *arguments;
    int depth;
} scope;

static size_t length_of(span text) { return (size_t)(text.end - text.at); }
static bool starts(span text, const char *with) {
    return length_of(text) >= strlen(with) && !memcmp(text.at, with, strlen(with));
}

static bool is_same(span a, span b) {
    return length_of(a) == length_of(b) && !memcmp(a.at, b.at, length_of(a));
}

static bool is(span token, const char *word) {
    return length_of(token) == strlen(word) && starts(token, word);
}

static void skip_past(span *text, const char *mark) {
    const char *found = memmem(text->at, length_of(*text), mark, strlen(mark));
    text->at = found ? found + strlen(mark) : text->end;
}

/* A word, a literal, a line's end or one other character; empty at the end. */
static span take(span *text) {
    while (text->at < text->end) {
        if (starts(*text, "/*")) {
            skip_past(text, "*/");
        } else if (starts(*text, "//")) {
            while (text->at < text->end && *text->at != '\n') text->at++;
        } else if (starts(*text, "\\\n") || starts(*text, "\\\r\n")) {
            skip_past(text, "\n");
        } else if (*text->at != '\n' && isspace((unsigned char)*text->at)) {
            text->at++;
        } else {
            break;
        }
    }
    const char *start = text->at, *at = start + (start < text->end);
    if (at > start && (*start == '"' || *start == '\'')) {
        while (at < text->end && *at != *start && *at != '\n')
            at += 1 + (*at == '\\' && at + 1 < text->end);
        at += at < text->end && *at == *start;
    } else if (at > start && kiln_is_word_character(*start)) {
        while (at < text->end && kiln_is_word_character(*at)) at++;
    }
    text->at = at;
    return (span){start, at};
}

static span take_line(span *text) {
    span line = *text;
    for (span token; token = take(text), token.at < token.end && *token.at != '\n';) continue;
    line.end = text->at;
    return line;
}

static macro **bucket_of(survey *all, span name) {
    return &all->macros[XXH3_64bits(name.at, length_of(name)) % BUCKETS];
}

static void define(survey *all, span line) {
    macro *added = calloc(1, sizeof *added);
    if (!added) return;
    added->name = take(&line);
    added->is_function = starts(line, "(");
    for (span token; added->is_function && (token = take(&line), token.at < token.end);) {
        if (*token.at == ')') break;
        if (kiln_is_word_character(*token.at) && added->parameter_count < MAX_PARAMETERS)
            added->parameters[added->parameter_count++] = token;
    }
    added->body = line;
    macro **bucket = bucket_of(all, added->name);
    added->next = *bucket;
    *bucket = added;
}

/* Texts are known by `path`; one from memory has "" for its folder. */
static bool add_text(survey *all, const char *folder, size_t length, span name, const char *text) {
    if (all->text_count == MAX_TEXTS) return true;
    kiln_bytes *path = &all->paths[all->text_count], *contents = &all->texts[all->text_count];
    kiln_bytes_printf(path, "%.*s%s%.*s", (int)length, folder, length ? "/" : "",
                      (int)length_of(name), name.at);
    bool is_known = path->failed;
    for (size_t i = 0; !text && !is_known && i < all->text_count; i++)
        is_known = !strcmp(all->paths[i].data, path->data);
    if (text) kiln_bytes_add(contents, text, strlen(text));
    if (!is_known && (text || !kiln_file_read(path->data, KILN_MAX_SOURCE_BYTES, contents))) {
        all->text_count++;
        return true;
    }
    kiln_bytes_free(path);
    kiln_bytes_free(contents);
    return is_known;
}

static void include(survey *all, const char *includer, span line) {
    span name = take(&line);
    if (is(name, "<")) {
        skip_past(&line, ">");
        name.end = line.at;
    }
    if (length_of(name) < 3) return;
    name = (span){name.at + 1, name.end - 1};
    const char *slash = *includer == '/' ? strrchr(includer, '/') : NULL;
    if (*name.at == '/' ? add_text(all, "", 0, name, NULL)
                        : slash && slash > includer &&
                              add_text(all, includer, (size_t)(slash - includer), name, NULL))
        return;
    for (const char *const *dir = all->request->include_dirs; dir && *dir; dir++)
        if (add_text(all, *dir, strlen(*dir), name, NULL)) return;
}

static double measure(survey *all, span text, scope within);

/* `text` follows the opening parenthesis, and is left after the closing one. */
static void measure_arguments(survey *all, span *text, scope within, double sizes[MAX_PARAMETERS]) {
    span argument = *text;
    within.depth++;
    for (int open = 1, count = 0; open && all->steps++ < MAX_STEPS;) {
        span token = take(text);
        if (token.at == token.end) return;
        open += (*token.at == '(') - (*token.at == ')');
        if (open > 1 || (open && *token.at != ',')) continue;
        argument.end = token.at;
        if (count < MAX_PARAMETERS) sizes[count++] = measure(all, argument, within);
        argument = *text;
    }
}

static double measure_use(survey *all, macro *used, span *text, scope within) {
    double arguments[MAX_PARAMETERS] = {0};
    if (used->is_function) {
        span after = *text;
        if (!is(take(&after), "(")) return 1;
        *text = after;
        measure_arguments(all, text, within, arguments);
    }
    bool is_known = used->size > 0;
    for (int i = 0; i < used->parameter_count; i++) is_known &= arguments[i] == used->arguments[i];
    if (is_known) return used->size;
    used->is_open = true;
    used->size = 1 + measure(all, used->body, (scope){used, arguments, within.depth + 1});
    used->is_open = false;
    memcpy(used->arguments, arguments, sizeof arguments);
    return used->size;
}

static double measure_word(survey *all, span word, span *text, scope within) {
    for (int i = 0; within.macro && i < within.macro->parameter_count; i++)
        if (is_same(word, within.macro->parameters[i])) return within.arguments[i];
    macro *used = *bucket_of(all, word);
    while (used && !is_same(used->name, word)) used = used->next;
    if (!used || used->is_open || within.depth > MAX_DEPTH) return 1;
    double size = measure_use(all, used, text, within);
    if (!within.depth && size > KILN_MAX_EXPANSION_TOKENS) all->culprit = word;
    return size;
}

/* About how many tokens pass through the preprocessor for this text. */
static double measure(survey *all, span text, scope within) {
    double size = 0;
    bool is_quoted = false;
    for (span token; token = take(&text), token.at < token.end && all->steps++ < MAX_STEPS;) {
        span after = text;
        if (!within.macro && *token.at == '#' && is(take(&after), "define")) take_line(&text);
        size += kiln_is_word_character(*token.at) && !is_quoted
                    ? measure_word(all, token, &text, within)
                    : 1;
        is_quoted = *token.at == '#';
    }
    return size;
}

static span whole(const kiln_bytes *text) {
    return (span){kiln_bytes_text(text), kiln_bytes_text(text) + text->size};
}

static void read_directives(survey *all, size_t index) {
    for (span text = whole(&all->texts[index]); text.at < text.end;) {
        span line = take_line(&text);
        if (starts(line, "\xef\xbb\xbf")) line.at += 3;
        if (!is(take(&line), "#")) continue;
        span word = take(&line);
        if (is(word, "define")) define(all, line);
        if (is(word, "include")) include(all, all->paths[index].data, line);
    }
}

static void add_request(survey *all) {
    static const char unnamed[] = "<text>";
    const span name = {unnamed, unnamed + strlen(unnamed)};
    const kiln_jit_request *request = all->request;
    const char *folder = request->folder ? request->folder : "";
    kiln_bytes defines = {0};
    kiln_jit_request_write_defines(request, KILN_DEFINES_ALL, &defines);
    add_text(all, "", 0, name, kiln_bytes_text(&defines));
    kiln_bytes_free(&defines);
    add_text(all, folder, strlen(folder), name, request->source ? request->source : "");
    for (const kiln_header *header = request->headers; header && header->name; header++)
        add_text(all, "", 0, name, header->text);
}

bool kiln_find_endless_macro(const kiln_jit_request *request, kiln_bytes *name) {
    survey *all = calloc(1, sizeof *all);
    if (!all) return false;
    all->request = request;
    add_request(all);
    for (size_t i = 0; i < all->text_count; i++) read_directives(all, i);
    for (size_t i = 0; i < all->text_count && !all->culprit.at; i++)
        measure(all, whole(&all->texts[i]), (scope){0});
    bool found = all->culprit.at;
    if (found) kiln_bytes_add(name, all->culprit.at, length_of(all->culprit));

    for (size_t i = 0; i < BUCKETS; i++)
        for (macro *each = all->macros[i], *next; each; each = next) {
            next = each->next;
            free(each);
        }
    for (size_t i = 0; i < all->text_count; i++) {
        kiln_bytes_free(&all->texts[i]);
        kiln_bytes_free(&all->paths[i]);
    }
    free(all);
    return found;
}
