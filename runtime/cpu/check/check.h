/* The `check` device: the reference executor, watched. This header is what its files share.
 *
 * Work is held back until something waits for it, and then runs one operation at a time. The
 * addresses that the host is given lie in an arena of their own, where device memory is never
 * mapped; kernels and copies reach the bytes through a second address.
 *
 * No code touches the arena while it holds a lock of this folder that comes after the turn to run
 * (see base/lock.h). So the fault handler may take those locks. */
#pragma once

#include "base/bytes.h"
#include "jit/wire/check_abi.h"
#include "runtime/cpu/check/shadow.h"
#include "runtime/cpu/launch.h"

#include <sys/queue.h>

enum { KILN_CHECK_MAX_TOUCHES = 64 };

typedef struct kiln_finding kiln_finding;

typedef struct kiln_check_context {
    kiln_cpu_context cpu;
    kiln_finding *findings;              /* about the host, for the next wait on any stream */
    size_t held_allocations, held_bytes; /* never freed */
    bool is_closing;
} kiln_check_context;

typedef struct kiln_check_stream {
    kiln_check_context *context;
    kiln_cpu_stream *cpu;             /* used only to collect what kernels raise and print */
    struct kiln_check_stream *leader; /* gets its findings, if not NULL */
    kiln_finding *findings;
    atomic_size_t references; /* the front's, and one for each op and event that names it */
    _Atomic uint64_t submitted;
    kiln_backlog backlog;

    /* The rest needs the lock of ops.c. */
    STAILQ_HEAD(, kiln_op) unfinished;
    struct kiln_op *first_held, *newest;
    uint64_t wanted;   /* something waits for the work up to this ticket */
    bool is_scheduled; /* its first op is ready, or running, or waits for another stream's */
    bool is_to_release;
    struct kiln_check_stream *next_to_release;
    STAILQ_ENTRY(kiln_check_stream) link; /* among the ready, or among an op's followers */
    uint64_t traced_in, traced_ticket;    /* for history.c */
} kiln_check_stream;

/* A region of watched memory. It is an allocation in the arena, or else registered memory or a
 * program's image, which stay at their own addresses. */
typedef struct kiln_region {
    char *address, *backing;
    size_t bytes;
    kiln_memory_kind kind;
    bool is_in_place, is_listed;
    bool is_heap; /* it is from a kernel's malloc */
    kiln_check_context *context;
    _Atomic uint64_t freed_at; /* by the host's clock */
    kiln_shadow shadow;
    /* The rest needs the lock of arena.c. */
    LIST_ENTRY(kiln_region) in_use;
    unsigned readers, writers; /* queued operations that may use it */
    unsigned touch_count;      /* the host's accesses while those were queued */
    struct kiln_touch {
        size_t offset;
        uint64_t time;
        bool is_write;
        const void *code;
    } touches[KILN_CHECK_MAX_TOUCHES];
    struct kiln_region *next;
} kiln_region;

typedef struct kiln_check_program {
    void *cpu;
    const kiln_jit_result *built;
    const kiln_check_site_table *sites;
    kiln_region image;
    bool *has_warned; /* by site */
    struct kiln_check_function {
        struct kiln_check_program *program;
        kiln_cpu_function *cpu;
        const kiln_jit_kernel *signature;
    } *functions;
} kiln_check_program;

/* A stream's work up to a ticket. Tickets count from 1. */
typedef struct kiln_check_point {
    kiln_check_stream *stream;
    uint64_t ticket;
    struct kiln_op *op; /* may be NULL; the one with that ticket, for as long as it is unfinished */
} kiln_check_point;

/* An operation: a launch, a copy or a marker. The record is kept after the work is done, for as
 * long as later operations might race with it. */
typedef struct kiln_op {
    void (*run)(struct kiln_op *op);
    kiln_check_stream *stream;
    uint64_t ticket;
    kiln_check_point after; /* it waits for this too, unless that is zero */
    bool is_unwatched;      /* it touches no memory, and needs no turn */
    bool is_macro;
    bool is_blocking;                  /* it may be waiting for the host or for another stream */
    uint64_t queued_at, observed_at;   /* when the host queued it, and learnt that it was done */
    char name[96];                     /* `kernel "blur"`, `a copy` */
    const kiln_check_program *program; /* NULL once it is unloaded */
    kiln_cpu_run launch;
    size_t use_count;
    struct kiln_use {
        kiln_region *region;
        bool writes;
        const void *pointer;
        size_t bytes; /* of the array that starts there; 0 if not known */
    } *uses;
    void *payload;
    kiln_finding *findings; /* only the thread that runs it uses these */

    /* Maps stamps to the blocks that ran then. Each span is `count` consecutive blocks of `length`
     * stamps each. */
    uint64_t first_stamp;
    size_t span_count;
    struct kiln_span {
        uint64_t stamp, unit, length, count;
    } *spans;

    STAILQ_ENTRY(kiln_op) in_stream;
    STAILQ_HEAD(kiln_check_streams, kiln_check_stream)
    followers;                                /* the queues whose first op waits for this one */
    TAILQ_ENTRY(kiln_op) unfinished, started; /* for history.c */
} kiln_op;

/* arena.c */
uint64_t kiln_check_host_tick(void);
kiln_status kiln_check_alloc(void *context, kiln_memory_kind kind, size_t bytes, size_t alignment,
                             void **pointer);
void kiln_check_freed(void *context, void *pointer);
void kiln_check_free(void *context, kiln_memory_kind kind, void *pointer, size_t bytes);
bool kiln_check_was_freed(const void *pointer);
kiln_status kiln_check_register(void *context, void *start, size_t bytes);
void kiln_check_unregister(void *context, void *start);
bool kiln_arena_holds(const void *pointer);
/* The region that `pointer` is in or near, freed or not; or NULL. */
kiln_region *kiln_region_near(const void *pointer);
bool kiln_region_list(kiln_region *region);
void kiln_region_unlist(kiln_region *region);
/* Counts an op as a user of its regions, or stops counting it if `change` is -1. The regions are
 * then protected so that the host faults on any access that could conflict with a queued op. */
void kiln_arena_count_uses(const kiln_op *op, int change);
/* Counts the host functions that are running, which may use any host memory. */
void kiln_arena_count_calls(int change);
/* Gives the host's early accesses to a region, and returns how many there are. */
unsigned kiln_region_touches(const kiln_region *region,
                             struct kiln_touch out[KILN_CHECK_MAX_TOUCHES]);
void kiln_arena_disown(const kiln_check_context *context);
/* Only while no operation runs. */
void kiln_arena_forget_old_regions(void);

/* What the host did wrong, if its access to the arena faulted. */
typedef enum kiln_fault_kind {
    KILN_FAULT_FOREIGN,  /* it is near no region, so the fault is not the checker's */
    KILN_FAULT_HARMLESS, /* a host function uses memory that was freed after it was queued */
    KILN_FAULT_EARLY,    /* queued work may use that memory; this is decided when the op has run */
    KILN_FAULT_WRONG,    /* the host may never touch that address */
} kiln_fault_kind;
/* Records the host's access, and lets the host make it. For a wrong access it first calls `report`,
 * with the arena's lock. It fills in the touch's offset and time. */
typedef void kiln_touch_reporter(const kiln_region *region, const struct kiln_touch *touch,
                                 void *state);
kiln_fault_kind kiln_arena_admit(char *address, struct kiln_touch touch,
                                 kiln_touch_reporter *report, void *state);

/* heap.c */
extern const kiln_heap_source kiln_check_heap;

/* host_faults.c */
void kiln_check_catch_faults(void);
/* Reports the host's accesses to the op's regions, for which it should have waited. */
void kiln_check_host_touches(kiln_op *op);

/* ops.c. Makes sure that there is a thread to run work. */
kiln_status kiln_ops_open(void);
void kiln_check_stream_release(kiln_check_stream *stream);
/* An op keeps a copy of its payload, and has room to note a pointer for each word of it. */
kiln_op *kiln_op_create(kiln_check_stream *stream, const char *name, void (*run)(kiln_op *),
                        const void *payload, size_t payload_bytes);
void kiln_op_use(kiln_op *op, const void *pointer, size_t bytes, bool writes);
kiln_check_point kiln_op_submit(kiln_op *op, bool wait);
/* The point after all that the stream has now. */
kiln_check_point kiln_ops_end_of(kiln_check_stream *stream);
/* Returns whether the point is reached. Either flag releases the held-back work.
 * KILN_SETTLE_OBSERVE also means that the program learns the result, which counts as
 * synchronisation. */
enum { KILN_SETTLE_WAIT = 1, KILN_SETTLE_OBSERVE = 2 };
bool kiln_ops_settle(kiln_check_point point, unsigned how);
void kiln_check_release_all(void);
/* Called by the thread that runs the op, before it may block. Other streams' work then goes on in
 * another thread. */
void kiln_op_may_block(kiln_op *op);
/* These two need the turn to run. kiln_op_start lists the operations that have started and are not
 * ordered before `op`, and returns their number. They stay valid until `op` is finished. */
size_t kiln_op_start(kiln_op *op, const kiln_op **rivals);
void kiln_ops_forget_program(const kiln_check_program *program);

/* report.c */
typedef struct kiln_actor {
    const kiln_op *op;
    uint64_t unit;
    unsigned thread, site;
} kiln_actor;
/* For a repeat of an earlier finding, counts it and returns NULL. Otherwise starts a finding, and
 * returns its text for the caller to add details. `other` may be NULL. Only the thread that runs
 * the actor's op may call it. */
kiln_bytes *kiln_report(const kiln_actor *actor, const char *kind, const kiln_actor *other);
/* A faulty kernel may never end, and then no wait returns its findings. The first call keeps a copy
 * of a finished finding, if `text` is not NULL. The second logs the copies once they are some
 * seconds old, and must be called with no lock held. */
void kiln_finding_keep_for_log(const kiln_bytes *text);
void kiln_findings_log_overdue(void);
/* Hands a finished op's findings to its stream, or to that stream's leader. */
void kiln_findings_hand_over(kiln_op *op);
/* Adds a finding about the host, or counts a repeat. */
void kiln_report_on(kiln_finding **list, const char *kind, const void *key, const kiln_bytes *text);
void kiln_describe_place(kiln_bytes *text, const kiln_actor *actor);
void kiln_describe_actor(kiln_bytes *text, const kiln_actor *actor);
void kiln_describe_statement(kiln_bytes *text, const kiln_actor *actor);
void kiln_describe_region(kiln_bytes *text, const kiln_region *region);
/* Adds a stream's or a context's findings to the text, and returns whether there are any. With
 * `take` it empties the list. */
bool kiln_findings_read(kiln_finding **list, bool take, kiln_bytes *text);
#define KILN_KIND_RACE "data race"
#define KILN_KIND_UNWRITTEN "uninitialised read"
#define KILN_KIND_MASK "warp mask mismatch"

/* access.c */
void kiln_check_transfer(char *to, const char *from, size_t bytes, const void *pattern,
                         size_t pattern_bytes);
const char *kiln_check_string(const char *pointer);
void kiln_check_settle_store(void);
