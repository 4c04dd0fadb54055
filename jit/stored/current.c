#include "jit/stored/current.h"

#include "base/file.h"
#include "base/names.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

typedef struct check {
    const kiln_stored *stored;
    kiln_wanted *wanted;
    bool has_moved;
    /* For a project that has moved: what its sources showed. */
    bool shows_its_path; /* the binary has a path in it, so it would name the old place */
    /* An include may be absolute, so a header in the old place may still count. */
    bool names_full_path;
} check;

static bool refuse(const check *job, const char *subject, const char *fault) {
    kiln_bytes *reason = &job->wanted->reason;
    if (!reason->size) kiln_bytes_printf(reason, "%s %s", subject, fault);
    return false;
}

static bool has_word(const char *text, const char *word) {
    for (const char *at = text; (at = strstr(at, word)); at++)
        if (at == text || !kiln_is_word_character(at[-1])) return true;
    return false;
}

/* An include whose name comes from a macro could be anything, so it counts too. */
static bool may_include_full_path(const char *text) {
    for (const char *at = text; (at = strstr(at, "include")); at++) {
        const char *before = at, *name = at + strlen("include");
        while (before > text && (before[-1] == ' ' || before[-1] == '\t')) before--;
        if (before == text || (before[-1] != '#' && before[-1] != '_')) continue;
        if (!strncmp(name, "_next", strlen("_next"))) name += strlen("_next");
        bool is_question = name[strspn(name, " \t")] == '(';
        if (before[-1] == '_' && !is_question) continue;
        name += strspn(name, " \t(");
        if ((*name != '"' && *name != '<') || name[1] == '/') return true;
    }
    return false;
}

static void study(check *job, const char *text) {
    if (!job->has_moved || !text) return;
    /* Raw strings count because the key ignores the folder of anything that looks like a #line,
     * even inside a string. */
    job->shows_its_path |= has_word(text, "assert(") || has_word(text, "assert (") ||
                           strstr(text, "__FILE__") || strstr(text, "__builtin_FILE") ||
                           (has_word(text, "R\"") && strstr(text, "\n#line "));
    job->names_full_path |= may_include_full_path(text);
}

static bool asks_for_line_numbers(const char *option) {
    option += strspn(option, "-");
    return strstr(option, "line") || strstr(option, "debug") || !strcmp(option, "G") ||
           (*option == 'g' && strncmp(option, "gpu", strlen("gpu")) != 0);
}

static void study_request(check *job) {
    const kiln_jit_request *request = job->wanted->request;
    /* "+check" and "+debug" targets report by file and line, and so do warnings. */
    job->shows_its_path = strchr(job->stored->origin.target, '+') || *job->stored->result.log;
    study(job, request->source);
    for (const char *const *define = request->defines; define && *define; define++)
        study(job, *define);
    for (const kiln_header *header = request->headers; header && header->name; header++)
        study(job, header->text);
    for (const char *const *option = request->options; option && *option; option++) {
        job->shows_its_path |= asks_for_line_numbers(*option);
        job->names_full_path |= strchr(*option, '/') != NULL;
    }
}

static bool is_missing(const char *path) {
    struct stat status;
    return stat(path, &status) && (errno == ENOENT || errno == ENOTDIR);
}

static bool has_same_toolkit(const check *job, const char *used) {
    const kiln_compiler *compiler = job->wanted->compiler;
    char found[PATH_MAX];
    if (job->wanted->is_last_resort || !compiler || !compiler->find_toolkit) return true;
    compiler->find_toolkit(found);
    return !strcmp(found, used) ||
           refuse(job, "its entry", "was built with other headers of NVIDIA's");
}

/* Compares contents, never sizes or times. `folder` is the request's folder that holds `path`, or
 * NULL. */
static bool is_unchanged(check *job, const kiln_jit_file *file, const char *path,
                         const char *folder) {
    if (file->state == KILN_FILE_TOOLKIT) return has_same_toolkit(job, file->path);
    if (file->state != KILN_FILE_READ) {
        struct stat status;
        return stat(path, &status) ||
               !(file->state == KILN_FILE_ABSENT ? S_ISREG(status.st_mode)
                                                 : S_ISDIR(status.st_mode)) ||
               refuse(job, path, "is new");
    }
    kiln_bytes now = {0};
    int error = kiln_file_read(path, KILN_MAX_SOURCE_BYTES, &now);
    job->wanted->lacked_memory |= error == ENOMEM;
    bool same = !error && kiln_hash_equal(kiln_hash_bytes(now.data, now.size), file->contents);
    if (same && folder) study(job, now.data);
    if (same && job->has_moved) kiln_bytes_add(&job->wanted->moved_paths, path, strlen(path) + 1);
    kiln_bytes_free(&now);
    if (error && job->wanted->is_last_resort && is_missing(folder ? folder : path)) return true;
    return same || refuse(job, path, error ? "can no longer be read" : "has changed");
}

/* The rest of `path` below `folder`; NULL if it is elsewhere. */
static const char *below(const char *folder, const char *path) {
    size_t length = strlen(folder);
    if (length && folder[length - 1] == '/') length--;
    bool is_inside = *folder && !strncmp(path, folder, length) && strchr("/", path[length]);
    return is_inside ? path + length : NULL;
}

/* Checks a file at its new place. Folders may nest, and the compiler does not say through which one
 * it reached the file. So the file must be unchanged under each of them. */
static bool holds(check *job, const kiln_jit_file *file) {
    const kiln_jit_request *request = job->wanted->request;
    const char *const *next = request->include_dirs;
    kiln_reader folders = job->stored->folders;
    char path[PATH_MAX], checked[PATH_MAX];
    checked[0] = '\0';
    for (const char *folder = request->folder ? request->folder : ""; folder;
         folder = next ? *next++ : NULL) {
        const char *rest = below(kiln_get_string(&folders), file->path);
        if (!rest) continue;
        size_t length = strlen(folder);
        if (length && folder[length - 1] == '/' && *rest) length--;
        if (snprintf(path, sizeof path, "%.*s%s", (int)length, folder, rest) >= PATH_MAX)
            return refuse(job, file->path, "has too long a path");
        if (strcmp(path, checked) != 0 && !is_unchanged(job, file, path, folder)) return false;
        memcpy(checked, path, strlen(path) + 1);
    }
    return *checked || is_unchanged(job, file, file->path, NULL);
}

bool kiln_is_current(const kiln_stored *stored, kiln_wanted *wanted) {
    check job = {stored, wanted, !kiln_hash_equal(stored->origin.place, wanted->origin.place),
                 false, false};
    kiln_bytes_free(&wanted->moved_paths);
    if (!wanted->is_last_resort &&
        !kiln_hash_equal(stored->origin.compiler, wanted->origin.compiler))
        return refuse(&job, "its entry", "is from another build of the compiler");
    if (job.has_moved) study_request(&job);
    const kiln_jit_file *files = stored->result.files;
    for (size_t i = 0; i < stored->result.file_count; i++)
        if (!holds(&job, &files[i])) return false;
    for (size_t i = 0; job.names_full_path && i < stored->result.file_count; i++)
        if (!is_unchanged(&job, &files[i], files[i].path, NULL)) return false;
    wanted->lacked_memory |= wanted->moved_paths.failed;
    if (wanted->moved_paths.failed) return false;
    if (job.shows_its_path && !wanted->is_last_resort)
        return refuse(&job, "its entry", "was built in another folder, which its messages name");
    return true;
}
