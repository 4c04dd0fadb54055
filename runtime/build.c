/* Compiling with no device. */
#include "base/error.h"
#include "base/file.h"
#include "jit/jit.h"
#include "runtime/device.h"
#include "runtime/source.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_same_file(const char *a, const char *b) {
    struct stat first, second;
    return a && b && !stat(a, &first) && !stat(b, &second) && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static kiln_status save(const kiln_jit_result *built, const char *path) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    int error = file < 0 ? errno : kiln_file_write_open(file, built->binary, built->binary_size);
    if (file >= 0 && close(file) && !error) error = errno;
    if (error) return kiln_fail(KILN_ERROR_FILE, "cannot write %s: %s", path, strerror(error));
    return KILN_OK;
}

kiln_status kiln_build(const char *target, const kiln_source *source, const char *output) {
    if (!target) return kiln_null(target);
    if (!source) return kiln_null(source);
    if (is_same_file(source->path, output))
        return kiln_fail(KILN_ERROR_ARGUMENT, "the output %s is the source file", output);
    const kiln_backend *backend;
    const kiln_compiler *compiler;
    kiln_jit jit;
    kiln_recipe recipe = {0};
    kiln_jit_result built = {0};
    kiln_status status = kiln_backend_for_target(target, &backend, &target);
    if (!status) status = kiln_recipe_create(source, NULL, NULL, target, &recipe);
    if (!status) status = kiln_backend_compiler(backend, &compiler);
    if (!status) status = kiln_jit_init(&jit);
    if (!status) status = kiln_jit_build(&jit, compiler, &recipe.request, false, &built);
    if (!status && *built.log) kiln_warn("from the compiler:\n%s", built.log);
    if (!status && output) status = save(&built, output);
    kiln_jit_result_free(&built);
    kiln_recipe_free(&recipe);
    return status;
}
