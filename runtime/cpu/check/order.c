/* Accesses are ordered by a thread's own program, by barriers, by __syncwarp, by a fence and
 * then an atomic that another thread reads, and between operations by their streams and the host's
 * waits. */
#include "runtime/cpu/check/order.h"

#include <search.h>
#include <stdlib.h>
#include <sys/param.h>

typedef struct kiln_release {
    uint64_t stamp, unit;
    const void *address;
    unsigned thread;
    kiln_fenced fenced[2];
} release;

typedef struct {
    const void *address;
    uint64_t unit; /* needed since each block has its own shared memory at the same address */
    kiln_knowledge knows;
} flag;

static void learn(kiln_knowledge *k, const void *address, uint64_t stamp) {
    unsigned at = 0, oldest = 0;
    for (; at < k->count && k->flags[at].address != address; at++)
        if (k->flags[at].stamp < k->flags[oldest].stamp) oldest = at;
    if (at == KILN_KNOWN_FLAGS) {
        k->anywhere = MAX(k->anywhere, k->flags[oldest].stamp);
        k->flags[oldest] = (struct kiln_known_flag){address, stamp};
        return;
    }
    if (at == k->count) k->flags[k->count++] = (struct kiln_known_flag){address, 0};
    k->flags[at].stamp = MAX(k->flags[at].stamp, stamp);
}

static void merge(kiln_knowledge *into, const kiln_knowledge *from) {
    into->anywhere = MAX(into->anywhere, from->anywhere);
    for (unsigned k = 0; k < from->count; k++)
        learn(into, from->flags[k].address, from->flags[k].stamp);
}

/* Returns the stamp up to which releases at `address` are known. NULL means at any address. */
static uint64_t known_until(const kiln_knowledge *k, const void *address) {
    uint64_t stamp = k->anywhere;
    for (unsigned at = 0; at < k->count; at++)
        if (!address || k->flags[at].address == address) stamp = MAX(stamp, k->flags[at].stamp);
    return stamp;
}

bool kiln_actor_of(const kiln_op *op, kiln_record r, kiln_actor *actor) {
    size_t low = 0, high = op->span_count;
    while (high - low > 1)
        *(op->spans[(low + high) / 2].stamp <= r.stamp ? &low : &high) = (low + high) / 2;
    const struct kiln_span *span = op->spans + low;
    if (!high || r.stamp < span->stamp || (r.stamp - span->stamp) / span->length >= span->count)
        return false;
    *actor =
        (kiln_actor){op, span->unit + (r.stamp - span->stamp) / span->length, r.thread, r.site};
    return true;
}

static bool was_published(kiln_record r, uint64_t unit, const kiln_knowledge *knows) {
    const kiln_watched_block *b = kiln_watched;
    const release *at = b->in->releases, *end = at + b->in->release_count;
    for (const release *high = end; at < high;) {
        const release *middle = at + (high - at) / 2;
        if (middle->stamp <= r.stamp)
            at = middle + 1;
        else
            high = middle;
    }
    for (uint64_t until = known_until(knows, NULL); at < end && at->stamp <= until; at++) {
        if (at->unit != unit || at->stamp > known_until(knows, at->address)) continue;
        const kiln_fenced *fenced = &at->fenced[unit != b->unit];
        if (r.stamp < fenced->block || (r.thread == at->thread && r.stamp < fenced->thread) ||
            (r.thread / b->warp_size == at->thread / b->warp_size && r.stamp < fenced->warp))
            return true;
    }
    return false;
}

bool kiln_is_before(kiln_record r, unsigned thread, kiln_actor *other) {
    const kiln_watched_block *b = kiln_watched;
    if (kiln_is_plainly_before(r, thread)) return true;
    *other = kiln_running_actor(r.thread, r.site);
    if (r.stamp < b->resumed_at && !kiln_actor_of(b->in->op, r, other)) {
        for (size_t k = 0; k < b->in->rival_count; k++)
            if (kiln_actor_of(b->in->rivals[k], r, other)) return false;
        return true;
    }
    if (r.stamp < b->in->grid_sync_at) return true;
    if (other->unit == b->unit) {
        const kiln_watched_warp *warp = &b->warps[thread / b->warp_size];
        if (r.thread == thread || r.stamp < b->barrier_at) return true;
        if (b->named && r.stamp < b->named->past[thread / b->warp_size][r.thread / b->warp_size])
            return true;
        if (r.thread / b->warp_size == thread / b->warp_size &&
            (r.stamp < warp->all_met ||
             (warp->met && r.stamp < warp->met[thread % b->warp_size][r.thread % b->warp_size])))
            return true;
    }
    return b->uses_flags && was_published(r, other->unit, &b->threads[thread].knows);
}

void kiln_order_fence(unsigned thread, bool for_device) {
    kiln_watched_block *b = kiln_watched;
    kiln_watched_thread *t = &b->threads[thread];
    const kiln_watched_warp *warp = &b->warps[thread / b->warp_size];
    uint64_t met = warp->all_met;
    for (unsigned lane = 0; warp->met && lane < b->warp_size; lane++)
        met = MAX(met, warp->met[thread % b->warp_size][lane]);
    uint64_t passed = b->barrier_at;
    for (unsigned other = 0; b->named && other < KILN_MAX_WARPS; other++)
        passed = MAX(passed, b->named->past[thread / b->warp_size][other]);
    t->fenced[0] = t->fenced[for_device] = (kiln_fenced){++kiln_check_clock, met, passed};
    t->last_release = NULL;
    b->uses_flags = true;
}

static int compare_flags(const void *left, const void *right) {
    const flag *a = left, *b = right;
    if (a->address != b->address) return (uintptr_t)a->address < (uintptr_t)b->address ? -1 : 1;
    return (a->unit > b->unit) - (a->unit < b->unit);
}

static flag flag_at(const void *address) {
    const kiln_watched_block *b = kiln_watched;
    bool is_shared = (uintptr_t)address - (uintptr_t)b->shared < b->shared_shadow.bytes;
    return (flag){.address = address, .unit = is_shared ? b->unit : 0};
}

void kiln_order_acquire(unsigned thread, const void *address) {
    kiln_watched_block *b = kiln_watched;
    if (!b->in->flags) return;
    flag key = flag_at(address), **found = tfind(&key, &b->in->flags, compare_flags);
    if (!found) return;
    merge(&b->threads[thread].knows, &(*found)->knows);
    b->uses_flags = true;
}

void kiln_order_release(unsigned thread, const void *address) {
    kiln_watched_block *b = kiln_watched;
    kiln_watched_op *in = b->in;
    kiln_watched_thread *t = &b->threads[thread];
    if (!(t->fenced[0].thread | t->fenced[0].warp | t->fenced[0].block) ||
        t->last_release == address)
        return;
    t->last_release = address;

    flag *added = malloc(sizeof *added), **found = NULL;
    if (added) {
        *added = flag_at(address);
        found = tsearch(added, &in->flags, compare_flags);
    }
    if (!found || *found != added) free(added);
    if (!found || !kiln_make_room((void **)&in->releases, in->release_count, sizeof(release))) {
        kiln_watch_out_of_memory();
        return;
    }
    in->releases[in->release_count++] =
        (release){++kiln_check_clock, b->unit, address, thread, {t->fenced[0], t->fenced[1]}};
    merge(&(*found)->knows, &t->knows);
    learn(&(*found)->knows, address, kiln_check_clock);
}

#define EACH_MEMBER(t, threads, count, lanes)                                                      \
    for (kiln_watched_thread * (t) = (threads); (t) < (threads) + (count); (t)++)                  \
        if (!(lanes) || (lanes) >> ((t) - (threads)) & 1)

/* Gives each of the threads what any of them knows. If `lanes` is 0, all the threads take part. */
static void share_knowledge(kiln_watched_thread *threads, unsigned count, uint64_t lanes) {
    kiln_knowledge all = {0};
    EACH_MEMBER (t, threads, count, lanes) merge(&all, &t->knows);
    EACH_MEMBER (t, threads, count, lanes) t->knows = all;
}

/* After a barrier, one thread's fence also counts for the other threads' atomics. */
static void share_fences(kiln_watched_thread *threads, unsigned count, uint64_t lanes) {
    for (int scope = 0; scope < 2; scope++) {
        bool has_fenced = false;
        EACH_MEMBER (t, threads, count, lanes) {
            const kiln_fenced *fenced = &t->fenced[scope];
            has_fenced |= fenced->thread >
                          MAX(lanes ? fenced->warp : fenced->block, kiln_watched->barrier_at);
        }
        if (!has_fenced) continue;
        EACH_MEMBER (t, threads, count, lanes) {
            *(lanes ? &t->fenced[scope].warp : &t->fenced[scope].block) = kiln_check_clock;
            t->last_release = NULL;
        }
    }
}

void kiln_order_barrier(void) {
    kiln_watched_block *b = kiln_watched;
    kiln_check_clock++;
    if (b->uses_flags) {
        share_knowledge(b->threads, b->thread_count, 0);
        share_fences(b->threads, b->thread_count, 0);
    }
    b->barrier_at = kiln_check_clock;
}

void kiln_order_grid(uint64_t count) {
    kiln_watched_op *in = kiln_watched->in;
    if (count == in->grid_syncs) return;
    in->grid_syncs = count;
    in->grid_sync_at = ++kiln_check_clock;
    if (!in->rival_count && !in->op->is_blocking) in->settled = in->grid_sync_at;
}

void kiln_order_meet(unsigned first_thread, uint64_t lanes, bool is_syncwarp) {
    kiln_watched_block *b = kiln_watched;
    kiln_watched_warp *warp = &b->warps[first_thread / b->warp_size];
    unsigned count = b->thread_count - first_thread < b->warp_size ? b->thread_count - first_thread
                                                                   : b->warp_size;
    if (b->uses_flags) share_knowledge(&b->threads[first_thread], count, lanes);
    if (!is_syncwarp) return;
    kiln_check_clock++;
    if (b->uses_flags) share_fences(&b->threads[first_thread], count, lanes);
    if ((unsigned)__builtin_popcountll(lanes) == count) {
        warp->all_met = kiln_check_clock;
        return;
    }
    if (!warp->met && !(warp->met = calloc(b->warp_size, sizeof *warp->met))) {
        kiln_watch_out_of_memory();
        return;
    }
    for (unsigned past = 0; past < count; past++) {
        uint64_t stamp = lanes >> past & 1 ? kiln_check_clock : 0;
        EACH_LANE (lane, lanes) stamp = MAX(stamp, warp->met[lane][past]);
        EACH_LANE (lane, lanes) warp->met[lane][past] = stamp;
    }
}

void kiln_order_reach_named(unsigned thread, unsigned id) {
    kiln_watched_block *b = kiln_watched;
    if (!b->named && !(b->named = calloc(1, sizeof *b->named))) {
        kiln_watch_out_of_memory();
        return;
    }
    struct kiln_brought *brought = &b->named->brought[id];
    const kiln_watched_thread *t = &b->threads[thread];
    unsigned warp = thread / b->warp_size;
    for (unsigned other = 0; other < KILN_MAX_WARPS; other++)
        brought->past[other] = MAX(brought->past[other], b->named->past[warp][other]);
    brought->past[warp] = ++kiln_check_clock;
    merge(&brought->knows, &t->knows);
    for (int scope = 0; scope < 2; scope++)
        brought->has_fenced[scope] |=
            t->fenced[scope].warp > MAX(t->fenced[scope].block, b->barrier_at);
}

void kiln_order_leave_named(unsigned thread, unsigned id) {
    kiln_watched_block *b = kiln_watched;
    if (!b->named) return;
    const struct kiln_brought *brought = &b->named->brought[id];
    unsigned warp = thread / b->warp_size, first = warp * b->warp_size;
    for (unsigned other = 0; other < KILN_MAX_WARPS; other++)
        b->named->past[warp][other] = MAX(b->named->past[warp][other], brought->past[other]);
    EACH_MEMBER (t, &b->threads[first], MIN(b->thread_count - first, b->warp_size), 0ULL) {
        merge(&t->knows, &brought->knows);
        for (int scope = 0; scope < 2; scope++)
            if (brought->has_fenced[scope])
                t->fenced[scope].block = kiln_check_clock, t->last_release = NULL;
    }
}

void kiln_order_reset_named(unsigned id) {
    if (kiln_watched->named) kiln_watched->named->brought[id] = (struct kiln_brought){0};
}

void kiln_order_end(kiln_watched_op *in) {
    tdestroy(in->flags, free);
    free(in->releases);
}
