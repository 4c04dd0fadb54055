/* Keeps a local kernel from taking a global name where the host compiler took one that the function
 * or its class declares. No macro can see those, so they are read from the host's file. This is
 * done at each start, since no cache key covers that file. */
#include "base/file.h"
#include "jit/text/places.h"
#include "jit/wire/request.h"
#include "runtime/source/cpp_kernel.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MOST_HEADERS = 256, MOST_FOLDERS_UP = 3 };

#define LIST_(...) #__VA_ARGS__
#define LIST(names) LIST_ names

typedef struct finding {
    kiln_token name;
    kiln_name_kind kind;
} finding;

typedef struct search {
    kiln_scope scope;
    kiln_local_names *names;
    struct stat binary;
    char path[PATH_MAX];
    kiln_scope_text file, headers;
    kiln_bytes seen, findings;
    bool has_headers, lacks_memory;
} search;

static bool is(kiln_token token, const char *choices) { return kiln_text_is_any(token, choices); }

/* A file that was saved after the program was linked may not be what the compiler read. */
static bool read_text(search *work, const char *path, kiln_scope_text *to) {
    struct stat file;
    if (stat(path, &file) || !S_ISREG(file.st_mode)) return false;
    const struct timespec *saved = &file.st_mtim, *linked = &work->binary.st_mtim;
    if (saved->tv_sec != linked->tv_sec ? saved->tv_sec > linked->tv_sec
                                        : saved->tv_nsec > linked->tv_nsec)
        return false;
    kiln_bytes text = {0};
    bool is_read = !kiln_file_read(path, KILN_MAX_SOURCE_BYTES, &text);
    if (is_read) kiln_scope_text_add(to, kiln_bytes_text(&text));
    work->lacks_memory |=
        text.failed || to->code.failed || to->defines.failed || to->includes.failed;
    kiln_bytes_free(&text);
    return is_read;
}

/* The compiler's -I folders are not known, so this tries the usual places. */
static void read_header(search *work, const char *name) {
    if (!strchr(name, '.') || !strncmp(name, "kiln/", strlen("kiln/"))) return;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "\n%s\n", name);
    if (strstr(kiln_bytes_text(&work->seen), path)) return;
    kiln_bytes_printf(&work->seen, "%s", path);
    const char *end = strrchr(work->path, '/');
    for (int up = 0; end && up <= MOST_FOLDERS_UP;
         up++, end = memrchr(work->path, '/', (size_t)(end - work->path)))
        for (int inner = 0; inner < 2; inner++)
            if (snprintf(path, sizeof path, "%.*s/%s%s", (int)(end - work->path), work->path,
                         inner ? "include/" : "", name) < PATH_MAX &&
                read_text(work, path, &work->headers))
                return;
}

static void read_headers_of(search *work, const kiln_bytes *includes) {
    char name[NAME_MAX + 1];
    for (size_t at = 0, count = 0; at < includes->size && count < MOST_HEADERS && !includes->failed;
         count++) {
        snprintf(name, sizeof name, "%s", includes->data + at);
        at += strlen(includes->data + at) + 1;
        read_header(work, name);
    }
}

static const kiln_scope_text *headers(kiln_scope *scope) {
    search *work = (search *)scope;
    if (!work->has_headers) {
        read_headers_of(work, &work->file.includes);
        read_headers_of(work, &work->headers.includes);
    }
    work->has_headers = true;
    return &work->headers;
}

/* Whether a device has the same by that name. For the functions, the definition's traits tell which
 * overloads the host found. */
static bool follows_host(kiln_token name) {
    static const char math[] = "abs " LIST(KILN_NAMED_MATH_);
    for (kiln_token each = kiln_text_token(math); each.length; each = kiln_text_after(each))
        if (kiln_text_same(each, name)) return true;
    return is(name,
              "size_t ptrdiff_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t");
}

static bool asks_for_types(const char *wanted) {
    for (kiln_token word = kiln_text_token(wanted); word.length; word = kiln_text_after(word))
        if (is(word, "sizeof alignof __alignof__ " KILN_TEXT_OPAQUE)) return true;
    return false;
}

static void note(kiln_scope *scope, kiln_token name, kiln_name_kind kind) {
    search *work = (search *)scope;
    kiln_bytes_add(&work->findings, &(finding){name, kind}, sizeof(finding));
    kiln_bytes_printf(&work->names->declared, "%.*s ", (int)name.length, name.start);
}

static void hide(search *work, kiln_token name, kiln_name_kind kind) {
    const char *wanted = kiln_bytes_text(&work->names->wanted);
    if (!is(name, wanted) ||
        is(name, KILN_TEXT_NUMBERS " void auto enum struct class union const") ||
        (kind == KILN_NAME_VARIABLE && !asks_for_types(wanted)) ||
        (kind == KILN_NAME_PARAMETER && is(name, kiln_bytes_text(&work->names->arguments))) ||
        (kind == KILN_NAME_FROM_STD && follows_host(name)))
        return;
    if (kind == KILN_NAME_FROM_STD)
        kiln_bytes_printf(&work->names->hidden, "using std::%.*s; ", (int)name.length, name.start);
    else
        kiln_bytes_printf(&work->names->hidden, "namespace %.*s { using %s = void; } ",
                          (int)name.length, name.start,
                          kind == KILN_NAME_PARAMETER ? KILN_UNTOLD_NAME : KILN_HIDDEN_NAME);
}

/* Reads the classes in the function's name: for "void a::b<T>::f()", b, unless it is a namespace.
 */
static void read_classes(search *work, const char *function, const char *space) {
    kiln_token token = kiln_text_token(function), first = token;
    for (; token.length && !is(token, "( operator");
         token = kiln_text_after(kiln_text_closing(token)))
        if (token.start > function && strchr(" *&", token.start[-1])) first = token;
    const char *inside = strrchr(space, '=');
    kiln_token outer = kiln_text_token(inside ? inside + 1 : "");
    while (is(outer, "( &")) outer = kiln_text_after(outer);
    for (token = first; token.length && !is(token, "[");
         token = kiln_text_after(kiln_text_closing(token))) {
        kiln_token after = kiln_text_after(token);
        if (is(after, "<")) after = kiln_text_after(kiln_text_closing(after));
        if (!kiln_text_is_name(token) || is(token, "const") || strncmp(after.start, "::", 2) != 0)
            continue;
        if (kiln_text_same(token, outer))
            outer = kiln_text_after(kiln_text_after(kiln_text_after(outer)));
        else
            kiln_scope_read_class(&work->scope, token);
    }
}

unsigned kiln_local_names_read(const kiln_cpp_kernel_ *kernel, kiln_local_names *names) {
    const kiln_definition_ *definition = &kernel->definition;
    search work = {.scope = {.file = &work.file, .headers = headers, .found = note},
                   .names = names};
    kiln_bytes function = {0}, space = {0};
    bool is_read = !stat(kiln_binary_of(kernel), &work.binary) &&
                   kiln_find_host_file("/proc/self", definition->file, work.path) &&
                   read_text(&work, work.path, &work.file);
    if (is_read) {
        kiln_scope_read_blocks(&work.scope, definition->name, definition->line);
        kiln_spelling_plain(kernel->function, &function);
        kiln_spelling_plain(definition->setting.function, &space);
        read_classes(&work, kiln_bytes_text(&function), kiln_bytes_text(&space));
    }
    kiln_local_names_find(kernel, work.scope.has_kernel ? &work.scope : NULL, names);
    const finding *each = (const finding *)work.findings.data;
    for (size_t count = work.findings.size / sizeof *each; count--; each++)
        hide(&work, each->name, each->kind);
    names->inner.failed |= work.lacks_memory || work.findings.failed || names->hidden.failed ||
                           function.failed || space.failed;
    kiln_bytes_free(&function);
    kiln_bytes_free(&space);
    kiln_bytes_free(&work.seen);
    kiln_bytes_free(&work.findings);
    kiln_scope_text_free(&work.file);
    kiln_scope_text_free(&work.headers);
    bool has_guessed = kernel->mangled && !work.scope.has_kernel && names->arguments.size;
    return (is_read && !work.scope.is_unsure ? 0 : KILN_HOST_MAY_HIDE) |
           (has_guessed ? KILN_HOST_MAY_RENAME : 0);
}
