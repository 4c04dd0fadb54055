#include "runtime/allocator.h"

#include "base/error.h"
#include "base/machine.h"
#include "runtime/activity.h"
#include "runtime/context.h"
#include "runtime/device.h"

#include <inttypes.h>
#include <string.h>

typedef struct request {
    kiln_queue *queue;
    kiln_memory_kind kind;
    size_t bytes, alignment;
    size_t padded; /* enough to hold `bytes` at that alignment */
    int bin;
} request;

static int bin_for(const kiln_allocator *allocator, size_t bytes) {
    int bin = allocator->first_bin[64 - __builtin_clzll(bytes)];
    while (bin < allocator->bin_count && allocator->bin_bytes[bin] < bytes) bin++;
    return bin < allocator->bin_count ? bin : -1;
}

static kiln_transfer fill_of(const kiln_block *block, int byte) {
    return (kiln_transfer){.to = block->base,
                           .width = block->capacity,
                           .rows = 1,
                           .pattern_bytes = 1,
                           .pattern = {(unsigned char)byte}};
}

/* For a block that no work uses. A debug fill that fails is only left out. */
static void fill_now(kiln_context *context, const kiln_block *block, int byte) {
    if (byte == KILN_NO_FILL) return;
    kiln_transfer fill = fill_of(block, byte);
    if (block->kind != KILN_MEMORY_DEVICE) {
        kiln_transfer_on_host(&fill, 0, fill.width);
        return;
    }
    void *queue = context->filler;
    if (!queue && context->backend->queue_create(context->native, &queue)) return;
    context->filler = queue;
    context->backend->transfer(queue, &fill, true);
}

static void fill_after(kiln_context *context, kiln_lane *lane, const kiln_block *block, int byte) {
    if (byte == KILN_NO_FILL) return;
    kiln_transfer fill = fill_of(block, byte);
    context->backend->transfer(lane->native, &fill, false);
    kiln_lane_note_work(lane);
}

static void give_back(kiln_context *context, kiln_block *block) {
    char *base = block->base;
    size_t capacity = block->capacity;
    kiln_memory_kind kind = block->kind;
    bool is_registered = block->is_registered;
    kiln_blocks_remove(&context->blocks, block);
    pthread_mutex_unlock(&context->lock);
    if (!is_registered)
        context->backend->free(context->native, kind, base, capacity);
    else if (context->backend->host_unregister)
        context->backend->host_unregister(context->native, base);
}

static void destroy_block(kiln_context *context, kiln_retired *object) {
    kiln_block *block = (kiln_block *)object;
    kiln_allocator *allocator = &context->allocators[block->kind];
    pthread_mutex_lock(&context->lock);
    fill_now(context, block, allocator->fill_released);
    allocator->stats.releasing_bytes -= block->capacity;
    give_back(context, block);
}

static void make_clean(kiln_context *context, kiln_retired *object) {
    kiln_block *block = (kiln_block *)object;
    kiln_allocator *allocator = &context->allocators[block->kind];
    fill_now(context, block, allocator->fill_cached);
    block->guard = (kiln_mark){0};
    TAILQ_INSERT_TAIL(&allocator->clean[block->bin], block, idle_link);
}

static void retire(kiln_context *context, kiln_block *block, bool is_cached) {
    if (!is_cached) context->allocators[block->kind].stats.releasing_bytes += block->capacity;
    block->retired.destroy = destroy_block;
    block->retired.recycle = is_cached ? make_clean : NULL;
    kiln_retired_enter(context, &block->retired);
}

static kiln_block *uncache(kiln_allocator *allocator, kiln_block_list *list, kiln_block *block) {
    TAILQ_REMOVE(list, block, idle_link);
    allocator->stats.cached_blocks--;
    allocator->stats.cached_bytes -= block->capacity;
    return block;
}

static kiln_block_list *with_oldest(kiln_block_list *lists, int count, kiln_block_list *best) {
    for (kiln_block_list *list = lists; list < lists + count; list++)
        if (!TAILQ_EMPTY(list) &&
            (!best || TAILQ_FIRST(list)->freed_at < TAILQ_FIRST(best)->freed_at))
            best = list;
    return best;
}

static bool evict_oldest(kiln_context *context, kiln_memory_kind kind) {
    kiln_allocator *allocator = &context->allocators[kind];
    kiln_block_list *list = with_oldest(allocator->clean, allocator->bin_count, NULL);
    kiln_lane *lane;
    LIST_FOREACH(lane, &context->lanes.active, link)
    if (kind == KILN_MEMORY_DEVICE) list = with_oldest(lane->idle, allocator->bin_count, list);
    if (!list) return false;
    kiln_block *block = uncache(allocator, list, TAILQ_FIRST(list));
    block->retired.mark = block->guard;
    retire(context, block, false);
    return true;
}

static bool make_room(kiln_context *context, const kiln_block *block) {
    const kiln_allocator *allocator = &context->allocators[block->kind];
    if (block->bin < 0) return false;
    while (allocator->stats.cached_bytes + block->capacity > allocator->max_cached_bytes)
        if (!evict_oldest(context, block->kind)) return false;
    return true;
}

void kiln_deallocate(kiln_context *context, const kiln_queue *queue, kiln_block *block) {
    kiln_extent freed = {block->start, block->bytes, block->kind};
    kiln_allocator *allocator = &context->allocators[block->kind];
    kiln_allocator_stats *stats = &allocator->stats;
    block->is_live = block->is_graphs = false;
    block->freed_at = atomic_load_explicit(&context->allocations, memory_order_relaxed);
    stats->live_blocks--;
    stats->live_bytes -= block->capacity;
    stats->requested_bytes -= block->bytes;
    if (context->backend->freed) context->backend->freed(context->native, block->start);

    /* The checker's stray accesses, which are faults, reach blocks that no launch names. */
    kiln_retired *retired = &block->retired;
    retired->mark = (kiln_mark){0};
    kiln_lane *lane;
    LIST_FOREACH(lane, &context->lanes.active, link)
    if (context->backend->freed || kiln_block_is_used_on(block, lane))
        kiln_retired_depend(context, retired, lane);

    uint64_t releasing = stats->releasing_bytes;
    bool is_cached = make_room(context, block);
    stats->cached_blocks += is_cached;
    stats->cached_bytes += is_cached ? block->capacity : 0;
    lane = retired->mark.lane;
    if (is_cached && !lane) {
        make_clean(context, retired);
    } else if (is_cached && !retired->later && block->kind == KILN_MEMORY_DEVICE) {
        fill_after(context, lane, block, allocator->fill_cached);
        block->guard = kiln_lane_mark(lane);
        TAILQ_INSERT_TAIL(&lane->idle[block->bin], block, idle_link);
    } else {
        retire(context, block, is_cached);
    }
    bool has_released = stats->releasing_bytes != releasing;
    pthread_mutex_unlock(&context->lock);
    KILN_REPORT(KILN_FREED, .context = context, .queue = queue, .pointer = freed.start,
                .bytes = freed.bytes, .kind = freed.kind);
    if (has_released) kiln_retired_collect(context, false);
}

void kiln_allocator_adopt(kiln_context *context, kiln_lane *lane) {
    kiln_allocator *allocator = &context->allocators[KILN_MEMORY_DEVICE];
    for (int bin = 0; bin < allocator->bin_count; bin++)
        TAILQ_CONCAT(&allocator->clean[bin], &lane->idle[bin], idle_link);
}

static kiln_block *take_newest(kiln_allocator *allocator, kiln_block_list *list) {
    return uncache(allocator, list, TAILQ_LAST(list, kiln_block_list));
}

static kiln_block *take_cached(kiln_context *context, const request *r) {
    kiln_allocator *allocator = &context->allocators[r->kind];
    kiln_block_list *clean = &allocator->clean[r->bin];
    kiln_lane *lane = r->queue->lane;
    if (r->kind == KILN_MEMORY_DEVICE && lane && !TAILQ_EMPTY(&lane->idle[r->bin]))
        return take_newest(allocator, &lane->idle[r->bin]);
    if (TAILQ_EMPTY(clean)) kiln_retired_advance(context);
    if (!TAILQ_EMPTY(clean)) return take_newest(allocator, clean);
    if (r->kind != KILN_MEMORY_DEVICE) return NULL;
    LIST_FOREACH(lane, &context->lanes.active, link) {
        kiln_block *oldest = TAILQ_FIRST(&lane->idle[r->bin]);
        if (oldest && kiln_mark_is_reached(context, oldest->guard))
            return uncache(allocator, &lane->idle[r->bin], oldest);
    }
    return NULL;
}

/* Called with the lock, which it gives up. */
static void *hand_out(kiln_context *context, const request *r, kiln_block *block, bool is_hit) {
    kiln_allocator *allocator = &context->allocators[r->kind];
    kiln_allocator_stats *stats = &allocator->stats;
    stats->hits += is_hit;
    stats->misses += !is_hit;
    stats->live_blocks++;
    stats->live_bytes += block->capacity;
    stats->requested_bytes += r->bytes;
    if (stats->peak_bytes < stats->live_bytes) stats->peak_bytes = stats->live_bytes;

    block->born = atomic_load_explicit(&context->allocations, memory_order_relaxed) + 1;
    atomic_store_explicit(&context->allocations, block->born, memory_order_relaxed);
    atomic_store_explicit(&block->users, 0, memory_order_relaxed);
    char *start = block->start = block->base + (-(uintptr_t)block->base & (r->alignment - 1));
    block->bytes = r->bytes;
    block->is_live = true;

    kiln_lane *busy = block->guard.lane;
    if (busy && busy->settled >= block->guard.ticket) busy = block->guard.lane = NULL;
    int byte = is_hit ? allocator->fill_reused : allocator->fill_fresh;
    if (!busy) {
        fill_now(context, block, byte);
    } else if (byte != KILN_NO_FILL) {
        fill_after(context, busy, block, byte);
        block->guard = kiln_lane_mark(busy);
    }
    pthread_mutex_unlock(&context->lock);
    KILN_REPORT(KILN_ALLOCATED, .context = context, .queue = r->queue, .pointer = start,
                .bytes = r->bytes, .kind = r->kind, .is_hit = is_hit);
    return start;
}

void kiln_allocators_trim(kiln_context *context) {
    pthread_mutex_lock(&context->lock);
    kiln_retired_await(context);
    for (int kind = 0; kind < KILN_MEMORY_KINDS; kind++)
        while (evict_oldest(context, (kiln_memory_kind)kind)) continue;
    pthread_mutex_unlock(&context->lock);
    kiln_retired_collect(context, true);
}

void kiln_allocators_empty(kiln_context *context) {
    pthread_mutex_lock(&context->lock);
    for (kiln_block *block; (block = kiln_blocks_any(&context->blocks));) {
        give_back(context, block);
        pthread_mutex_lock(&context->lock);
    }
    for (int kind = 0; kind < KILN_MEMORY_KINDS; kind++) {
        kiln_allocator_stats *stats = &context->allocators[kind].stats;
        stats->live_blocks = stats->live_bytes = stats->requested_bytes = 0;
    }
    pthread_mutex_unlock(&context->lock);
}

static kiln_status ask_device(kiln_context *context, const request *r, size_t capacity,
                              void **base) {
    uint64_t limit = kiln_device_limit(context->device, r->kind);
    if (capacity > limit)
        return kiln_fail(KILN_ERROR_MEMORY, "the largest block is %" PRIu64 " bytes", limit);
    return context->backend->alloc(context->native, r->kind, capacity, r->alignment, base);
}

static void trim_device(kiln_context *context) {
    for (kiln_context *other = NULL; (other = kiln_contexts_next(context->device, other));)
        kiln_allocators_trim(other);
}

static kiln_status allocate_fresh(kiln_context *context, const request *r, void **out) {
    const kiln_allocator *allocator = &context->allocators[r->kind];
    pthread_mutex_lock(&context->lock);
    bool has_run_out = allocator->stats.releasing_bytes > allocator->max_releasing_bytes;
    pthread_mutex_unlock(&context->lock);
    kiln_retired_collect(context, has_run_out);

    int bin = r->bin;
    size_t capacity = bin < 0 ? r->padded : allocator->bin_bytes[bin];
    void *base;
    kiln_status status = ask_device(context, r, capacity, &base);
    if (status == KILN_ERROR_MEMORY) {
        trim_device(context);
        status = ask_device(context, r, capacity, &base);
    }
    if (status == KILN_ERROR_MEMORY && capacity > r->padded) {
        bin = -1, capacity = r->padded;
        status = ask_device(context, r, capacity, &base);
    }
    if (status) return status;

    pthread_mutex_lock(&context->lock);
    kiln_block *block = kiln_blocks_add(&context->blocks, r->kind, base, capacity);
    if (!block) {
        pthread_mutex_unlock(&context->lock);
        context->backend->free(context->native, r->kind, base, capacity);
        return kiln_out_of_memory();
    }
    block->bin = bin;
    *out = hand_out(context, r, block, false);
    return KILN_OK;
}

static kiln_status explain(kiln_context *context, const request *r, kiln_status status) {
    if (status != KILN_ERROR_MEMORY) return status;
    uint64_t available = 0;
    kiln_set_error("cannot allocate %zu bytes of %s memory on %s: %s", r->bytes,
                   kiln_memory_kind_name(r->kind), context->device->selector, kiln_last_error());
    if (r->kind == KILN_MEMORY_HOST)
        available = kiln_host_free_bytes("");
    else if (kiln_device_free_memory(context->device, &available))
        return status;
    return kiln_fail(status, "%s; %" PRIu64 " bytes are free", kiln_last_error(), available);
}

kiln_status kiln_allocate(kiln_queue *queue, kiln_memory_kind kind, size_t bytes, size_t alignment,
                          void **out) {
    kiln_context *context = queue->context;
    size_t usual = context->device->info.alignment;
    size_t padding = alignment > usual && !context->backend->freed ? alignment - usual : 0;
    request r = {queue, kind, bytes, alignment, bytes + padding, -1};
    if (bytes > PTRDIFF_MAX || r.padded > PTRDIFF_MAX)
        return explain(context, &r,
                       kiln_fail(KILN_ERROR_MEMORY, "the size is negative or has overflowed"));
    r.bin = bin_for(&context->allocators[kind], r.padded);
    if (r.bin >= 0) {
        pthread_mutex_lock(&context->lock);
        kiln_block *block = take_cached(context, &r);
        if (block) {
            *out = hand_out(context, &r, block, true);
            return KILN_OK;
        }
        pthread_mutex_unlock(&context->lock);
    }
    return explain(context, &r, allocate_fresh(context, &r, out));
}
