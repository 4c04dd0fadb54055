/* The records lie apart from the bytes, so that a kernel's bad free cannot harm the host's heap. */
#include "runtime/cpu/launch.h"

#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    DEFAULT_BYTES = 8 << 20, /* as CUDA's */
    GRAIN = 16,
    MARGIN = 64, /* a GPU forgives a small overrun */
};

typedef struct piece {
    void *pointer;
    size_t cost;
} piece;

static void *take_from_host(void *context, size_t bytes) {
    (void)context;
    return malloc(bytes + MARGIN);
}

static void give_to_host(void *context, void *pointer) {
    (void)context;
    free(pointer);
}

static kiln_cpu_heap *heap_of(void *context) { return &((kiln_cpu_context *)context)->heap; }

void kiln_cpu_heap_open(void *context, const kiln_heap_source *source) {
    static const kiln_heap_source host = {take_from_host, give_to_host};
    *heap_of(context) = (kiln_cpu_heap){.source = source ? source : &host,
                                        .limit = DEFAULT_BYTES,
                                        .lock = KILN_SPINNING_LOCK(KILN_LOCK_LAST)};
}

kiln_status kiln_cpu_heap_size(void *context, size_t bytes) {
    heap_of(context)->limit = MIN(bytes, (size_t)1 << 48); /* so that no sum overflows */
    return KILN_OK;
}

static int by_address(const void *left, const void *right) {
    uintptr_t a = (uintptr_t)((const piece *)left)->pointer;
    uintptr_t b = (uintptr_t)((const piece *)right)->pointer;
    return (a > b) - (a < b);
}

static bool reserve(kiln_cpu_heap *heap, size_t cost) {
    for (size_t used = heap->used; cost <= heap->limit - used;)
        if (atomic_compare_exchange_weak(&heap->used, &used, used + cost)) return true;
    return false;
}

void *kiln_cpu_heap_take(uint64_t bytes) {
    void *context = kiln_cpu_current_run()->function->program->context;
    kiln_cpu_heap *heap = heap_of(context);
    size_t cost = roundup(MAX(bytes, 1), GRAIN);
    if (bytes > heap->limit || !reserve(heap, cost)) return NULL;
    piece *added = malloc(sizeof *added);
    void *pointer = added ? heap->source->take(context, MAX(bytes, 1)) : NULL;
    if (pointer) {
        *added = (piece){pointer, cost};
        kiln_lock_take(&heap->lock);
        bool is_listed = tsearch(added, &heap->pieces, by_address);
        kiln_lock_release(&heap->lock);
        if (is_listed) return pointer; // NOLINT(clang-analyzer-unix.Malloc): the tree has it
        heap->source->give_back(context, pointer);
    }
    free(added);
    heap->used -= cost;
    kiln_cpu_out_of_memory();
    return NULL;
}

static bool give_back(void *context, void *pointer) {
    kiln_cpu_heap *heap = heap_of(context);
    kiln_lock_take(&heap->lock);
    piece **node = (piece **)tfind(&(piece){.pointer = pointer}, &heap->pieces, by_address);
    piece *found = node ? *node : NULL;
    if (found) tdelete(found, &heap->pieces, by_address);
    kiln_lock_release(&heap->lock);
    if (!found) return false;
    heap->source->give_back(context, pointer);
    heap->used -= found->cost;
    free(found);
    return true;
}

uint32_t kiln_cpu_heap_give_back(void *pointer) {
    return give_back(kiln_cpu_current_run()->function->program->context, pointer);
}

void kiln_cpu_heap_close(void *context) {
    const kiln_cpu_heap *heap = heap_of(context);
    while (heap->pieces) give_back(context, (*(piece **)heap->pieces)->pointer);
}
