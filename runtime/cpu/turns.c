/* Vector code whose gangs take turns, for a kernel that may wait for other threads. Each gang is a
 * fiber of fibers.c, so gangs and blocks get their turns as the reference executor's threads do.
 *
 * The lanes of one gang may wait for each other too. So a gang that has held some lanes back for
 * long is split. Its stack is copied, and the copies go on with different lanes. The stack holds
 * pointers into itself, so each copy is moved back to the same address for its turn. */
#include "runtime/cpu/fiber.h"
#include "runtime/cpu/stack.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

enum {
    STACK_BYTES = 96 << 10, /* for printf */
    STACK_BYTES_PER_LANE = 24 << 10,
    STACK_STAGGER = 3 * KILN_CPU_ALIGNMENT,
    /* The iterations for which a loop may hold lanes back. A split in two costs little, so each one
     * halves this for the rest of the launch. */
    PATIENCE = 1024,
    MOST_HALVINGS = 4,
    ITERATIONS_PER_ROUND = 16, /* what a round at a barrier counts as */
};

size_t kiln_gang_stack_bytes(const kiln_cpu_run *run) {
    return STACK_BYTES + STACK_BYTES_PER_LANE * run->gangs->code.width + STACK_STAGGER;
}

static size_t copy_bytes(const kiln_cpu_run *run) {
    return kiln_gang_stack_bytes(run) + run->gangs->code.frame_bytes;
}

kiln_gang *kiln_gang_of(const fiber *f) {
    return &f->block->gangs[(unsigned)(f - f->block->fibers) / f->block->warp_size];
}

/* An index kernel's gangs start at multiples of their width. */
static kiln_tile part_of(kiln_tile unit, unsigned gang, int64_t width) {
    int64_t skipped = unit.x & (width - 1), from = MAX(gang * width - skipped, 0);
    int64_t to = MIN((gang + 1) * width - skipped, unit.nx);
    if (from < to) unit.x += from;
    unit.nx = MAX(to - from, 0);
    return unit;
}

void kiln_gangs_start(kiln_block *block, const kiln_cpu_gang *places, kiln_tile unit) {
    bool is_indexed = block->run->function->kernel->flags & KILN_CPU_INDEXED;
    for (unsigned k = 0; k < block->live; k++) {
        fiber *first = &block->fibers[(size_t)k * block->warp_size];
        *first = (fiber){.thread.stack_bytes = kiln_gang_stack_bytes(block->run),
                         .block = block,
                         .lanes = UINT64_MAX};
        block->gangs[k] = (kiln_gang){.tile = unit, .live = 1, .resident = first};
        if (is_indexed)
            block->gangs[k].tile = part_of(unit, k, block->warp_size);
        else
            block->gangs[k].place = places[k];
    }
}

KILN_SWITCHES void kiln_gang_run(fiber *f) {
    const kiln_cpu_run *run = f->block->run;
    const kiln_gang *gang = kiln_gang_of(f);
    kiln_cpu_launch launch = {.gang_count = 1, .fused_blocks = 1, .gangs = &gang->place};
    for (int axis = 0; axis < 3; axis++) {
        launch.grid[axis] = (uint32_t)run->range.grid[axis];
        launch.block[axis] = (uint32_t)run->range.block[axis];
    }
    const kiln_tile *t = &gang->tile;
    if (t->nx)
        run->gangs->code.entry(run->arguments, &launch, f->block->shared,
                               f->stack + f->thread.stack_bytes, t->x, t->nx, t->y, t->ny, t->z);
}

/* After a split this returns on several fibers, so it must ask again which one it is. */
KILN_SWITCHES uint64_t kiln_cpu_wait(uint64_t iterations, uint64_t turn, uint64_t active,
                                     uint64_t held) {
    fiber *f = (fiber *)kiln_cpu_self();
    f->held_for = held ? MIN(f->held_for + turn, iterations) : 0;
    f->active = active;
    f->held = held;
    f->rereads = f->may_be_waiting = true;
    kiln_fiber_suspend(f, iterations ? YIELDED : AT_BARRIER);
    return ((fiber *)kiln_cpu_self())->lanes;
}

/* Copies the part of the stack that a fiber uses, and its frame, to or from its own room. */
static void move_state(const fiber *f, bool is_saved) {
    size_t bytes = copy_bytes(f->block->run), unused = (size_t)((char *)f->context - f->stack);
    size_t lane = (size_t)(f - f->block->fibers) % f->block->warp_size;
    char *room = kiln_gang_of(f)->copies + lane * bytes + unused;
    memcpy(is_saved ? room : f->context, is_saved ? f->context : room, bytes - unused);
}

void kiln_gang_resume(fiber *f) {
    kiln_gang *gang = kiln_gang_of(f);
    f->held = 0;
    if (gang->resident == f) return;
    if (gang->resident->state != DONE) move_state(gang->resident, true);
    move_state(f, false);
    gang->resident = f;
}

bool kiln_gang_end(fiber *f) {
    kiln_gang *gang = kiln_gang_of(f);
    if (--gang->live) return false;
    if (gang->copies) munmap(gang->copies, f->block->warp_size * copy_bytes(f->block->run));
    return true;
}

void kiln_block_abandon(kiln_block *block) {
    for (unsigned k = 0; block->gangs && k < block->thread_count; k += block->warp_size)
        while (kiln_gang_of(&block->fibers[k])->live) kiln_gang_end(&block->fibers[k]);
    block->live = 0;
}

/* Gives some lanes of `whole`, whose state is on the stack, the fiber of the lowest among them. */
static void add_part(fiber *first, const fiber *whole, uint64_t lanes) {
    fiber *part = first + __builtin_ctzll(lanes);
    bool is_new = part->state == DONE;
    *part = *whole;
    part->lanes = lanes;
    part->held_for = 0;
    if (!(lanes & whole->active)) part->state = READY;
    part->block->at_barrier += part->state == AT_BARRIER;
    part->block->live += is_new;
    kiln_gang_of(first)->live += is_new;
    if (is_new) move_state(part, true);
}

static bool make_room(fiber *first) {
    kiln_gang *gang = kiln_gang_of(first);
    unsigned width = first->block->warp_size;
    if (gang->copies) return true;
    gang->copies = kiln_cpu_reserve(width * copy_bytes(first->block->run));
    for (fiber *f = first + 1; f < first + width; f++) *f = (fiber){.state = DONE};
    return gang->copies;
}

/* Two parts could not meet again in a warp function, but single lanes can. */
static void split(fiber *first, fiber *f) {
    kiln_block *block = f->block;
    kiln_gang_resume(f);
    const fiber whole = *f;
    uint64_t lanes = whole.lanes & UINT64_MAX >> (64 - block->warp_size);
    block->at_barrier -= whole.state == AT_BARRIER;
    if (block->run->function->kernel->flags & KILN_CPU_WARP_AWARE) {
        EACH_LANE (lane, lanes) add_part(first, &whole, 1ULL << lane);
    } else {
        block->run->halvings++;
        add_part(first, &whole, whole.active);
        add_part(first, &whole, lanes & ~whole.active);
    }
}

void kiln_gang_review(fiber *first) {
    const kiln_gang *gang = kiln_gang_of(first);
    for (fiber *f = first; f < first + (gang->copies ? first->block->warp_size : 1); f++) {
        if (f->state == DONE || !f->held) continue;
        if (f->state == AT_BARRIER) f->held_for += ITERATIONS_PER_ROUND;
        if (f->held_for < (uint64_t)PATIENCE >> MIN(first->block->run->halvings, MOST_HALVINGS))
            continue;
        if (make_room(first)) {
            split(first, f);
            continue;
        }
        kiln_cpu_out_of_memory();
        kiln_block_abandon(first->block);
        return;
    }
}
