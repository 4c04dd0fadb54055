/* Overrides the libc functions that NVRTC reads headers with. */
#include "jit/rtc/cuda/nvrtc.h"
#include "jit/rtc/files.h"
#include "jit/text/cccl.h"
#include "jit/text/places.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

rtc_reading rtc_rewriting;

static FILE *open_rewritten(const rtc_file *file) {
    kiln_bytes text = {0};
    rtc_rewrite_gnu(file->text, &text);
    FILE *copy = fmemopen(NULL, text.size + 1, "w+");
    if (text.failed || !copy || fwrite(text.data, 1, text.size, copy) != text.size ||
        fseek(copy, 0, SEEK_SET))
        abort();
    kiln_bytes_free(&text);
    return copy;
}

static bool is_users(const char *path) {
    return strncmp(path, RTC_BUILTIN_FOLDER, strlen(RTC_BUILTIN_FOLDER)) != 0 &&
           !kiln_is_toolkit_header(path);
}

static FILE *open_file(const char *path, const char *mode) {
    if (*mode != 'r' || !rtc_files_watches(path)) {
        FILE *(*real)(const char *, const char *);
        void *address = dlsym(RTLD_NEXT, "fopen");
        memcpy((void *)&real, (const void *)&address, sizeof real);
        return real(path, mode);
    }
    const rtc_file *file = rtc_files_read(path);
    if (file && !rtc_files_is_virtual(path))
        kiln_adapt_cccl(path, (char *)file->text, file->size, false);
    if (file && file->size && rtc_rewriting && is_users(path)) return open_rewritten(file);
    return file ? fmemopen((char *)file->text, file->size, "r") : NULL;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
KILN_API FILE *fopen(const char *path, const char *mode) { return open_file(path, mode); }
KILN_API FILE *fopen64(const char *path, const char *mode) { return open_file(path, mode); }
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* NVRTC is built for an old glibc, whose stat has this name. `#pragma once` goes by the inode. */
KILN_API int __xstat(int version, const char *path, struct stat *status) {
    (void)version;
    if (!rtc_files_watches(path)) return stat(path, status);
    if (rtc_files_is_virtual(path)) {
        const rtc_file *file = rtc_files_read(path);
        if (!file) return -1;
        *status = (struct stat){
            .st_mode = S_IFREG | S_IRUSR, .st_ino = file->identity, .st_size = (off_t)file->size};
        return 0;
    }
    int result = stat(path, status);
    /* NVRTC skips a folder that has a header's name without opening it, so report the path here. */
    if (!result && !S_ISREG(status->st_mode)) rtc_files_read(path);
    return result;
}
