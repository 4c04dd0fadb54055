/* The shapes of the tiles in which a GPU scans, selects and sorts. Compiled as C and as device
 * code. A size is in bytes. */
#pragma once

#if !defined(__KILN_CPU__) && !defined(__KILN_IN_TILES)
#define __KILN_IN_TILES /* Tests define it on the CPU too. */
#endif

/* kiln_raise ends a thread, and other tiles would wait for that thread for ever. So a kernel that
 * may raise is launched twice: it runs the user's body in one stage, and does the rest in the next.
 */
#define __KILN_BOTH_STAGES 0
#define __KILN_BODY_STAGE 1
#define __KILN_LAST_STAGE 2

/* A thread has `rows` runs of `width` neighbouring items. */
#define __KILN_TILE_THREADS 256
#define __KILN_SCAN_ROWS(size) ((size) <= 8 ? 12 : (size) <= 16 ? 6 : (size) <= 64 ? 2 : 1)
#define __KILN_SCAN_WIDTH(size) ((size) < 8 ? 4 : (size) == 8 ? 2 : 1)
#define __KILN_SELECT_ROWS(size) ((size) <= 4 || (size) > 16 ? 32 : (size) <= 8 ? 16 : 8)
/* These take the larger of the key's size and the value's. */
#define __KILN_BY_KEY_ROWS(size) 2
#define __KILN_BY_KEY_WIDTH(size) ((size) <= 4 ? 12 : 6)

/* What a tile tells later ones: a flag with each 32 bits. It fills whole memory sectors, or writers
 * would wait behind their neighbours' readers. */
#define __KILN_NOTICE_BYTES(size) (((size) + 15) / 16 * 32)

/* The CPU's blocks have a multiple of this many items, and room for a total of `size` bytes. */
#define __KILN_LEAST_SHARE 16384
#define __KILN_TOTAL_BYTES(size) (((size) + 63) / 64 * 64)
