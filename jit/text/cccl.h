/* NVIDIA's own headers of CUB, Thrust and libcu++, which together are CCCL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Changes a header in place as a compiler reads it, so that it agrees with Kiln's headers and needs
 * none of the host's. With `is_clang` it also takes Clang for NVRTC. Other files stay as they
 * are. */
void kiln_adapt_cccl(const char *path, char *text, size_t size, bool is_clang);
