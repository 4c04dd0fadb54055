#include "jit/workers/compiler.h"

#include "base/error.h"
#include "jit/wire/protocol.h"
#include "jit/workers/build_id.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/* The loader made the library's folder absolute when it loaded it, so a later chdir is harmless. */
static bool find_own_folder(char folder[PATH_MAX]) {
    static const char anchor = 0;
    Dl_info info;
    struct link_map *map;
    return dladdr1(&anchor, &info, (void **)&map, RTLD_DL_LINKMAP) && *map->l_name &&
           dlinfo(map, RTLD_DI_ORIGIN, folder) == 0;
}

kiln_status kiln_compiler_init(kiln_compiler *compiler, const char *worker_name) {
    char folder[PATH_MAX];
    if (!find_own_folder(folder) || snprintf(compiler->worker, PATH_MAX, "%s/%s/%s", folder,
                                             KILN_WORKERS_FROM_LIBRARY, worker_name) >= PATH_MAX)
        return kiln_fail(KILN_ERROR_COMPILE, "cannot find %s: the folder of libkiln is unknown",
                         worker_name);
    compiler->argument[0] = '\0';
    compiler->find_toolkit = NULL;
    compiler->identity = (kiln_hash){.low64 = KILN_PROTOCOL_VERSION};
    return kiln_compiler_add_file(compiler, compiler->worker);
}

kiln_status kiln_compiler_add_file(kiln_compiler *compiler, const char *path) {
    kiln_bytes id = {0};
    struct stat status;
    int error = kiln_file_build_id(path, &id);
    if (error == ENODATA && stat(path, &status) == 0) {
        kiln_bytes_add(&id, &status.st_size, sizeof status.st_size);
        kiln_bytes_add(&id, &status.st_mtim, sizeof status.st_mtim);
        error = id.failed ? ENOMEM : 0;
    }
    compiler->identity = kiln_hash_extend(compiler->identity, id.data, id.size);
    kiln_bytes_free(&id);
    if (error == ENOMEM) return kiln_out_of_memory();
    if (error)
        return kiln_fail(KILN_ERROR_COMPILE, "cannot use the compiler's file %s: %s", path,
                         strerror(error));
    return KILN_OK;
}
