/* The calls in which HIP differs from CUDA, and the checks of code objects. */
#include "tests/amd/fake_hip.h"

#include "runtime/gpu/hip_api.h"

#include <elf.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC visibility push(default)
#pragma GCC diagnostic ignored "-Wunused-parameter"

#define VALUE(field, name, value) field = (value),
enum { HIP_CONSTANTS(VALUE) NOT_FOUND = 500, LAUNCH_FAILURE = 719 };
enum { SHARED_BYTES = 64 << 10, INDEX_RANGE_BYTES = 56, MAX_RANGES = 1024 };

#define DECLARE(result, field, symbol, parameters) result symbol parameters;
HIP_OWN_FUNCTIONS(DECLARE)
#define DECLARE_SHARED(result, field, symbol, parameters) result fake_##field parameters;
GPU_FUNCTIONS(DECLARE_SHARED)

#define require(condition, ...)                                                                    \
    ((condition) ? (void)0 : (fprintf(stderr, "fake HIP: " __VA_ARGS__), abort()))

fake_hip_state fake_hip;

static const char *target(void) {
    const char *name = getenv("FAKE_HIP_TARGET");
    return name ? name : "gfx90a";
}

static int wave_size(void) { return strncmp(target(), "gfx9", 4) ? 32 : 64; }

/* The metadata is MessagePack with sorted keys, so a search for a key's text is enough. Gives what
 * follows the first `key` in [from, end), or NULL. */
static const unsigned char *after(const unsigned char *from, const unsigned char *end,
                                  const char *key) {
    char packed[64];
    int length = snprintf(packed, sizeof packed, "%c%s", 0xA0 + (int)strlen(key), key);
    const unsigned char *at = memmem(from, (size_t)(end - from), packed, (size_t)length);
    return at ? at + length : NULL;
}

static size_t number_at(const unsigned char *at) {
    if (*at < 0xCC) return *at;
    size_t number = 0;
    for (int k = 1; k <= 1 << (*at - 0xCC); k++) number = number << 8 | at[k];
    return number;
}

static void text_at(const unsigned char *at, char out[256]) {
    snprintf(out, 256, "%.*s", *at == 0xD9 ? at[1] : *at - 0xA0, at + 1 + (*at == 0xD9));
}

/* NULL after the last kernel. `.wavefront_size` is the last of its keys that matters. */
static const unsigned char *read_kernel(const unsigned char *at, const unsigned char *end,
                                        fake_hip_kernel *out) {
    const unsigned char *last = after(at, end, ".wavefront_size");
    if (!last) return NULL;
    *out = (fake_hip_kernel){
        .wave_size = number_at(last),
        .max_threads = number_at(after(at, last, ".max_flat_workgroup_size")),
        .shared_bytes = number_at(after(at, last, ".group_segment_fixed_size")),
        .private_bytes = number_at(after(at, last, ".private_segment_fixed_size")),
        .registers = number_at(after(at, last, ".vgpr_count"))};
    text_at(after(at, last, ".symbol"), out->name);
    *strrchr(out->name, '.') = '\0';
    char kind[256];
    while ((at = after(at, last, ".offset"))) {
        text_at(after(at, last, ".value_kind"), kind);
        if (!strncmp(kind, "hidden_", strlen("hidden_"))) break;
        require(out->count < FAKE_HIP_MAX_ARGUMENTS, "%s has too many arguments\n", out->name);
        out->arguments[out->count].offset = number_at(at);
        out->arguments[out->count++].size = number_at(after(at, last, ".size"));
    }
    return last;
}

/* Two bits for each feature: 0 is unsupported, 1 is any setting, and the rest are off and on. */
static bool needs_a_setting(const Elf64_Ehdr *header) {
    return (header->e_flags >> 8 & 3) > 1 || (header->e_flags >> 10 & 3) > 1;
}

/* A module is the list of its kernels, which ends with one that has no name. */
gpu_result hipModuleLoadData(fake_hip_kernel **out, const unsigned char *image) {
    gpu_result result = fake_module_load(NULL, image);
    if (result) return result;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    require(header->e_machine == EM_AMDGPU, "the module is not a code object\n");
    const unsigned char *at = image, *end = image + header->e_shoff;
    char built_for[256];
    text_at(after(at, end, "amdhsa.target"), built_for);
    require(!strcmp(strrchr(built_for, '-') + 1, target()), "the module is for %s\n", built_for);
    require(!needs_a_setting(header), "the module loads with only one setting of XNACK or ECC\n");
    *out = NULL;
    for (size_t count = 0; at; count++) {
        fake_hip_kernel *longer = reallocarray(*out, count + 1, sizeof *longer);
        require(longer, "out of memory\n");
        *out = longer;
        *longer[count].name = '\0';
        at = read_kernel(at, end, &longer[count]);
        longer[count].image = image;
    }
    return 0;
}

gpu_result hipModuleUnload(fake_hip_kernel *module) {
    free(module);
    return fake_module_unload(NULL);
}

gpu_result hipModuleGetFunction(fake_hip_kernel **out, fake_hip_kernel *module, const char *name) {
    for (*out = module; strcmp((*out)->name, name) != 0; ++*out)
        require(*(*out)->name, "the module has no kernel %s\n", name);
    require((*out)->wave_size == (size_t)wave_size(), "%s has the wrong wavefronts\n", name);
    return 0;
}

gpu_result hipFuncGetAttribute(int *out, unsigned which, const fake_hip_kernel *kernel) {
    const size_t values[] = {[function_threads] = kernel->max_threads,
                             [function_static_shared] = kernel->shared_bytes,
                             [function_private] = kernel->private_bytes,
                             [function_registers] = kernel->registers,
                             [function_dynamic_shared] = SHARED_BYTES - kernel->shared_bytes};
    *out = (int)values[which];
    return 0;
}

static bool exports(const unsigned char *image, const char *name) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff), *table = sections;
    while (table->sh_type != SHT_DYNSYM) table++;
    const Elf64_Sym *symbols = (const Elf64_Sym *)(image + table->sh_offset);
    const char *names = (const char *)image + sections[table->sh_link].sh_offset;
    for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
        if (!strcmp(names + symbols[i].st_name, name)) return true;
    return false;
}

gpu_result hipModuleGetGlobal(gpu_address *out, size_t *size, const fake_hip_kernel *module,
                              const char *name) {
    return exports(module->image, name) ? fake_module_variable(out, size, NULL, name) : NOT_FOUND;
}

/* The arguments lie in one buffer, apart from an index kernel's range. */
static void check_arguments(const fake_hip_kernel *kernel, char **params) {
    for (size_t k = 0; k < kernel->count; k++) {
        bool is_range = k + 1 == kernel->count && kernel->arguments[k].size == INDEX_RANGE_BYTES;
        require(is_range || params[k] == params[0] + kernel->arguments[k].offset,
                "%s: argument %zu is not at %zu\n", kernel->name, k, kernel->arguments[k].offset);
    }
}

gpu_result hipModuleLaunchKernel(const fake_hip_kernel *kernel, unsigned gx, unsigned gy,
                                 unsigned gz, unsigned bx, unsigned by, unsigned bz,
                                 unsigned shared, gpu_stream_handle stream, void **params,
                                 void **extra) {
    if ((uint64_t)gx * bx >> 32 || (uint64_t)gy * by >> 32 || (uint64_t)gz * bz >> 32)
        return HIP_INVALID_VALUE;
    if (kernel->shared_bytes + shared > SHARED_BYTES) return HIP_INVALID_VALUE;
    if ((size_t)bx * by * bz > kernel->max_threads) return LAUNCH_FAILURE;
    check_arguments(kernel, (char **)params);
    fake_hip.launched = *kernel;
    const char *path = getenv("FAKE_HIP_LOG");
    FILE *log = path ? fopen(path, "a") : NULL;
    if (log) require(fprintf(log, "%s\n", kernel->name) > 0 && !fclose(log), "cannot log\n");
    return fake_launch(NULL, gx, gy, gz, bx, by, bz, shared, stream, params, extra);
}

gpu_result hipModuleLaunchCooperativeKernel(const fake_hip_kernel *kernel, unsigned gx, unsigned gy,
                                            unsigned gz, unsigned bx, unsigned by, unsigned bz,
                                            unsigned shared, gpu_stream_handle stream,
                                            void **params) {
    return hipModuleLaunchKernel(kernel, gx, gy, gz, bx, by, bz, shared, stream, params, NULL);
}

gpu_result hipDeviceGetAttribute(int *out, unsigned which, int device) {
    static const int values[128] = {
        [max_threads] = 1024,     [max_block_x] = 1024,     [max_block_x + 1] = 1024,
        [max_block_x + 2] = 1024, [max_grid_x] = INT32_MAX, [max_grid_x + 1] = 65535,
        [max_grid_x + 2] = 65535, [multiprocessors] = 1,    [max_shared] = SHARED_BYTES,
        [max_pitch] = INT32_MAX,
    };
    if (which >= sizeof values / sizeof *values) return HIP_INVALID_VALUE;
    *out = which == warp_size ? wave_size() : values[which];
    return 0;
}

gpu_result hipGetDevicePropertiesR0600(hip_properties *out, int device) {
    return snprintf(out->architecture, sizeof out->architecture, "%s:sramecc+:xnack-", target()) <
           0;
}

gpu_result hipDriverGetVersion(int *out) {
    const char *version = getenv("FAKE_HIP_VERSION");
    *out = version ? (int)strtol(version, NULL, 10) : 60342134;
    return 0;
}

gpu_result hipGetDevice(int *out) {
    *out = fake_hip.device;
    return 0;
}

gpu_result hipSetDevice(int device) {
    fake_hip.device = device;
    return 0;
}

gpu_result hipDeviceReset(void) { return fake_context_reset(fake_hip.device); }

gpu_result hipGraphAddKernelNode(gpu_node_handle *out, gpu_graph_handle graph,
                                 const gpu_node_handle *after, size_t count,
                                 const hip_kernel_call *call) {
    check_arguments((const fake_hip_kernel *)call->function, (char **)call->params);
    return fake_graph_add_kernel(out, graph, after, count, NULL);
}

gpu_result hipGraphExecKernelNodeSetParams(gpu_replay_handle replay, gpu_node_handle node,
                                           const hip_kernel_call *call) {
    fake_hip.old_arguments++;
    return 0;
}

gpu_result hipGraphExecDestroy(gpu_replay_handle replay) {
    fake_hip.old_arguments = 0;
    return fake_replay_destroy(replay);
}

/* Pinned and registered memory. */
static struct range {
    gpu_address start;
    size_t bytes, step;
} ranges[MAX_RANGES];

/* For 0, a row that is free. */
static struct range *range_at(gpu_address address) {
    for (struct range *range = ranges; range < ranges + MAX_RANGES; range++)
        if (address ? address - range->start < range->bytes : !range->bytes) return range;
    require(address, "too much memory is pinned\n");
    return NULL;
}

gpu_result hipHostMalloc(void **out, size_t bytes, unsigned flags) {
    gpu_result result = fake_alloc_host(out, bytes, flags);
    if (!result) *range_at(0) = (struct range){(uintptr_t)*out, bytes, 0};
    return result;
}

gpu_result hipHostFree(void *start) {
    range_at((uintptr_t)start)->bytes = 0;
    return fake_free_host(start);
}

gpu_result hipHostRegister(void *start, size_t bytes, unsigned flags) {
    *range_at(0) = (struct range){(uintptr_t)start, bytes, fake_hip.registered_step};
    return fake_host_register(start, bytes, flags);
}

gpu_result hipHostUnregister(void *start) {
    range_at((uintptr_t)start)->bytes = 0;
    return fake_host_unregister(start);
}

/* NOLINTBEGIN(performance-no-int-to-ptr): the driver's addresses are integers. */
gpu_result hipPointerGetAttributes(hip_pointer_facts *out, gpu_address address) {
    const struct range *range = address ? range_at(address) : NULL;
    *out = (hip_pointer_facts){.type = range ? host_memory : HIP_UNREGISTERED_MEMORY,
                               .on_device = range ? (void *)(address + range->step) : NULL};
    return 0;
}

gpu_result hipMemcpyAsync(gpu_address to, gpu_address from, size_t bytes, unsigned kind,
                          gpu_stream_handle stream) {
    fake_hip.copied = (const void *)from;
    fake_hip.pageable_copies += !range_at(from);
    return kind == HIP_COPY_BY_ADDRESS ? fake_copy(to, from, bytes, stream) : HIP_INVALID_VALUE;
}
/* NOLINTEND(performance-no-int-to-ptr) */

gpu_result hipMemcpy2DAsync(gpu_address to, size_t to_pitch, gpu_address from, size_t from_pitch,
                            size_t width, size_t rows, unsigned kind, gpu_stream_handle stream) {
    gpu_result result = 0;
    for (size_t i = 0; !result && i < rows; i++)
        result = hipMemcpyAsync(to + i * to_pitch, from + i * from_pitch, width, kind, stream);
    return result;
}

gpu_result hipMemset2DAsync(gpu_address to, size_t pitch, int byte, size_t width, size_t rows,
                            gpu_stream_handle stream) {
    return fake_fill_rows(to, pitch, (unsigned char)byte, width, rows, stream);
}
