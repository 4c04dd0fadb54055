/* The `check` device's slots. It shares the CPU's compiler and loader. */
#include "base/error.h"
#include "runtime/cpu/check/access.h"
#include "runtime/cpu/check/stream.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/memory.h"
#include "runtime/source/source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kiln_status discover(kiln_device **devices, size_t *count, bool *present) {
    static kiln_device device;
    static char target[32];
    kiln_status status = kiln_cpu_describe(&device.info);
    if (status) return status;
    snprintf(target, sizeof target, "%s" KILN_CPU_CHECK_SUFFIX, device.info.target);
    device.info.target = target;
    device.info.name = "the CPU, with every access checked";
    device.info.compute_units = 1;
    kiln_prepare_stand_ins();
    *present = true;
    *devices = &device;
    *count = 1;
    return KILN_OK;
}

static kiln_status find_compiler(kiln_compiler *out) { return kiln_cpu_backend.find_compiler(out); }

static const char *resolve_target(const char *name) {
    static _Thread_local char target[32];
    const char *level = strcmp(name, "check") != 0 ? NULL : kiln_cpu_resolve_target("cpu");
    if (!level) return NULL;
    snprintf(target, sizeof target, "%s" KILN_CPU_CHECK_SUFFIX, level);
    return target;
}

static kiln_status context_create(const kiln_device *device, void **out) {
    kiln_check_context *context = calloc(1, sizeof *context);
    if (!context) return kiln_out_of_memory();
    context->cpu.memory = device->backend->memory;
    kiln_cpu_heap_open(context, &kiln_check_heap);
    *out = context;
    return KILN_OK;
}

static void context_destroy(void *state) {
    kiln_check_context *context = state;
    kiln_bytes already_logged = {0};
    context->is_closing = true;
    kiln_cpu_heap_close(context);
    kiln_arena_disown(context);
    kiln_findings_read(&context->findings, true, &already_logged);
    kiln_bytes_free(&already_logged);
    if (context->held_allocations)
        kiln_warn("a context was released with %zu bytes still held, in %zu allocation%s",
                  context->held_bytes, context->held_allocations,
                  context->held_allocations == 1 ? "" : "s");
    free(context);
}

static void module_unload(void *module) {
    kiln_check_program *program = module;
    kiln_watch_forget_program(program);
    kiln_region_unlist(&program->image);
    kiln_shadow_close(&program->image.shadow);
    if (program->cpu) kiln_cpu_modules.unload(program->cpu);
    free(program->has_warned);
    free(program->functions);
    free(program);
}

static kiln_status watch_program(kiln_check_context *context, kiln_check_program *program) {
    const kiln_image *image = kiln_cpu_image(program->cpu);
    program->sites = kiln_image_find(image, KILN_CHECK_SITES_SYMBOL);
    program->has_warned = calloc(program->sites->count + 1, sizeof *program->has_warned);
    program->functions = calloc(program->built->kernel_count + 1, sizeof *program->functions);
    program->image = (kiln_region){.address = image->base,
                                   .backing = image->base,
                                   .bytes = image->size,
                                   .kind = KILN_MEMORY_SHARED,
                                   .is_in_place = true,
                                   .context = context};
    bool ok = program->has_warned && program->functions &&
              kiln_shadow_open(&program->image.shadow, image->size, false) &&
              kiln_region_list(&program->image);
    return ok ? KILN_OK : kiln_out_of_memory();
}

static kiln_status module_load(void *context, const kiln_jit_result *built, void **module) {
    kiln_check_program *program = calloc(1, sizeof *program);
    if (!program) return kiln_out_of_memory();
    program->built = built;
    kiln_status status =
        kiln_cpu_modules.load(&((kiln_check_context *)context)->cpu, built, &program->cpu);
    if (!status) status = watch_program(context, program);
    if (status)
        module_unload(program);
    else
        *module = program;
    return status;
}

static kiln_status function_find(void *module, const kiln_jit_kernel *kernel, kiln_function *out) {
    kiln_check_program *program = module;
    kiln_status status = kiln_cpu_modules.find_function(program->cpu, kernel, out);
    if (status) return status;
    struct kiln_check_function *function = &program->functions[kernel - program->built->kernels];
    *function = (struct kiln_check_function){program, out->native, kernel};
    out->native = function;
    return KILN_OK;
}

static kiln_status variable_find(void *module, const kiln_jit_variable *variable, void **address) {
    return kiln_cpu_modules.find_variable(((kiln_check_program *)module)->cpu, variable, address);
}

/* Any word of a struct may be a pointer, and may be written through. */
static void note_pointers(kiln_op *op, const kiln_jit_kernel *signature, const size_t *offsets) {
    for (size_t k = 0; k < signature->param_count; k++) {
        const kiln_param *param = &signature->params[k];
        if (param->kind != KILN_KIND_POINTER && param->kind != KILN_KIND_STRUCT) continue;
        for (size_t at = 0; at + sizeof(void *) <= param->size; at += sizeof(void *)) {
            void *pointer;
            memcpy((void *)&pointer, (char *)op->payload + offsets[k] + at, sizeof pointer);
            kiln_op_use(op, pointer, kiln_array_bytes ? kiln_array_bytes[k] : 0,
                        !param->pointee_const);
        }
    }
}

static kiln_status launch(void *stream, const kiln_dispatch *dispatch) {
    const struct kiln_check_function *function = dispatch->function;
    kiln_op *op = kiln_op_create(stream, "", kiln_watch_launch, dispatch->arguments,
                                 dispatch->argument_bytes);
    if (!op) return kiln_out_of_memory();
    snprintf(op->name, sizeof op->name, "kernel \"%s\"", dispatch->name);
    op->program = function->program;
    op->is_macro = kiln_macro_own_name(function->signature->name);
    op->launch = (kiln_cpu_run){.function = function->cpu,
                                .name = dispatch->name,
                                .arguments = op->payload,
                                .range = dispatch->range};
    kiln_cpu_count_units(&op->launch);
    note_pointers(op, function->signature, dispatch->offsets);
    kiln_op_submit(op, false);
    return KILN_OK;
}

/* A grid that is sized by this has several blocks, so that races between them show. */
static kiln_status occupancy(void *function, int threads, size_t shared_bytes,
                             kiln_occupancy *out) {
    enum { BLOCKS = 4 };
    (void)function, (void)shared_bytes;
    *out = (kiln_occupancy){BLOCKS, BLOCKS, KILN_MAX_RESIDENT_THREADS / threads};
    return KILN_OK;
}

static kiln_executor executor(void *function, const kiln_range *range) {
    (void)function, (void)range;
    return (kiln_executor){"reference", "the check device watches each thread"};
}

static const kiln_context_table contexts = {
    .create = context_create,
    .destroy = context_destroy,
    .size_heap = kiln_cpu_heap_size,
    .free_memory = kiln_cpu_free_memory,
};

static const kiln_memory_table memory = {
    .alloc = kiln_check_alloc,
    .free = kiln_check_free,
    .host_register = kiln_check_register,
    .host_unregister = kiln_check_unregister,
    .freed = kiln_check_freed,
    .was_freed = kiln_check_was_freed,
};

static const kiln_module_table modules = {
    .load = module_load,
    .unload = module_unload,
    .find_function = function_find,
    .find_variable = variable_find,
    .occupancy = occupancy,
    .executor = executor,
};

static const kiln_stream_table streams = {
    .create = kiln_check_stream_create,
    .destroy = kiln_check_stream_destroy,
    .launch = launch,
    .transfer = kiln_check_stream_transfer,
    .follow = kiln_check_stream_follow,
    .call = kiln_check_stream_call,
    .wait = kiln_check_stream_wait,
    .poll = kiln_check_stream_poll,
    .is_idle = kiln_check_stream_is_idle,
    .join = kiln_check_stream_join,
};

static const kiln_event_table events = {
    .record = kiln_check_event_record,
    .wait = kiln_check_event_wait,
    .poll = kiln_check_event_poll,
    .elapsed = kiln_check_event_elapsed,
    .destroy = kiln_check_event_destroy,
};

const kiln_backend kiln_check_backend = {
    .name = "check",
    .capabilities = KILN_WATCHES_MEMORY,
    .discover = discover,
    .find_compiler = find_compiler,
    .resolve_target = resolve_target,
    .contexts = &contexts,
    .memory = &memory,
    .modules = &modules,
    .streams = &streams,
    .events = &events,
    .rasters = &kiln_cpu_rasters,
};
