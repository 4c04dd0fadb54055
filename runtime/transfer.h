/* A copy or a fill, in one or two dimensions. */
#pragma once

#include <kiln/kiln.h>

enum { KILN_MAX_PATTERN_BYTES = 64 };

/* `rows` runs of `width` bytes. Neither is 0, and rows that touch have been joined into one. */
typedef struct kiln_transfer {
    char *to;
    const char *from; /* NULL for a fill */
    size_t width, rows, to_pitch, from_pitch;
    bool is_pinned;       /* every end is pinned host memory */
    size_t pattern_bytes; /* divides `width`, and is the pattern's shortest period */
    unsigned char pattern[KILN_MAX_PATTERN_BYTES];
} kiln_transfer;

static inline size_t kiln_transfer_bytes(const kiln_transfer *transfer) {
    return transfer->width * transfer->rows;
}

/* Does a part on this thread. `first` and `count` are bytes of the rows laid end to end. */
void kiln_transfer_on_host(const kiln_transfer *transfer, size_t first, size_t count);
