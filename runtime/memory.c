#include "runtime/memory.h"

#include "base/error.h"
#include "runtime/context.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>

/* Allocating waits for freed blocks once they hold more than 1/8 of the device, so that a loop
 * that runs ahead of its queue cannot pile them up. */
enum { RETIRED_SHARE = 8 };

typedef struct block {
    kiln_retired retired;
    char *start;
    size_t bytes;
    kiln_memory_kind kind;
    bool is_freed;
} block;

/* Ranges that overlap are equal. */
static int by_address(const void *left, const void *right) {
    const block *a = left, *b = right;
    uintptr_t from_a = (uintptr_t)a->start, from_b = (uintptr_t)b->start;
    if (from_a < from_b) return from_b - from_a < a->bytes ? 0 : -1;
    return from_a - from_b < b->bytes ? 0 : 1;
}

static block *find(kiln_blocks_table *table, const void *pointer) {
    block key = {.start = (char *)pointer, .bytes = 1};
    block **node = (block **)tfind(&key, &table->tree, by_address);
    return node ? *node : NULL;
}

static void destroy_block(kiln_context *context, kiln_retired *object) {
    block *dead = (block *)object;
    pthread_mutex_lock(&context->blocks.lock);
    tdelete(dead, &context->blocks.tree, by_address);
    pthread_mutex_unlock(&context->blocks.lock);
    context->backend->free(context->native, dead->kind, dead->start, dead->bytes);
    free(dead);
}

void kiln_blocks_destroy(kiln_context *context) {
    while (context->blocks.tree)
        destroy_block(context, &(*(block **)context->blocks.tree)->retired);
}

static kiln_status allocate(kiln_context *context, block *fresh) {
    const kiln_device_info *device = &context->device->info;
    if (fresh->bytes > PTRDIFF_MAX)
        return kiln_fail(KILN_ERROR_MEMORY, "the size is negative or has overflowed");
    if (fresh->bytes > device->memory_bytes &&
        (fresh->kind == KILN_MEMORY_DEVICE || !device->is_gpu))
        return kiln_fail(KILN_ERROR_MEMORY, "the device has %" PRIu64 " in all",
                         device->memory_bytes);
    kiln_retired_collect(context, context->retired.bytes > device->memory_bytes / RETIRED_SHARE);
    void *start;
    kiln_status status =
        context->backend->alloc(context->native, fresh->kind, fresh->bytes, &start);
    if (status == KILN_ERROR_MEMORY) {
        kiln_retired_collect(context, true);
        status = context->backend->alloc(context->native, fresh->kind, fresh->bytes, &start);
    }
    if (status) return status;
    fresh->start = start;

    pthread_mutex_lock(&context->blocks.lock);
    bool is_listed = tsearch(fresh, &context->blocks.tree, by_address);
    pthread_mutex_unlock(&context->blocks.lock);
    if (is_listed) return KILN_OK;
    context->backend->free(context->native, fresh->kind, start, fresh->bytes);
    return kiln_out_of_memory();
}

kiln_status kiln_alloc(kiln_queue *queue, kiln_memory_kind kind, size_t bytes, void **out) {
    if (!queue) return kiln_null(queue);
    if (!out) return kiln_null(out);
    if ((unsigned)kind > KILN_MEMORY_SHARED)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: %d is not a kiln_memory_kind", __func__,
                         (int)kind);
    if (!bytes) {
        *out = NULL;
        return KILN_OK;
    }
    kiln_context *context = queue->context;
    block *fresh = malloc(sizeof *fresh);
    if (!fresh) return kiln_out_of_memory();
    *fresh = (block){
        .retired = {.destroy = destroy_block, .bytes = bytes}, .bytes = bytes, .kind = kind};
    kiln_status status = allocate(context, fresh);
    if (status) {
        free(fresh);
        return kiln_fail(status, "cannot allocate %zu bytes on %s: %s", bytes,
                         context->device->selector, kiln_last_error());
    }
    context->blocks.live_count++;
    context->blocks.live_bytes += bytes;
    *out = fresh->start;
    return KILN_OK;
}

kiln_status kiln_free(kiln_queue *queue, void *pointer) {
    if (!queue) return kiln_null(queue);
    if (!pointer) return KILN_OK;
    kiln_blocks_table *table = &queue->context->blocks;
    const char *problem = NULL;
    pthread_mutex_lock(&table->lock);
    block *found = find(table, pointer);
    if (!found || found->is_freed) {
        problem = "was already freed, or is not from this context's kiln_alloc";
    } else if (found->start != pointer) {
        problem = "is inside a block, not at its start";
    } else {
        found->is_freed = true;
    }
    pthread_mutex_unlock(&table->lock);
    if (problem) return kiln_fail(KILN_ERROR_ARGUMENT, "%s: %p %s", __func__, pointer, problem);
    table->live_count--;
    table->live_bytes -= found->bytes;
    if (queue->backend->freed) queue->backend->freed(queue->context->native, pointer);
    kiln_retire(queue->context, &found->retired);
    return KILN_OK;
}

kiln_status kiln_blocks_check(kiln_context *context, const char *role, const void *pointer,
                              size_t bytes, bool *is_foreign) {
    if (!pointer) return kiln_fail(KILN_ERROR_ARGUMENT, "%s is NULL", role);
    if (bytes > PTRDIFF_MAX)
        return kiln_fail(KILN_ERROR_ARGUMENT, "the size of %s is negative or has overflowed", role);
    pthread_mutex_lock(&context->blocks.lock);
    const block *found = find(&context->blocks, pointer);
    bool is_freed = found && found->is_freed;
    size_t room = found ? (size_t)(found->start + found->bytes - (const char *)pointer) : bytes;
    pthread_mutex_unlock(&context->blocks.lock);
    if (is_freed) return kiln_fail(KILN_ERROR_ARGUMENT, "%s, %p, was freed", role, pointer);
    if (bytes > room)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s needs %zu bytes, but its block ends after %zu",
                         role, bytes, room);
    if (!found) *is_foreign = true;
    return KILN_OK;
}

kiln_status kiln_copy(kiln_queue *queue, void *to, const void *from, size_t bytes) {
    if (!queue) return kiln_null(queue);
    if (!bytes) return KILN_OK;
    bool is_foreign = false;
    kiln_status status =
        kiln_blocks_check(queue->context, "the copy's destination", to, bytes, &is_foreign);
    if (!status)
        status = kiln_blocks_check(queue->context, "the copy's source", from, bytes, &is_foreign);
    if (status) return status;
    if ((uintptr_t)to - (uintptr_t)from < bytes || (uintptr_t)from - (uintptr_t)to < bytes)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: the %zu bytes at %p and at %p overlap", __func__,
                         bytes, to, from);
    return queue->backend->copy(queue->native, to, from, bytes, is_foreign);
}

kiln_status kiln_zero(kiln_queue *queue, void *to, size_t bytes) {
    if (!queue) return kiln_null(queue);
    if (!bytes) return KILN_OK;
    bool is_foreign = false;
    kiln_status status =
        kiln_blocks_check(queue->context, "the memory to zero", to, bytes, &is_foreign);
    return status ? status : queue->backend->zero(queue->native, to, bytes, is_foreign);
}

bool kiln_block_extent(kiln_context *context, const void *pointer, kiln_extent *out) {
    pthread_mutex_lock(&context->blocks.lock);
    const block *found = find(&context->blocks, pointer);
    bool is_live = found && !found->is_freed;
    if (is_live) *out = (kiln_extent){found->start, found->bytes, found->kind};
    pthread_mutex_unlock(&context->blocks.lock);
    return is_live;
}

static void list_block(const void *node, VISIT visit, void *extents) {
    const block *found = *(const block *const *)node;
    if ((visit == postorder || visit == leaf) && !found->is_freed)
        kiln_bytes_add(extents, &(kiln_extent){found->start, found->bytes, found->kind},
                       sizeof(kiln_extent));
}

void kiln_blocks_list(kiln_context *context, kiln_bytes *extents) {
    pthread_mutex_lock(&context->blocks.lock);
    twalk_r(context->blocks.tree, list_block, extents);
    pthread_mutex_unlock(&context->blocks.lock);
}
