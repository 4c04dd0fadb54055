/* Which of a launch's pointers can be compiled as `restrict`. */
#pragma once

#include "runtime/module.h"

/* A bit for each pointer parameter whose memory, in this launch, nothing else in the kernel
 * writes, or reads if the parameter writes it. */
uint64_t kiln_unaliased_parameters(const kiln_kernel *kernel, const void *arguments);
