/* The CPU as a device. */
#include "base/error.h"
#include "base/setting.h"
#include "runtime/cpu/host.h"
#include "runtime/cpu/launch.h"
#include "runtime/cpu/memory.h"
#include "runtime/cpu/processor.h"
#include "runtime/gpu/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static kiln_status discover(kiln_device **devices, size_t *count, bool *present) {
    static char name[KILN_PROCESSOR_NAME_BYTES], target[32];
    static kiln_device cpu;
    *present = true;
    kiln_debugging debugging;
    kiln_status status = kiln_cpu_describe(&cpu.info);
    if (!status) status = kiln_cpu_debugging(&debugging);
    if (status) return status;
    kiln_processor_name(name);
    snprintf(target, sizeof target, "%s%s", cpu.info.target,
             debugging == KILN_DEBUG_GDB ? KILN_CPU_DEBUG_SUFFIX : "");
    cpu.info.name = name;
    cpu.info.target = target;
    kiln_cpu_threads_configure(cpu.info.compute_units);
    *devices = &cpu;
    *count = 1;
    return KILN_OK;
}

#ifdef KILN_LLVM_LIBRARY
/* Adds the library that the worker will really load. The dynamic loader looks in LD_LIBRARY_PATH
 * before the folder that Kiln was built with. */
static kiln_status add_library(kiln_compiler *compiler, const char *built_with) {
    char path[PATH_MAX];
    for (const char *folders = getenv("LD_LIBRARY_PATH"); folders && *folders;) {
        int length = (int)strcspn(folders, ":");
        snprintf(path, sizeof path, "%.*s%s", length, folders, strrchr(built_with, '/'));
        if (length && !access(path, R_OK)) return kiln_compiler_add_file(compiler, path);
        folders += length + (folders[length] == ':');
    }
    return kiln_compiler_add_file(compiler, built_with);
}
#endif

static kiln_status find_compiler(kiln_compiler *out) {
    kiln_status status = kiln_compiler_init(out, "kiln-llvm");
    out->find_toolkit = gpu_find_cuda_headers;
#ifdef KILN_LLVM_LIBRARY /* the worker does not have LLVM linked in */
    if (!status) status = add_library(out, KILN_LLVM_LIBRARY);
    if (!status) status = add_library(out, KILN_CLANG_LIBRARY);
#endif
    return status;
}

static kiln_status context_create(const kiln_device *device, void **out) {
    kiln_cpu_context context = {.memory = device->backend->memory};
    kiln_status status = kiln_cpu_debugging(&context.debugging);
    if (status) return status;
    const char *executor = kiln_setting("KILN_CPU_EXECUTOR");
    if (executor) context.way = kiln_cpu_way_named(executor);
    if (executor && !strcmp(executor, "reference"))
        context.executor = KILN_EXECUTOR_REFERENCE;
    else if (executor && (context.way || !strcmp(executor, "vector")))
        context.executor = KILN_EXECUTOR_VECTOR;
    else if (executor)
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "KILN_CPU_EXECUTOR is \"%s\"; it can be %svector or reference", executor,
                         kiln_cpu_way_names());
    void *copy = malloc(sizeof context);
    if (!copy) return kiln_out_of_memory();
    *out = memcpy(copy, &context, sizeof context);
    kiln_cpu_heap_open(copy, NULL);
    return KILN_OK;
}

static void context_destroy(void *context) {
    kiln_cpu_heap_close(context);
    free(context);
}

static const kiln_context_table contexts = {
    .create = context_create,
    .destroy = context_destroy,
    .size_heap = kiln_cpu_heap_size,
    .free_memory = kiln_cpu_free_memory,
};

static const kiln_memory_table memory = {
    .alloc = kiln_cpu_alloc,
    .free = kiln_cpu_free,
};

static const kiln_stream_table streams = {
    .create = kiln_cpu_stream_create,
    .destroy = kiln_cpu_stream_destroy,
    .launch = kiln_cpu_launch_kernel,
    .transfer = kiln_cpu_transfer,
    .follow = kiln_cpu_stream_follow,
    .call = kiln_cpu_stream_call,
    .wait = kiln_cpu_stream_wait,
    .poll = kiln_cpu_stream_poll,
    .is_idle = kiln_cpu_stream_is_idle,
    .join = kiln_cpu_stream_join,
};

static const kiln_event_table events = {
    .record = kiln_cpu_event_record,
    .wait = kiln_cpu_event_wait,
    .poll = kiln_cpu_event_poll,
    .elapsed = kiln_cpu_event_elapsed,
    .destroy = kiln_cpu_event_destroy,
};

const kiln_backend kiln_cpu_backend = {
    .name = "cpu",
    .capabilities = KILN_SURVIVES_FORK | KILN_HAS_MARGINS | KILN_REACHES_ALL_MEMORY,
    .discover = discover,
    .find_compiler = find_compiler,
    .resolve_target = kiln_cpu_resolve_target,
    .contexts = &contexts,
    .memory = &memory,
    .modules = &kiln_cpu_modules,
    .streams = &streams,
    .events = &events,
    .rasters = &kiln_cpu_rasters,
    .shapes = &kiln_cpu_shapes,
};
