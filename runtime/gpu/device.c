/* Devices, contexts and the driver's errors. */
#include "base/error.h"
#include "base/machine.h"
#include "runtime/gpu/gpu.h"

#include <stdio.h>
#include <stdlib.h>

enum { ALLOCATION_ALIGNMENT = 256 };

bool gpu_is_fault(const gpu_api *api, gpu_result result) {
    return result == api->code.illegal_address || result == api->code.failed_assert ||
           result == api->code.timed_out || result == api->code.bad_ecc ||
           (result >= api->code.first_trap && result <= api->code.last_trap);
}

kiln_status gpu_failure(const gpu_api *api, const char *call, gpu_result result) {
    const char *text = NULL;
    if (api->error_string(result, &text) || !text) text = "unknown error";
    if (gpu_is_fault(api, result))
        return kiln_fail(KILN_ERROR_KERNEL, GPU_FAULT_TEXT ": %s (error %u from %s)", text, result,
                         call);
    return kiln_fail(result == api->code.out_of_memory ? KILN_ERROR_MEMORY : KILN_ERROR_DEVICE,
                     "%s failed: %s (error %u)", call, text, result);
}

/* Keeps the first failure in `*result`. */
static int attribute(const gpu_device *gpu, unsigned which, gpu_result *result) {
    int value = 0;
    if (!*result) *result = gpu->api->device_attribute(&value, which, gpu->handle);
    return value;
}

/* Reads an attribute that is only for information. If the driver lacks it, the result is 0. */
static int fact(const gpu_device *gpu, unsigned which) {
    return attribute(gpu, which, &(gpu_result){0});
}

static void add_facts(gpu_device *gpu, kiln_device_info *info) {
    const gpu_api *api = gpu->api;
    info->clock_khz = fact(gpu, api->code.clock_khz);
    info->memory_clock_khz = fact(gpu, api->code.memory_clock_khz);
    info->memory_bus_bits = fact(gpu, api->code.bus_bits);
    info->l2_bytes = (size_t)fact(gpu, api->code.l2_bytes);
    info->constant_bytes = (size_t)fact(gpu, api->code.constant_bytes);
    info->unit_shared_bytes = (size_t)fact(gpu, api->code.unit_shared);
    info->unit_threads = fact(gpu, api->code.unit_threads);
    info->unit_registers = fact(gpu, api->code.unit_registers);
    info->block_registers = fact(gpu, api->code.block_registers);
    info->copy_engines = fact(gpu, api->code.copy_engines);
    info->has_concurrent_kernels = fact(gpu, api->code.concurrent_kernels);
    info->maps_host_memory = fact(gpu, api->code.maps_host);
    info->has_ecc = fact(gpu, api->code.ecc);
    gpu->max_pitch = (size_t)fact(gpu, api->code.max_pitch);

    info->pci_address = gpu->pci_address;
    if (api->device_pci_address(gpu->pci_address, sizeof gpu->pci_address, gpu->handle))
        *gpu->pci_address = '\0';
    info->uuid = gpu->uuid;
    unsigned char bytes[16];
    if (api->device_uuid((gpu_uuid *)bytes, gpu->handle)) return;
    char *at = gpu->uuid;
    for (size_t i = 0; i < sizeof bytes; i++)
        at += sprintf(at, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
}

static kiln_status describe(const gpu_api *api, int index, gpu_device *gpu, kiln_device *out) {
    size_t memory;
    gpu->api = api;
    if (GPU_CALL(api, device_get, &gpu->handle, index) ||
        GPU_CALL(api, device_name, gpu->name, sizeof gpu->name, gpu->handle) ||
        GPU_CALL(api, device_memory, &memory, gpu->handle))
        return KILN_ERROR_DEVICE;
    gpu_result result = api->name_target(api, gpu->handle, gpu->target, sizeof gpu->target);
    kiln_device_info *info = &out->info;
    *info = (kiln_device_info){.name = gpu->name,
                               .target = gpu->target,
                               .is_gpu = true,
                               .memory_bytes = memory,
                               .max_allocation_bytes = memory,
                               .max_host_allocation_bytes = kiln_host_total_bytes(),
                               .alignment = ALLOCATION_ALIGNMENT};
    add_facts(gpu, info);
    info->compute_units = attribute(gpu, api->code.multiprocessors, &result);
    info->warp_size = attribute(gpu, api->code.warp_size, &result);
    info->max_shared_bytes = (size_t)attribute(gpu, api->code.max_shared, &result);
    info->max_block_threads = attribute(gpu, api->code.max_threads, &result);
    for (unsigned axis = 0; axis < 3; axis++) {
        info->max_block[axis] = attribute(gpu, api->code.max_block_x + axis, &result);
        info->max_grid[axis] = attribute(gpu, api->code.max_grid_x + axis, &result);
    }
    out->native = gpu;
    return gpu_check(api, api->names.device_attribute, result);
}

kiln_status gpu_start(const gpu_api *api, kiln_device **devices, size_t *count, bool *present) {
    int total = 0;
    gpu_result result = api->init(0);
    kiln_status status = gpu_check(api, api->names.init, result);
    if (!status) status = GPU_CALL(api, device_count, &total);
    if (status && result != api->code.no_device)
        return kiln_fail(KILN_ERROR_DEVICE, "no driver that works: %s%s", kiln_last_error(),
                         result == api->code.not_started
                             ? "; this is usual after a fork of a process that had used the GPU"
                             : "");
    if (total <= 0) {
        *present = false; /* the user hid the GPUs on purpose, so do not warn */
        return kiln_fail(KILN_ERROR_DEVICE, "no device: the driver finds no visible GPU");
    }
    kiln_device *list = calloc((size_t)total, sizeof *list + sizeof(gpu_device));
    if (!list) return kiln_out_of_memory();
    gpu_device *gpus = (gpu_device *)(list + total);
    for (int i = 0; !status && i < total; i++) status = describe(api, i, &gpus[i], &list[i]);
    if (status) {
        free(list);
        return status;
    }
    *devices = list;
    *count = (size_t)total;
    return KILN_OK;
}

static kiln_status gpu_context_create(const kiln_device *device, void **out) {
    const gpu_device *gpu = device->native;
    gpu_context *context = malloc(sizeof *context);
    if (!context) return kiln_out_of_memory();
    *context = (gpu_context){.api = gpu->api,
                             .device = device,
                             .launch_needs_context = !gpu->api->has_contexts,
                             .linked_lock = KILN_LOCK(KILN_LOCK_GPU_STREAMS),
                             .events = {.lock = KILN_LOCK(KILN_LOCK_LAST)}};
    kiln_status status = GPU_CALL(gpu->api, context_retain, &context->handle, gpu->handle);
    if (status) {
        free(context);
        return status;
    }
    *out = context;
    return KILN_OK;
}

static void gpu_context_destroy(void *self) {
    gpu_context *context = self;
    const gpu_device *gpu = context->device->native;
    gpu_events_close(context);
    context->api->context_release(gpu->handle);
    free(context);
}

static kiln_native_context gpu_native_context(void *self) {
    const gpu_context *context = self;
    const gpu_device *gpu = context->device->native;
    return (kiln_native_context){gpu->handle, context->api->has_contexts ? context->handle : NULL};
}

static kiln_status enter(void *self) { return gpu_enter(self); }
static void leave(void *self) { gpu_leave(self, KILN_OK); }

static void *gpu_native_stream(void *self) {
    gpu_stream *stream = self;
    stream->is_exposed = true;
    return stream->handle;
}

static void gpu_flush_profiler(void *self) {
    const gpu_context *context = self;
    if (gpu_enter(context)) return;
    context->api->profiler_stop();
    gpu_leave(context, KILN_OK);
}

/* The heap belongs to the primary context, which other code shares. So it only grows. */
static kiln_status gpu_size_heap(void *self, size_t bytes) {
    const gpu_context *context = self;
    if (!context->api->limit_set) return KILN_OK;
    size_t now = 0;
    kiln_status status = GPU_CALL_IN(context, limit_get, &now, CUDA_HEAP_LIMIT);
    if (status || now >= bytes) return status;
    status = GPU_CALL_IN(context, limit_set, CUDA_HEAP_LIMIT, bytes);
    if (!status) return KILN_OK;
    return kiln_fail(status,
                     "heap_bytes is %zu, but the GPU's heap stays at %zu; it must fit the GPU, and "
                     "cannot grow once a kernel has used it: %s",
                     bytes, now, kiln_last_error());
}

static kiln_status gpu_free_memory(const kiln_device *device, uint64_t *bytes) {
    gpu_context *context;
    size_t available, total;
    kiln_status status = gpu_context_create(device, (void **)&context);
    if (status) return status;
    status = GPU_CALL_IN(context, memory_free, &available, &total);
    gpu_context_destroy(context);
    if (!status) *bytes = available;
    return status;
}

static kiln_status gpu_reset(const kiln_device *device) {
    const gpu_device *gpu = device->native;
    return GPU_CALL(gpu->api, context_reset, gpu->handle);
}

const kiln_context_table gpu_contexts = {
    .create = gpu_context_create,
    .destroy = gpu_context_destroy,
    .flush_profiler = gpu_flush_profiler,
    .size_heap = gpu_size_heap,
    .free_memory = gpu_free_memory,
    .reset = gpu_reset,
};

const kiln_native_table gpu_natives = {
    .context = gpu_native_context,
    .stream = gpu_native_stream,
    .event = gpu_native_event,
    .wrap = gpu_stream_wrap,
    .enter = enter,
    .leave = leave,
};
