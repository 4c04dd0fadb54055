/* The fake libamdhip64.so.6: the fake CUDA driver under HIP's names. It runs no kernel, but aborts
 * on a code object for another GPU, and on a launch whose arguments are not laid out as the code
 * object says.
 *
 * FAKE_HIP_TARGET names its GPU. FAKE_HIP_LOG names a file that gets each launched kernel. */
#pragma once

#include <stddef.h>

enum { FAKE_HIP_MAX_ARGUMENTS = 80 };

typedef struct fake_hip_kernel {
    const unsigned char *image;
    char name[256];
    size_t wave_size, count; /* the hidden arguments that HIP adds are left out */
    struct {
        size_t offset, size;
    } arguments[FAKE_HIP_MAX_ARGUMENTS];
} fake_hip_kernel;

/* Exported as `fake_hip`. */
typedef struct fake_hip_state {
    int device; /* the current one */
    fake_hip_kernel launched;
} fake_hip_state;
