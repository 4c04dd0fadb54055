/* Random kernels that are free of races, so that every executor must give the same words. */
#pragma once

#include <kiln/kiln.h>

enum { INPUT_WORDS = 1 << 14, COUNTER_WORDS = 16, WORDS_PER_THREAD = 12 };

/* `run(unsigned *out, const unsigned *in, unsigned n)`, where `n` is small. `out` starts as zeros.
 */
typedef struct random_kernel {
    char *text; /* the caller frees it */
    kiln_range range;
    size_t output_words;
} random_kernel;

random_kernel random_kernel_from(uint64_t seed);
