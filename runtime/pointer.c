/* What an address is, and whether a range of them may be used. */
#include "base/error.h"
#include "runtime/context.h"

#include <errno.h>
#include <sys/uio.h>
#include <unistd.h>

static kiln_extent extent_of(const kiln_block *block) {
    return (kiln_extent){block->start, block->bytes, block->kind};
}

static bool is_inside(const kiln_block *block, const void *pointer) {
    return (uintptr_t)pointer - (uintptr_t)block->start < block->bytes;
}

bool kiln_block_extent(kiln_context *context, const void *pointer, kiln_extent *out) {
    const kiln_block *block = kiln_block_at(context, pointer);
    if (!block || !block->is_live || !is_inside(block, pointer)) return false;
    *out = extent_of(block);
    return true;
}

static bool describe_in(kiln_context *context, const void *pointer, size_t bytes,
                        kiln_pointer_info *out) {
    pthread_mutex_lock(&context->lock);
    const kiln_block *block = kiln_blocks_find(&context->blocks, pointer, 1);
    if (!block && bytes > 1) block = kiln_blocks_find(&context->blocks, pointer, bytes);
    if (block)
        *out = (kiln_pointer_info){!block->is_live || block->is_graphs ? KILN_POINTER_FREED
                                   : block->is_registered              ? KILN_POINTER_REGISTERED
                                                                       : KILN_POINTER_ALLOCATED,
                                   block->kind, block->start, block->bytes};
    pthread_mutex_unlock(&context->lock);
    return block;
}

/* The back end of the context, on any device, with a block that holds any of the bytes; or NULL. */
static const kiln_backend *find_holder(kiln_context *context, const void *pointer, size_t bytes,
                                       kiln_pointer_info *out, bool *is_own) {
    *is_own = describe_in(context, pointer, bytes, out);
    if (!*is_own && context->backend->was_freed && context->backend->was_freed(pointer)) {
        *out = (kiln_pointer_info){.origin = KILN_POINTER_FREED, .kind = KILN_MEMORY_DEVICE};
        *is_own = true;
    }
    if (*is_own) return context->backend;
    const kiln_backend *holder = NULL;
    if (kiln_contexts_count() == 1) return NULL;
    for (kiln_context *other = NULL; (other = kiln_contexts_next(NULL, other));)
        if (!holder && other != context && describe_in(other, pointer, bytes, out))
            holder = other->backend;
    return holder;
}

kiln_status kiln_pointer_describe(kiln_context *context, const void *pointer,
                                  kiln_pointer_info *out) {
    if (!context) return kiln_null(context);
    if (!out) return kiln_null(out);
    kiln_status status = kiln_context_check(context);
    if (status) return status;
    kiln_pointer_info info = {KILN_POINTER_ORDINARY, KILN_MEMORY_HOST, NULL, 0};
    bool is_own;
    if (find_holder(context, pointer, 1, &info, &is_own)
            ? !is_own
            : context->backend->pointer_kind &&
                  context->backend->pointer_kind(context->native, pointer, &info.kind))
        info.origin = KILN_POINTER_FOREIGN;
    *out = info;
    return KILN_OK;
}

static bool is_readable(const void *pointer) {
    char byte;
    return process_vm_readv(getpid(), &(struct iovec){&byte, 1}, 1,
                            &(struct iovec){(void *)pointer, 1}, 1, 0) == 1 ||
           errno != EFAULT;
}

/* On the CPU every block is followed by padding. On a GPU other memory may start right there. */
static bool is_just_past_a_block(kiln_context *context, const char *pointer) {
    kiln_pointer_info before;
    kiln_memory_kind kind;
    if (!describe_in(context, pointer - 1, 1, &before) || before.origin == KILN_POINTER_REGISTERED)
        return false;
    return !context->backend->pointer_kind ||
           (!context->backend->pointer_kind(context->native, pointer, &kind) &&
            !is_readable(pointer));
}

static kiln_status check_bounds(const char *role, const char *pointer, size_t bytes,
                                const char *start, size_t size) {
    if ((uintptr_t)pointer < (uintptr_t)start)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s starts %zu bytes before its block", role,
                         (size_t)((uintptr_t)start - (uintptr_t)pointer));
    size_t offset = (size_t)(pointer - start), room = offset < size ? size - offset : 0;
    if (bytes <= room) return KILN_OK;
    return kiln_fail(KILN_ERROR_ARGUMENT, "%s needs %zu bytes, but its block ends after %zu", role,
                     bytes, room);
}

kiln_status kiln_blocks_check(kiln_context *context, const char *role, const void *pointer,
                              size_t bytes, bool *is_foreign) {
    if (!pointer) return kiln_fail(KILN_ERROR_ARGUMENT, "%s is NULL", role);
    if (bytes > PTRDIFF_MAX)
        return kiln_fail(KILN_ERROR_ARGUMENT, "the size of %s is negative or has overflowed", role);
    kiln_pointer_info info;
    bool is_own;
    const kiln_backend *holder = find_holder(context, pointer, bytes, &info, &is_own);
    if (!is_own) *is_foreign = true;
    if (!holder)
        return is_just_past_a_block(context, pointer)
                   ? check_bounds(role, pointer, bytes, pointer, 0)
                   : KILN_OK;
    if (info.origin == KILN_POINTER_FREED)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s, %p, was freed", role, pointer);
    if (holder != context->backend && info.kind == KILN_MEMORY_DEVICE && !is_readable(pointer))
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "%s, %p, is another device's memory; copy it on one of "
                         "that device's queues",
                         role, pointer);
    return check_bounds(role, pointer, bytes, info.start, info.bytes);
}
