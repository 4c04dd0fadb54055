#include "jit/text/toolkit.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* A package's headers are beside CCCL's, above them since CUDA 13, or in another of CUDA 12's
 * wheels. */
static const struct package {
    const char *name, *starts[4], *places[3], *advice;
} packages[] = {
    {"CUB, Thrust and libcu++",
     {"cub/", "cuda/", "nv/", "thrust/"},
     {"/"},
     "install the CUDA toolkit, pip's nvidia-cuda-cccl or conda-forge's cuda-cccl, or set "
     "CUDA_HOME"},
    {"cuRAND",
     {"curand"},
     {"/", "/../", "/../../curand/include/"},
     "install the CUDA toolkit, pip's nvidia-curand and nvidia-cuda-cccl, or conda-forge's "
     "libcurand-dev and cuda-cccl, or set CUDA_HOME"},
    {"CUDA's pipelines and barriers",
     {"cuda_pipeline", "cuda_awbarrier"},
     {"/", "/../", "/../../cuda_runtime/include/"},
     "install the CUDA toolkit, pip's nvidia-cuda-runtime and nvidia-cuda-cccl, or conda-forge's "
     "cuda-cudart-dev and cuda-cccl, or set CUDA_HOME"},
};

#define COUNT(array) (sizeof(array) / sizeof *(array))

/* A folder's own name, such as "cub", counts too. */
static const struct package *package_of(const char *name) {
    for (const struct package *p = packages; p < packages + COUNT(packages); p++)
        for (size_t k = 0; k < COUNT(p->starts) && p->starts[k]; k++) {
            size_t length = strcspn(p->starts[k], "/");
            if (!strncmp(name, p->starts[k], length) &&
                (!p->starts[k][length] || strchr("/", name[length])))
                return p;
        }
    return NULL;
}

const char *kiln_toolkit_place(const char *name, size_t k) {
    const struct package *p = package_of(name);
    return p && k < COUNT(p->places) ? p->places[k] : NULL;
}

bool kiln_toolkit_explain(const char *line, size_t length, const char *folder, kiln_bytes *log) {
    static const char lack[] = "' file not found";
    const char *end = memmem(line, length, lack, strlen(lack));
    const char *quote = end ? memrchr(line, '\'', (size_t)(end - line)) : NULL;
    if (!quote) return false;
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%.*s", (int)(end - quote - 1), quote + 1);
    const struct package *p = package_of(name);
    if (!p) return false;
    kiln_bytes_add(log, line, (size_t)(quote - line));
    if (!folder)
        kiln_bytes_printf(log, "'%s': this device does not support %s\n", name, p->name);
    else if (*folder)
        kiln_bytes_printf(log, "'%s' is not with NVIDIA's other headers, in %s; %s\n", name, folder,
                          p->advice);
    else
        kiln_bytes_printf(log, "'%s' is one of NVIDIA's headers; %s\n", name, p->advice);
    return true;
}
