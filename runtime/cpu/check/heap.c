/* A kernel's malloc gets a region of its own, so it is checked like any other allocation. */
#include "runtime/cpu/check/window.h"

static void *take(void *context, size_t bytes) {
    void *pointer;
    if (kiln_check_alloc(context, KILN_MEMORY_DEVICE, bytes, 1, &pointer)) return NULL;
    kiln_region_near(pointer)->is_heap = true;
    return pointer;
}

/* Another thread's access that is not ordered before the free may come after it on a GPU. */
static void look_for_rival(const kiln_region *region) {
    const kiln_shadow *shadow = &region->shadow;
    const kiln_record *end = kiln_shadow_cell(shadow, region->bytes) + shadow->depth;
    kiln_actor freer = kiln_running_actor(kiln_cpu_self()->rank, 0), rival;
    for (const kiln_record *r = shadow->records; r < end; r++) {
        if (r->kind >= KILN_RECORD_ATOMIC || kiln_is_plainly_before(*r, freer.thread) ||
            kiln_is_before(*r, freer.thread, &rival) || rival.op != freer.op)
            continue;
        kiln_bytes *text = kiln_report(&rival, "use after free", NULL);
        if (text) kiln_bytes_printf(text, "  is not ordered before another thread's free of ");
        if (text) kiln_describe_region(text, region);
        if (text) kiln_bytes_printf(text, "\n");
        kiln_finding_keep_for_log(text);
        return;
    }
}

/* If a kernel frees it, that kernel's windows and its last store may still lead to the bytes. */
static void give_back(void *context, void *pointer) {
    if (!((kiln_check_context *)context)->is_closing) {
        const kiln_watched_op *in = kiln_watched->in;
        kiln_check_settle_store();
        look_for_rival(kiln_region_near(pointer));
        for (size_t k = 0; k < in->op->program->sites->count; k++) in->windows[k].resumed_at = 0;
    }
    kiln_check_freed(context, pointer);
    kiln_check_free(context, KILN_MEMORY_DEVICE, pointer, 0);
}

const kiln_heap_source kiln_check_heap = {take, give_back};
