#include "jit/rtc/nvrtc.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

rtc_library rtc;

/* Beside a toolkit's library, a Python wheel's, or a distribution's. */
static void find_headers(const char *folder) {
    static const char *const places[] = {"../include", "../../cuda_runtime/include",
                                         "../../include"};
    char path[PATH_MAX];
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        if (snprintf(path, PATH_MAX, "%s/%s/cuda_fp16.h", folder, places[i]) >= PATH_MAX ||
            access(path, R_OK))
            continue;
        *strrchr(path, '/') = '\0';
        if (realpath(path, rtc.include_dir)) return;
    }
    rtc.include_dir[0] = '\0';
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
    /* NVRTC opens this by its bare name, which fails off the loader's path unless it is loaded. */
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
