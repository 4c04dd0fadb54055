#include "runtime/gpu/cuda.h"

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
    kiln_bytes tried;
} search;

/* A relative folder would mean the working directory, which is no place to take code from. */
static bool try_folder(search *look, const char *folder, size_t length, const char *below) {
    char path[PATH_MAX];
    if (*folder != '/' ||
        snprintf(path, PATH_MAX, "%.*s%s/%s", (int)length, folder, below, look->file) >= PATH_MAX)
        return false;
    kiln_bytes_printf(&look->tried, "\n    %s", path);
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
    kiln_bytes_printf(&look->tried, "\n    %s in " LOADER_CACHE, look->file);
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

static bool try_everywhere(search *look, const char *file) {
    look->file = file;
    return try_prefix(look, kiln_setting("CUDA_HOME")) ||
           try_prefix(look, kiln_setting("CUDA_PATH")) || try_library_path(look) ||
           try_prefix(look, kiln_setting("CONDA_PREFIX")) || try_prefix(look, "/usr/local/cuda") ||
           try_loader_cache(look) || try_prefix(look, "/opt/cuda");
}

static kiln_status find_library(int driver_major, char found[PATH_MAX]) {
    const char *named = kiln_setting("KILN_NVRTC_LIBRARY");
    if (named && !realpath(named, found))
        return kiln_fail(KILN_ERROR_COMPILE, "no NVRTC: KILN_NVRTC_LIBRARY is %s: %s", named,
                         strerror(errno));
    if (named) return KILN_OK;

    static const char *const files[] = {"libnvrtc.so.13", "libnvrtc.so.12"};
    bool prefers_12 = driver_major && driver_major < 13;
    search look = {.found = found};
    kiln_status status = KILN_OK;
    if (!try_everywhere(&look, files[prefers_12]) && !try_everywhere(&look, files[!prefers_12]))
        status = kiln_fail(KILN_ERROR_COMPILE,
                           "no NVRTC 12 or 13; install the CUDA toolkit or set KILN_NVRTC_LIBRARY. "
                           "Tried:%s",
                           kiln_bytes_text(&look.tried));
    kiln_bytes_free(&look.tried);
    return status;
}

kiln_status cuda_find_compiler(int driver_major, kiln_compiler *out) {
    kiln_status status = kiln_compiler_init(out, "kiln-rtc");
    if (!status) status = find_library(driver_major, out->argument);
    if (!status) status = kiln_compiler_add_file(out, out->argument);
    /* Its place decides which toolkit's headers are used. */
    if (!status)
        out->identity = kiln_hash_extend(out->identity, out->argument, strlen(out->argument));
    return status;
}
