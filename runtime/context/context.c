#include "runtime/context/context.h"

#include "base/error.h"
#include "base/setting.h"

#include <stdlib.h>
#include <string.h>

static void trim_all(const kiln_device *device) {
    for (kiln_context *each = NULL; (each = kiln_context_next(device, each));)
        kiln_memory_trim(each->memory);
}

static kiln_status read_auto_variants(kiln_auto_variants *out) {
    static const char *const names[] = {
        [KILN_AUTO_OFF] = "0", [KILN_AUTO_WHEN_IT_PAYS] = "1", [KILN_AUTO_AT_ONCE] = "always"};
    const char *text = kiln_setting("KILN_AUTO_VARIANTS");
    for (*out = 0; *out <= KILN_AUTO_AT_ONCE; ++*out)
        if (!strcmp(text ? text : "1", names[*out])) return KILN_OK;
    return kiln_fail(KILN_ERROR_ARGUMENT, "KILN_AUTO_VARIANTS is \"%s\": give 0, 1 or always",
                     text);
}

static kiln_status open_context(kiln_context *context, const kiln_context_options *options) {
    kiln_status status = kiln_recipe_create_defaults(options, &context->defaults);
    if (!status) status = kiln_jit_init(&context->jit);
    if (!status) status = read_auto_variants(&context->auto_variants);
    if (!status) status = kiln_device_select(options->device, &context->device);
    if (status) return status;
    context->backend = context->device->backend;
    context->geometry = options->geometry;
    context->geometry_user = options->geometry_user;
    status = kiln_context_check(context);
    if (!status) status = context->backend->contexts->create(context->device, &context->native);
    if (status) return status;
    if (options->heap_bytes && context->backend->contexts->size_heap)
        status = context->backend->contexts->size_heap(context->native, options->heap_bytes);
    if (!status)
        status = kiln_memory_create(context->device, context->native, options, trim_all,
                                    &context->memory);
    if (status) context->backend->contexts->destroy(context->native);
    return status;
}

kiln_status kiln_context_create(const kiln_context_options *options, kiln_context **out) {
    if (!out) return kiln_null(out);
    kiln_context *context = malloc(sizeof *context);
    if (!context) return kiln_out_of_memory();
    *context = (kiln_context){
        .references = 1,
        .holdings = {.lock = KILN_LOCK(KILN_LOCK_LAST)},
        .views = {.lock = KILN_LOCK(KILN_LOCK_LAST)},
        .queues = {.lock = KILN_LOCK(KILN_LOCK_LAST),
                   .list = TAILQ_HEAD_INITIALIZER(context->queues.list)},
    };
    kiln_status status = open_context(context, options ? options : &(kiln_context_options){0});
    if (status) {
        kiln_recipe_free(&context->defaults);
        free(context);
        return status;
    }
    kiln_registry_add(context);
    KILN_REPORT(KILN_CONTEXT_OPENED, .device = context->device);
    *out = context;
    return KILN_OK;
}

void kiln_context_retain(kiln_context *context) {
    if (context) context->references++;
}

void kiln_context_close(kiln_context *context) {
    kiln_memory_trim(context->memory);
    kiln_holdings_end(context);
    kiln_memory_close(context->memory);
    context->backend->contexts->destroy(context->native);
    context->native = NULL;
}

static void destroy_attachment(kiln_attachment *attachment) {
    if (attachment) attachment->destroy(attachment);
}

void kiln_context_release(kiln_context *context) {
    if (!context || context->refusal == KILN_REFUSAL_FORK || --context->references) return;
    kiln_jit_close(&context->jit);
    /* No queue is left, so all work is done. */
    kiln_registry_remove(context);
    kiln_retired_collect(context->memory, true);
    destroy_attachment(context->macro_kernels);
    if (!context->refusal) kiln_context_close(context);
    destroy_attachment(context->stopwatch);
    kiln_memory_destroy(context->memory);
    kiln_recipe_free(&context->defaults);
    free(context);
}

kiln_device *kiln_context_device(const kiln_context *context) {
    return context ? context->device : NULL;
}

kiln_status kiln_context_trim(kiln_context *context) {
    if (!context) return kiln_null(context);
    kiln_status status = kiln_context_check(context);
    if (!status) kiln_memory_trim(context->memory);
    return status;
}

kiln_stats kiln_context_stats(kiln_context *context) {
    if (!context || context->refusal == KILN_REFUSAL_FORK) return (kiln_stats){0};
    kiln_allocator_stats by_kind[KILN_MEMORY_KINDS];
    kiln_memory_stats(context->memory, by_kind);
    kiln_stats stats = {.compiles = context->jit.compiles,
                        .disk_hits = context->jit.disk_hits,
                        .compile_seconds = 1e-9 * (double)context->jit.compile_nanoseconds,
                        .device_memory = by_kind[KILN_MEMORY_DEVICE],
                        .host_memory = by_kind[KILN_MEMORY_HOST],
                        .shared_memory = by_kind[KILN_MEMORY_SHARED]};
    for (int kind = 0; kind < KILN_MEMORY_KINDS; kind++) {
        stats.live_blocks += by_kind[kind].live_blocks;
        stats.live_bytes += by_kind[kind].requested_bytes;
    }
    return stats;
}
