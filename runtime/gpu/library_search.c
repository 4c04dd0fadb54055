#include "runtime/gpu/library_search.h"

#include "base/error.h"
#include "base/file.h"
#include "base/setting.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOADER_CACHE "/etc/ld.so.cache"

typedef struct search {
    const char *file;
    char *found; /* PATH_MAX bytes */
    kiln_bytes *tried;
} search;

/* A relative folder would mean the working directory, which is no place to take code from. */
static bool try_folder(search *look, const char *folder, size_t length, const char *below) {
    char path[PATH_MAX];
    if (*folder != '/' ||
        snprintf(path, PATH_MAX, "%.*s%s/%s", (int)length, folder, below, look->file) >= PATH_MAX)
        return false;
    kiln_bytes_printf(look->tried, "\n    %s", path);
    return !access(path, R_OK) && realpath(path, look->found);
}

static bool try_prefix(search *look, const char *prefix) {
    return prefix && (try_folder(look, prefix, strlen(prefix), "/lib64") ||
                      try_folder(look, prefix, strlen(prefix), "/lib"));
}

static bool try_library_path(search *look) {
    for (const char *list = kiln_setting("LD_LIBRARY_PATH"); list && *list;) {
        size_t length = strcspn(list, ":");
        if (try_folder(look, list, length, "")) return true;
        list += length + (list[length] == ':');
    }
    return false;
}

/* The cache holds each library's full path as a string, whatever its layout otherwise. */
static bool try_loader_cache(search *look) {
    kiln_bytes cache = {0};
    bool is_found = false;
    size_t size = strlen(look->file) + 1;
    kiln_bytes_printf(look->tried, "\n    %s in " LOADER_CACHE, look->file);
    if (!kiln_file_read(LOADER_CACHE, SIZE_MAX, &cache)) {
        const char *at = cache.data, *end = at + cache.size;
        for (; !is_found && (at = memmem(at, (size_t)(end - at), look->file, size)); at += size) {
            const char *path = at;
            while (path > cache.data && path[-1]) path--;
            is_found = *path == '/' && realpath(path, look->found);
        }
    }
    kiln_bytes_free(&cache);
    return is_found;
}

bool gpu_find_library(const gpu_toolkit *toolkit, const char *file, char found[PATH_MAX],
                      kiln_bytes *tried) {
    search look = {file, found, tried};
    return try_prefix(&look, kiln_setting(toolkit->variables[0])) ||
           try_prefix(&look, kiln_setting(toolkit->variables[1])) || try_library_path(&look) ||
           try_prefix(&look, kiln_setting("CONDA_PREFIX")) || try_prefix(&look, toolkit->usual) ||
           try_loader_cache(&look) || try_prefix(&look, toolkit->last);
}

static kiln_status find_compiler_library(const gpu_compiler_search *wanted, char found[PATH_MAX]) {
    const char *named = kiln_setting(wanted->variable);
    if (named && !realpath(named, found))
        return kiln_fail(KILN_ERROR_COMPILE, "no %s: %s is %s: %s", wanted->name, wanted->variable,
                         named, strerror(errno));
    if (named) return KILN_OK;

    kiln_bytes tried = {0};
    kiln_status status = KILN_OK;
    if (!gpu_find_library(wanted->toolkit, wanted->files[0], found, &tried) &&
        !gpu_find_library(wanted->toolkit, wanted->files[1], found, &tried))
        status = kiln_fail(KILN_ERROR_COMPILE, "no %s; %s or set %s. Tried:%s", wanted->name,
                           wanted->advice, wanted->variable, kiln_bytes_text(&tried));
    kiln_bytes_free(&tried);
    return status;
}

kiln_status gpu_find_compiler(const gpu_compiler_search *wanted, kiln_compiler *out) {
    kiln_status status = kiln_compiler_init(out, wanted->worker);
    if (!status) status = find_compiler_library(wanted, out->argument);
    return status ? status : kiln_compiler_add_file(out, out->argument);
}
