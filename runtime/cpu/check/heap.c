/* A kernel's malloc gets a region of its own, so it is checked like any other allocation. */
#include "runtime/cpu/check/window.h"

static void *take(void *context, size_t bytes) {
    void *pointer;
    if (kiln_check_alloc(context, KILN_MEMORY_DEVICE, bytes, 1, &pointer)) return NULL;
    kiln_region_near(pointer)->is_heap = true;
    return pointer;
}

/* If a kernel frees it, that kernel's windows and its last store may still lead to the bytes. */
static void give_back(void *context, void *pointer) {
    if (!((kiln_check_context *)context)->is_closing) {
        const kiln_watched_op *in = kiln_watched->in;
        kiln_check_settle_store();
        for (size_t k = 0; k < in->op->program->sites->count; k++) in->windows[k].resumed_at = 0;
    }
    kiln_check_freed(context, pointer);
    kiln_check_free(context, KILN_MEMORY_DEVICE, pointer, 0);
}

const kiln_heap_source kiln_check_heap = {take, give_back};
