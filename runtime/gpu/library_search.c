#include "runtime/gpu/library_search.h"

#include "base/error.h"
#include "base/file.h"
#include "base/setting.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LOADER_CACHE "/etc/ld.so.cache"

typedef struct search {
    const char *const *files;
    size_t count;
    char *found; /* PATH_MAX bytes */
    kiln_bytes *tried;
    const char *const *wheels;
} search;

typedef bool attempt(search *look, const char *folder);

/* Relative folders are skipped, since code should not be loaded from the working directory. */
static bool try_below(search *look, const char *folder, const char *below, attempt *then) {
    char path[PATH_MAX];
    return folder && *folder == '/' && snprintf(path, PATH_MAX, "%s%s", folder, below) < PATH_MAX &&
           then(look, path);
}

/* `list` has colons between its folders. */
static bool try_each(search *look, const char *list, attempt *then) {
    for (size_t length; list && *list; list += length + (list[length] == ':')) {
        char folder[PATH_MAX];
        length = strcspn(list, ":");
        snprintf(folder, sizeof folder, "%.*s", (int)length, list);
        if (try_below(look, folder, "", then)) return true;
    }
    return false;
}

static bool try_file(search *look, const char *path) {
    char line[PATH_MAX + 8];
    snprintf(line, sizeof line, "\n    %s", path);
    if (!strstr(kiln_bytes_text(look->tried), line)) kiln_bytes_printf(look->tried, "%s", line);
    return !access(path, R_OK) && realpath(path, look->found);
}

static bool try_folder(search *look, const char *folder) {
    for (size_t i = 0; i < look->count; i++) {
        char below[NAME_MAX];
        snprintf(below, sizeof below, "/%s", look->files[i]);
        if (try_below(look, folder, below, try_file)) return true;
    }
    return false;
}

static bool try_prefix(search *look, const char *prefix) {
    return try_below(look, prefix, "/lib64", try_folder) ||
           try_below(look, prefix, "/lib", try_folder) ||
           (*KILN_MULTIARCH && try_below(look, prefix, "/lib/" KILN_MULTIARCH, try_folder));
}

/* The user chose this folder for the toolkit, so it may be relative. */
static bool try_chosen_prefix(search *look, const char *variable, attempt *then) {
    const char *prefix = kiln_setting(variable);
    char path[PATH_MAX];
    return prefix && !kiln_path_absolute(prefix, strlen(prefix), path) && then(look, path);
}

static bool holds_libc(const char *folder) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" LIBC_SO, folder);
    return !access(path, F_OK);
}

/* The loader's search list has the run path, with $ORIGIN filled in, and then the system's folders,
 * starting with libc's. Only the run path is tried here; the loader's cache covers the rest. */
static bool try_run_path(search *look) {
    void *program = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo sizes, *list = NULL;
    if (program && !dlinfo(program, RTLD_DI_SERINFOSIZE, &sizes)) list = malloc(sizes.dls_size);
    bool is_found = false;
    if (list) *list = sizes;
    if (list && !dlinfo(program, RTLD_DI_SERINFO, list)) {
        const Dl_serpath *folders = list->dls_serpath;
        size_t own = list->dls_cnt;
        while (own && !holds_libc(folders[own - 1].dls_name)) own--;
        while (own && holds_libc(folders[own - 1].dls_name)) own--;
        for (size_t i = 0; !is_found && i < own; i++)
            is_found = try_folder(look, folders[i].dls_name);
    }
    free(list);
    if (program) dlclose(program);
    return is_found;
}

/* The cache's format varies, but it always holds each library's full path as a plain string. */
static bool try_loader_cache(search *look) {
    kiln_bytes cache = {0};
    bool is_found = false, is_read = !kiln_file_read(LOADER_CACHE, SIZE_MAX, &cache);
    for (size_t i = 0; is_read && !is_found && i < look->count; i++) {
        const char *file = look->files[i], *at = cache.data, *end = at + cache.size;
        size_t size = strlen(file) + 1;
        kiln_bytes_printf(look->tried, "\n    %s in " LOADER_CACHE, file);
        for (; !is_found && (at = memmem(at, (size_t)(end - at), file, size)); at += size) {
            const char *path = at;
            while (path > cache.data && path[-1]) path--;
            is_found = *path == '/' && realpath(path, look->found);
        }
    }
    kiln_bytes_free(&cache);
    return is_found;
}

/* Each folder that a "/.." follows must exist. The step back is taken in the text, since that
 * folder may be a link that leads out of the environment. */
static bool try_wheel(search *look, const char *packages, const char *wheel) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s%s", packages, wheel) >= PATH_MAX) return false;
    for (char *up; (up = strstr(path + strlen(packages), "/.."));) {
        *up = '\0';
        if (access(path, F_OK)) return false;
        const char *rest = up + strlen("/..");
        memmove(strrchr(path, '/'), rest, strlen(rest) + 1);
    }
    return !access(path, F_OK) && try_folder(look, path);
}

static bool try_packages(search *look, const char *packages) {
    for (const char *const *wheel = look->wheels; *wheel; wheel++)
        if (try_wheel(look, packages, *wheel)) return true;
    return false;
}

static bool try_python_version(search *look, const char *folder) {
    return try_below(look, folder, "/site-packages", try_packages) ||
           try_below(look, folder, "/dist-packages", try_packages);
}

static int is_python(const struct dirent *entry) {
    return !strncmp(entry->d_name, "python3", strlen("python3"));
}

/* `folder` ends with a slash. The newest Python comes first. */
static bool try_pythons(search *look, const char *folder) {
    struct dirent **names = NULL;
    bool is_found = false;
    for (int i = scandir(folder, &names, is_python, versionsort); i-- > 0; free(names[i]))
        is_found = is_found || try_below(look, folder, names[i]->d_name, try_python_version);
    free((void *)names);
    return is_found;
}

static bool try_environment(search *look, const char *prefix) {
    return try_below(look, prefix, "/lib/", try_pythons);
}

static bool try_beside_programs(search *look, const char *folder) {
    return try_below(look, folder, "/..", try_environment);
}

/* Also tries the running Python's environment, which need not be activated if that Python was
 * started by its full path. */
static bool try_own_environments(search *look, const char *const *wheels) {
    char program[PATH_MAX];
    const char *started = program_invocation_name;
    look->wheels = wheels;
    return wheels &&
           ((strchr(started, '/') && !kiln_path_absolute(started, strlen(started), program) &&
             try_beside_programs(look, dirname(program))) ||
            try_environment(look, kiln_setting("VIRTUAL_ENV")) ||
            try_environment(look, kiln_setting("CONDA_PREFIX")));
}

static bool try_any_wheels(search *look, const char *const *wheels) {
    return try_own_environments(look, wheels) ||
           (wheels && (try_each(look, kiln_setting("PYTHONPATH"), try_packages) ||
                       try_below(look, kiln_setting("HOME"), "/.local", try_environment) ||
                       try_each(look, kiln_setting("PATH"), try_beside_programs)));
}

/* PyTorch installs only some of a toolkit's wheels. Such a partial set is tried last, so that it
 * does not hide a complete toolkit. */
bool gpu_find_library(const gpu_toolkit *toolkit, const char *const *files, size_t count,
                      char found[PATH_MAX], kiln_bytes *tried) {
    search look = {files, count, found, tried, NULL};
    return try_chosen_prefix(&look, toolkit->variables[0], try_prefix) ||
           try_chosen_prefix(&look, toolkit->variables[1], try_prefix) ||
           try_each(&look, kiln_setting("LD_LIBRARY_PATH"), try_folder) || try_run_path(&look) ||
           try_prefix(&look, kiln_setting("CONDA_PREFIX")) ||
           try_own_environments(&look, toolkit->whole_wheels) ||
           try_prefix(&look, toolkit->usual) || try_loader_cache(&look) ||
           try_prefix(&look, toolkit->last) || try_any_wheels(&look, toolkit->wheels);
}

static bool try_include_folder(search *look, const char *folder) {
    return try_below(look, folder, "/include/cccl", try_folder) ||
           try_below(look, folder, "/include", try_folder);
}

/* conda keeps the toolkit's headers under targets/. */
static bool try_includes(search *look, const char *prefix) {
    return try_below(look, prefix, "/targets/x86_64-linux", try_include_folder) ||
           try_below(look, prefix, "/targets/sbsa-linux", try_include_folder) ||
           try_below(look, prefix, "", try_include_folder);
}

static bool try_beside_libraries(search *look, const char *folder) {
    return try_below(look, folder, "/..", try_include_folder);
}

bool gpu_find_header(const gpu_toolkit *toolkit, const char *file, char found[PATH_MAX]) {
    kiln_bytes tried = {0};
    search look = {&file, 1, found, &tried, NULL};
    bool is_found = try_chosen_prefix(&look, toolkit->variables[0], try_includes) ||
                    try_chosen_prefix(&look, toolkit->variables[1], try_includes) ||
                    try_each(&look, kiln_setting("LD_LIBRARY_PATH"), try_beside_libraries) ||
                    try_includes(&look, kiln_setting("CONDA_PREFIX")) ||
                    try_own_environments(&look, toolkit->whole_wheels) ||
                    try_includes(&look, toolkit->usual) || try_includes(&look, toolkit->last) ||
                    try_any_wheels(&look, toolkit->wheels) || try_include_folder(&look, "/usr");
    kiln_bytes_free(&tried);
    return is_found;
}

static kiln_status find_compiler_library(const gpu_compiler_search *wanted, char found[PATH_MAX]) {
    const char *named = kiln_setting(wanted->variable);
    if (named && !realpath(named, found))
        return kiln_fail(KILN_ERROR_COMPILE, "no %s: %s is %s: %s", wanted->name, wanted->variable,
                         named, strerror(errno));
    if (named) return KILN_OK;

    kiln_bytes tried = {0};
    kiln_status status = KILN_OK;
    size_t fitting = wanted->is_second_too_new ? 1 : 2;
    if (!gpu_find_library(wanted->toolkit, wanted->files, fitting, found, &tried) &&
        (fitting == 2 || !gpu_find_library(wanted->toolkit, wanted->files + 1, 1, found, &tried)))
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
