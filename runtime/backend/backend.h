/* The one contract between the front and a back end. The front is the rest of runtime/.
 *
 * The front validates and a back end trusts it. A function that fails sets the thread's error with
 * kiln_fail. Any may be called from any thread, also at once on one object. `context`, `stream`,
 * `event`, `module` and `function` are the back end's own objects.
 *
 * The front keeps things alive. It frees memory and unloads a module only when all work that may
 * use them is done, destroys a stream only after a wait, and destroys the context last. So queued
 * work needs no references of its own. */
#pragma once

#include "jit/wire/request.h"
#include "jit/wire/result.h"
#include "jit/workers/compiler.h"
#include "kernels/glue/kiln_gpu_abi.h"

#include <kiln/kiln.h>
#include <stdatomic.h>
#include <time.h>

enum {
    KILN_MAX_PATTERN_BYTES = 64,
    KILN_GUARD_BYTES = 32,
    /* How many streams an out-of-order queue uses at most. NVIDIA's driver has this many hardware
     * queues by default, and further streams share them. */
    KILN_TRACKS = 8,
};

typedef struct kiln_backend kiln_backend;

/* Devices */

/* `discover` fills `native`, and `info` apart from its selector and backend. The front does the
 * rest. */
struct kiln_device {
    kiln_device_info info;
    void *native;
    const kiln_backend *backend;
    char selector[24];
    _Atomic(char *) fault; /* why it was lost, or NULL */
    bool is_parents;       /* the parent process found it, and it is unusable after the fork */
    atomic_size_t context_count, turns;
};

typedef struct kiln_profiler {
    int (*push)(const char *name), (*pop)(void);
} kiln_profiler;

typedef struct kiln_context_table {
    kiln_status (*create)(const kiln_device *device, void **context);
    void (*destroy)(void *context);
    void (*flush_profiler)(void *context); /* may be NULL */
    /* May be NULL. Lets kernels hold that much from malloc. It is called before any work. */
    kiln_status (*size_heap)(void *context, size_t bytes);
    kiln_status (*free_memory)(const kiln_device *device, uint64_t *bytes);
    /* May be NULL. Resets the device state that the process shares with other GPU code. Kiln has no
     * context left on the device by then. */
    kiln_status (*reset)(const kiln_device *device);
} kiln_context_table;

/* Memory */

typedef struct kiln_memory_table {
    /* `bytes` is never 0. Running out gives KILN_ERROR_MEMORY. Only a back end with
     * KILN_WATCHES_MEMORY has to honour an `alignment` above the device's; for the others the front
     * pads the request. */
    kiln_status (*alloc)(void *context, kiln_memory_kind kind, size_t bytes, size_t alignment,
                         void **pointer);
    void (*free)(void *context, kiln_memory_kind kind, void *pointer, size_t bytes);
    /* Both may be NULL. */
    kiln_status (*host_register)(void *context, void *start, size_t bytes);
    void (*host_unregister)(void *context, void *start);
    /* May be NULL. Whether the driver knows the address, whichever code allocated it. */
    bool (*pointer_kind)(void *context, const void *pointer, kiln_memory_kind *kind);
    /* For KILN_WATCHES_MEMORY. `freed` is called at each kiln_free, before the work is done.
     * `was_freed` tells whether an address belonged to an allocation that has since been given to
     * `free`. */
    void (*freed)(void *context, void *pointer);
    bool (*was_freed)(const void *pointer);
} kiln_memory_table;

/* Where a copy starts in an array that has no addresses. */
typedef struct kiln_array_end {
    enum { KILN_NO_ARRAY, KILN_TO_ARRAY, KILN_FROM_ARRAY } side;
    unsigned x_bytes, y, z, rows_per_slice;
} kiln_array_end;

/* A copy or a fill of `rows` rows of `width` bytes. Neither is 0, and contiguous rows have been
 * joined into one. */
typedef struct kiln_transfer {
    char *to;
    const char *from; /* NULL for a fill */
    size_t width, rows, to_pitch, from_pitch;
    bool is_pinned;       /* the destination, and any source, are pinned host memory */
    size_t pattern_bytes; /* divides `width`, and is the pattern's shortest period */
    unsigned char pattern[KILN_MAX_PATTERN_BYTES];
    kiln_array_end array; /* that side's pointer is from find_level, and no rows are joined */
} kiln_transfer;

/* Arrays, textures and surfaces. A shape has no defaults left: `channels` and `levels` are not 0.
 */

enum { KILN_MAX_LEVELS = 16, KILN_MAX_SURFACE_ROW = 1 << 15 /* of a 1-D array */ };

/* A texture, or a surface. */
typedef struct kiln_view {
    bool is_surface;
    void *array; /* NULL for memory */
    kiln_array_shape shape;
    int level;                    /* of a surface */
    kiln_texture_options options; /* of a texture; its pitch is not 0 */
} kiln_view;

typedef struct kiln_raster_table {
    /* find_level gives the address of texels that lie in order with no gaps, for any transfer. */
    bool has_addresses;
    kiln_status (*create_array)(void *context, const kiln_array_shape *shape, void **array);
    void (*destroy_array)(void *context, void *array);
    void *(*find_level)(void *array, int level);
    kiln_status (*create_view)(void *context, const kiln_view *view, uint64_t *handle);
    /* May be NULL. No later work may use the view. It is called before earlier work is done. */
    void (*release_view)(void *context, uint64_t handle);
    void (*destroy_view)(void *context, uint64_t handle, bool is_surface);
} kiln_raster_table;

/* Modules */

/* The geometry to start from, for a range that is large on each of its axes. */
typedef struct kiln_tile_preset {
    int block[3], indices_per_thread;
} kiln_tile_preset;

/* What the front needs to choose an index kernel's geometry. A device that does not run index
 * kernels in blocks leaves this zero. */
typedef struct kiln_blocking {
    const kiln_tile_preset *presets; /* for ranges of one, two and three axes */
    int most_threads;                /* a larger block would leave part of a compute unit idle */
    int resident_threads;            /* on one compute unit */
} kiln_blocking;

/* What `find_function` gives. The front checks launches against the limits. */
typedef struct kiln_function {
    void *native;
    int64_t max_block_threads; /* 0: the device's limit */
    size_t static_shared_bytes;
    kiln_blocking blocking;
    /* About how many of a thread's instructions the whole device runs in a second. It is the same
     * on every run. With 0 the kernel gets no variants for what its launches show. */
    double pace;
    double work;   /* a guess at a thread's instructions, with its loops; 0 if there is none */
    int registers; /* for each thread; 0 where that has no meaning */
    size_t private_bytes; /* for each thread: the bytes that it keeps in memory */
} kiln_function;

typedef struct kiln_module_table {
    /* `built` outlives the module. If a binary from the cache fails to load, the front compiles it
     * again, once. Each load has its own device variables. */
    kiln_status (*load)(void *context, const kiln_jit_result *built, void **module);
    void (*unload)(void *module);
    /* `kernel` and `variable` point into `built`. find_function is called once per kernel, and the
     * module owns its result. A variable's address must be usable in a transfer. */
    kiln_status (*find_function)(void *module, const kiln_jit_kernel *kernel, kiln_function *out);
    kiln_status (*find_variable)(void *module, const kiln_jit_variable *variable, void **address);
    /* For a block that is within the function's limits. */
    kiln_status (*occupancy)(void *function, int threads, size_t shared_bytes, kiln_occupancy *out);
    /* For kiln_kernel_executor. */
    kiln_executor (*executor)(void *function, const kiln_range *range);
} kiln_module_table;

/* How a back end lays a block's threads out. The front only compares two of these. */
typedef struct kiln_shape {
    unsigned kind, columns, rows, options;
} kiln_shape;

/* Work that a function is about to get. */
typedef struct kiln_demand {
    const kiln_range *range;
    unsigned launches; /* 0 if they should earn nothing */
    bool is_interim;   /* a variant is likely to replace the function */
} kiln_demand;

/* For a back end whose code is fast only for some shapes of block. The front decides when a variant
 * for another shape is worth building, and keeps it. A *way* is such a variant for launches that
 * already have fast code. It gives the same bits, and the back end runs whichever is faster. */
typedef struct kiln_shape_table {
    /* May change the range to an equivalent one. Returns 0 if no variant would run it faster.
     * Otherwise it sets `*shape`, and returns how many threads must run before a compile pays
     * off. */
    uint64_t (*choose)(void *function, kiln_range *range, kiln_shape *shape);
    /* Counts the demand. Once enough work has run, it lists the ways to build, fewer than
     * KILN_MAX_ENTRANTS, and returns their number. The front then gives their functions to
     * `add_ways` in that order, with NULL for one that it could not build. */
    unsigned (*want_ways)(void *function, const kiln_demand *demand, kiln_shape *shapes);
    void (*add_ways)(void *function, const kiln_demand *demand, void *const *ways);
    /* Makes the request that compiles the variant. It may point into the function and into
     * `text`. */
    kiln_jit_request (*request)(void *function, const kiln_shape *shape, char *text, size_t size);
    /* Loads the variant. The new module has just that function, and shares the device variables of
     * the module that `function` came from. */
    kiln_status (*load)(void *function, const kiln_shape *shape, const kiln_jit_result *built,
                        void **module);
} kiln_shape_table;

/* contest.c. Chooses among `count` ways to run a kernel, which must all give the same bits. A
 * contest starts as zeros, and any thread may use it without a lock. */
enum { KILN_MAX_ENTRANTS = 8 };
typedef struct kiln_contest {
    atomic_uint launches, best;
    _Atomic float seconds[KILN_MAX_ENTRANTS]; /* the least of each; 0 before its first report */
} kiln_contest;
/* Returns the entrant for a launch. If it sets `*is_timed`, report the launch's time when it is
 * done, divided by the amount of work. A report may come late, or never. */
unsigned kiln_contest_next(kiln_contest *contest, unsigned count, bool *is_timed);
void kiln_contest_report(kiln_contest *contest, unsigned entrant, float seconds);

/* Asks the back end to time a launch, and to report its seconds for each thread. */
typedef struct kiln_timing {
    kiln_contest *contest; /* NULL if it is not timed; lives as long as the function's module */
    unsigned entrant;
    double threads;
} kiln_timing;

/* Streams and events */

/* Each thread of an index kernel runs `count` indices along `axis`. The threads of each group of
 * `step` interleave their indices, so a grid must consist of whole groups. */
typedef struct kiln_run {
    int axis, count, step;
} kiln_run;

#define KILN_OFFSET_OF_AHEAD SIZE_MAX

/* A launch over a range that is not empty. An index kernel uses the range's `start` and `extent`;
 * neither start + extent nor the product of the extents overflows. Any other kernel uses `grid`,
 * `block` and `shared_bytes`, which are within the limits. */
typedef struct kiln_dispatch {
    void *function;
    const char *name; /* for messages; lives as long as the module */
    kiln_range range;
    kiln_run run; /* with `block`, for an index kernel that has a kiln_blocking */
    kiln_timing timing;
    __kiln_ahead ahead; /* only its flag is set if that is 0 */
    /* The arguments in order, each at its natural alignment, in a buffer that is aligned for any of
     * them. The buffer is the caller's, so copy it if the work runs later. */
    const void *arguments;
    size_t argument_bytes;
    /* Where each of the function's parameters gets its value. On a GPU a variant may have more
     * parameters, which repeat parts of the others or are `ahead`. It lives as long as the module.
     */
    const size_t *offsets;
} kiln_dispatch;

/* For a back end that watches memory; usually NULL. While the thread launches, it gives for each
 * parameter the size of the array that starts at its pointer, or 0 if that is not known. */
extern _Thread_local const size_t *kiln_array_bytes;

/* A host function. Exactly one of the two forms is set. */
typedef struct kiln_call {
    kiln_host_function *plain;
    kiln_status_function *with_status;
    void *user;
} kiln_call;

/* A stream runs its work in order. */
typedef struct kiln_stream_table {
    kiln_status (*create)(void *context, void **stream);
    void (*destroy)(void *stream);
    kiln_status (*launch)(void *stream, const kiln_dispatch *dispatch);
    /* With `finish`, the transfer is done on return, and either pointer may be ordinary host
     * memory. Errors of earlier kernels are kept for the next wait. */
    kiln_status (*transfer)(void *stream, const kiln_transfer *transfer, bool finish);
    /* Copies the call, and gives it to kiln_call_run on a thread that is not the application's. The
     * function may block. A `with_status` function gets the error that `wait` would return at that
     * point, from the stream's leader if it has one. The error is kept for that wait. */
    kiln_status (*call)(void *stream, const kiln_call *call);
    /* Later work waits for the event, which may be of another context of this back end. */
    kiln_status (*follow)(void *stream, void *event);
    /* Both return the first error of the finished work, clear it, and flush the work's printf
     * output. `poll` does so only when it sets `*done`. */
    kiln_status (*wait)(void *stream);
    kiln_status (*poll)(void *stream, bool *done);
    /* Reports no errors, and counts a lost device as idle. `for_user` means that the application
     * will rely on the answer, as it does on a `timed` event. */
    bool (*is_idle)(void *stream, bool for_user);
    /* From now on this stream's kernels report their errors to `leader`, or to the stream itself if
     * that is NULL. The stream must be idle. */
    void (*join)(void *stream, void *leader);
} kiln_stream_table;

/* An event may outlive its stream, and may be destroyed before it completes. Waiting for one does
 * not return kernels' errors; the stream keeps those.
 *
 * `timed` events are the user's. Only they are passed to `elapsed`, and only once they are
 * complete. The other events are the front's own, so the checker must not count a wait for one as
 * synchronisation by the user. */
typedef struct kiln_event_table {
    kiln_status (*record)(void *stream, bool timed, void **event);
    kiln_status (*wait)(void *event);
    kiln_status (*poll)(void *event, bool *done);
    kiln_status (*elapsed)(void *start, void *end, double *seconds);
    void (*destroy)(void *event);
} kiln_event_table;

/* The vendor's own handles. Destroying a wrapped stream leaves the vendor's stream alone. */
typedef struct kiln_native_table {
    kiln_native_context (*context)(void *context);
    void *(*stream)(void *stream);
    void *(*event)(void *event);
    kiln_status (*wrap)(void *context, void *handle, void **stream);
    /* Between these two the context is the thread's current one, for other libraries. */
    kiln_status (*enter)(void *context);
    void (*leave)(void *context);
} kiln_native_table;

/* Graphs */

/* A node is a launch that cannot raise and is not cooperative, or a transfer that is not wholly in
 * pinned memory. */
typedef struct kiln_graph_node {
    const kiln_dispatch *dispatch;
    const kiln_transfer *transfer;
    size_t after[KILN_TRACKS], after_count; /* the earlier nodes that it depends on */
} kiln_graph_node;

/* An update does not affect replays that are already queued. After a failed update, the graph may
 * only be destroyed. If it failed with KILN_ERROR_MEMORY, the front creates a new one. */
typedef struct kiln_graph_table {
    kiln_status (*create)(void *context, const kiln_graph_node *nodes, size_t count, void **graph);
    kiln_status (*update)(void *graph, size_t node, const kiln_dispatch *dispatch);
    kiln_status (*launch)(void *stream, void *graph);
    void (*destroy)(void *graph);
} kiln_graph_table;

/* Back ends */

enum kiln_capability {
    /* A child process can make new contexts on its parent's devices. */
    KILN_SURVIVES_FORK = 1,
    /* Freeing and unloading wait for the whole device, so the front puts them off while it is busy.
     */
    KILN_FREE_WAITS_FOR_DEVICE = 2,
    /* Allocations are host memory, with KILN_GUARD_BYTES or more to spare on each side. */
    KILN_HAS_MARGINS = 4,
    /* The back end checks accesses. It gets each allocation at its exact size, and the front caches
     * none. */
    KILN_WATCHES_MEMORY = 8,
    KILN_REACHES_ALL_MEMORY = 16, /* Kernels can use any of the host's memory. */
};

struct kiln_backend {
    const char *name;
    unsigned capabilities;

    /* Called once. The back end owns the array, which must stay valid. If no device is usable, it
     * fails and says why, and sets `*present` if the hardware seems to be there all the same. */
    kiln_status (*discover)(kiln_device **devices, size_t *count, bool *present);
    /* Called once, on the first build. It must not load the compiler. */
    kiln_status (*find_compiler)(kiln_compiler *out);
    /* The request's target for a name given to `kiln build`; NULL if it is not this back end's. */
    const char *(*resolve_target)(const char *name);
    /* May be NULL. Called once, with or without a device. False if no profiler listens. */
    bool (*find_profiler)(kiln_profiler *out);

    const kiln_context_table *contexts;
    const kiln_memory_table *memory;
    const kiln_module_table *modules;
    const kiln_stream_table *streams;
    const kiln_event_table *events;
    /* These may be NULL. */
    const kiln_raster_table *rasters;
    const kiln_shape_table *shapes;
    const kiln_native_table *native;
    const kiln_graph_table *graphs;
};

extern const kiln_backend kiln_cpu_backend, kiln_check_backend, kiln_cuda_backend, kiln_hip_backend;

/* What back ends and the front share */

/* fault.c. Marks the device as lost, with the thread's last error as the cause. This call, and
 * every later call on the device, fails with the first such error. */
kiln_status kiln_device_lose(const kiln_device *device);
/* Fails if the device was lost, or belongs to this process's parent. */
kiln_status kiln_device_check(const kiln_device *device);
kiln_status kiln_device_refuse_child(const kiln_device *device);

/* call.c. Runs a host function. A plain one ignores the status and the message. */
void kiln_call_run(const kiln_call *call, kiln_status status, const char *message);
/* How many host functions are running in the process, and whether this thread runs one. */
extern __attribute__((visibility("hidden"))) atomic_uint kiln_host_calls;
bool kiln_is_in_host_call(void);

/* backlog.c. For a back end that keeps a stream's work in the host's memory. The commands of a
 * stream have tickets from 1 up. */
enum { KILN_MAX_BACKLOG = 1024 };
typedef struct kiln_backlog {
    _Atomic uint64_t completed;         /* the ticket of the last finished command */
    _Atomic uint64_t stalled_at, extra; /* how many more may queue while `completed` stays there */
} kiln_backlog;
/* Waits until the stream has finished that ticket, or until the time of CLOCK_MONOTONIC. */
typedef void kiln_backlog_wait(void *stream, uint64_t ticket, const struct timespec *deadline);
/* Call it after queuing `ticket`, with none of the back end's locks. It makes a thread that is far
 * ahead of the stream wait, but never for ever behind a host function. */
void kiln_backlog_limit(kiln_backlog *backlog, uint64_t ticket, kiln_backlog_wait *wait,
                        void *stream);

/* transfer.c. Does part of a transfer on this thread. `first` and `count` are in bytes, counted as
 * if the rows were laid end to end. */
void kiln_transfer_on_host(const kiln_transfer *transfer, size_t first, size_t count);

static inline size_t kiln_transfer_bytes(const kiln_transfer *transfer) {
    return transfer->width * transfer->rows;
}

/* array_shape.c */
size_t kiln_channel_bytes(kiln_channel type);
/* The largest value of an integer type. */
uint32_t kiln_channel_most(kiln_channel type);
/* A channel of the border as the nearest value of the texels' type: an integer or a float. */
uint32_t kiln_border_bits(const kiln_view *view, int channel);
size_t kiln_texel_bytes(kiln_texel texel);
/* A level's texels along x and y, and its slices, layers or faces. None is 0. */
void kiln_level_size(const kiln_array_shape *shape, int level, size_t size[3]);
/* The texels of all the levels before this one. */
size_t kiln_texels_before(const kiln_array_shape *shape, int level);

/* raise.c. Writes the message of a kiln_raise with its values filled in, and the thread's index. */
enum { KILN_RAISE_TEXT_BYTES = 1536 };
void kiln_raise_describe(const char *message, const __kiln_raise_facts *facts,
                         char out[KILN_RAISE_TEXT_BYTES]);
