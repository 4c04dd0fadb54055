#include "jit/rtc/files.h"

#include "base/file.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define BOM "\xef\xbb\xbf"

typedef struct seen_file {
    struct seen_file *next;
    kiln_bytes contents;
    int error;
    char path[];
} seen_file;

static const kiln_jit_request *current_request;
static kiln_jit_reply *current_reply;
static seen_file *seen;

void rtc_files_begin(const kiln_jit_request *request, kiln_jit_reply *reply) {
    current_request = request;
    current_reply = reply;
}

void rtc_files_end(void) {
    while (seen) {
        seen_file *next = seen->next;
        kiln_bytes_free(&seen->contents);
        free(seen);
        seen = next;
    }
    current_request = NULL;
}

static bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

/* Resolves ".", ".." and repeated slashes by their spelling alone. */
static void normalise(const char *path, char out[PATH_MAX]) {
    size_t end = 0;
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && starts_with(path, "..")) {
            const char *slash = memrchr(out, '/', end);
            end = slash ? (size_t)(slash - out) : 0;
        } else if ((length > 1 || *path != '.') && end + length + 1 < PATH_MAX) {
            end += (size_t)sprintf(out + end, "/%.*s", (int)length, path);
        }
    }
    out[end] = '\0';
}

static const kiln_header *find_in(const kiln_header *headers, const char *folder,
                                  const char *path) {
    char wanted[PATH_MAX], name[PATH_MAX];
    normalise(path, wanted);
    if (!starts_with(wanted, folder)) return NULL;
    for (; headers->name; headers++) {
        normalise(headers->name, name);
        if (!strcmp(wanted + strlen(folder) - 1, name)) return headers;
    }
    return NULL;
}

static const kiln_header *find_virtual(const char *path) {
    const kiln_header *header = find_in(kiln_builtin_headers, RTC_BUILTIN_FOLDER, path);
    if (!header) header = find_in(current_request->headers, RTC_MEMORY_FOLDER, path);
    if (!header) errno = ENOENT;
    return header;
}

static const seen_file *read_once(const char *path) {
    for (const seen_file *file = seen; file; file = file->next)
        if (!strcmp(file->path, path)) return file;
    size_t size = strlen(path) + 1;
    seen_file *file = calloc(1, sizeof *file + size);
    if (!file) abort();
    memcpy(file->path, path, size);
    file->next = seen;
    seen = file;
    file->error = kiln_file_read(path, KILN_MAX_SOURCE_BYTES, &file->contents);
    if (file->error) {
        kiln_jit_reply_absent(current_reply, path);
    } else {
        kiln_jit_reply_read(current_reply, path, file->contents.data, file->contents.size);
    }
    return file;
}

static FILE *open_text(const char *text, size_t size) {
    size_t skipped = starts_with(text, BOM) ? strlen(BOM) : 0;
    return fmemopen((char *)text + skipped, size - skipped, "r");
}

static bool may_be_header(const char *path, const char *mode) {
    return current_request && *mode == 'r' && !starts_with(path, "/proc/") &&
           !starts_with(path, "/sys/");
}

static FILE *open_file(const char *path, const char *mode) {
    if (!may_be_header(path, mode)) {
        FILE *(*real)(const char *, const char *);
        void *address = dlsym(RTLD_NEXT, "fopen");
        memcpy((void *)&real, (const void *)&address, sizeof real);
        return real(path, mode);
    }
    if (starts_with(path, RTC_ROOT)) {
        const kiln_header *header = find_virtual(path);
        return header ? open_text(header->text, strlen(header->text)) : NULL;
    }
    if (*path != '/') {
        errno = ENOENT;
        return NULL;
    }
    const seen_file *file = read_once(path);
    if (file->error == EFBIG)
        kiln_bytes_printf(&current_reply->log, "%s exceeds the limit of %d bytes\n", path,
                          KILN_MAX_SOURCE_BYTES);
    errno = file->error;
    return file->error ? NULL : open_text(file->contents.data, file->contents.size);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
KILN_API FILE *fopen(const char *path, const char *mode) { return open_file(path, mode); }
KILN_API FILE *fopen64(const char *path, const char *mode) { return open_file(path, mode); }
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* The stat of the old glibc that NVRTC is built for. `#pragma once` goes by the inode. */
KILN_API int __xstat(int version, const char *path, struct stat *status) {
    (void)version;
    if (!current_request) return stat(path, status);
    if (starts_with(path, RTC_ROOT)) {
        const kiln_header *header = find_virtual(path);
        if (!header) return -1;
        *status = (struct stat){.st_mode = S_IFREG | S_IRUSR,
                                .st_ino = (uintptr_t)header,
                                .st_size = (off_t)strlen(header->text)};
        return 0;
    }
    int result = stat(path, status);
    /* NVRTC passes over a folder with a header's name without opening it. */
    if (!result && *path == '/' && !S_ISREG(status->st_mode)) read_once(path);
    return result;
}
