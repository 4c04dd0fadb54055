#include "jit/rtc/cuda/nvrtc.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

rtc_library rtc;

/* Adds `folder`/`place` to the include folders if it has `file`, and returns whether it does. */
static bool add_headers(const char *folder, const char *place, const char *file) {
    char path[PATH_MAX], real[PATH_MAX];
    if (snprintf(path, PATH_MAX, "%s/%s/%s", folder, place, file) >= PATH_MAX || access(path, R_OK))
        return false;
    path[strlen(path) - strlen(file)] = '\0';
    if (realpath(path, real)) rtc_strings_add(&rtc.include_dirs, "%s", real);
    return true;
}

/* The headers are beside the library, in a toolkit or a distribution. CUDA 12's wheels each have
 * their own folder, and any of them may be missing. */
static void find_headers(const char *folder) {
    static const char *const toolkits[][2] = {{"../include", "../include/cccl"},
                                              {"../../include", "../../include/cccl"}};
    for (size_t i = 0; i < sizeof toolkits / sizeof *toolkits; i++) {
        if (!add_headers(folder, toolkits[i][0], "cuda_fp16.h")) continue;
        add_headers(folder, toolkits[i][1], "");
        return;
    }
    add_headers(folder, "../../cuda_runtime/include", "");
    add_headers(folder, "../../cuda_cccl/include", "");
    add_headers(folder, "../../cuda_nvcc/include", "");
    add_headers(folder, "../../curand/include", "");
}

bool rtc_open(const char *path, kiln_bytes *log) {
    void *library = dlopen(path, RTLD_LAZY);
    if (!library) {
        kiln_bytes_printf(log, "cannot load NVRTC: %s", dlerror());
        return false;
    }
    const char *missing = NULL;
#define LOAD(result, field, symbol, parameters)                                                    \
    kiln_symbol_load(library, #symbol, (void *)&rtc.field, &missing);
    NVRTC_FUNCTIONS(LOAD)
    if (missing || rtc.version(&rtc.major, &rtc.minor) || rtc.major < 12) {
        kiln_bytes_printf(log, "%s is not NVRTC 12 or later", path);
        return false;
    }

    char folder[PATH_MAX], builtins[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
    /* NVRTC opens this library by its bare name. Outside the loader's path that fails, unless it is
     * already loaded. */
    if (snprintf(builtins, PATH_MAX, "%s/libnvrtc-builtins.so.%d.%d", folder, rtc.major,
                 rtc.minor) < PATH_MAX)
        dlopen(builtins, RTLD_LAZY);
    find_headers(folder);
    return true;
}

int rtc_nearest_architecture(int wanted) {
    int known[256], count, nearest = 0;
    if (rtc.count_architectures(&count) || count > (int)(sizeof known / sizeof *known) ||
        rtc.list_architectures(known))
        return 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= wanted && known[i] > nearest) nearest = known[i];
    return nearest;
}
