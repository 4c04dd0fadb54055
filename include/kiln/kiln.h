/* Kiln: GPU kernels inside plain C, compiled when the program runs.
 *
 * Every call is safe from any thread. A call that can fail returns a kiln_status and writes its
 * `out` parameter only on success. In an options struct zero means the default, and a NULL pointer
 * to one means all defaults. Lists of strings end with NULL. Release calls accept NULL and may come
 * in any order: children and queued work keep alive what they need. */
#ifndef KILN_KILN_H
#define KILN_KILN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KILN_VERSION "0.1.0"
#define KILN_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Errors ---- */

#define KILN_STATUSES(X)                                                                           \
    X(KILN_OK)             /* success, and the only status that is 0 */                            \
    X(KILN_ERROR_ARGUMENT) /* the caller's mistake, a malformed KILN_* setting included */         \
    X(KILN_ERROR_DEVICE)   /* no such device, or its driver failed */                              \
    X(KILN_ERROR_MEMORY)   /* out of host or device memory */                                      \
    X(KILN_ERROR_COMPILE)  /* the kernel is wrong, or its compiler is missing or broke a limit */  \
    X(KILN_ERROR_KERNEL)   /* a running kernel raised an error or faulted */                       \
    X(KILN_ERROR_FILE)     /* a named file cannot be read or written */

#define KILN_ENUMERATOR_(name) name,
typedef enum kiln_status { KILN_STATUSES(KILN_ENUMERATOR_) } kiln_status;

/* The enumerator as text, such as "KILN_ERROR_COMPILE". */
KILN_API const char *kiln_status_name(kiln_status status);

/* This thread's last failure, whole, compiler log included; "" before the first. The text stays
 * valid until the thread's next failure. */
KILN_API const char *kiln_last_error(void);

/* Warnings go to stderr until this replaces the callback for the whole process. NULL restores the
 * default. The callback may run on any thread and must not call Kiln. */
typedef void kiln_log_callback(const char *message, void *user);
KILN_API void kiln_set_log_callback(kiln_log_callback *callback, void *user);

/* ---- Devices ---- */

typedef struct kiln_device kiln_device; /* borrowed: valid until the process ends */

typedef struct kiln_device_info {
    const char *selector; /* "cpu:0", "cuda:1" */
    const char *backend;  /* "cpu", "cuda" */
    const char *name;     /* "NVIDIA H100 80GB HBM3" */
    const char *target;   /* what kernels are compiled for: "sm_90" */
    bool is_gpu;
    int compute_units; /* multiprocessors, or CPU threads */
    int warp_size;
    uint64_t memory_bytes;
    size_t alignment;        /* of every allocation */
    size_t max_shared_bytes; /* per block, static and dynamic together */
    int64_t max_block_threads, max_block[3], max_grid[3];
} kiln_device_info;

/* The usable devices of all back ends, GPUs first. kiln_device_at gives NULL past the last. */
KILN_API size_t kiln_device_count(void);
KILN_API kiln_device *kiln_device_at(size_t index);
KILN_API const kiln_device_info *kiln_device_describe(const kiln_device *device);

/* The back ends' names; NULL past the last. */
KILN_API const char *kiln_backend_name(size_t index);

/* Succeeds if the back end has a device and a compiler. Otherwise the error says what is missing
 * and which paths were tried. */
KILN_API kiln_status kiln_backend_check(const char *name);

/* ---- Contexts ---- */

typedef struct kiln_context kiln_context;

/* A header held in memory. A list of them ends with a NULL name. */
typedef struct kiln_header {
    const char *name, *text;
} kiln_header;

typedef struct kiln_context_options {
    /* "cpu", "gpu", "cuda", "cuda:1" or a kiln_device_info's selector. The default is KILN_DEVICE;
     * without that a GPU by node-local rank; without one the CPU. */
    const char *device;

    /* As in kiln_source, for every kernel of the context, single-source kernels included. */
    const char *const *defines, *const *include_dirs, *const *options;
    const kiln_header *headers;
    int warp_size;
    bool no_contraction;
} kiln_context_options;

typedef struct kiln_stats {
    uint64_t compiles;      /* builds that went to a compiler, failed ones included */
    uint64_t disk_hits;     /* builds that came from the cache */
    double compile_seconds; /* spent waiting for compilers */
    uint64_t live_blocks;   /* allocated and not yet freed */
    uint64_t live_bytes;
} kiln_stats;

KILN_API kiln_status kiln_context_create(const kiln_context_options *options, kiln_context **out);
KILN_API void kiln_context_retain(kiln_context *context);

/* Memory that is still allocated is freed once the context's queues, events and programs are
 * released too. */
KILN_API void kiln_context_release(kiln_context *context);
KILN_API kiln_device *kiln_context_device(const kiln_context *context);
KILN_API kiln_stats kiln_context_stats(kiln_context *context);

/* ---- Queues and events ---- */

typedef struct kiln_queue kiln_queue;
typedef struct kiln_event kiln_event;

typedef struct kiln_queue_options {
    const char *name;  /* for messages */
    bool out_of_order; /* permits reordering; every queue currently runs in order */
} kiln_queue_options;

KILN_API kiln_status kiln_queue_create(kiln_context *context, const kiln_queue_options *options,
                                       kiln_queue **out);
KILN_API void kiln_queue_retain(kiln_queue *queue);

/* The last release waits for the queue's work. */
KILN_API void kiln_queue_release(kiln_queue *queue);
KILN_API kiln_context *kiln_queue_context(const kiln_queue *queue);
KILN_API const char *kiln_queue_name(const kiln_queue *queue);

/* Waits for the work queued so far and returns the first error that it reported. The queue stays
 * usable after kiln_raise or a failed assert. */
KILN_API kiln_status kiln_queue_wait(kiln_queue *queue);

/* Never blocks. Once the work is done it reports as kiln_queue_wait does. */
KILN_API kiln_status kiln_queue_poll(kiln_queue *queue, bool *done);

/* An event completes when the work queued before it is done. */
KILN_API kiln_status kiln_event_record(kiln_queue *queue, kiln_event **out);
KILN_API kiln_status kiln_event_wait(kiln_event *event);
KILN_API kiln_status kiln_event_poll(kiln_event *event, bool *done);

/* Waits for two events of one context and gives the device's time from `start` to `end`. */
KILN_API kiln_status kiln_event_elapsed(kiln_event *start, kiln_event *end, double *seconds);
KILN_API void kiln_event_release(kiln_event *event);

/* ---- Memory ---- */

typedef enum kiln_memory_kind {
    KILN_MEMORY_DEVICE, /* for kernels and copies only */
    KILN_MEMORY_HOST,   /* pinned host memory, which kernels can use too */
    KILN_MEMORY_SHARED, /* managed: moves to whoever uses it */
} kiln_memory_kind;

/* The block belongs to the queue's context and is not initialised. Zero bytes give NULL. */
KILN_API kiln_status kiln_alloc(kiln_queue *queue, kiln_memory_kind kind, size_t bytes, void **out);

/* Returns at once. The block lives until the work queued so far, on any queue, is done. */
KILN_API kiln_status kiln_free(kiln_queue *queue, void *pointer);

/* The direction follows from the pointers, and the two ranges must not overlap. A copy to or from
 * memory that Kiln did not allocate is finished when the call returns. */
KILN_API kiln_status kiln_copy(kiln_queue *queue, void *to, const void *from, size_t bytes);
KILN_API kiln_status kiln_zero(kiln_queue *queue, void *to, size_t bytes);

/* ---- Programs and kernels ---- */

typedef struct kiln_program kiln_program;
typedef struct kiln_kernel kiln_kernel;

typedef struct kiln_source {
    const char *text, *path;         /* exactly one of them; at most 16 MiB of source */
    const char *name;                /* the file name that messages give to `text` */
    const char *const *defines;      /* "N=4", "FAST" */
    const char *const *include_dirs; /* relative ones start at the working directory */
    const kiln_header *headers;      /* searched before include_dirs */
    const char *const *options;      /* for the device's compiler: "--use_fast_math" */
    const char *const *instances;    /* template kernels to build now: "sum<float>" */
    int warp_size;                   /* 32, the default, or 64 on the CPU */
    bool no_contraction;             /* never fuse a * b + c */
} kiln_source;

/* Compiles, or loads from the cache. A compile error is the call's error. */
KILN_API kiln_status kiln_program_create(kiln_context *context, const kiln_source *source,
                                         kiln_program **out);
KILN_API void kiln_program_retain(kiln_program *program);
KILN_API void kiln_program_release(kiln_program *program);

/* The compiler's warnings; "" if it had none. */
KILN_API const char *kiln_program_log(const kiln_program *program);

/* The kernel is borrowed from the program. `name` is as in the source: "blur", "image::blur",
 * "sum<float>". An instance that kiln_source did not list is compiled now, unless the program has
 * device variables. */
KILN_API kiln_status kiln_program_kernel(kiln_program *program, const char *name,
                                         kiln_kernel **out);

/* Copy to and from the start of a __device__ or __constant__ variable, in queue order, as
 * kiln_copy does. */
KILN_API kiln_status kiln_variable_write(kiln_queue *queue, kiln_program *program, const char *name,
                                         const void *from, size_t bytes);
KILN_API kiln_status kiln_variable_read(kiln_queue *queue, kiln_program *program, const char *name,
                                        void *to, size_t bytes);

/* Compiles for a target such as "cpu" or "sm_90" with no device present, and fills the cache. The
 * binary goes to the file `output` unless that is NULL. */
KILN_API kiln_status kiln_build(const char *target, const kiln_source *source, const char *output);

/* An enumeration counts as its underlying integer type. */
typedef enum kiln_kind {
    KILN_KIND_NONE, /* void, or not known */
    KILN_KIND_BOOL,
    KILN_KIND_SIGNED,
    KILN_KIND_UNSIGNED,
    KILN_KIND_FLOAT,
    KILN_KIND_POINTER,
    KILN_KIND_STRUCT, /* anything else that is passed by value */
} kiln_kind;

typedef struct kiln_param {
    kiln_kind kind;
    size_t size, alignment;
    const char *type; /* "const float *" */
    const char *name; /* "" where the compiler does not give it */
    kiln_kind pointee_kind;
    size_t pointee_size; /* 0 for void, an incomplete type, or no pointer */
    bool pointee_const;
} kiln_param;

KILN_API const char *kiln_kernel_name(const kiln_kernel *kernel);

/* NULL past the last parameter. */
KILN_API const kiln_param *kiln_kernel_param(const kiln_kernel *kernel, size_t index);

/* ---- Launches ---- */

/* Make one with kiln_over or kiln_blocks. A zero or negative size on any axis makes the launch do
 * nothing.
 *
 * A KILN_FOR kernel given blocks runs over grid * block indices per axis. A CUDA kernel given
 * indices runs exactly that many threads, in blocks whose sizes divide the extents; its range must
 * start at 0. */
typedef struct kiln_range {
    bool is_blocks;
    int64_t start[3], extent[3]; /* indices */
    int64_t grid[3], block[3];   /* blocks */
    size_t shared_bytes;         /* dynamic shared memory per block */
} kiln_range;

static inline kiln_range kiln_over3(int64_t nx, int64_t ny, int64_t nz) {
    kiln_range range = {false, {0, 0, 0}, {nx, ny, nz}, {0, 0, 0}, {0, 0, 0}, 0};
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
    kiln_range range = {true, {0, 0, 0}, {0, 0, 0}, {gx, gy, gz}, {bx, by, bz}, 0};
    return range;
}
static inline kiln_range kiln_blocks(int64_t grid, int64_t block) {
    return kiln_blocks3(grid, 1, 1, block, 1, 1);
}

/* Make one with KILN_ARG(value). It holds a copy of a number, a pointer or a struct of up to 64
 * bytes. For a larger struct it is valid until the end of the enclosing block. */
typedef struct kiln_arg {
    kiln_kind kind, pointee_kind;
    size_t size, pointee_size;
    const void *large;
    unsigned char bytes[64];
} kiln_arg;

/* Queues the kernel. Numbers convert to the parameters' types as in a C call; any other mismatch
 * is an error. The arguments, at most 4096 bytes in all, are copied before the call returns. */
KILN_API kiln_status kiln_launch(kiln_queue *queue, kiln_kernel *kernel, kiln_range range,
                                 const kiln_arg *args, size_t count);

typedef struct kiln_executor {
    const char *name;   /* "vector" or "reference" on the CPU, "device" on a GPU */
    const char *reason; /* why a slower executor was chosen, else ""; borrowed from the program */
} kiln_executor;

/* How a launch of the kernel over this range would run. It may compile. */
KILN_API kiln_status kiln_kernel_executor(kiln_kernel *kernel, kiln_range range,
                                          kiln_executor *out);

/* ---- Validation ---- */

/* Checks a queue with small kernels: indices, barriers and shared memory, atomics, double
 * precision, copies and aligned allocations. A failure names the queue and the device, with the
 * expected and the actual value. */
KILN_API kiln_status kiln_queue_selftest(kiln_queue *queue);

#ifdef __cplusplus
}
#endif

#include <kiln/single_source.h>
#include <kiln/typed.h>

#endif
