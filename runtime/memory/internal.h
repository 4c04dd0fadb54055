/* The parts of a kiln_memory. memory.c takes the lock and calls the functions here. They all need
 * the lock unless they say otherwise, and none of them blocks on queued work. */
#pragma once

#include "base/lock.h"
#include "runtime/memory/memory.h"

enum { KILN_MAX_BINS = 64, KILN_RECENT_BITS = 9, KILN_NO_FILL = -1 };

typedef TAILQ_HEAD(kiln_allocation_list, kiln_allocation) kiln_allocation_list;
typedef STAILQ_HEAD(kiln_retired_list, kiln_retired) kiln_retired_list;
typedef LIST_HEAD(kiln_stream_list, kiln_stream) kiln_stream_list;

/* This record lives as long as its kiln_memory, and is reused after the stream is released. Tickets
 * are rising numbers that stand for points in the stream's work. */
struct kiln_stream {
    kiln_memory *memory;
    void *native;
    uint64_t number;
    uint64_t bit;             /* in an allocation's `users`; 0 past the 64th stream */
    _Atomic uint64_t state;   /* the last ticket, which is even, plus 1 if work came after it */
    _Atomic uint64_t settled; /* the work up to this ticket is done */
    _Atomic uint64_t may_use_up_to; /* its work may use any allocation with at most this serial */
    /* The memory's `reuses` when this stream last waited for them. */
    _Atomic uint64_t reuses_followed;
    atomic_bool is_exposed;
    atomic_bool is_dormant; /* it is on that list; changes only with the lock */

    /* The lock guards the rest. */
    bool is_wrapped;
    void *fence; /* an event at `fence_ticket`, or NULL */
    uint64_t fence_ticket;
    /* Live allocations that were reused while this stream's work on them was still queued, and the
     * ticket by which all that work is done. */
    size_t reused_count;
    uint64_t reused_ticket;
    kiln_retired_list waiting;
    kiln_allocation_list idle[KILN_MAX_BINS]; /* cached device memory that only this stream used */
    LIST_ENTRY(kiln_stream) link;
    kiln_stream *older; /* every record is on this list */
};

/* An allocation is in the table for as long as the context holds its memory, cached or not.
 * Afterwards the record is reused. It is freed only with the context, so readers without the lock
 * never see freed memory. */
struct kiln_allocation {
    kiln_retired retired;
    kiln_memory *memory;
    uint32_t index;

    /* These are also read without the lock. They change only while `serial` is 0. */
    _Atomic uint64_t serial; /* 0 unless it is live */
    _Atomic(char *) start;   /* as the user has it */
    atomic_size_t bytes;
    _Atomic kiln_memory_kind kind;
    /* It was reused before the work up to `earlier` was known to be done. */
    atomic_bool is_reused_early;
    /* These two may change at any time. */
    atomic_bool follows_another; /* another allocation has ended right at `base` */
    _Atomic uint64_t users;      /* the streams that were seen to use it */

    char *base; /* as the back end gave it */
    size_t capacity;
    char *low, *high; /* what lies between its guards; NULL if it has none */
    /* The end of the previous owner's work, if it was cached before that was done. */
    kiln_mark earlier;
    uint64_t freed_at; /* the memory's `last_serial` when it was freed */
    int bin;           /* -1 if it is not to be cached */
    bool is_registered, is_handed_over;
    bool is_free_put_off; /* until it has no keepers; it counts as handed over meanwhile */
    size_t keepers;
    kiln_allocation *next; /* in its bucket, or among the spare records */
    TAILQ_ENTRY(kiln_allocation) idle_link;
};

typedef struct kiln_allocation_table {
    void *tree;                /* by any address inside */
    kiln_allocation **buckets; /* by base, so that a free takes constant time */
    unsigned bucket_bits;
    size_t count;
    uint32_t records;
    kiln_allocation *spare;
    /* These are read without the lock. No allocation was ever outside the two bounds. */
    _Atomic(kiln_allocation *) recent[1 << KILN_RECENT_BITS];
    _Atomic uintptr_t lowest, highest;
} kiln_allocation_table;

/* The cache for one kind of memory. A request is rounded up to a bin: 256 bytes, 512, 1,024 and so
 * on. A cached allocation is in one of three places. It is `clean` once all its work is done. It is
 * idle on a stream if it is device memory that only that stream has used. Otherwise it is retired,
 * on its way to `clean`. */
typedef struct kiln_allocator {
    size_t bin_bytes[KILN_MAX_BINS];
    int bin_count;               /* 0 if nothing is cached */
    unsigned char first_bin[65]; /* by a size's number of bits: the lowest bin that may hold it */
    uint64_t max_cached_bytes;
    uint64_t max_releasing_bytes; /* past this, memory counts as having run out */
    int fill_fresh, fill_reused, fill_released, fill_cached; /* a byte, or KILN_NO_FILL */
    kiln_allocator_stats stats;
    kiln_allocation_list clean[KILN_MAX_BINS];
} kiln_allocator;

typedef struct kiln_damage {
    const char *start; /* of the allocation; NULL if there is no damage */
    size_t bytes;
    kiln_memory_kind kind;
    bool is_before;
} kiln_damage;

typedef struct kiln_guards {
    kiln_damage unreported; /* found where no error could be returned */
    atomic_bool has_unreported;
    uint64_t inspections; /* of an allocation by a wait, so far */
    atomic_size_t waits_to_skip;
} kiln_guards;

struct kiln_memory {
    kiln_device *device;
    const kiln_backend *backend;
    void *context; /* the back end's */
    void (*make_room)(const kiln_device *device);

    /* It guards the rest. The atomic members are also read without it. */
    kiln_lock lock;
    _Atomic uint64_t last_serial;

    /* A stream in use is `active`, or `dormant` if it has no work and holds nothing. Only the
     * active ones are searched, so that thousands of idle queues do not slow an allocation. */
    kiln_stream_list active, dormant, spare, spare_with_native;
    size_t active_count, poll_at; /* kiln_streams_tidy asks the device once this many are active */
    kiln_stream *newest_stream;
    atomic_size_t streams_in_use;
    size_t spare_natives;
    _Atomic uint64_t reuses; /* of allocations ahead of their work, so far */
    void *filler;            /* the back end's stream for debug fills, or NULL */

    kiln_retired_list ripe;      /* retired objects whose work is done */
    atomic_size_t retired_count; /* waiting or ripe */

    kiln_allocation_table table;
    kiln_allocator allocators[KILN_MEMORY_KINDS];
    kiln_guards guards;
};

static inline bool kiln_memory_can(const kiln_memory *memory, enum kiln_capability capability) {
    return memory->backend->capabilities & capability;
}

/* Raises the counter to at least `least`. Needs no lock. */
static inline void kiln_raise_to(_Atomic uint64_t *counter, uint64_t least) {
    uint64_t seen = *counter;
    while (seen < least && !atomic_compare_exchange_weak(counter, &seen, least)) continue;
}

/* Whether the mark is already known to be reached. Needs no lock, and does not ask the device. */
static inline bool kiln_mark_is_settled(kiln_mark mark) {
    return !mark.stream || mark.stream->settled >= mark.ticket;
}

/* streams.c. Returns a spare or new stream record, which is on no list. With `may_have_native` it
 * may come with a back-end stream that can be reused. */
kiln_stream *kiln_streams_take(kiln_memory *memory, bool may_have_native);
/* Puts the record on the active list. If the back end failed to give a stream, `native` is NULL and
 * the record becomes a spare again. */
void kiln_streams_activate(kiln_stream *stream, void *native, bool is_wrapped);
void kiln_streams_put_back(kiln_stream *stream);
/* If many streams are active, makes the idle ones dormant. Their cached memory becomes clean. */
void kiln_streams_tidy(kiln_memory *memory);
/* Notes new work on the stream, which is then active. */
void kiln_streams_wake(kiln_stream *stream);
/* Asks the device whether the mark is reached. If it is not, the stream is left with a fence to
 * wait for, unless recording one failed. */
bool kiln_mark_poll(kiln_mark mark);
/* Destroys the back end's streams, whose work is done. */
void kiln_streams_close(kiln_memory *memory);

/* retire.c. Adds the stream's work so far to what the object will wait for. */
void kiln_retired_depend(kiln_retired *object, kiln_stream *stream);
/* Makes the object wait for the work that kiln_retired_depend has added. */
void kiln_retired_enter(kiln_memory *memory, kiln_retired *object);
/* Makes the object wait for the work on every stream. If a graph holds it, that is put off. */
void kiln_retired_start(kiln_memory *memory, kiln_retired *object);
/* Polls the streams, and passes each object whose mark is reached to its next stream, or to
 * `ripe`. */
void kiln_retired_advance(kiln_memory *memory);
/* Picks a stream on which objects wait, and returns the last mark that they wait for. If nothing
 * waits, the mark has no stream. */
kiln_mark kiln_retired_awaited(kiln_memory *memory);
/* Returns a mark for the work of some busy stream. If all are idle, the mark has no stream. */
kiln_mark kiln_busy_stream(kiln_memory *memory);

/* table.c. NULL if host memory has run out. */
kiln_allocation *kiln_table_add(kiln_memory *memory, kiln_memory_kind kind, void *base,
                                size_t capacity);
void kiln_table_remove(kiln_allocation *allocation);
/* An allocation, live or not, that has any of these bytes; or NULL. */
kiln_allocation *kiln_table_find(kiln_memory *memory, const void *start, size_t bytes);
void kiln_table_find_owners(kiln_memory *memory, const void *pointer, kiln_owners *out);
/* Finds the owners without the lock, from the cache of recent look-ups. False if it cannot tell. */
bool kiln_table_recall_owners(kiln_memory *memory, const void *pointer, kiln_owners *out);
/* The visitor must not add or remove any. */
void kiln_table_visit(kiln_memory *memory, void (*visit)(kiln_allocation *allocation));
/* Returns any one allocation, or NULL if the table is empty. */
kiln_allocation *kiln_table_any(const kiln_memory *memory);
/* The table must be empty. Needs no lock. */
void kiln_table_free(kiln_allocation_table *table);

/* allocator_options.c. Checks the options; needs no lock. */
kiln_status kiln_allocators_configure(kiln_memory *memory, const kiln_context_options *options);

typedef struct kiln_memory_request {
    kiln_stream *stream;
    kiln_memory_kind kind;
    size_t bytes, alignment;
    size_t padded; /* enough to hold `bytes` at that alignment */
    int bin;       /* or -1 */
} kiln_memory_request;

/* allocator.c. Returns the bin for this size, or -1 if it is too large for any. Needs no lock. */
int kiln_allocator_bin(const kiln_allocator *allocator, size_t bytes);
/* NULL if nothing suitable is cached. */
kiln_allocation *kiln_allocator_take(kiln_memory *memory, const kiln_memory_request *request);
/* Fails if the request would take the context past the host memory that the process may use. */
kiln_status kiln_allocator_check_host(const kiln_memory *memory,
                                      const kiln_memory_request *request);
/* Makes the allocation live, for this request. */
void kiln_allocator_hand_out(kiln_allocation *allocation, const kiln_memory_request *request,
                             bool is_hit);
/* Caches or retires a live allocation. `stream` is the one that frees it, or NULL. Returns true if
 * this or an evicted allocation is now waiting to be given back to the device. */
bool kiln_allocator_take_back(kiln_allocation *allocation, const kiln_stream *stream);
/* Puts a cached allocation whose work is done on its bin's clean list. */
void kiln_allocator_make_clean(kiln_allocation *allocation);
/* Makes a finished stream's idle allocations clean. */
void kiln_allocator_adopt(kiln_stream *stream);
/* Retires the allocation that has been cached longest. False if there is none. */
bool kiln_allocator_evict(kiln_memory *memory, kiln_memory_kind kind);
/* Whether the stream's work may use the allocation, which has or had that serial. */
bool kiln_allocation_is_used_on(const kiln_allocation *allocation, uint64_t serial,
                                const kiln_stream *stream);

/* fills.c. kiln_fill_now is for an allocation that no work uses. kiln_fill_after queues the fill on
 * the stream. `byte` may be KILN_NO_FILL. */
void kiln_fill_now(const kiln_allocation *allocation, int byte);
void kiln_fill_after(kiln_stream *stream, const kiln_allocation *allocation, int byte);

/* guards.c. Puts guards round the `bytes` at `start`. Call it before the record gets its new start
 * and size. `busy` is the stream that may still run the previous owner's work, or NULL. */
void kiln_guards_place(kiln_allocation *allocation, char *start, size_t bytes,
                       const kiln_stream *busy);
/* Returns any damage, and repairs the guards so that each fault is reported once. It accepts an
 * allocation with no guards. */
kiln_damage kiln_guards_inspect(const kiln_allocation *allocation);
/* Inspects the allocation, and keeps any damage for the next wait to report. */
void kiln_guards_inspect_for_later(const kiln_allocation *allocation);
/* Inspects all allocations, and returns the first damage that is not yet reported. */
kiln_damage kiln_guards_inspect_all(kiln_memory *memory);
/* Needs no lock. Sets the thread's error, unless there is no damage. */
kiln_status kiln_damage_report(const kiln_damage *damage);
