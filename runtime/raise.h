/* The host's half of kiln_raise. */
#pragma once

#include "kernels/launch/kiln_gpu_abi.h"

#include <stddef.h>

enum { KILN_RAISE_TEXT_BYTES = 1536 };

/* Writes the message with its values filled in, and the thread's index. */
void kiln_raise_describe(const char *message, const __kiln_raise_facts *facts,
                         char out[KILN_RAISE_TEXT_BYTES]);
