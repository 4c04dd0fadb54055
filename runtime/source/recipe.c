#include "runtime/source/source.h"

#include "base/error.h"
#include "base/file.h"
#include "base/names.h"
#include "jit/wire/nvrtc_options.h"
#include "runtime/source/embedded.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define BOM "\xef\xbb\xbf"

/* A request being put together. Its lists are arrays in these buffers. */
typedef struct draft {
    kiln_jit_request request;
    kiln_bytes defines, include_dirs, options, headers;
    kiln_bytes paths; /* strings that the draft owns */
    kiln_bytes file;
    const kiln_embedded_file_ *embedded;
} draft;

static const char *skip_bom(const char *text) {
    return strncmp(text, BOM, strlen(BOM)) ? text : text + strlen(BOM);
}

static void add_string(kiln_bytes *list, const char *string) {
    kiln_bytes_add(list, (const void *)&string, sizeof string);
}

static void add_strings(kiln_bytes *list, const char *const *strings) {
    while (strings && *strings) add_string(list, *strings++);
}

static const char *const *finish_list(kiln_bytes *list) {
    add_string(list, NULL);
    return (const char *const *)list->data;
}

/* Symbolic links are kept, so that the cache notices when one is pointed elsewhere. */
static kiln_status make_absolute(draft *work, const char *path, size_t length, const char **out) {
    char full[PATH_MAX];
    int error = kiln_path_absolute(path, length, full);
    if (error)
        return kiln_fail(KILN_ERROR_FILE, "cannot find the full path of \"%s\": %s", path,
                         strerror(error));
    kiln_bytes absolute = {0};
    kiln_bytes_add(&absolute, full, strlen(full));
    add_string(&work->paths, absolute.data);
    if (absolute.failed || work->paths.failed) {
        kiln_bytes_free(&absolute);
        return kiln_out_of_memory();
    }
    *out = absolute.data;
    return KILN_OK;
}

static kiln_status check_define(const char *define) {
    size_t length = strspn(define, KILN_NAME_CHARACTERS);
    if (!length || (*define >= '0' && *define <= '9') || !strchr("=(", define[length]) ||
        strpbrk(define, "\r\n"))
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "the define \"%s\" is not NAME or NAME=VALUE on one line", define);
    return KILN_OK;
}

static kiln_status add_headers(draft *work, const kiln_header *headers) {
    for (; headers && headers->name; headers++) {
        if (!*headers->name || !headers->text)
            return kiln_fail(KILN_ERROR_ARGUMENT, "the header \"%s\" needs a name and a text",
                             headers->name);
        if (strnlen(headers->text, KILN_MAX_SOURCE_BYTES + 1) > KILN_MAX_SOURCE_BYTES)
            return kiln_fail(KILN_ERROR_ARGUMENT, "the header \"%s\" exceeds the limit of %d bytes",
                             headers->name, KILN_MAX_SOURCE_BYTES);
        const kiln_header *earlier = (const kiln_header *)work->headers.data;
        bool is_hidden = false;
        for (size_t i = 0; i < work->headers.size / sizeof *earlier; i++)
            is_hidden |= !strcmp(earlier[i].name, headers->name);
        kiln_header header = {headers->name, skip_bom(headers->text)};
        if (!is_hidden) kiln_bytes_add(&work->headers, &header, sizeof header);
    }
    return KILN_OK;
}

static kiln_status add_folder(draft *work, const char *folder) {
    if (!*folder) return kiln_fail(KILN_ERROR_ARGUMENT, "an include folder's name is empty");
    const char *absolute = NULL;
    kiln_status status = make_absolute(work, folder, strlen(folder), &absolute);
    add_string(&work->include_dirs, absolute);
    return status;
}

/* A worker has another working directory. So if an option names a relative folder, all the options'
 * folders join the include folders, in order. The options stay, since a tuning's key has them. */
static kiln_status add_folders_of_options(draft *work, const char *const *options) {
    kiln_clang_options read = {0};
    kiln_options_for_clang(&(kiln_jit_request){.options = options}, &read);
    kiln_status status = read.arguments.failed ? kiln_out_of_memory() : KILN_OK;
    bool has_relative = false;
    KILN_EACH_ARGUMENT (argument, read)
        has_relative |= !strncmp(argument, "-I", 2) && !strchr("/", argument[2]);
    KILN_EACH_ARGUMENT (argument, read)
        if (!status && has_relative && !strncmp(argument, "-I", 2))
            status = add_folder(work, argument + 2);
    kiln_clang_options_free(&read);
    return status;
}

static kiln_status add_options(draft *work, const kiln_source *source,
                               const kiln_jit_request *defaults) {
    if (source->warp_size != 0 && source->warp_size != 32 && source->warp_size != 64)
        return kiln_fail(KILN_ERROR_ARGUMENT, "warp_size is %d, but must be 32 or 64",
                         source->warp_size);
    work->request.warp_size = source->warp_size ? (unsigned)source->warp_size : defaults->warp_size;
    work->request.no_contraction = source->no_contraction || defaults->no_contraction;
    work->request.instances = source->instances;

    kiln_status status = add_headers(work, source->headers);
    if (!status) status = add_headers(work, defaults->headers);
    if (work->embedded) {
        if (!status) status = add_headers(work, work->embedded->headers);
        add_strings(&work->include_dirs, source->embedded->include_dirs_);
    }
    for (const char *const *define = source->defines; !status && define && *define; define++)
        status = check_define(*define);
    for (const char *const *dir = source->include_dirs; !status && dir && *dir; dir++)
        status = add_folder(work, *dir);
    if (!status && source->options) status = add_folders_of_options(work, source->options);
    add_strings(&work->include_dirs, defaults->include_dirs);
    add_strings(&work->defines, defaults->defines);
    add_strings(&work->defines, source->defines);
    add_strings(&work->options, defaults->options);
    add_strings(&work->options, source->options);
    return status;
}

static kiln_status read_file(draft *work, const char *path) {
    int error = kiln_file_read(path, KILN_MAX_SOURCE_BYTES, &work->file);
    if (error == EFBIG)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s exceeds the limit of %d bytes", path,
                         KILN_MAX_SOURCE_BYTES);
    if (error)
        return kiln_fail(KILN_ERROR_FILE, "cannot read %s: %s", path,
                         error == EINVAL ? "not a regular file" : strerror(error));
    if (strlen(work->file.data) != work->file.size)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s holds a NUL byte; save it as UTF-8 text", path);
    const char *slash = strrchr(path, '/');
    size_t length = slash ? (size_t)(slash - path) + (slash == path) : 0;
    return make_absolute(work, path, length, &work->request.folder);
}

static kiln_status add_text(draft *work, const kiln_source *source) {
    if (!source->text == !source->path)
        return kiln_fail(KILN_ERROR_ARGUMENT, "a kiln_source needs either text or path");
    kiln_jit_request *request = &work->request;
    const char *text = source->text;
    if (source->embedded) {
        kiln_status status = kiln_embedded_find(source->embedded, source->path, &work->embedded);
        if (status) return status;
        request->folder = work->embedded->folder;
        if (!text) text = work->embedded->headers->text;
    } else if (!text) {
        kiln_status status = read_file(work, source->path);
        if (status) return status;
        text = work->file.data;
    }
    request->name = source->path ? source->path : "kernel.cu";
    if (source->name && *source->name) request->name = source->name;
    request->source = skip_bom(text);
    request->source_size = strnlen(request->source, KILN_MAX_SOURCE_BYTES + 1);
    if (!request->source_size) return kiln_fail(KILN_ERROR_ARGUMENT, "%s is empty", request->name);
    if (request->source_size > KILN_MAX_SOURCE_BYTES)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s exceeds the limit of %d bytes", request->name,
                         KILN_MAX_SOURCE_BYTES);
    return KILN_OK;
}

/* Makes a deep copy, by encoding the request and decoding it. */
kiln_status kiln_recipe_copy(const kiln_jit_request *request, kiln_recipe *out) {
    kiln_recipe recipe = {0};
    kiln_jit_request_encode(request, &recipe.storage);
    if (recipe.storage.failed || !kiln_jit_request_decode(&recipe.storage, &recipe.request)) {
        kiln_recipe_free(&recipe);
        return kiln_out_of_memory();
    }
    *out = recipe;
    return KILN_OK;
}

static kiln_status copy_out(draft *work, kiln_recipe *out) {
    kiln_bytes_add(&work->headers, &(kiln_header){0}, sizeof(kiln_header));
    work->request.headers = (const kiln_header *)work->headers.data;
    work->request.defines = finish_list(&work->defines);
    work->request.include_dirs = finish_list(&work->include_dirs);
    work->request.options = finish_list(&work->options);
    if (work->headers.failed || work->defines.failed || work->include_dirs.failed ||
        work->options.failed)
        return kiln_out_of_memory();
    return kiln_recipe_copy(&work->request, out);
}

static kiln_status finish(draft *work, const kiln_source *source, const kiln_recipe *defaults,
                          kiln_status status, kiln_recipe *out) {
    static const kiln_jit_request no_defaults = {.warp_size = 32};
    if (!status) status = add_options(work, source, defaults ? &defaults->request : &no_defaults);
    if (!status) status = copy_out(work, out);
    char **paths = (char **)work->paths.data;
    for (size_t i = 0; i < work->paths.size / sizeof *paths; i++) free(paths[i]);
    kiln_bytes_free(&work->paths);
    kiln_bytes_free(&work->defines);
    kiln_bytes_free(&work->include_dirs);
    kiln_bytes_free(&work->options);
    kiln_bytes_free(&work->headers);
    kiln_bytes_free(&work->file);
    return status;
}

kiln_status kiln_recipe_create_defaults(const kiln_context_options *options, kiln_recipe *out) {
    kiln_source source = {.defines = options->defines,
                          .include_dirs = options->include_dirs,
                          .headers = options->headers,
                          .options = options->options,
                          .warp_size = options->warp_size,
                          .no_contraction = options->no_contraction};
    return finish(&(draft){0}, &source, NULL, KILN_OK, out);
}

kiln_status kiln_recipe_create(const kiln_source *source, const kiln_jit_request *start,
                               const kiln_recipe *defaults, const char *target, kiln_recipe *out) {
    draft work = {.request = start ? *start : (kiln_jit_request){0}};
    work.request.target = target;
    return finish(&work, source, defaults, add_text(&work, source), out);
}

void kiln_recipe_free(kiln_recipe *recipe) {
    kiln_jit_request_free(&recipe->request);
    kiln_bytes_free(&recipe->storage);
}
