/* NVIDIA's half of the GPU back end: the driver library and the names of targets. */
#include "runtime/gpu/cuda.h"

#include "base/error.h"
#include "runtime/gpu/gpu.h"
#include "runtime/gpu/profilers.h"

#include <stdio.h>
#include <unistd.h>

#define DRIVER "libcuda.so.1"

static gpu_result name_target(const gpu_api *api, int device, char *out, size_t size) {
    int major = 0, minor = 0;
    gpu_result result = api->device_attribute(&major, api->code.major, device);
    if (!result) result = api->device_attribute(&minor, api->code.minor, device);
    snprintf(out, size, "sm_%d%d", major, minor);
    return result;
}

#define NAME(result, field, symbol, parameters) .field = #symbol,
#define VALUE(field, name, value) .field = (value),
static gpu_api cuda = {.names = {GPU_FUNCTIONS(NAME) CUDA_FUNCTIONS(NAME)},
                       .code = {GPU_CONSTANTS(VALUE)},
                       .has_contexts = true,
                       .name_target = name_target};
static int driver_version; /* 12040 is 12.4 */

static kiln_status discover(kiln_device **devices, size_t *count, bool *present) {
    *present = access("/dev/nvidiactl", F_OK) == 0;
    void *library = dlopen(DRIVER, RTLD_NOW);
    if (!library)
        return kiln_fail(KILN_ERROR_DEVICE,
                         "no library: there is no NVIDIA driver's " DRIVER
                         " on the loader's path (%s)",
                         dlerror());
    const char *missing = NULL;
#define LOAD(result, field, symbol, parameters)                                                    \
    kiln_symbol_load(library, #symbol, (void *)&cuda.field, &missing);
    GPU_FUNCTIONS(LOAD)
    CUDA_FUNCTIONS(LOAD)
    LOAD(, launch_with, cuLaunchKernelEx, )
    if (missing)
        return kiln_fail(KILN_ERROR_DEVICE, "no driver for CUDA 12 or later: " DRIVER " lacks %s",
                         missing);

    cuda.driver_version(&driver_version);
    return gpu_start(&cuda, devices, count, present);
}

static kiln_status find_compiler(kiln_compiler *out) {
    return cuda_find_compiler(driver_version / 1000, out);
}

/* "sm_90", "sm_90a", "sm_120f" */
static const char *resolve_target(const char *name) {
    if (strncmp(name, "sm_", 3) != 0) return NULL;
    size_t digits = strspn(name + 3, "0123456789");
    const char *suffix = name + 3 + digits;
    bool is_known_suffix = !*suffix || !strcmp(suffix, "a") || !strcmp(suffix, "f");
    return (digits == 2 || digits == 3) && is_known_suffix ? name : NULL;
}

const kiln_backend kiln_cuda_backend = {
    .name = "cuda",
    .discover = discover,
    .find_compiler = find_compiler,
    .resolve_target = resolve_target,
    .find_profiler = gpu_find_nvtx,
    .rasters = &gpu_rasters,
    GPU_SHARED_TABLES,
};
