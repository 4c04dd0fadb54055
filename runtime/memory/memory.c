/* The calls that need the memory's lock. No other file takes it. The lock is released before a call
 * waits for queued work, asks the back end for memory, or reports an activity. */
#include "base/error.h"
#include "base/machine.h"
#include "runtime/memory/internal.h"

#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>

static void lock(kiln_memory *memory) { kiln_lock_take(&memory->lock); }
static void unlock(kiln_memory *memory) { kiln_lock_release(&memory->lock); }

/* Streams */

kiln_status kiln_stream_acquire(kiln_memory *memory, void *const *handle, kiln_stream **out) {
    const kiln_backend *backend = memory->backend;
    lock(memory);
    kiln_stream *stream = kiln_streams_take(memory, !handle);
    unlock(memory);
    if (!stream) return kiln_out_of_memory();
    void *native = stream->native;
    kiln_status status = handle   ? backend->native->wrap(memory->context, *handle, &native)
                         : native ? KILN_OK
                                  : backend->streams->create(memory->context, &native);
    lock(memory);
    kiln_streams_activate(stream, status ? NULL : native, handle);
    unlock(memory);
    if (!status) *out = stream;
    return status;
}

void kiln_stream_release(kiln_stream *stream) {
    lock(stream->memory);
    kiln_streams_put_back(stream);
    unlock(stream->memory);
}

void kiln_stream_note_work(kiln_stream *stream) {
    if (!(stream->state & 1)) stream->state |= 1;
    if (!stream->is_dormant) return;
    lock(stream->memory);
    kiln_streams_wake(stream);
    unlock(stream->memory);
}

void kiln_stream_expose(kiln_stream *stream) {
    stream->is_exposed = true;
    kiln_stream_note_work(stream);
}

bool kiln_mark_is_reached(kiln_mark mark) {
    if (kiln_mark_is_settled(mark)) return true;
    lock(mark.stream->memory);
    bool is_reached = kiln_mark_poll(mark);
    unlock(mark.stream->memory);
    return is_reached;
}

/* Call with the lock, which it releases while it waits. */
static void await(kiln_memory *memory, kiln_mark mark) {
    while (!kiln_mark_poll(mark)) {
        void *fence = mark.stream->fence;
        uint64_t ticket = mark.stream->fence_ticket;
        mark.stream->fence = NULL;
        unlock(memory);
        if (fence) {
            memory->backend->events->wait(fence);
            memory->backend->events->destroy(fence);
            kiln_raise_to(&mark.stream->settled, ticket);
        } else {
            sched_yield();
        }
        lock(memory);
    }
}

void kiln_mark_await(kiln_mark mark) {
    if (kiln_mark_is_settled(mark)) return;
    lock(mark.stream->memory);
    await(mark.stream->memory, mark);
    unlock(mark.stream->memory);
}

kiln_status kiln_stream_follow(kiln_stream *stream, kiln_mark mark) {
    if (mark.stream == stream || kiln_mark_is_settled(mark)) return KILN_OK;
    const kiln_backend *backend = stream->memory->backend;
    void *event = NULL;
    /* The lock keeps the other stream from being released. */
    lock(stream->memory);
    kiln_status status = kiln_mark_is_settled(mark)
                             ? KILN_OK
                             : backend->events->record(mark.stream->native, false, &event);
    unlock(stream->memory);
    if (status || !event) return status;
    status = backend->streams->follow(stream->native, event);
    backend->events->destroy(event);
    return status;
}

kiln_status kiln_stream_will_use(kiln_stream *stream, const kiln_extent *extent) {
    kiln_allocation *allocation = extent->allocation;
    if (allocation->users & stream->bit) return KILN_OK;
    if (allocation->is_reused_early) {
        lock(stream->memory);
        kiln_mark earlier = kiln_extent_is_live(extent) ? allocation->earlier : (kiln_mark){0};
        unlock(stream->memory);
        kiln_status status = kiln_stream_follow(stream, earlier);
        if (status) return status;
    }
    if (!stream->bit)
        kiln_stream_may_use_any(stream);
    else if (kiln_extent_is_live(extent))
        allocation->users |= stream->bit;
    return KILN_OK;
}

kiln_status kiln_stream_follow_reuses(kiln_stream *stream) {
    kiln_memory *memory = stream->memory;
    uint64_t reuses = memory->reuses;
    if (stream->reuses_followed == reuses) return KILN_OK;
    kiln_status status = KILN_OK;
    lock(memory);
    for (kiln_stream *other = memory->newest_stream; !status && other; other = other->older) {
        if (!other->reused_count) continue;
        kiln_mark earlier = {other, other->reused_ticket};
        unlock(memory);
        status = kiln_stream_follow(stream, earlier);
        lock(memory);
    }
    unlock(memory);
    if (!status) stream->reuses_followed = reuses;
    return status;
}

/* Retirement */

void kiln_retire(kiln_memory *memory, kiln_retired *object) {
    lock(memory);
    kiln_retired_start(memory, object);
    unlock(memory);
}

void kiln_retired_hold(kiln_memory *memory, kiln_retired *object) {
    lock(memory);
    object->holds++;
    unlock(memory);
}

void kiln_retired_let_go(kiln_memory *memory, kiln_retired *object) {
    lock(memory);
    assert(object->holds);
    object->holds--;
    if (object->is_put_off) kiln_retired_start(memory, object);
    unlock(memory);
}

/* Call with the lock. Other threads may retire more meanwhile, so the rounds are bounded. */
static void await_retired(kiln_memory *memory) {
    kiln_retired_advance(memory);
    kiln_mark mark;
    for (size_t rounds = memory->active_count * (memory->active_count + 1);
         rounds-- && (mark = kiln_retired_awaited(memory)).stream;) {
        await(memory, mark);
        kiln_retired_advance(memory);
    }
}

void kiln_retired_collect(kiln_memory *memory, bool wait) {
    if (!memory->retired_count) return;
    kiln_retired_list ripe = STAILQ_HEAD_INITIALIZER(ripe);
    lock(memory);
    if (wait)
        await_retired(memory);
    else
        kiln_retired_advance(memory);
    if (!STAILQ_EMPTY(&memory->ripe) &&
        (wait || !kiln_memory_can(memory, KILN_FREE_WAITS_FOR_DEVICE) ||
         !kiln_busy_stream(memory).stream))
        STAILQ_CONCAT(&ripe, &memory->ripe);
    unlock(memory);
    for (kiln_retired *object = STAILQ_FIRST(&ripe), *next; object; object = next) {
        next = STAILQ_NEXT(object, link);
        memory->retired_count--;
        object->destroy(object);
    }
}

/* Allocations */

/* Call with the lock, which it releases meanwhile. */
static void give_back(kiln_allocation *allocation) {
    kiln_memory *memory = allocation->memory;
    const kiln_memory_table *backend = memory->backend->memory;
    char *base = allocation->base;
    size_t capacity = allocation->capacity;
    kiln_memory_kind kind = allocation->kind;
    bool is_registered = allocation->is_registered;
    kiln_guards_inspect_for_later(allocation);
    kiln_table_remove(allocation);
    unlock(memory);
    if (!is_registered)
        backend->free(memory->context, kind, base, capacity);
    else if (backend->host_unregister)
        backend->host_unregister(memory->context, base);
    lock(memory);
}

static void destroy_retired(kiln_retired *object) {
    kiln_allocation *allocation = (kiln_allocation *)object;
    kiln_memory *memory = allocation->memory;
    lock(memory);
    kiln_allocator *allocator = &memory->allocators[allocation->kind];
    kiln_fill_now(allocation, allocator->fill_released);
    allocator->stats.releasing_bytes -= allocation->capacity;
    give_back(allocation);
    unlock(memory);
}

static uint64_t live_bytes(kiln_memory *memory) {
    kiln_allocator_stats stats[KILN_MEMORY_KINDS];
    kiln_memory_stats(memory, stats);
    uint64_t total = 0;
    for (int kind = 0; kind < KILN_MEMORY_KINDS; kind++) total += stats[kind].requested_bytes;
    return total;
}

/* NULL if nothing suitable is cached. */
static void *allocate_cached(kiln_memory *memory, const kiln_memory_request *request) {
    lock(memory);
    kiln_allocation *cached = kiln_allocator_take(memory, request);
    if (cached) kiln_allocator_hand_out(cached, request, true);
    void *start = cached ? cached->start : NULL;
    unlock(memory);
    return start;
}

static kiln_status ask_device(kiln_memory *memory, const kiln_memory_request *request,
                              size_t capacity, void **base) {
    uint64_t limit = kiln_device_limit(memory->device, request->kind);
    if (capacity > limit)
        return kiln_fail(KILN_ERROR_MEMORY, "the largest allocation is %" PRIu64 " bytes", limit);
    return memory->backend->memory->alloc(memory->context, request->kind, capacity,
                                          request->alignment, base);
}

static kiln_status allocate_fresh(kiln_memory *memory, const kiln_memory_request *request,
                                  void **out) {
    const kiln_allocator *allocator = &memory->allocators[request->kind];
    lock(memory);
    bool has_run_out = allocator->stats.releasing_bytes > allocator->max_releasing_bytes;
    kiln_status status = kiln_allocator_check_host(memory, request);
    unlock(memory);
    if (status) return status;
    kiln_retired_collect(memory, has_run_out);

    int bin = request->bin;
    size_t capacity = bin < 0 ? request->padded : allocator->bin_bytes[bin];
    void *base;
    status = ask_device(memory, request, capacity, &base);
    if (status == KILN_ERROR_MEMORY) {
        memory->make_room(memory->device);
        status = ask_device(memory, request, capacity, &base);
    }
    if (status == KILN_ERROR_MEMORY && capacity > request->padded) {
        bin = -1, capacity = request->padded;
        status = ask_device(memory, request, capacity, &base);
    }
    if (status) return status;

    lock(memory);
    kiln_allocation *fresh = kiln_table_add(memory, request->kind, base, capacity);
    if (fresh) {
        fresh->bin = bin;
        fresh->retired.destroy = destroy_retired;
        kiln_allocator_hand_out(fresh, request, false);
        *out = fresh->start;
    }
    unlock(memory);
    if (fresh) return KILN_OK;
    memory->backend->memory->free(memory->context, request->kind, base, capacity);
    return kiln_out_of_memory();
}

static kiln_status explain(kiln_memory *memory, const kiln_memory_request *request,
                           kiln_status status) {
    if (status != KILN_ERROR_MEMORY) return status;
    uint64_t available = 0;
    kiln_set_error("cannot allocate %zu bytes of %s memory on %s: %s", request->bytes,
                   kiln_memory_kind_name(request->kind), memory->device->selector,
                   kiln_last_error());
    if (request->kind == KILN_MEMORY_HOST)
        available = kiln_host_free_bytes("");
    else if (kiln_device_free_memory(memory->device, &available))
        return status;
    return kiln_fail(status, "%s; %" PRIu64 " bytes are free", kiln_last_error(), available);
}

kiln_status kiln_memory_allocate(kiln_memory *memory, kiln_stream *stream, kiln_memory_kind kind,
                                 size_t bytes, size_t alignment, void **out) {
    size_t usual = memory->device->info.alignment;
    bool is_padded = alignment > usual && !kiln_memory_can(memory, KILN_WATCHES_MEMORY);
    kiln_memory_request request = {
        stream, kind, bytes, alignment, bytes + (is_padded ? alignment - usual : 0), -1};
    if (bytes > PTRDIFF_MAX || request.padded > PTRDIFF_MAX)
        return explain(memory, &request,
                       kiln_fail(KILN_ERROR_MEMORY, "the size is negative or has overflowed"));
    request.bin = kiln_allocator_bin(&memory->allocators[kind], request.padded);
    void *start = request.bin < 0 ? NULL : allocate_cached(memory, &request);
    bool is_hit = start;
    if (!is_hit) {
        kiln_saved_error earlier = kiln_set_error_aside();
        kiln_status status = explain(memory, &request, allocate_fresh(memory, &request, &start));
        if (kiln_put_error_back_if_ok(earlier, status)) return status;
    }
    KILN_REPORT(KILN_ALLOCATED, .device = memory->device, .pointer = start, .bytes = bytes,
                .kind = kind, .is_hit = is_hit, .live_bytes = live_bytes(memory));
    *out = start;
    return KILN_OK;
}

/* Call with the lock. */
static kiln_status find_to_free(kiln_memory *memory, const void *pointer, kiln_allocation **out) {
    kiln_allocation *found = *out = kiln_table_find(memory, pointer, 1);
    const char *problem = !found || !found->serial || found->is_handed_over
                              ? "was already freed, or is not from this context's kiln_alloc"
                          : found->is_registered ? "is registered memory; use kiln_host_unregister"
                          : found->start != pointer ? "is inside an allocation, not at its start"
                                                    : NULL;
    return problem ? kiln_fail(KILN_ERROR_ARGUMENT, "kiln_free: %p %s", pointer, problem) : KILN_OK;
}

/* Call with the lock, which it releases. */
static void take_back_and_unlock(kiln_allocation *allocation, const kiln_stream *stream) {
    kiln_memory *memory = allocation->memory;
    allocation->is_free_put_off = allocation->keepers;
    if (allocation->keepers) {
        allocation->is_handed_over = true;
        unlock(memory);
        return;
    }
    kiln_extent freed = {
        .kind = allocation->kind, .start = allocation->start, .bytes = allocation->bytes};
    bool is_releasing = kiln_allocator_take_back(allocation, stream);
    unlock(memory);
    KILN_REPORT(KILN_FREED, .device = memory->device, .pointer = freed.start, .bytes = freed.bytes,
                .kind = freed.kind, .live_bytes = live_bytes(memory));
    if (is_releasing) kiln_retired_collect(memory, false);
}

kiln_status kiln_memory_free(kiln_memory *memory, kiln_stream *stream, void *pointer) {
    kiln_allocation *allocation;
    lock(memory);
    kiln_status status = find_to_free(memory, pointer, &allocation);
    if (status) {
        unlock(memory);
        return status;
    }
    kiln_damage damage = kiln_guards_inspect(allocation);
    take_back_and_unlock(allocation, stream);
    return damage.start ? kiln_damage_report(&damage) : KILN_OK;
}

kiln_status kiln_memory_hand_over(kiln_memory *memory, void *pointer, kiln_allocation **out) {
    lock(memory);
    kiln_status status = find_to_free(memory, pointer, out);
    if (!status) (*out)->is_handed_over = true;
    unlock(memory);
    return status;
}

void kiln_memory_free_handed_over(kiln_memory *memory, kiln_allocation *allocation) {
    lock(memory);
    assert(allocation->is_handed_over);
    take_back_and_unlock(allocation, NULL);
}

bool kiln_memory_keep(kiln_memory *memory, const void *start, size_t bytes, kiln_allocation **out) {
    lock(memory);
    kiln_allocation *found = kiln_table_find(memory, start, 1);
    bool is_usable = found && found->serial && !found->is_handed_over && !found->is_registered &&
                     bytes <= found->bytes &&
                     (uintptr_t)start - (uintptr_t)found->start <= found->bytes - bytes;
    if (is_usable) (*out = found)->keepers++;
    unlock(memory);
    return is_usable;
}

void kiln_memory_let_go(kiln_memory *memory, kiln_allocation *allocation) {
    lock(memory);
    if (!--allocation->keepers && allocation->is_free_put_off)
        take_back_and_unlock(allocation, NULL);
    else
        unlock(memory);
}

kiln_status kiln_refuse_overlap(void) {
    return kiln_fail(KILN_ERROR_ARGUMENT, "they overlap memory that is allocated or registered");
}

/* The range is listed first, so that of two threads with one range only one gets to the driver. */
kiln_status kiln_memory_register(kiln_memory *memory, void *start, size_t bytes) {
    lock(memory);
    bool overlaps = kiln_table_find(memory, start, bytes);
    kiln_allocation *range =
        overlaps ? NULL : kiln_table_add(memory, KILN_MEMORY_HOST, start, bytes);
    unlock(memory);
    if (overlaps) return kiln_refuse_overlap();
    if (!range) return kiln_out_of_memory();
    const kiln_memory_table *backend = memory->backend->memory;
    kiln_status status =
        backend->host_register ? backend->host_register(memory->context, start, bytes) : KILN_OK;
    lock(memory);
    range->is_registered = true;
    range->users = 0;
    if (status)
        kiln_table_remove(range);
    else
        range->serial = ++memory->last_serial;
    unlock(memory);
    return status;
}

bool kiln_memory_unregister(kiln_memory *memory, void *start) {
    lock(memory);
    kiln_allocation *range = kiln_table_find(memory, start, 1);
    bool is_right = range && range->serial && range->is_registered && range->start == start;
    if (is_right) {
        uint64_t serial = atomic_exchange(&range->serial, 0);
        for (kiln_stream *stream = memory->newest_stream; stream; stream = stream->older)
            if (kiln_allocation_is_used_on(range, serial, stream))
                await(memory, kiln_stream_mark(stream));
        give_back(range);
    }
    unlock(memory);
    return is_right;
}

void kiln_memory_trim(kiln_memory *memory) {
    lock(memory);
    await_retired(memory);
    for (int kind = 0; kind < KILN_MEMORY_KINDS; kind++)
        while (kiln_allocator_evict(memory, (kiln_memory_kind)kind)) continue;
    unlock(memory);
    kiln_retired_collect(memory, true);
}

void kiln_memory_stats(kiln_memory *memory, kiln_allocator_stats out[KILN_MEMORY_KINDS]) {
    lock(memory);
    for (int kind = 0; kind < KILN_MEMORY_KINDS; kind++) out[kind] = memory->allocators[kind].stats;
    unlock(memory);
}

kiln_status kiln_memory_inspect_guards(kiln_memory *memory, atomic_size_t *waits_to_skip) {
    if (!kiln_memory_can(memory, KILN_HAS_MARGINS)) return KILN_OK;
    /* Threads that share the queue may lose a count, which does no harm. */
    size_t left = atomic_load_explicit(waits_to_skip, memory_order_relaxed);
    if (left && !memory->guards.has_unreported) {
        atomic_store_explicit(waits_to_skip, left - 1, memory_order_relaxed);
        return KILN_OK;
    }
    lock(memory);
    kiln_damage damage = kiln_guards_inspect_all(memory);
    unlock(memory);
    *waits_to_skip = memory->guards.waits_to_skip;
    return kiln_damage_report(&damage);
}

/* Pointers */

void kiln_memory_find_owners(kiln_memory *memory, const void *pointer, kiln_owners *out) {
    if (kiln_table_recall_owners(memory, pointer, out)) return;
    lock(memory);
    kiln_table_find_owners(memory, pointer, out);
    unlock(memory);
}

bool kiln_memory_describe(kiln_memory *memory, const void *start, size_t bytes,
                          kiln_pointer_info *out) {
    lock(memory);
    const kiln_allocation *found = kiln_table_find(memory, start, 1);
    if (!found && bytes > 1) found = kiln_table_find(memory, start, bytes);
    if (found)
        *out = (kiln_pointer_info){!found->serial || found->is_handed_over ? KILN_POINTER_FREED
                                   : found->is_registered                  ? KILN_POINTER_REGISTERED
                                                                           : KILN_POINTER_ALLOCATED,
                                   found->kind, found->start, found->bytes};
    unlock(memory);
    return found;
}

/* The whole */

kiln_status kiln_memory_create(kiln_device *device, void *context,
                               const kiln_context_options *options,
                               void (*make_room)(const kiln_device *device), kiln_memory **out) {
    kiln_memory *memory = malloc(sizeof *memory);
    if (!memory) return kiln_out_of_memory();
    *memory = (kiln_memory){.device = device,
                            .backend = device->backend,
                            .context = context,
                            .make_room = make_room,
                            .lock = KILN_LOCK(KILN_LOCK_MEMORY),
                            .ripe = STAILQ_HEAD_INITIALIZER(memory->ripe)};
    kiln_status status = kiln_allocators_configure(memory, options);
    if (status)
        free(memory);
    else
        *out = memory;
    return status;
}

static kiln_status report(void *damage) { return kiln_damage_report(damage); }

void kiln_memory_close(kiln_memory *memory) {
    lock(memory);
    for (kiln_allocation *each; (each = kiln_table_any(memory));) give_back(each);
    for (int kind = 0; kind < KILN_MEMORY_KINDS; kind++) {
        kiln_allocator_stats *stats = &memory->allocators[kind].stats;
        stats->live_blocks = stats->live_bytes = stats->requested_bytes = 0;
    }
    kiln_streams_close(memory);
    unlock(memory);
    if (memory->guards.has_unreported)
        kiln_warn_if_failing("a context was closed with an error that no wait had returned", report,
                             &memory->guards.unreported);
}

void kiln_memory_destroy(kiln_memory *memory) {
    if (!memory) return;
    assert(!memory->streams_in_use && !memory->active_count && !memory->retired_count);
    kiln_table_free(&memory->table);
    for (kiln_stream *stream = memory->newest_stream, *older; stream; stream = older) {
        older = stream->older;
        free(stream);
    }
    free(memory);
}
