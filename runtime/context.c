#include "runtime/context.h"

#include "base/error.h"
#include "runtime/activity.h"
#include "runtime/device.h"

#include <stdlib.h>

static kiln_status open_context(kiln_context *context, const kiln_context_options *options) {
    kiln_status status = kiln_recipe_create_defaults(options, &context->defaults);
    if (!status) status = kiln_jit_init(&context->jit);
    if (!status) status = kiln_device_select(options->device, &context->device);
    if (status) return status;
    context->backend = context->device->backend;
    context->geometry = options->geometry;
    context->geometry_user = options->geometry_user;
    status = kiln_context_check(context);
    if (!status) status = kiln_allocators_configure(context, options);
    if (!status)
        status = context->backend->context_create(context->device, context, &context->native);
    return status;
}

kiln_status kiln_context_create(const kiln_context_options *options, kiln_context **out) {
    if (!out) return kiln_null(out);
    kiln_context *context = malloc(sizeof *context);
    if (!context) return kiln_out_of_memory();
    *context = (kiln_context){
        .references = 1,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .queues = TAILQ_HEAD_INITIALIZER(context->queues),
        .retired = {.ripe = STAILQ_HEAD_INITIALIZER(context->retired.ripe)},
        .macro_kernels = {.lock = PTHREAD_MUTEX_INITIALIZER, .built = PTHREAD_COND_INITIALIZER},
    };
    kiln_status status = open_context(context, options ? options : &(kiln_context_options){0});
    if (status) {
        kiln_recipe_free(&context->defaults);
        free(context);
        return status;
    }
    kiln_contexts_add(context);
    KILN_REPORT(KILN_CONTEXT_OPENED, .context = context, .device = context->device);
    *out = context;
    return KILN_OK;
}

void kiln_context_retain(kiln_context *context) {
    if (context) context->references++;
}

void kiln_holding_start(kiln_context *context, kiln_holding *holding,
                        void (*give_back)(kiln_context *context, void *object), void *object) {
    holding->give_back = give_back;
    holding->object = object;
    pthread_mutex_lock(&context->lock);
    LIST_INSERT_HEAD(&context->holdings, holding, link);
    pthread_mutex_unlock(&context->lock);
}

void kiln_holding_end(kiln_context *context, kiln_holding *holding) {
    if (!holding->give_back) return;
    pthread_mutex_lock(&context->lock);
    LIST_REMOVE(holding, link);
    pthread_mutex_unlock(&context->lock);
    holding->give_back(context, holding->object);
    holding->give_back = NULL;
}

void kiln_context_close(kiln_context *context) {
    kiln_allocators_trim(context);
    while (!LIST_EMPTY(&context->holdings))
        kiln_holding_end(context, LIST_FIRST(&context->holdings));
    kiln_allocators_empty(context);
    kiln_lanes_close(context);
    if (context->filler) context->backend->queue_destroy(context->filler);
    context->backend->context_destroy(context->native);
    context->native = context->filler = NULL;
}

void kiln_context_release(kiln_context *context) {
    if (!context || context->refusal == KILN_REFUSAL_FORK || --context->references) return;
    kiln_jit_close(&context->jit);
    /* No queue is left, so all work is done. */
    kiln_contexts_remove(context);
    kiln_retired_collect(context, true);
    kiln_macro_kernels_destroy(context);
    if (!context->refusal) kiln_context_close(context);
    kiln_blocks_free(&context->blocks);
    kiln_lanes_free(&context->lanes);
    free(context->stopwatch);
    kiln_recipe_free(&context->defaults);
    free(context);
}

kiln_device *kiln_context_device(const kiln_context *context) {
    return context ? context->device : NULL;
}

kiln_stats kiln_context_stats(kiln_context *context) {
    if (!context || context->refusal == KILN_REFUSAL_FORK) return (kiln_stats){0};
    kiln_stats stats = {.compiles = context->jit.compiles,
                        .disk_hits = context->jit.disk_hits,
                        .compile_seconds = 1e-9 * (double)context->jit.compile_nanoseconds};
    kiln_allocator_stats *by_kind[] = {&stats.device_memory, &stats.host_memory,
                                       &stats.shared_memory};
    pthread_mutex_lock(&context->lock);
    for (int kind = 0; kind < KILN_MEMORY_KINDS; kind++) {
        *by_kind[kind] = context->allocators[kind].stats;
        stats.live_blocks += by_kind[kind]->live_blocks;
        stats.live_bytes += by_kind[kind]->requested_bytes;
    }
    pthread_mutex_unlock(&context->lock);
    return stats;
}
