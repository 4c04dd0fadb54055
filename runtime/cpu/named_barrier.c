/* Barriers for some of a block's warps, as PTX's bar.sync and bar.arrive have them. The dialect
 * gathers each warp's lanes, and one lane calls for the whole warp. */
#include "runtime/cpu/fiber.h"

#include "runtime/cpu/stack.h"

#include <sys/param.h>

static void complete(kiln_block *block, unsigned id, bool is_short) {
    const kiln_observer *observer = block->run->observer;
    for (fiber *f = block->fibers; f < block->fibers + block->thread_count; f++) {
        if (f->state != AT_NAMED_BARRIER || f->call != id) continue;
        f->state = READY;
        f->result = block->named[id].votes;
        if (observer) observer->leave_named_barrier(f->thread.rank, id, is_short);
    }
    if (observer) observer->reset_named_barrier(id);
    block->named[id] = (kiln_named_barrier){0};
    block->has_woken = true;
}

static unsigned live_warps(const kiln_block *block) {
    uint64_t warps = 0;
    for (unsigned k = 0; k < block->thread_count; k++)
        warps |= (uint64_t)(block->fibers[k].state != DONE) << k / block->warp_size;
    return (unsigned)__builtin_popcountll(warps);
}

static unsigned expected_warps(const kiln_block *block, const kiln_named_barrier *barrier) {
    return barrier->threads ? howmany(barrier->threads, block->warp_size) : live_warps(block);
}

KILN_SWITCHES uint32_t kiln_cpu_named_barrier(uint32_t id, uint32_t threads, uint32_t waits,
                                              uint32_t votes) {
    fiber *f = (fiber *)kiln_cpu_self();
    kiln_block *block = f->block;
    kiln_named_barrier *barrier = &block->named[id];
    if (block->run->observer) block->run->observer->reach_named_barrier(f->thread.rank, id);
    barrier->threads = threads;
    barrier->votes += votes;
    f->call = id;
    if (waits) f->state = AT_NAMED_BARRIER;
    if (++barrier->warps >= expected_warps(block, barrier)) complete(block, id, false);
    if (f->state == AT_NAMED_BARRIER) kiln_fiber_suspend(f, AT_NAMED_BARRIER);
    return (uint32_t)f->result;
}

bool kiln_named_barriers_release(kiln_block *block) {
    for (const fiber *f = block->fibers; f < block->fibers + block->thread_count; f++) {
        if (f->state != AT_NAMED_BARRIER) continue;
        const kiln_named_barrier *barrier = &block->named[f->call];
        complete(block, f->call, barrier->warps < live_warps(block));
        return true;
    }
    return false;
}
