/* What the libFuzzer targets share. tools/fuzz runs them. */
#pragma once

#include "base/bytes.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* With a NUL after it, as every parser is given, and not a byte more, so that ASan sees overruns.
 */
static inline kiln_bytes exact_copy(const uint8_t *data, size_t size) {
    kiln_bytes copy = {.data = calloc(size + 1, 1), .size = size, .capacity = size + 1};
    if (!copy.data) abort();
    for (size_t i = 0; i < size; i++) copy.data[i] = (char)data[i];
    return copy;
}

static inline void require(bool condition) {
    if (!condition) abort();
}
