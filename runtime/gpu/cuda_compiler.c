#include "runtime/gpu/cuda.h"
#include "runtime/gpu/gpu.h"
#include "runtime/gpu/library_search.h"

#include <libgen.h>
#include <string.h>

#define CUDA_PLACES {"CUDA_HOME", "CUDA_PATH"}, "/usr/local/cuda", "/opt/cuda"

void gpu_find_cuda_headers(char folder[PATH_MAX]) {
    static const char *const wheels[] = {"/nvidia/cu13/include/cccl", "/nvidia/cuda_cccl/include",
                                         NULL};
    static const gpu_toolkit toolkit = {CUDA_PLACES, wheels, wheels};
    static const char file[] = "cub/version.cuh";
    if (gpu_find_header(&toolkit, file, folder))
        dirname(dirname(folder));
    else
        *folder = '\0';
}

kiln_status cuda_find_compiler(int driver_major, kiln_compiler *out) {
    static const char *const wheels[] = {"/nvidia/cu13/lib", "/nvidia/cuda_nvrtc/lib", NULL};
    static const char *const whole_wheels[] = {
        "/nvidia/cu13/include/cccl/../crt/../../lib",
        "/nvidia/cuda_runtime/../cuda_cccl/../cuda_nvcc/../cuda_nvrtc/lib", NULL};
    static const gpu_toolkit toolkit = {CUDA_PLACES, whole_wheels, wheels};
    static const char *const files[] = {"libnvrtc.so.13", "libnvrtc.so.12"};
    bool prefers_12 = driver_major && driver_major < 13;
    gpu_compiler_search wanted = {.toolkit = &toolkit,
                                  .worker = "kiln-rtc",
                                  .variable = "KILN_NVRTC_LIBRARY",
                                  .name = "NVRTC",
                                  .advice = "install the CUDA toolkit 12 or 13, or its wheels,",
                                  .files = {files[prefers_12], files[!prefers_12]},
                                  .is_second_too_new = prefers_12};
    kiln_status status = gpu_find_compiler(&wanted, out);
    /* The library's path is part of its identity, since it decides which toolkit's headers are
     * used. */
    if (!status)
        out->identity = kiln_hash_extend(out->identity, out->argument, strlen(out->argument));
    return status;
}
