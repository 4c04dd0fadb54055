/* One block whose threads take turns. It has a fiber for each thread, or in vector code for each
 * gang. */
#pragma once

#include "runtime/cpu/launch.h"

typedef struct kiln_block kiln_block;

size_t kiln_block_bytes(const kiln_cpu_run *run);
/* Those from the start of its dynamic shared memory on. */
size_t kiln_block_bytes_past_shared(const kiln_cpu_run *run);

/* An index kernel's block is one unit of indices. If it returns NULL, the launch has failed. */
kiln_block *kiln_block_start(void *memory, kiln_cpu_run *run, uint64_t unit);

/* Lets each thread take a few turns. Returns about how many threads have not ended, and 0 only
 * if all have. */
unsigned kiln_block_advance(kiln_block *block);

/* Called by an observer, on the thread's fiber. It lets other warps run. The thread's own warp
 * keeps its order of turns. */
void kiln_cpu_pause(kiln_cpu_thread *self);

/* Describes a unit's first thread, and returns how many the unit has. */
unsigned kiln_thread_first(const kiln_cpu_run *run, uint64_t unit, kiln_cpu_thread *first);
/* Moves to the block's next thread. */
void kiln_thread_step(kiln_cpu_thread *thread, unsigned warp_size);
