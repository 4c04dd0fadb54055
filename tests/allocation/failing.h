/* Makes one of libkiln's allocations fail, and counts those that it holds. */
#pragma once

#include <kiln/status.h>

/* The `number`th allocation from now fails, on whichever thread; 0 means none. */
KILN_API void failing_start(long number);

/* No more fail. Returns how many were tried since the start. */
KILN_API long failing_stop(void);

/* Blocks from the heap that the library has not freed. */
KILN_API long failing_live_blocks(void);

/* Writes the stack of the allocation that was made to fail to stderr, for addr2line. */
KILN_API void failing_print_place(void);
