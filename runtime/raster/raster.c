/* The lives of rasters, and the search for views by their handles. */
#include "runtime/raster/raster.h"

#include "base/error.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static void destroy(kiln_retired *object) {
    kiln_raster *raster = (kiln_raster *)object;
    kiln_holding_end(raster->context, &raster->holding);
    free(raster);
}

kiln_status kiln_raster_create(kiln_context *context, size_t bytes, kiln_raster **out) {
    kiln_status status = kiln_context_check(context);
    if (status) return status;
    if (!context->backend->rasters)
        return kiln_fail(KILN_ERROR_DEVICE, "Kiln has no textures, surfaces or arrays on %s",
                         context->device->selector);
    kiln_raster *raster = calloc(1, bytes);
    if (!raster) return kiln_out_of_memory();
    *raster = (kiln_raster){.retired.destroy = destroy, .context = context, .references = 1};
    kiln_context_retain(context);
    *out = raster;
    return KILN_OK;
}

/* A texture and a surface may have the same handle. */
static int by_handle(const void *left, const void *right) {
    const kiln_raster *a = left, *b = right;
    if (a->handle != b->handle) return a->handle < b->handle ? -1 : 1;
    return a->is_surface - b->is_surface;
}

kiln_status kiln_view_list(kiln_raster *view) {
    kiln_context *context = view->context;
    kiln_lock_take(&context->views.lock);
    view->is_listed = tsearch(view, &context->views.by_handle, by_handle);
    context->views.count += view->is_listed;
    kiln_lock_release(&context->views.lock);
    return view->is_listed ? KILN_OK : kiln_out_of_memory();
}

static void unlist(kiln_raster *view) {
    kiln_context *context = view->context;
    kiln_lock_take(&context->views.lock);
    tdelete(view, &context->views.by_handle, by_handle);
    context->views.count--;
    kiln_lock_release(&context->views.lock);
    if (!context->refusal && context->backend->rasters->release_view)
        context->backend->rasters->release_view(context->native, view->handle);
}

/* What it views can go at once, since that too waits for the work that is queued so far. */
void kiln_raster_release(kiln_raster *raster) {
    if (!raster || raster->context->refusal == KILN_REFUSAL_FORK || --raster->references) return;
    kiln_context *context = raster->context;
    kiln_raster *array = raster->array;
    kiln_allocation *memory = raster->memory;
    if (raster->is_listed) unlist(raster);
    kiln_retire(context->memory, &raster->retired);
    kiln_raster_release(array);
    /* After a device reset, the allocation is already gone. */
    if (memory && !context->refusal) kiln_memory_let_go(context->memory, memory);
    if (!kiln_is_in_host_call()) kiln_retired_collect(context->memory, false);
    kiln_context_release(context);
}

void kiln_raster_keep(kiln_raster *raster, kiln_bytes *kept) {
    for (size_t i = 0; i < kept->size / sizeof(void *); i++)
        if (((kiln_raster **)kept->data)[i] == raster) return;
    kiln_bytes_add(kept, (const void *)&raster, sizeof(void *));
    if (!kept->failed && !kiln_retain_if_alive(&raster->references)) kept->size -= sizeof(void *);
}

static size_t find_word(kiln_context *context, const char *word, kiln_bytes *kept) {
    KILN_ASSERT_HELD(&context->views.lock);
    size_t count = 0;
    for (int is_surface = 0; is_surface < 2; is_surface++) {
        kiln_raster key = {.is_surface = is_surface};
        memcpy(&key.handle, word, sizeof key.handle);
        kiln_raster **node = (kiln_raster **)tfind(&key, &context->views.by_handle, by_handle);
        count += node != NULL;
        if (node && kept) kiln_raster_keep(*node, kept);
    }
    return count;
}

size_t kiln_views_find(kiln_context *context, const kiln_jit_kernel *signature,
                       const kiln_dispatch *dispatch, kiln_bytes *kept) {
    if (!context->views.count) return 0;
    size_t count = 0;
    kiln_lock_take(&context->views.lock);
    for (size_t i = 0; i < signature->param_count; i++) {
        const kiln_param *param = &signature->params[i];
        const char *value = (const char *)dispatch->arguments + dispatch->offsets[i];
        if (param->kind == KILN_KIND_FLOAT || param->kind == KILN_KIND_POINTER) continue;
        for (size_t at = 0; at + sizeof(uint64_t) <= param->size; at += sizeof(uint64_t))
            count += find_word(context, value + at, kept);
    }
    kiln_lock_release(&context->views.lock);
    return count;
}
