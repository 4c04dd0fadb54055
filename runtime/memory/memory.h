/* A context's memory, and the streams whose work uses it.
 *
 * The two belong together. A launch takes no reference to what it uses. Instead, something that the
 * user frees is *retired*: it waits until the work queued before the free is done. So this folder
 * knows how far each stream has come, and which streams have used each allocation.
 *
 * Any thread may call these. None needs a lock, and most take the memory's own (memory.c). */
#pragma once

#include "runtime/device/device.h"

#include <sys/queue.h>

enum { KILN_MEMORY_KINDS = KILN_MEMORY_SHARED + 1 };

typedef struct kiln_memory kiln_memory;
typedef struct kiln_allocation kiln_allocation;

/* `context` is the back end's. `make_room` is called when the device has run out of memory. */
kiln_status kiln_memory_create(kiln_device *device, void *context,
                               const kiln_context_options *options,
                               void (*make_room)(const kiln_device *device), kiln_memory **out);
/* Frees the live allocations and the streams. Call it after a trim, with no work left. */
void kiln_memory_close(kiln_memory *memory);
/* Call it after kiln_memory_close. Accepts NULL. */
void kiln_memory_destroy(kiln_memory *memory);

/* Streams */

/* One of the back end's streams. An in-order queue has one, and an out-of-order queue several. */
typedef struct kiln_stream kiln_stream;

/* A stream's work up to some point. Taking a mark asks nothing of the device, which is asked only
 * when somebody needs to know whether the mark has been reached. A mark stays valid after its
 * stream is released, and one with no stream counts as reached. */
typedef struct kiln_mark {
    kiln_stream *stream;
    uint64_t ticket;
} kiln_mark;

/* Gets a stream. `handle` points to one of the application's own streams to wrap, or is NULL. */
kiln_status kiln_stream_acquire(kiln_memory *memory, void *const *handle, kiln_stream **out);
/* The stream's work must be done. */
void kiln_stream_release(kiln_stream *stream);

void *kiln_stream_native(const kiln_stream *stream);
uint64_t kiln_stream_number(const kiln_stream *stream);
/* Call it when other code is given the stream. From then on any work may be on it at any time. */
void kiln_stream_expose(kiln_stream *stream);

/* The back end's `wait` and `poll`. */
kiln_status kiln_stream_wait(kiln_stream *stream);
kiln_status kiln_stream_poll(kiln_stream *stream, bool *done);

/* Call it after the back end has taken work. */
void kiln_stream_note_work(kiln_stream *stream);
kiln_mark kiln_stream_mark(kiln_stream *stream);
/* Makes the stream's later work wait for the mark. */
kiln_status kiln_stream_follow(kiln_stream *stream, kiln_mark mark);
bool kiln_mark_is_reached(kiln_mark mark);
/* Blocks, and leaves kernels' errors to the queue. */
void kiln_mark_await(kiln_mark mark);

/* Allocations */

/* `bytes` is not 0, and `alignment` is a power of two. `stream` is the stream of the queue that
 * allocates, or NULL if that queue has several. */
kiln_status kiln_memory_allocate(kiln_memory *memory, kiln_stream *stream, kiln_memory_kind kind,
                                 size_t bytes, size_t alignment, void **out);
kiln_status kiln_memory_free(kiln_memory *memory, kiln_stream *stream, void *pointer);

/* For a kiln_free while a graph is being recorded. The graph takes the allocation over, and frees
 * it later with kiln_memory_free_handed_over. */
kiln_status kiln_memory_hand_over(kiln_memory *memory, void *pointer, kiln_allocation **out);
void kiln_memory_free_handed_over(kiln_memory *memory, kiln_allocation *allocation);

/* While an allocation is kept, a free of it is put off. False unless all the bytes lie in one live
 * allocation of kiln_alloc's. */
bool kiln_memory_keep(kiln_memory *memory, const void *start, size_t bytes, kiln_allocation **out);
void kiln_memory_let_go(kiln_memory *memory, kiln_allocation *allocation);

/* Fails with kiln_refuse_overlap's error if the range overlaps memory that the context already
 * has. */
kiln_status kiln_memory_register(kiln_memory *memory, void *start, size_t bytes);
kiln_status kiln_refuse_overlap(void);
/* Waits for the work that may use the range. False if no registered range starts there. */
bool kiln_memory_unregister(kiln_memory *memory, void *start);

/* Gives all freed memory back to the device, after waiting for the work that uses it. */
void kiln_memory_trim(kiln_memory *memory);
void kiln_memory_stats(kiln_memory *memory, kiln_allocator_stats out[KILN_MEMORY_KINDS]);

/* After a queue's wait: fails if something wrote just outside an allocation. Looking at every
 * allocation each time would slow a loop of short launches, so a queue lets some waits pass. It
 * keeps that count in `waits_to_skip`, which starts as kiln_memory_waits_to_skip. */
kiln_status kiln_memory_inspect_guards(kiln_memory *memory, atomic_size_t *waits_to_skip);
size_t kiln_memory_waits_to_skip(const kiln_memory *memory);

static inline const char *kiln_memory_kind_name(kiln_memory_kind kind) {
    return kind == KILN_MEMORY_DEVICE ? "device" : kind == KILN_MEMORY_HOST ? "pinned" : "managed";
}

/* Pointers */

/* A live allocation, as it was when it was looked up. */
typedef struct kiln_extent {
    kiln_allocation *allocation; /* its record, which is reused once it is freed */
    uint64_t serial;             /* never 0, and never reused */
    uint32_t index;              /* of the record, from 0 */
    kiln_memory_kind kind;
    char *start;
    size_t bytes; /* as requested */
} kiln_extent;

/* The one rule that says which allocation a pointer belongs to. It belongs to the live allocation
 * that it points into, and also to one that it points just past. So where one allocation starts at
 * the end of another, the pointer has two owners. The one that it points into comes first. */
typedef struct kiln_owners {
    unsigned count;
    kiln_extent of[2];
} kiln_owners;

void kiln_memory_find_owners(kiln_memory *memory, const void *pointer, kiln_owners *out);
/* Whether these bytes are all in one live allocation. It takes no lock for a recent pointer. */
bool kiln_memory_holds(kiln_memory *memory, const void *pointer, size_t bytes);
bool kiln_extent_is_live(const kiln_extent *extent);

static inline bool kiln_extent_holds(const kiln_extent *extent, const void *address) {
    return (uintptr_t)address - (uintptr_t)extent->start < extent->bytes;
}

/* For messages: describes the allocation, live or freed, that has any of these bytes. */
bool kiln_memory_describe(kiln_memory *memory, const void *start, size_t bytes,
                          kiln_pointer_info *out);

/* These record which stream uses which allocation. Call one of them before work is queued. */

/* Whether this is the context's only stream. If so, the caller need not find out which allocations
 * its work uses. */
bool kiln_stream_is_alone(const kiln_stream *stream);
/* Notes that the stream will use the allocation. A freed allocation can be reused at once on its
 * own stream, while the previous owner's work is still queued there. So this also makes any other
 * stream wait for that work. */
kiln_status kiln_stream_will_use(kiln_stream *stream, const kiln_extent *extent);
/* The work may use allocations that the caller cannot name. */
void kiln_stream_may_use_any(kiln_stream *stream);
/* For work that may use any allocation: makes the stream wait for the previous owners' work on
 * every allocation that was reused early. */
kiln_status kiln_stream_follow_reuses(kiln_stream *stream);

/* Retirement */

/* An object that can be retired starts with this member. Its owner sets `destroy`, which is called
 * without the memory's lock. The other fields belong to this folder, and start as zero. */
typedef struct kiln_retired {
    void (*destroy)(struct kiln_retired *object);
    bool is_for_cache; /* an allocation that is cached once its work is done, and not destroyed */
    kiln_mark mark;    /* what it waits for now */
    kiln_mark *later;  /* the marks that it waits for after that one */
    size_t later_count;
    size_t holds;
    bool is_put_off;
    STAILQ_ENTRY(kiln_retired) link;
} kiln_retired;

/* Has the object destroyed some time after the work queued so far, on every stream, is done. */
void kiln_retire(kiln_memory *memory, kiln_retired *object);
/* While a graph holds an object, its retirement is put off. */
void kiln_retired_hold(kiln_memory *memory, kiln_retired *object);
void kiln_retired_let_go(kiln_memory *memory, kiln_retired *object);
/* Destroys the objects whose work is done. Where that would make the caller wait for a busy device,
 * it is put off. With `wait` it destroys all. */
void kiln_retired_collect(kiln_memory *memory, bool wait);
