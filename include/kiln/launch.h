/* Ranges, arguments and launches. Part of <kiln/kiln.h>. */
#ifndef KILN_LAUNCH_H
#define KILN_LAUNCH_H

#include <kiln/memory.h>
#include <kiln/program.h>

#ifdef __cplusplus
extern "C" {
#endif

/* What a launch runs over: either indices, from kiln_over, or a grid of blocks, from kiln_blocks. A
 * zero or negative size on any axis makes the launch do nothing.
 *
 * Any kernel accepts both. A KILN_FOR kernel that is given blocks runs over grid * block indices on
 * each axis. A CUDA kernel that is given indices runs exactly that many threads, in blocks whose
 * sizes divide the extents; its range must start at 0. */
typedef struct kiln_range {
    bool is_blocks;
    int64_t start[3], extent[3]; /* indices */
    int64_t grid[3], block[3];   /* blocks */
    size_t shared_bytes;         /* dynamic shared memory per block */
    const kiln_access *accesses; /* see kiln_accessing */
    bool is_cooperative;         /* see kiln_cooperative */
} kiln_range;

static inline kiln_range kiln_over3(int64_t nx, int64_t ny, int64_t nz) {
    kiln_range range = {false, {0, 0, 0}, {nx, ny, nz}, {0, 0, 0}, {0, 0, 0}, 0, NULL, false};
    return range;
}
static inline kiln_range kiln_over2(int64_t nx, int64_t ny) { return kiln_over3(nx, ny, 1); }
static inline kiln_range kiln_over(int64_t n) { return kiln_over3(n, 1, 1); }

/* The same number of indices, starting at (x, y, z). */
static inline kiln_range kiln_starting_at(kiln_range range, int64_t x, int64_t y, int64_t z) {
    range.start[0] = x;
    range.start[1] = y;
    range.start[2] = z;
    return range;
}

static inline kiln_range kiln_blocks3(int64_t gx, int64_t gy, int64_t gz, int64_t bx, int64_t by,
                                      int64_t bz) {
    kiln_range range = {true, {0, 0, 0}, {0, 0, 0}, {gx, gy, gz}, {bx, by, bz}, 0, NULL, false};
    return range;
}
static inline kiln_range kiln_blocks(int64_t grid, int64_t block) {
    return kiln_blocks3(grid, 1, 1, block, 1, 1);
}

/* Promises that the launch uses only the memory of its pointer parameters and of this list. An
 * out-of-order queue can then overlap other work with a kernel that reads pointers from structs or
 * from memory. */
static inline kiln_range kiln_accessing(kiln_range range, const kiln_access *accesses) {
    range.accesses = accesses;
    return range;
}

/* Runs all the blocks at once, so that the kernel may call cooperative_groups::this_grid().sync().
 * kiln_kernel_occupancy tells how many blocks there may be. */
static inline kiln_range kiln_cooperative(kiln_range range) {
    range.is_cooperative = true;
    return range;
}

/* One argument of a launch. Make it with KILN_ARG(value). It holds a copy of a number, a pointer or
 * a struct of up to 64 bytes. For a larger struct it holds only a pointer, and is valid until the
 * end of the enclosing scope. */
typedef struct kiln_arg {
    kiln_kind kind, pointee_kind;
    size_t size, pointee_size;
    const void *large;
    unsigned char bytes[64];
} kiln_arg;

/* Queues the kernel. Numbers convert to the parameters' types as in a C call; any other mismatch
 * is an error. The arguments, at most 32,764 bytes in all, are copied before the call returns. */
KILN_API kiln_status kiln_launch(kiln_queue *queue, kiln_kernel *kernel, kiln_range range,
                                 const kiln_arg *args, size_t count);

/* Makes some numeric parameters constants, whose values are compiled into variants of the kernel.
 * Give their names, as in {"radius", NULL}, or their positions from 1, as in "3". The first launch
 * builds a variant for its values. Other values get one when they come a second time, up to
 * KILN_MAX_VARIANTS. A launch with no variant runs the kernel's general build, as does every launch
 * of a kernel that uses a device variable which kernels write. See docs/tuning.md. */
KILN_API kiln_status kiln_kernel_specialize(kiln_kernel *kernel, const char *const *names);

enum { KILN_MAX_VARIANTS = 16 };

typedef struct kiln_variants {
    size_t count;       /* the variants for constants that are loaded so far */
    const char *reason; /* why a launch ran without one, else ""; borrowed from the program */
} kiln_variants;

KILN_API kiln_variants kiln_kernel_variants(kiln_kernel *kernel);

/* What the kernel's general build needs. */
typedef struct kiln_resources {
    int registers;             /* for each thread; 0 on the CPU */
    size_t private_bytes;      /* for each thread: its arrays and spills in memory */
    size_t shared_bytes;       /* for each block: its static shared memory */
    int64_t max_block_threads; /* as its registers and its __launch_bounds__ allow */
} kiln_resources;

KILN_API kiln_status kiln_kernel_resources(const kiln_kernel *kernel, kiln_resources *out);

typedef struct kiln_occupancy {
    int blocks_per_unit; /* how many one compute unit runs at once */
    int64_t blocks;      /* the grid that fills the device */
    /* The most that a cooperative launch may have. On a GPU it is `blocks`. The CPU takes as many
     * as the largest GPUs do, but is fastest with `blocks`. */
    int64_t max_cooperative_blocks;
} kiln_occupancy;

/* For blocks of that many threads, with that much dynamic shared memory. It fails if the kernel
 * cannot have such a block. */
KILN_API kiln_status kiln_kernel_occupancy(const kiln_kernel *kernel, int64_t block_threads,
                                           size_t shared_bytes, kiln_occupancy *out);

typedef struct kiln_executor {
    const char *name; /* "vector", "loop" or "reference" on the CPU, "device" on a GPU */
    /* Why a slower executor was chosen, or which other way has been faster than the usual one.
     * Otherwise it is "". It is borrowed from the program. */
    const char *reason;
} kiln_executor;

/* Tells which executor would run the kernel over this range (docs/cpu.md). It may compile. */
KILN_API kiln_status kiln_kernel_executor(kiln_kernel *kernel, kiln_range range,
                                          kiln_executor *out);

#ifdef __cplusplus
}
#endif

#endif
