#include "runtime/context.h"

#include "base/error.h"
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
    void *native = NULL;
    status = context->backend->context_create(context->device, context, &native);
    if (!status) context->native = native;
    return status;
}

kiln_status kiln_context_create(const kiln_context_options *options, kiln_context **out) {
    if (!out) return kiln_null(out);
    kiln_context *context = malloc(sizeof *context);
    if (!context) return kiln_out_of_memory();
    *context = (kiln_context){
        .references = 1,
        .queue_lock = PTHREAD_MUTEX_INITIALIZER,
        .blocks = {.lock = PTHREAD_MUTEX_INITIALIZER},
        .retired = {.lock = PTHREAD_MUTEX_INITIALIZER},
        .macro_kernels = {.lock = PTHREAD_MUTEX_INITIALIZER, .built = PTHREAD_COND_INITIALIZER},
    };
    kiln_status status = open_context(context, options ? options : &(kiln_context_options){0});
    if (status) {
        kiln_context_release(context);
        return status;
    }
    *out = context;
    return KILN_OK;
}

void kiln_context_retain(kiln_context *context) {
    if (context) context->references++;
}

void kiln_context_release(kiln_context *context) {
    if (!context || --context->references) return;
    kiln_jit_close(&context->jit);
    /* No queue is left, so all work is done. */
    kiln_retired_destroy_all(context);
    kiln_macro_kernels_destroy(context);
    kiln_blocks_destroy(context);
    if (context->native) context->backend->context_destroy(context->native);
    kiln_recipe_free(&context->defaults);
    free(context);
}

kiln_device *kiln_context_device(const kiln_context *context) {
    return context ? context->device : NULL;
}

kiln_stats kiln_context_stats(kiln_context *context) {
    if (!context) return (kiln_stats){0};
    return (kiln_stats){.compiles = context->jit.compiles,
                        .disk_hits = context->jit.disk_hits,
                        .compile_seconds = 1e-9 * (double)context->jit.compile_nanoseconds,
                        .live_blocks = context->blocks.live_count,
                        .live_bytes = context->blocks.live_bytes};
}
