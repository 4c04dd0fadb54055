/* Launches with arrays in the host's ordinary memory, which most devices cannot reach. */
#include "base/error.h"
#include "runtime/binding/internal.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/uio.h>
#include <unistd.h>

enum { LARGEST_ALIGNMENT = 32 }; /* of CUDA's vector types */

/* An argument's array. Arrays that share memory form a group, and the group has one copy on the
 * device. So a kernel that is given one array twice sees its own writes. */
typedef struct stage {
    const kiln_slice *slice; /* NULL unless the argument is an ordinary array */
    struct stage *leader;
    /* Of a leader: */
    char *low, *high; /* the group's memory */
    bool needs_copy;
    char *copy;
} stage;

kiln_status kiln_slice_is_ordinary(kiln_context *context, const kiln_slice *slice,
                                   bool *is_ordinary) {
    kiln_pointer_info info;
    kiln_status status = kiln_pointer_describe(context, slice->data, &info);
    if (!status) *is_ordinary = info.origin == KILN_POINTER_ORDINARY;
    return status;
}

/* Whether the kernel can use the array where it is. */
static bool is_in_reach(const kiln_kernel *kernel, size_t index, const kiln_slice *slice) {
    size_t size = kernel->signature->params[index].pointee_size | LARGEST_ALIGNMENT;
    return kernel->context->backend->capabilities & KILN_REACHES_ALL_MEMORY &&
           kiln_slice_is_contiguous(slice) && (uintptr_t)slice->data % (size & -size) == 0;
}

static kiln_status find_arrays(const kiln_kernel *kernel, const kiln_slice *slices, stage *stages) {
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
        if (is_ordinary)
            stages[i] = (stage){slice,
                                &stages[i],
                                slice->data,
                                (char *)slice->data + bytes,
                                !is_in_reach(kernel, i, slice),
                                NULL};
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

static kiln_slice copy_of(const stage *s) {
    return kiln_slice_packed_at(s->slice,
                                s->leader->copy + ((char *)s->slice->data - s->leader->low));
}

/* `argument` is where the packed pointer lies. */
static kiln_status copy_in(kiln_queue *queue, const stage *s, unsigned char *argument) {
    stage *leader = s->leader;
    kiln_status status =
        leader->copy ? KILN_OK
                     : kiln_alloc(queue, KILN_MEMORY_DEVICE, (size_t)(leader->high - leader->low),
                                  (void **)&leader->copy);
    if (status) return status;
    kiln_slice copy = copy_of(s);
    memcpy(argument, (const void *)&copy.data, sizeof copy.data);
    return kiln_copy_slice(queue, &copy, s->slice);
}

/* A constant may be passed for a parameter that lacks a `const`, and it may lie in a read-only
 * page. */
static bool is_writable(void *pointer) {
    struct iovec byte = {pointer, 1};
    return process_vm_readv(getpid(), &byte, 1, &byte, 1, 0) == 1 || errno != EFAULT;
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
                               kiln_arguments *arguments) {
    if (queue->recording)
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "kernel \"%s\": in a graph, every array must be in memory that Kiln "
                         "allocated or registered",
                         kernel->name);
    size_t count = kernel->signature->param_count;
    stage *stages = calloc(count, sizeof *stages);
    if (!stages) return kiln_out_of_memory();
    kiln_status status = find_arrays(kernel, slices, stages);
    if (!status) group(stages, count);
    if (!status) status = run(queue, kernel, range, stages, arguments);
    free(stages);
    return status;
}
