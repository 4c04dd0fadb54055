/* The quick way through the checker. Once an access has passed in full, its site knows the object
 * that it was aimed at. A later access of the same block then needs only a look at its bounds and
 * at the shadow, and takes the long way if anything there is in doubt. */
#pragma once

#include "runtime/cpu/check/order.h"

typedef struct kiln_window {
    kiln_region *region; /* where to look first for the site's next base */
    uint64_t resumed_at; /* of the block that it holds for */
    const void *base;
    const kiln_check_origin *origin;
    uintptr_t start, real, alignment_mask;
    size_t size, shadow_offset;
    const kiln_shadow *shadow;
    bool starts_written;
    kiln_record record; /* less the thread and the stamp */
} kiln_window;

/* Returns the address to use, or NULL, with nothing noted, if the access needs a full check. */
static inline void *kiln_window_pass(const kiln_window *w, unsigned thread, const void *address,
                                     size_t bytes) {
    const kiln_shadow *shadow = w->shadow;
    size_t offset = (uintptr_t)address - w->start, at = w->shadow_offset + offset;
    if (offset >= w->size || bytes > w->size - offset || (uintptr_t)address & w->alignment_mask ||
        (at | bytes) & ((1U << shadow->shift) - 1))
        return NULL;
    unsigned depth = shadow->depth;
    kiln_record mine = kiln_record_now(w->record, thread), *first = kiln_shadow_cell(shadow, at),
                *end = kiln_shadow_cell(shadow, at + bytes);
    bool reads = mine.kind == KILN_RECORD_READ;
    for (const kiln_record *cell = first; cell < end; cell += depth) {
        if (reads && !cell->bits && !(w->starts_written && depth > 1)) return NULL;
        for (unsigned k = 0; k < depth; k++)
            if (!(reads && cell[k].kind == KILN_RECORD_READ) &&
                !kiln_is_plainly_before(cell[k], thread))
                return NULL;
    }
    for (kiln_record *cell = first; cell < end; cell += depth) kiln_remember(cell, depth, mine);
    return (void *)(w->real + offset); // NOLINT(performance-no-int-to-ptr): the other mapping
}
