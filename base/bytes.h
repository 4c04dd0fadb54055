/* A growing buffer, and the field encoding of worker messages and cache entries.
 *
 * Errors are sticky: write or read a whole message, then look at `failed` once. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. Once anything was added, a NUL follows `data`'s last byte. */
typedef struct kiln_bytes {
    char *data;
    size_t size, capacity;
    bool failed; /* ran out of memory */
} kiln_bytes;

/* Adds `size` bytes for the caller to fill; NULL if it cannot. */
char *kiln_bytes_grow(kiln_bytes *bytes, size_t size);
void kiln_bytes_add(kiln_bytes *bytes, const void *data, size_t size);
void kiln_bytes_printf(kiln_bytes *bytes, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Adds `#line LINE "FILE"` on a line of its own, for any file name. */
void kiln_bytes_line_directive(kiln_bytes *bytes, int line, const char *file);

/* Never NULL. */
const char *kiln_bytes_text(const kiln_bytes *bytes);
void kiln_bytes_free(kiln_bytes *bytes);

/* A number is 8 bytes in host order. A blob is its size, its bytes, and 1 to 8 NULs that pad it to
 * a multiple of 8. */
void kiln_put_number(kiln_bytes *bytes, uint64_t number);
void kiln_put_blob(kiln_bytes *bytes, const void *data, size_t size);
void kiln_put_string(kiln_bytes *bytes, const char *string); /* NULL is written as "" */

typedef struct kiln_reader {
    const char *next;
    size_t left;
    bool failed; /* ran past the end; from then on reads give 0 and "" */
} kiln_reader;

/* Blobs and strings point into the buffer being read. */
uint64_t kiln_get_number(kiln_reader *reader);
const char *kiln_get_blob(kiln_reader *reader, size_t *size);
const char *kiln_get_string(kiln_reader *reader);
