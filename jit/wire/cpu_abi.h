/* The contract between compiled CPU kernels and runtime/cpu.
 *
 * A binary is an ELF shared object with no initialisers. A program's general binary exports its
 * device variables, a kiln_cpu_module, and a kiln_cpu_vector_code for each kernel. A variant
 * exports one kernel's vector code, and imports the variables. Both import functions of libc, libm,
 * libgcc_s and libmvec, and the calls at the end of this file. A weak import may be missing. */
#pragma once

#include <stdint.h>

#define KILN_CPU_ABI_VERSION 4
#define KILN_CPU_MODULE_SYMBOL "kiln_cpu_module"
#define KILN_CPU_VECTOR_SYMBOL "kiln_cpu_vector_codes"

/* target.c describes these. */
#define KILN_CPU_X86_LEVELS "x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"
#define KILN_CPU_ARM_LEVELS "aarch64", "aarch64-v8.2"

/* A target is a level, and at most one of these suffixes. A target with a suffix gets no vector
 * code. */
#define KILN_CPU_CHECK_SUFFIX "+check"
#define KILN_CPU_DEBUG_SUFFIX "+debug"

enum {
    KILN_CPU_MAX_BLOCK_THREADS = 1024,
    KILN_CPU_MAX_STATIC_SHARED = 48 << 10,
    KILN_CPU_MAX_PRIVATE = 512 << 10,
    KILN_CPU_NAMED_BARRIERS = 48, /* in a block */
    KILN_CPU_MAX_ROWS = 8,        /* of a gang */
    KILN_CPU_MAX_FOLDED = 1 << 30,
    /* The smallest page size, for spreading data over caches; never use it for mprotect. */
    KILN_CPU_PAGE = 4096,
    KILN_CPU_ALIGNMENT = 256, /* of allocations, dynamic shared memory and the frames */
    KILN_CPU_ARGUMENT_ALIGNMENT = 128,
};

/* How a block's threads map onto the lanes of a gang, the threads that vector code runs at once. */
typedef enum {
    KILN_CPU_GANG_WIDE,   /* part of a row of the block; blockDim.x is a multiple of the width */
    KILN_CPU_GANG_RAGGED, /* part of a row, of any length; masks cover the rest */
    KILN_CPU_GANG_ROWS,   /* several whole rows, each `columns` long */
    KILN_CPU_GANG_FLAT,   /* consecutive threads of a block of any shape */
} kiln_cpu_gang_kind;

/* What else may set a variant's code apart. The last two are for index kernels. */
enum {
    KILN_CPU_NO_GATHERS = 1 << 0, /* it loads scattered values one by one */
    KILN_CPU_NO_SKIPS = 1 << 1, /* it runs a branch of plain arithmetic even if no lane takes it */
    KILN_CPU_PAST_CACHES = 1 << 2, /* it writes whole lines of its outputs straight to memory */
    /* The entry's y counts rows of `row_length` indices, and it runs each row whole. The indices
     * must lie in [0, KILN_CPU_MAX_FOLDED), and the kernel's y index is 0. A kernel that has
     * blocks must be KILN_CPU_RESHAPEABLE, and its launch one row of grid[0] single threads. */
    KILN_CPU_FOLDED = 1 << 3,
    KILN_CPU_ALONG_Y = 1 << 4, /* the entry's x is the kernel's y, and the other way round */
    KILN_CPU_ALONG_Z = 1 << 5, /* likewise */
};

/* The format of a request's `variant`, whose source is then a module's bitcode. The fields are the
 * kernel's index in that module, the kiln_cpu_gang_kind, a gang's columns and rows, and the options
 * above. A gang of one thread is a plain loop. */
#define KILN_CPU_VARIANT_FORMAT "kernel=%u kind=%u columns=%u rows=%u options=%u"

typedef struct {
    uint32_t thread[3]; /* of lane 0; in a flat gang thread[0] is its rank in the block */
    uint32_t block;     /* added to blockIdx.x, where blocks are fused */
    uint64_t mask;      /* the lanes that exist */
} kiln_cpu_gang;

typedef struct {
    uint32_t grid[3], block[3];
    uint32_t gang_count;   /* in one block */
    uint32_t fused_blocks; /* how many blocks `gangs` covers */
    const kiln_cpu_gang *gangs;
} kiln_cpu_launch;

/* Runs blocks, or indices, [x, x + nx) by [y, y + ny) in plane z. Static shared memory lies below
 * `shared` and dynamic shared memory above it. `frames` has frame_bytes for each gang. */
typedef void kiln_cpu_vector_entry(const void *args, const kiln_cpu_launch *launch, void *shared,
                                   void *frames, int64_t x, int64_t nx, int64_t y, int64_t ny,
                                   int64_t z);

/* The state of one thread of the reference executor. */
typedef struct {
    uint32_t thread[3], block[3], block_dim[3], grid_dim[3], lane, rank;
    uint32_t site; /* of its latest yield or warp function; it rises along the code */
    int64_t index[3];
    void *shared;
    const char *stack_limit, *stack_top;
    /* Under the checker, as many bytes again follow the top, for the stack's masks. */
    uint64_t stack_bytes;
} kiln_cpu_thread;

typedef void kiln_cpu_thread_entry(const void *args, kiln_cpu_thread *self);

enum {
    KILN_CPU_INDEXED = 1 << 0,    /* an index kernel */
    KILN_CPU_SUSPENDS = 1 << 1,   /* its threads wait or yield, so each needs a fiber */
    KILN_CPU_WARP_AWARE = 1 << 2, /* it can tell which threads share a warp */
    KILN_CPU_MAY_WAIT = 1 << 3,   /* it may spin until another thread writes */
    KILN_CPU_BOUNDED = 1 << 4,    /* it has no loop and no recursion */
    KILN_CPU_HAS_CALLS = 1 << 5,  /* its stack depth is not known */
    /* Its threads are independent, and it uses the x axis only as blockIdx.x * blockDim.x +
     * threadIdx.x and blockDim.x * gridDim.x. So it gives the same result with blocks of any width
     * that divides the total. */
    KILN_CPU_RESHAPEABLE = 1 << 6,
};

typedef struct {
    kiln_cpu_thread_entry *entry;
    uint64_t flags;
    uint64_t declared_shared_bytes, static_shared_bytes; /* without padding, and with it */
    uint64_t private_bytes, max_block_threads;
    const char *symbol;
} kiln_cpu_kernel;

enum {
    /* Its results may depend on the order of its threads, so it has only one way to run. */
    KILN_CPU_SHOWS_ORDER = 1 << 0,
    KILN_CPU_LOOPS = 1 << 1,
    KILN_CPU_DIVERGES = 1 << 2, /* a gang's lanes may part inside a loop */
    KILN_CPU_STRIDES = 1 << 3,  /* it uses an array of short records */
    KILN_CPU_GATHERS = 1 << 4,
    KILN_CPU_SCATTERS = 1 << 5,
    KILN_CPU_DOUBLES = 1 << 6,
    KILN_CPU_SPLITS_WARPS = 1 << 7, /* even if it is aware of warps, a gang may be part of one */
    KILN_CPU_SKIPS = 1 << 8,        /* KILN_CPU_NO_SKIPS would change one of its loops */
    KILN_CPU_FILLS = 1 << 9,        /* KILN_CPU_PAST_CACHES would change one of its stores */
    /* It calls kiln_cpu_wait, so each call of its entry must run one gang, on a fiber. */
    KILN_CPU_TAKES_TURNS = 1 << 15,
};

/* What a kernel does, as its gangs see it. */
typedef struct {
    uint64_t flags;
    uint64_t size, work; /* a thread's instructions: in its code, and a guess at those it runs */
    uint64_t bytes;      /* of contiguous arrays, that a thread surely adds to the working set */
    uint64_t row_length; /* a constant by which it divides its x index, or 0 */
    uint64_t best_axis;  /* of an index kernel: the one along which most accesses are contiguous */
} kiln_cpu_traits;

typedef struct {
    kiln_cpu_vector_entry *entry; /* NULL if the kernel cannot be vectorised, */
    const char *refusal;          /* and then this says why */
    uint64_t width, static_shared_bytes, frame_bytes;
    uint64_t fuses_blocks; /* whether it gains from the gangs of several blocks at once */
    kiln_cpu_traits traits;
} kiln_cpu_vector_code;

typedef struct {
    uint64_t version, warp_size, kernel_count;
    const kiln_cpu_kernel *kernels;
    uint64_t bitcode_bytes;
    const void *bitcode; /* what variants are built from */
    const char *target;
} kiln_cpu_module;

typedef enum {
    KILN_CPU_WARP_SYNC,
    KILN_CPU_WARP_BALLOT,
    KILN_CPU_WARP_SHUFFLE,
    KILN_CPU_WARP_ACTIVE,
} kiln_cpu_warp_call;

/* For both executors. The arguments of a raise are those of a __kiln_raise_facts. */
void kiln_cpu_raise(int64_t x, int64_t y, int64_t z, const char *message, uint32_t kinds,
                    uint64_t v0, uint64_t v1, uint64_t v2, uint64_t v3, uint64_t v4, uint64_t v5,
                    uint64_t v6, uint64_t v7);
int kiln_cpu_printf(const char *format, const void *values);
uint64_t kiln_cpu_clock(void); /* in nanoseconds */
/* A kernel's malloc and free. The second returns 0 for a pointer that is not the heap's. */
void *kiln_cpu_heap_take(uint64_t bytes);
uint32_t kiln_cpu_heap_give_back(void *pointer);
uint32_t kiln_cpu_is_cooperative(void);
/* On a fiber of a cooperative launch: makes the block's next barrier wait for the whole grid. */
void kiln_cpu_join_grid(void);
/* 1 for an address in the block's shared memory, whose dynamic part starts at `shared`; 2 for one
 * in private memory; and otherwise 0. */
uint32_t kiln_cpu_space(uintptr_t address, uintptr_t shared);
uint32_t kiln_cpu_dynamic_shared_bytes(void);

/* For the vector executor: atomically adds up to 64 values to as many items at `address`, at some
 * time before the launch ends. Where a value is 0, or -0.0, the memory is not touched. */
typedef enum {
    KILN_CPU_SUM_32,
    KILN_CPU_SUM_64,
    KILN_CPU_SUM_FLOAT,
    KILN_CPU_SUM_DOUBLE
} kiln_cpu_sum;
void kiln_cpu_add_later(void *address, const void *values, uint32_t kind, uint32_t count);

/* For gangs that take turns. Lets the other gangs run: at a barrier if `iterations` is 0, and
 * otherwise in a loop that has come round so often, and calls this after every `turn` iterations.
 * `held` are the lanes that have work to do, and wait for the `active` ones. Returns the lanes to
 * go on with, or all ones if the gang is whole. */
uint64_t kiln_cpu_wait(uint64_t iterations, uint64_t turn, uint64_t active, uint64_t held);

/* For the reference executor, and for a lane that has been split from its gang. */
kiln_cpu_thread *kiln_cpu_self(void);
/* The thread's index, or its place in the grid. */
int64_t kiln_cpu_index(const kiln_cpu_thread *self, uint32_t axis);
void kiln_cpu_barrier(kiln_cpu_thread *self);
/* One lane of each warp calls it. If it waits, it returns the sum of the warps' `votes`. */
uint32_t kiln_cpu_named_barrier(uint32_t id, uint32_t threads, uint32_t waits, uint32_t votes);
/* Lets other threads run. It is called before a fence, which has no address, or an access that
 * another thread may see or wait for. */
void kiln_cpu_yield(kiln_cpu_thread *self, const void *address, uint32_t is_store);
uint64_t kiln_cpu_warp(kiln_cpu_thread *self, uint32_t call, uint64_t mask, uint32_t value,
                       uint32_t from_lane);
/* Raises `message` and ends the thread. */
void kiln_cpu_stop(kiln_cpu_thread *self, const char *message);
