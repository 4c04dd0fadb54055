/* Loaded binaries, with their functions and variables. */
#include "runtime/gpu/module.h"
#include "base/error.h"
#include "runtime/gpu/presets.h"

#include <stdlib.h>

/* Measured on an H200, with kernels that are bound by memory. */
static const double UNIT_PACE = 6e10;

/* Reports that the driver is too old for the binary. The front adds the compiler's name. */
static kiln_status blame_versions(const gpu_context *context) {
    int version = 0;
    context->api->driver_version(&version);
    return kiln_fail(KILN_ERROR_DEVICE, "%s. The driver is for version %d.%d", kiln_last_error(),
                     version / 1000, version % 1000 / 10);
}

static kiln_status gpu_module_load(void *parent, const kiln_jit_result *built, void **out) {
    gpu_context *context = parent;
    gpu_module *module = malloc(sizeof *module);
    if (!module) return kiln_out_of_memory();
    *module = (gpu_module){.context = context,
                           .lock = KILN_LOCK(KILN_LOCK_GPU_MODULE),
                           .link_lock = KILN_LOCK(KILN_LOCK_GPU_LINK)};
    kiln_status status = GPU_CALL_IN(context, module_load, &module->handle, built->binary);
    if (status) {
        free(module);
        return status == KILN_ERROR_DEVICE ? blame_versions(context) : status;
    }
    *out = module;
    return KILN_OK;
}

static void gpu_module_unload(void *self) {
    gpu_module *module = self;
    GPU_DISCARD_IN(module->context, module_unload, module->handle);
    for (gpu_function *function = module->functions, *next; function; function = next) {
        next = function->next;
        gpu_timings_close(function);
        free(function);
    }
    free(module);
}

/* Registers are allocated to whole blocks, so a kernel that needs many may reach a higher occupancy
 * with smaller blocks. */
static kiln_status find_blocking(const gpu_function *function, kiln_function *out) {
    const gpu_context *context = function->module->context;
    const kiln_device_info *device = &context->device->info;
    kiln_blocking *blocking = &out->blocking;
    blocking->presets = gpu_presets_for(device->target);
    for (int threads = blocking->presets->block[0]; threads >= device->warp_size; threads /= 2) {
        int blocks = 0;
        if (threads > out->max_block_threads) continue;
        kiln_status status =
            GPU_CALL(context->api, occupancy, &blocks, function->handle, threads, 0);
        if (status) return status;
        int resident = (blocks ? blocks : 1) * threads;
        if (resident <= blocking->resident_threads + blocking->resident_threads / 8) continue;
        blocking->resident_threads = resident;
        blocking->most_threads = threads;
    }
    return KILN_OK;
}

static kiln_status describe(gpu_function *function, kiln_function *out) {
    gpu_module *module = function->module;
    KILN_ASSERT_HELD(&module->lock);
    const gpu_api *api = module->context->api;
    size_t size;
    int threads = 0, fixed = 0, dynamic = 0, registers = 0, private_bytes = 0;
    kiln_status status = GPU_CALL(api, module_function, &function->handle, module->handle,
                                  function->signature->symbol);
    const struct {
        int *value;
        unsigned code;
    } attributes[] = {{&threads, api->code.function_threads},
                      {&fixed, api->code.function_static_shared},
                      {&registers, api->code.function_registers},
                      {&private_bytes, api->code.function_private},
                      {&dynamic, api->code.function_dynamic_shared}};
    for (size_t i = 0; !status && i < sizeof attributes / sizeof *attributes; i++)
        status = GPU_CALL(api, function_attribute, attributes[i].value, attributes[i].code,
                          function->handle);
    if (!status && function->signature->can_raise && !module->link)
        status = GPU_CALL(api, module_variable, &module->link, &size, module->handle,
                          __KILN_LINK_SYMBOL);
    function->most_dynamic_shared = (int)module->context->device->info.max_shared_bytes - fixed;
    function->dynamic_shared = (size_t)dynamic;
    *out = (kiln_function){.native = function,
                           .max_block_threads = threads,
                           .static_shared_bytes = (size_t)fixed,
                           .pace = UNIT_PACE * module->context->device->info.compute_units,
                           .registers = registers,
                           .private_bytes = (size_t)private_bytes};
    return status || !function->signature->is_index ? status : find_blocking(function, out);
}

static kiln_status gpu_function_find(void *parent, const kiln_jit_kernel *kernel,
                                     kiln_function *out) {
    gpu_module *module = parent;
    gpu_function *function = calloc(1, sizeof *function);
    if (!function) return kiln_out_of_memory();
    function->module = module;
    function->signature = kernel;
    function->timings.lock = (kiln_lock)KILN_LOCK(KILN_LOCK_GPU_TIMING);
    kiln_lock_take(&module->lock);
    function->next = module->functions;
    module->functions = function;
    kiln_status status = GPU_INSIDE(module->context, describe(function, out));
    kiln_lock_release(&module->lock);
    return status;
}

static kiln_status gpu_variable_find(void *parent, const kiln_jit_variable *variable,
                                     void **address) {
    const gpu_module *module = parent;
    gpu_address found = 0;
    size_t size;
    kiln_status status = GPU_CALL_IN(module->context, module_variable, &found, &size,
                                     module->handle, variable->symbol);
    *address = gpu_pointer(found);
    if (status == KILN_ERROR_DEVICE)
        return kiln_fail(status,
                         "variable \"%s\" is hidden from the host, as a static one may be: %s",
                         variable->name, kiln_last_error());
    return status;
}

static kiln_status gpu_occupancy(void *self, int threads, size_t shared_bytes,
                                 kiln_occupancy *out) {
    gpu_function *function = self;
    const gpu_context *context = function->module->context;
    int each = 0;
    kiln_status status = GPU_INSIDE(context, gpu_allow_shared_memory(function, shared_bytes));
    if (!status)
        status = GPU_CALL_IN(context, occupancy, &each, function->handle, threads, shared_bytes);
    int64_t blocks = (int64_t)each * context->device->info.compute_units;
    if (!status) *out = (kiln_occupancy){each, blocks, blocks};
    return status;
}

static kiln_executor gpu_executor(void *function, const kiln_range *range) {
    (void)function, (void)range;
    return (kiln_executor){.name = "device", .reason = ""};
}

const kiln_module_table gpu_modules = {
    .load = gpu_module_load,
    .unload = gpu_module_unload,
    .find_function = gpu_function_find,
    .find_variable = gpu_variable_find,
    .occupancy = gpu_occupancy,
    .executor = gpu_executor,
};
