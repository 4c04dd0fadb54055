/* A block's threads take turns, warp by warp. Each runs until it waits, or reads something that
 * other threads may write. The block always makes progress: a wait that can never be satisfied is
 * released anyway. Gangs of vector code can take the place of the warps (turns.c). */
#include "runtime/cpu/fiber.h"

#include "runtime/cpu/stack.h"

#include <string.h>
#include <sys/param.h>

enum {
    STACK_MARGIN = 96 << 10,     /* for spills and printf */
    RECURSION_BYTES = 256 << 10, /* for a kernel with calls */
    STACK_STAGGER = 3 * KILN_CACHE_LINE,
    ROUNDS_PER_ADVANCE = 16,
    WARP_CALLS_PER_ROUND = 64,
    /* The most rounds that a lane waits for the rest of its warp to catch up. */
    MAX_ROUNDS_HELD = 1024,
};

static _Thread_local fiber *running;

kiln_cpu_thread *kiln_cpu_self(void) { return &running->thread; }

KILN_SWITCHES void kiln_fiber_suspend(fiber *f, fiber_state state) {
    f->state = state;
    kiln_fiber_switch(&f->context, f->block->scheduler);
}

KILN_SWITCHES void kiln_cpu_barrier(kiln_cpu_thread *self) {
    kiln_fiber_suspend((fiber *)self, AT_BARRIER);
}

KILN_SWITCHES void kiln_cpu_stop(kiln_cpu_thread *self, const char *message) {
    kiln_cpu_raise(kiln_cpu_index(self, 0), kiln_cpu_index(self, 1), kiln_cpu_index(self, 2),
                   message, 0, 0, 0, 0, 0, 0, 0, 0, 0);
    kiln_fiber_suspend((fiber *)self, DONE);
}

KILN_SWITCHES void kiln_cpu_yield(kiln_cpu_thread *self, const void *address, uint32_t is_store) {
    fiber *f = (fiber *)self;
    f->rereads = self->site <= f->last_site && !is_store;
    f->may_be_waiting = f->rereads && (!address || address == f->polled);
    if (f->rereads || is_store) f->polled = is_store ? NULL : address;
    f->last_site = self->site;
    kiln_fiber_suspend(f, YIELDED);
}

KILN_SWITCHES void kiln_cpu_pause(kiln_cpu_thread *self) {
    kiln_fiber_suspend((fiber *)self, PAUSED);
}

KILN_SWITCHES uint64_t kiln_cpu_warp(kiln_cpu_thread *self, uint32_t call, uint64_t mask,
                                     uint32_t value, uint32_t from_lane) {
    fiber *f = (fiber *)self;
    f->call = call;
    f->mask = mask;
    f->value = value;
    f->from_lane = from_lane;
    kiln_fiber_suspend(f, IN_WARP_CALL);
    return f->result;
}

KILN_SWITCHES static void run_thread(void *state) {
    fiber *f = state;
    if (f->block->gangs)
        kiln_gang_run(f);
    else
        f->block->run->function->kernel->entry(f->block->run->arguments, &f->thread);
    kiln_fiber_suspend(running, DONE); /* which a split may have changed */
}

static size_t stack_bytes(const kiln_cpu_kernel *kernel) {
    size_t calls = kernel->flags & KILN_CPU_HAS_CALLS ? RECURSION_BYTES : 0;
    return roundup(STACK_MARGIN + kernel->private_bytes + calls, KILN_CPU_PAGE) + STACK_STAGGER;
}

static size_t stack_spacing(const kiln_cpu_run *run) {
    if (run->gangs)
        return kiln_gang_stack_bytes(run) + roundup(run->gangs->code.frame_bytes, KILN_CPU_PAGE);
    return stack_bytes(run->function->kernel) * (run->observer ? 2 : 1);
}

static void take_turn(kiln_block *block, fiber *f) {
    if (f->state == UNSTARTED) {
        f->stack =
            block->spare_count ? block->spare_stacks[--block->spare_count] : block->fresh_stacks;
        if (f->stack == block->fresh_stacks) block->fresh_stacks += stack_spacing(block->run);
        f->thread.stack_limit = f->stack + STACK_MARGIN;
        f->thread.stack_top = f->stack + f->thread.stack_bytes;
        f->context = kiln_fiber_create(f->stack + f->thread.stack_bytes, run_thread, f);
    } else if (block->gangs) {
        kiln_gang_resume(f);
    }
    running = f;
    kiln_fiber_switch(&block->scheduler, f->context);
    block->at_barrier += f->state == AT_BARRIER;
    if (f->state != DONE) return;
    if (!block->gangs || kiln_gang_end(f)) block->spare_stacks[block->spare_count++] = f->stack;
    block->live--;
}

/* As on a GPU, a shuffle reads any lane that runs it at the same time, even one outside its mask,
 * and gets 0 from the others. */
static void complete_call(fiber *warp, uint64_t group, uint64_t shuffling, unsigned warp_size) {
    uint64_t votes = 0;
    EACH_LANE (lane, group) votes |= (uint64_t)(warp[lane].value != 0) << lane;
    EACH_LANE (lane, group) {
        fiber *f = &warp[lane];
        unsigned from = f->from_lane & (warp_size - 1);
        bool has_source = group >> from & 1 ||
                          (shuffling >> from & 1 && warp[from].thread.site == f->thread.site);
        if (f->call == KILN_CPU_WARP_SHUFFLE)
            f->result = has_source ? warp[from].value : 0;
        else
            f->result = f->call == KILN_CPU_WARP_BALLOT ? votes & f->mask : group;
        f->state = READY;
    }
}

/* Makes divergent lanes reconverge, as on a GPU. The laggards are the lanes that stopped earliest
 * in the code. They go on, and the others are held. But a lane that loops and only reads one
 * address may be spinning on those others, so in that case all lanes go on. */
typedef struct {
    uint32_t site;
    bool rereads, may_be_waiting;
} laggards;

static laggards find_laggards(const fiber *warp, unsigned count) {
    laggards found = {.site = UINT32_MAX};
    for (const fiber *f = warp; f < warp + count; f++) {
        if (f->state != YIELDED || f->thread.site > found.site) continue;
        if (f->thread.site < found.site) found = (laggards){.site = f->thread.site};
        found.rereads |= f->rereads;
        found.may_be_waiting |= f->may_be_waiting;
    }
    return found;
}

/* Returns whether to hold the lane for another round. A lane is held for a limited time. Once that
 * has run out, it assumes that any loop with a read is waiting for it. */
static bool hold(fiber *f, laggards behind) {
    bool is_ahead =
        f->thread.site > behind.site && !(f->is_impatient ? behind.rereads : behind.may_be_waiting);
    if (is_ahead && ++f->rounds_held < MAX_ROUNDS_HELD) return true;
    f->is_impatient |= is_ahead;
    f->rounds_held = 0;
    return false;
}

/* Lanes in __activemask wait until no other lane can catch up with them. Those at the earliest
 * place in the code go first. */
static uint64_t release_askers(fiber *warp, uint64_t asking, laggards behind) {
    uint64_t group = 0;
    fiber *first = &warp[__builtin_ctzll(asking)];
    EACH_LANE (lane, asking) {
        if (warp[lane].thread.site < first->thread.site) first = &warp[lane], group = 0;
        group |= (uint64_t)(warp[lane].thread.site == first->thread.site) << lane;
    }
    if (hold(first, behind)) return 0;
    complete_call(warp, group, 0, warp->block->warp_size);
    return group;
}

/* A call is complete when the lanes of its mask have made it. A lane that makes it without being in
 * the mask goes along with them, or alone if none of them is there. Returns the lanes that go on.
 */
static uint64_t release_calls(fiber *warp, unsigned count, laggards behind, bool regardless) {
    uint64_t live = 0, released = 0, calling[KILN_CPU_WARP_ACTIVE + 1] = {0};
    for (unsigned lane = 0; lane < count; lane++) {
        const fiber *f = &warp[lane];
        live |= (uint64_t)(f->state != DONE) << lane;
        if (f->state == IN_WARP_CALL) calling[f->call] |= 1ULL << lane;
    }
    uint64_t shuffling = calling[KILN_CPU_WARP_SHUFFLE];
    for (int call = 0; call < KILN_CPU_WARP_ACTIVE; call++)
        while (calling[call]) {
            fiber *first = &warp[__builtin_ctzll(calling[call])];
            uint64_t group = first->mask & live, arrived = 0;
            EACH_LANE (peer, calling[call])
                arrived |= (uint64_t)((warp[peer].mask & live) == group) << peer;
            calling[call] &= ~arrived;
            bool is_short = arrived & group && group & ~arrived;
            if ((is_short && !regardless) || hold(first, behind)) continue;
            if (warp->block->observed)
                warp->block->run->observer->meet_in_warp(warp->thread.rank, arrived);
            complete_call(warp, arrived, shuffling, warp->block->warp_size);
            released |= arrived;
        }
    if (released || !calling[KILN_CPU_WARP_ACTIVE]) return released;
    return release_askers(warp, calling[KILN_CPU_WARP_ACTIVE], behind);
}

/* Lanes that are just leaving a warp function may be the ones that lag. */
static void release_yielded(fiber *warp, unsigned count, laggards behind, uint64_t leaving) {
    EACH_LANE (lane, leaving)
        if (warp[lane].thread.site < behind.site)
            behind = (laggards){.site = warp[lane].thread.site};
    for (fiber *f = warp; f < warp + count; f++)
        if (f->state == YIELDED && !hold(f, behind)) f->state = READY;
}

/* Returns whether a lane is ready for another turn. */
static bool run_warp(kiln_block *block, fiber *warp, unsigned count, bool regardless) {
    fiber *next = warp;
    for (fiber *f = warp; block->observed && f < warp + count; f++)
        if (f->state == PAUSED) next = f;
    for (int calls = 0; calls < WARP_CALLS_PER_ROUND; calls++, next = warp) {
        bool has_yielded = false, has_calls = false;
        for (fiber *f = warp; f < warp + count; f++) {
            if (f >= next && f->state <= READY) take_turn(block, f);
            if (f->state == PAUSED) return true;
            has_yielded |= f->state == YIELDED;
            has_calls |= f->state == IN_WARP_CALL;
        }
        laggards behind = find_laggards(warp, has_yielded ? count : 0);
        uint64_t released = has_calls ? release_calls(warp, count, behind, regardless) : 0;
        if (has_yielded) release_yielded(warp, count, behind, released);
        if (has_yielded || !released) return has_yielded;
        regardless = false;
    }
    return true;
}

/* How many fibers the warp that starts at `first` has. */
static unsigned fibers_from(const kiln_block *block, unsigned first) {
    if (block->gangs && !kiln_gang_of(&block->fibers[first])->copies) return 1;
    return MIN(block->thread_count - first, block->warp_size);
}

static void pass_barrier(kiln_block *block) {
    for (unsigned first = 0; first < block->thread_count; first += block->warp_size)
        for (unsigned k = first, end = first + fibers_from(block, first); k < end; k++)
            if (block->fibers[k].state == AT_BARRIER) block->fibers[k].state = READY;
    block->at_barrier = 0;
}

unsigned kiln_block_advance(kiln_block *block) {
    const kiln_observer *observer = block->run->observer;
    if (observer) observer->resume_block(block->observed);
    bool is_stuck = false;
    for (int rounds = 0; block->live && (rounds < ROUNDS_PER_ADVANCE || is_stuck); rounds++) {
        bool any_ready = false;
        for (unsigned first = 0; first < block->thread_count; first += block->warp_size) {
            if (block->gangs) kiln_gang_review(&block->fibers[first]);
            if (!block->live) break;
            any_ready |=
                run_warp(block, &block->fibers[first], fibers_from(block, first), is_stuck);
        }
        is_stuck = !any_ready && block->at_barrier < block->live;
        if (block->has_woken || (is_stuck && !block->gangs && kiln_named_barriers_release(block)))
            any_ready = true, is_stuck = block->has_woken = false;
        if (any_ready || is_stuck) continue;
        if (block->grid_state && !kiln_grid_pass(block)) break;
        if (observer && block->at_barrier) observer->pass_barrier();
        pass_barrier(block);
    }
    if (!block->live && block->run->range.is_cooperative) block->run->has_lost_block = true;
    if (observer && !block->live) observer->end_block(block->observed);
    return block->gangs ? MIN(block->live * block->warp_size, block->thread_count) : block->live;
}

static kiln_tile tile_of(const kiln_cpu_run *run, uint64_t unit) {
    kiln_tile tile;
    kiln_cpu_next_tile(run, &unit, &(uint64_t){1}, &tile);
    return tile;
}

unsigned kiln_thread_first(const kiln_cpu_run *run, uint64_t unit, kiln_cpu_thread *first) {
    kiln_tile tile = tile_of(run, unit);
    *first = (kiln_cpu_thread){0};
    int64_t place[] = {tile.x, tile.y, tile.z};
    for (int axis = 0; axis < 3; axis++) {
        first->index[axis] = place[axis];
        first->block[axis] = (uint32_t)place[axis];
        first->block_dim[axis] = (uint32_t)run->range.block[axis];
        first->grid_dim[axis] = (uint32_t)run->range.grid[axis];
    }
    return run->function->kernel->flags & KILN_CPU_INDEXED ? (unsigned)tile.nx
                                                           : run->threads_per_unit;
}

void kiln_thread_step(kiln_cpu_thread *thread, unsigned warp_size) {
    thread->index[0]++;
    thread->rank++;
    thread->lane = (thread->lane + 1) & (warp_size - 1);
    for (int axis = 0; axis < 3 && ++thread->thread[axis] == thread->block_dim[axis]; axis++)
        thread->thread[axis] = 0;
}

/* The parts of a block's memory, as offsets. */
typedef struct {
    unsigned stacks, fibers;
    size_t gangs, shared, first_stack;
} block_layout;

/* `places` gets those of the gangs, unless it is an index kernel. */
static block_layout lay_out(const kiln_cpu_run *run, kiln_cpu_gang *places) {
    block_layout l = {.stacks = run->threads_per_unit, .fibers = run->threads_per_unit};
    uint64_t static_bytes = run->function->kernel->static_shared_bytes;
    if (run->gangs) {
        unsigned width = (unsigned)run->gangs->code.width;
        l.stacks = run->function->kernel->flags & KILN_CPU_INDEXED
                       ? howmany(KILN_UNIT_INDICES, width)
                       : kiln_cpu_divide_block(run, run->gangs, places);
        l.fibers = l.stacks * width;
        static_bytes = run->gangs->code.static_shared_bytes;
    }
    l.gangs = sizeof(kiln_block) + l.fibers * sizeof(fiber);
    size_t header =
        roundup(l.gangs + (run->gangs ? l.stacks * sizeof(kiln_gang) : 0), KILN_CPU_PAGE);
    l.first_stack = header + kiln_cpu_shared_bytes(run, static_bytes, &l.shared);
    l.shared += header;
    return l;
}

size_t kiln_block_bytes(const kiln_cpu_run *run) {
    kiln_cpu_gang places[KILN_CPU_MAX_GANGS];
    block_layout l = lay_out(run, places);
    return l.first_stack + l.stacks * stack_spacing(run);
}

size_t kiln_block_bytes_past_shared(const kiln_cpu_run *run) {
    kiln_cpu_gang places[KILN_CPU_MAX_GANGS];
    return kiln_block_bytes(run) - lay_out(run, places).shared;
}

static bool start_threads(kiln_block *block, uint64_t unit) {
    const kiln_cpu_run *run = block->run;
    kiln_cpu_thread thread;
    block->thread_count = block->live = kiln_thread_first(run, unit, &thread);
    block->warp_size = kiln_cpu_warp_size(run->function);
    thread.shared = block->shared;
    thread.stack_bytes = stack_bytes(run->function->kernel);
    for (unsigned k = 0; k < block->live; k++, kiln_thread_step(&thread, block->warp_size))
        block->fibers[k] = (fiber){.thread = thread, .block = block};
    if (!run->observer) return true;
    block->observed = run->observer->start_block(run, unit, block->shared, block->live);
    return block->observed;
}

kiln_block *kiln_block_start(void *memory, kiln_cpu_run *run, uint64_t unit) {
    kiln_cpu_gang places[KILN_CPU_MAX_GANGS];
    block_layout l = lay_out(run, places);
    kiln_block *block = memset(memory, 0, offsetof(kiln_block, spare_stacks));
    block->run = run;
    block->shared = (char *)memory + l.shared;
    block->fresh_stacks = (char *)memory + l.first_stack;
    if (run->gangs) {
        block->gangs = (kiln_gang *)((char *)memory + l.gangs);
        block->thread_count = l.fibers;
        block->live = l.stacks;
        block->warp_size = (unsigned)run->gangs->code.width;
        kiln_gangs_start(block, places, tile_of(run, unit));
    } else if (!start_threads(block, unit)) {
        kiln_cpu_out_of_memory();
        return NULL;
    }
    return block;
}
