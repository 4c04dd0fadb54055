#include "jit/text/places.h"

#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool read_link(const char *process, const char *name, char out[PATH_MAX]) {
    char link[PATH_MAX];
    snprintf(link, sizeof link, "%s/%s", process, name);
    ssize_t length = readlink(link, out, PATH_MAX - 1);
    out[length > 0 ? length : 0] = '\0';
    return length > 0;
}

static bool go_up(char *path) {
    char *slash = strrchr(path, '/');
    if (slash) *slash = '\0';
    return slash;
}

static bool join(const char *folder, const char *name, char out[PATH_MAX]) {
    if (snprintf(out, PATH_MAX, "%s/%s", folder, name) < PATH_MAX) return true;
    *out = '\0';
    return false;
}

static bool has(const char *folder, const char *name, char out[PATH_MAX]) {
    return join(folder, name, out) && !access(out, F_OK);
}

void kiln_place_by_executable(const char *process, const char *file, char out[PATH_MAX]) {
    char folder[PATH_MAX];
    *out = '\0';
    if (*file == '/')
        join("", file + 1, out);
    else if (read_link(process, "exe", folder) && go_up(folder))
        join(folder, file, out);
}

bool kiln_find_host_file(const char *process, const char *file, char out[PATH_MAX]) {
    char folder[PATH_MAX];
    if (*file == '/') return has("", file + 1, out);
    read_link(process, "exe", folder);
    while (go_up(folder))
        if (has(folder, file, out)) return true;
    if (read_link(process, "cwd", folder) && has(folder, file, out)) return true;
    kiln_place_by_executable(process, file, out);
    return false;
}

const char *kiln_binary_of(const void *address) {
    Dl_info info;
    struct link_map *object;
    bool is_library = dladdr1(address, &info, (void **)&object, RTLD_DL_LINKMAP) && *object->l_name;
    return is_library ? object->l_name : "/proc/self/exe";
}

bool kiln_is_toolkit_header(const char *path) {
    static const char *const signs[] = {"cuda_runtime.h", "crt/host_defines.h", "cuda/std",
                                        "hip/hip_runtime.h"};
    char folder[PATH_MAX], sign[PATH_MAX];
    snprintf(folder, sizeof folder, "%s", path);
    while (go_up(folder))
        for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
            if (has(folder, signs[i], sign)) return true;
    return false;
}

void kiln_normalise_path(const char *path, char out[PATH_MAX]) {
    size_t end = 0;
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && !strncmp(path, "..", 2)) {
            const char *slash = memrchr(out, '/', end);
            end = slash ? (size_t)(slash - out) : 0;
        } else if ((length > 1 || *path != '.') && end + length + 1 < PATH_MAX) {
            out[end] = '/';
            memcpy(out + end + 1, path, length);
            end += length + 1;
        }
    }
    out[end] = '\0';
}
