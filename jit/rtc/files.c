#include "jit/rtc/files.h"

#include "base/file.h"
#include "jit/text/places.h"
#include "jit/translate/translate.h"
#include "jit/whole/parts.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BOM "\xef\xbb\xbf"

typedef struct seen_file {
    struct seen_file *next;
    rtc_file file;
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

static const kiln_header *find_in(const kiln_header *headers, const char *folder,
                                  const char *path) {
    char wanted[PATH_MAX], name[PATH_MAX];
    kiln_normalise_path(path, wanted);
    if (!starts_with(wanted, folder)) return NULL;
    for (; headers->name; headers++) {
        kiln_normalise_path(headers->name, name);
        if (!strcmp(wanted + strlen(folder) - 1, name)) return headers;
    }
    return NULL;
}

bool rtc_files_watches(const char *path) {
    return current_request && !starts_with(path, "/proc/") && !starts_with(path, "/sys/");
}

bool rtc_files_is_virtual(const char *path) { return starts_with(path, RTC_ROOT); }

void rtc_files_no_folder(const char *path) { kiln_jit_reply_no_folder(current_reply, path); }

static int read_virtual(const char *path, rtc_file *file) {
    const kiln_header *header = find_in(kiln_builtin_headers, RTC_BUILTIN_FOLDER, path);
    const char *text = header ? kiln_parts_of(header) : NULL;
    if (!header) header = find_in(current_request->headers, RTC_MEMORY_FOLDER, path);
    if (!header) return ENOENT;
    *file = (rtc_file){text ? text : header->text, strlen(header->text), (uintptr_t)header};
    return 0;
}

static int read_from_disk(seen_file *entry) {
    kiln_bytes *contents = &entry->contents;
    int error = kiln_file_read(entry->path, KILN_MAX_SOURCE_BYTES, contents);
    if (error == EFBIG)
        kiln_bytes_printf(&current_reply->log, "%s exceeds the limit of %d bytes\n", entry->path,
                          KILN_MAX_SOURCE_BYTES);
    if (error) {
        kiln_jit_reply_absent(current_reply, entry->path);
        return error;
    }
    kiln_jit_reply_read(current_reply, entry->path, contents->data, contents->size);
    size_t skipped = starts_with(kiln_bytes_text(contents), BOM) ? strlen(BOM) : 0;
    entry->file = (rtc_file){contents->data + skipped, contents->size - skipped, 0};
    const char *translated = kiln_translate_header(entry->path, entry->file.text, entry->file.size);
    if (translated) entry->file = (rtc_file){translated, strlen(translated), 0};
    return 0;
}

const rtc_file *rtc_files_read(const char *path) {
    seen_file *entry = seen;
    while (entry && strcmp(entry->path, path) != 0) entry = entry->next;
    if (!entry) {
        size_t size = strlen(path) + 1;
        entry = calloc(1, sizeof *entry + size);
        if (!entry) abort();
        memcpy(entry->path, path, size);
        entry->next = seen;
        seen = entry;
        if (rtc_files_is_virtual(path))
            entry->error = read_virtual(path, &entry->file);
        else
            entry->error = *path == '/' ? read_from_disk(entry) : ENOENT;
    }
    errno = entry->error;
    return entry->error ? NULL : &entry->file;
}
