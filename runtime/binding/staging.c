/* Launches with arrays in the host's ordinary memory, which most devices cannot reach. */
#include "base/error.h"
#include "runtime/binding/internal.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

/* An argument's array. Arrays that share memory form a group, and the group has one copy on the
 * device. So a kernel that is given one array twice sees its own writes. */
typedef struct stage {
    const kiln_slice *slice; /* NULL unless the argument is an ordinary array */
    struct stage *leader;
    size_t alignment; /* that its parameter may need */
    /* Of a leader: */
    char *low, *high; /* the group's memory */
    bool needs_copy;
    struct stage *strictest; /* the member with the largest alignment */
    char *copy;
} stage;

kiln_status kiln_slice_is_ordinary(kiln_context *context, const kiln_slice *slice,
                                   bool *is_ordinary) {
    kiln_pointer_info info;
    kiln_status status = kiln_pointer_describe(context, slice->data, &info);
    if (!status) *is_ordinary = info.origin == KILN_POINTER_ORDINARY;
    return status;
}

/* A constant may be passed for a parameter that lacks a `const`, and it may lie in a read-only
 * page. */
static bool is_writable(void *pointer) {
    struct iovec byte = {pointer, 1};
    return process_vm_readv(getpid(), &byte, 1, &byte, 1, 0) == 1 || errno != EFAULT;
}

/* That takes longer than a small launch on the CPU, so the thread remembers its last answers. */
static bool was_writable(void *pointer) {
    enum { KEPT = 16 };
    static _Thread_local struct {
        const void *pointers[KEPT];
        unsigned next;
    } seen;
    for (int i = 0; i < KEPT; i++)
        if (seen.pointers[i] == pointer) return true;
    if (!is_writable(pointer)) return false;
    seen.pointers[seen.next++ % KEPT] = pointer;
    return true;
}

/* Whether the kernel can use the array where it is. */
static bool is_in_reach(const kiln_kernel *kernel, size_t index, const stage *s,
                        bool may_be_constant) {
    return kernel->context->backend->capabilities & KILN_REACHES_ALL_MEMORY &&
           kiln_slice_is_contiguous(s->slice) && !((uintptr_t)s->low & (s->alignment - 1)) &&
           (!may_be_constant || !kiln_may_write_through(kernel->signature, index) ||
            was_writable(s->low));
}

static kiln_status find_arrays(const kiln_kernel *kernel, const kiln_slice *slices, stage *stages,
                               bool may_be_constant) {
    for (size_t i = 0; i < kernel->signature->param_count; i++) {
        const kiln_slice *slice = &slices[i];
        size_t bytes = kiln_slice_count(slice) * slice->item_size;
        /* A strict launch may pass a small array as a struct's value. */
        if (kernel->signature->params[i].kind != KILN_KIND_POINTER) continue;
        bool is_ordinary = false;
        kiln_status status = slice->rank && bytes
                                 ? kiln_slice_is_ordinary(kernel->context, slice, &is_ordinary)
                                 : KILN_OK;
        if (status) return status;
        /* A host array may lie in memory that Kiln or the driver knows, and is then not copied. */
        if (!is_ordinary && slice->rank && bytes && kiln_slice_is_misaligned(kernel, i, slice))
            return kiln_slice_refuse_alignment(kernel, i);
        if (!is_ordinary) continue;
        stage *s = &stages[i];
        *s = (stage){.slice = slice,
                     .leader = s,
                     .alignment = kiln_pointee_alignment(kernel, i),
                     .low = slice->data,
                     .high = (char *)slice->data + bytes,
                     .strictest = s};
        s->needs_copy = !is_in_reach(kernel, i, s, may_be_constant);
        /* A void pointer gets the largest alignment where it can, but asks for none. */
        if (!kernel->signature->params[i].pointee_size) s->alignment = 1;
    }
    return KILN_OK;
}

/* Sections with gaps may interleave without sharing an item, so only equal ones count. */
static bool share_memory(const kiln_slice *a, const kiln_slice *b) {
    if (kiln_slice_is_contiguous(a) && kiln_slice_is_contiguous(b))
        return kiln_slices_may_overlap(a, b);
    return a->data == b->data && a->item_size == b->item_size && a->rank == b->rank &&
           memcmp(a->axes, b->axes, (size_t)a->rank * sizeof *a->axes) == 0;
}

static void merge(stage *stages, size_t count, stage *kept, const stage *other) {
    kept->low = MIN(kept->low, other->low);
    kept->high = MAX(kept->high, other->high);
    kept->needs_copy |= other->needs_copy;
    if (other->strictest->alignment > kept->strictest->alignment)
        kept->strictest = other->strictest;
    for (size_t i = 0; i < count; i++)
        if (stages[i].leader == other) stages[i].leader = kept;
}

static void group(stage *stages, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; stages[i].slice && k < i; k++)
            if (stages[k].slice && share_memory(stages[i].slice, stages[k].slice))
                merge(stages, count, stages[k].leader, stages[i].leader);
}

static bool is_copied(const stage *s) { return s->slice && s->leader->needs_copy; }

/* Where an address of the group's memory is in its copy. The copy starts with as much padding as
 * aligns the strictest member. If any padding aligns them all, that one does. */
static size_t offset_of(const stage *leader, const void *address) {
    const stage *strictest = leader->strictest;
    size_t padding = (size_t)(leader->low - (char *)strictest->slice->data) % strictest->alignment;
    return padding + (size_t)((const char *)address - leader->low);
}

static kiln_slice copy_of(const stage *s) {
    return kiln_slice_packed_at(s->slice, s->leader->copy + offset_of(s->leader, s->slice->data));
}

static kiln_status check_alignments(const kiln_kernel *kernel, const stage *stages) {
    for (size_t i = 0; i < kernel->signature->param_count; i++) {
        const stage *s = &stages[i];
        if (!is_copied(s) || offset_of(s->leader, s->slice->data) % s->alignment == 0) continue;
        char reason[160];
        snprintf(reason, sizeof reason,
                 "the array shares memory with argument %td, and the two cannot both be aligned; "
                 "pass a copy of one",
                 s->leader->strictest - stages + 1);
        return kiln_argument_refuse_because(kernel, i, reason);
    }
    return KILN_OK;
}

/* `argument` is where the packed pointer lies. */
static kiln_status copy_in(kiln_queue *queue, const stage *s, unsigned char *argument) {
    stage *leader = s->leader;
    kiln_status status = leader->copy
                             ? KILN_OK
                             : kiln_alloc(queue, KILN_MEMORY_DEVICE,
                                          offset_of(leader, leader->high), (void **)&leader->copy);
    if (status) return status;
    kiln_slice copy = copy_of(s);
    memcpy(argument, (const void *)&copy.data, sizeof copy.data);
    return kiln_copy_slice(queue, &copy, s->slice);
}

static kiln_status copy_back(kiln_queue *queue, const stage *s) {
    if (!is_writable(s->slice->data)) return KILN_OK;
    kiln_slice copy = copy_of(s);
    kiln_status status = kiln_copy_slice(queue, s->slice, &copy);
    /* The checker reports a copy's failure at the next wait. */
    return status ? status : kiln_queue_wait(queue);
}

static kiln_status run(kiln_queue *queue, const kiln_kernel *kernel, const kiln_range *range,
                       stage *stages, kiln_arguments *arguments) {
    size_t count = kernel->signature->param_count;
    kiln_status status = KILN_OK;
    for (size_t i = 0; !status && i < count; i++)
        if (is_copied(&stages[i]))
            status = copy_in(queue, &stages[i], arguments->bytes + kernel->offsets[i]);
    if (!status) status = kiln_launch_packed(queue, kernel, range, arguments);
    kiln_first_error first = {0};
    kiln_keep_first_error(&first, status);
    if (!status) kiln_keep_first_error(&first, kiln_queue_wait(queue));
    /* Even after a kernel's error, so that every device leaves what the CPU does. */
    for (size_t i = 0; !status && i < count; i++)
        if (is_copied(&stages[i]) && kiln_may_write_through(kernel->signature, i))
            kiln_keep_first_error(&first, copy_back(queue, &stages[i]));
    for (size_t i = 0; i < count; i++)
        kiln_keep_first_error(&first, kiln_free(queue, stages[i].copy));
    return kiln_restore_first_error(&first);
}

kiln_status kiln_launch_staged(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_slice *slices,
                               kiln_arguments *arguments, bool may_be_constant) {
    /* In a forked child, the lock may be held for ever. */
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    if (queue->recording)
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "kernel \"%s\": in a graph, every array must be in memory that Kiln "
                         "allocated or registered",
                         kernel->name);
    size_t count = kernel->signature->param_count;
    stage *stages = calloc(count, sizeof *stages);
    if (!stages) return kiln_out_of_memory();
    status = find_arrays(kernel, slices, stages, may_be_constant);
    if (!status) group(stages, count);
    if (!status) status = check_alignments(kernel, stages);
    if (!status) {
        kiln_lock_take(&queue->turn);
        status = run(queue, kernel, range, stages, arguments);
        kiln_lock_release(&queue->turn);
    }
    free(stages);
    return status;
}

kiln_status kiln_queue_wait_in_turn(kiln_queue *queue) {
    if (!queue) return kiln_null(queue);
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    kiln_lock_take(&queue->turn);
    status = kiln_queue_wait(queue);
    kiln_lock_release(&queue->turn);
    return status;
}
