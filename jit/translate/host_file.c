#include "jit/translate/host_file.h"

#include "base/file.h"
#include "jit/text/places.h"
#include "jit/translate/directive.h"
#include "jit/translate/passes.h"
#include "jit/wire/protocol.h"
#include "jit/wire/request.h"

#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

enum { MOST_COMPARISONS = 1 << 26 };

/* Finds the host process. It is not the worker's parent, but it made the socket. */
static const char *host_process(text_job *job) {
    struct ucred host = {0};
    getsockopt(KILN_WORKER_SOCKET, SOL_SOCKET, SO_PEERCRED, &host, &(socklen_t){sizeof host});
    return text_format(job, "/proc/%d", host.pid);
}

static bool has_any(const char *text, const char *words) {
    for (kiln_token word = kiln_text_token(words); word.length; word = kiln_text_after(word))
        if (memmem(text, strlen(text), word.start, word.length)) return true;
    return false;
}

/* Whether the text may define a function or a macro with the name of a device's own function. */
static bool may_define_built_in(const char *text) {
    kiln_token before = {"", 0}, name = before;
    for (kiln_token token = kiln_text_token(text); token.length; token = kiln_text_after(token)) {
        if (*token.start == '(' && before.length && kiln_text_is_word(before) &&
            !kiln_text_is_any(before, "return") && text_is_built_in(name))
            return true;
        before = name;
        name = token;
    }
    return false;
}

/* Making a unit takes time, so a file is left alone unless it has something to check. */
static text_unit *read_file(text_job *job, const char *name, const char *words) {
    char path[PATH_MAX];
    kiln_bytes bytes = {0};
    text_unit *file = NULL;
    if (kiln_find_host_file(host_process(job), name, path) &&
        !kiln_file_read(path, KILN_MAX_SOURCE_BYTES, &bytes)) {
        const char *text = kiln_bytes_text(&bytes);
        if (!words || has_any(text, words) || may_define_built_in(text))
            file = text_read(job, name, TEXT_HOST_FILE, text, bytes.size);
    }
    kiln_bytes_free(&bytes);
    return file;
}

text_unit *text_read_host_file(const text_unit *source, int at, const char *words) {
    return read_file(source->job, text_file_of(source, at), words);
}

text_unit *text_read_host_header(const text_unit *file, int at, const char *words) {
    kiln_token name = text_included_name(file, at);
    if (!name.length || name.start[-1] != '"' || !strncmp(name.start, "kiln/", strlen("kiln/")))
        return NULL;
    const char *slash = strrchr(file->name, '/');
    return read_file(file->job,
                     text_format(file->job, "%.*s%.*s", slash ? (int)(slash + 1 - file->name) : 0,
                                 file->name, (int)name.length, name.start),
                     words);
}

int text_next_section(const text_unit *source, int marker) {
    for (int at = marker + 1; at < source->count; at++)
        if (source->tokens[at].marker != marker && source->tokens[at].marker > marker)
            return source->tokens[at].marker;
    return 0;
}

/* gcc gives a macro call its first line, and Clang its last. */
int text_macro_call_at(const text_unit *file, int line) {
    int call = 0;
    for (int at = 2; at < file->count - 1 && file->tokens[at - 1].line <= line; at++) {
        const text_token *token = &file->tokens[at];
        if (token->partner <= at || !text_is(file, at, "(") || !text_is_name(file, at - 1) ||
            line > file->tokens[token->partner].line)
            continue;
        if (text_is(file, at - 1, KILN_TEXT_KERNEL_MACROS)) return at;
        if (!call) call = at;
    }
    return call;
}

static int weight(const text_unit *source, int ours, const text_unit *file, int theirs) {
    if (!text_same(source->tokens[ours].text, file->tokens[theirs].text)) return 0;
    return kiln_text_is_word(source->tokens[ours].text) || text_is(source, ours, ";") ? 3 : 1;
}

/* Pairs the source's tokens with the file's, by a weighted longest common subsequence. That matches
 * the tokens that no macro has changed. A token that came from a macro gets the line of the first
 * unpaired token, which is that macro's name. */
static void align(text_unit *source, int first, int rows, const text_unit *file, int open) {
    size_t columns = (size_t)(file->tokens[open].partner - open), width = columns + 1;
    if ((size_t)rows * columns > MOST_COMPARISONS) return;
    int *best = calloc(((size_t)rows + 1) * width, sizeof *best);
    if (!best) abort();
    for (int row = rows; row-- > 0;) {
        for (size_t column = columns; column-- > 0;) {
            int *cell = best + (size_t)row * width + column;
            int gain = weight(source, first + row, file, open + (int)column);
            *cell = cell[1] > cell[width] ? cell[1] : cell[width];
            if (gain && gain + cell[width + 1] > *cell) *cell = gain + cell[width + 1];
        }
    }
    size_t column = 0, unpaired = 0;
    for (int row = 0; row < rows;) {
        const int *cell = best + (size_t)row * width + column;
        int gain = column < columns ? weight(source, first + row, file, open + (int)column) : 0;
        if (gain && *cell == gain + cell[width + 1]) {
            source->tokens[first + row++].line = file->tokens[open + (int)column++].line;
            unpaired = column;
        } else if (column < columns && *cell != cell[width]) {
            column++;
        } else {
            source->tokens[first + row++].line = file->tokens[open + (int)unpaired].line;
        }
    }
    free(best);
}

void text_find_lines(text_unit *source, int marker) {
    int end = text_next_section(source, marker), first = marker + 1;
    if (!end) end = source->count - 1;
    if (source->tokens[marker].has_true_lines) return;
    source->tokens[marker].has_true_lines = true;
    const text_unit *file = first < end ? text_read_host_file(source, first, NULL) : NULL;
    int open = file ? text_macro_call_at(file, source->tokens[first].line) : 0;
    if (open) align(source, first, end - first, file, open);
}
