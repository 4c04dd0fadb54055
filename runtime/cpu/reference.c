/* The reference executor. A thread that never waits is a plain call; others get fibers. Vector
 * code whose gangs take turns runs here too. */
#include "base/clock.h"
#include "runtime/cpu/fibers.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>

/* If none of a CPU thread's blocks ends for this long, it starts as many blocks again. The time
 * grows with the number of running GPU threads. Each of those holds a page of stack, so a kernel
 * that is merely slow should gain them only slowly. */
static const double PATIENCE_SECONDS = 2e-4, PATIENCE_PER_THREAD = 1e-5;
/* The checker also starts more blocks for a kernel in which the compiler saw no wait, but it waits
 * this many times longer first. */
enum { UNLIKELY_WAIT_PATIENCE = 100 };

static void call_threads(const kiln_cpu_run *run, uint64_t first, uint64_t count) {
    const kiln_cpu_kernel *kernel = run->function->kernel;
    unsigned warp_size = kiln_cpu_warp_size(run->function);
    size_t origin;
    char *shared =
        kiln_cpu_scratch(kiln_cpu_shared_bytes(run, kernel->static_shared_bytes, &origin));
    for (uint64_t unit = first; shared && unit < first + count; unit++) {
        kiln_cpu_thread thread;
        unsigned left = kiln_thread_first(run, unit, &thread);
        thread.shared = shared + origin;
        for (; left--; kiln_thread_step(&thread, warp_size)) kernel->entry(run->arguments, &thread);
    }
}

typedef struct {
    kiln_block *block;
    unsigned live;
} resident;

/* The blocks that one CPU thread runs in turns. A GPU runs many blocks at once, and a kernel may
 * count on that. Kiln does not try to tell whether a block is waiting. As long as none ends, it
 * starts more, called guests, until the whole grid runs or a GPU would be full. */
typedef struct {
    kiln_cpu_run *run;
    const void *scratch; /* the memory of the first block, which is not a guest */
    resident *blocks;    /* oldest first, with room for `wanted` */
    size_t count, wanted;
    uint64_t next, end; /* the units that this CPU thread has claimed, and not yet started */
} company;

static void release_guest(kiln_cpu_run *run, void *memory) {
    if (memory) munmap(memory, kiln_block_bytes(run));
    run->guest_threads -= run->threads_per_unit;
}

static bool take_unit(company *c, uint64_t *unit) {
    if (c->next == c->end) return kiln_job_claim_next(&c->run->task.job, unit);
    *unit = c->next++;
    return true;
}

/* There is always room for a claimed unit, since later ones may have started elsewhere. */
static bool admit_guest(company *c) {
    kiln_cpu_run *run = c->run;
    bool has_room = (run->guest_threads += run->threads_per_unit) <= KILN_MAX_RESIDENT_THREADS ||
                    c->next < c->end;
    void *memory = has_room ? kiln_cpu_reserve(kiln_block_bytes(run)) : NULL;
    if (has_room && !memory && run->range.is_cooperative) kiln_cpu_out_of_memory();
    uint64_t unit;
    kiln_block *guest = memory && take_unit(c, &unit) ? kiln_block_start(memory, run, unit) : NULL;
    if (guest)
        c->blocks[c->count++] = (resident){guest, run->threads_per_unit};
    else
        release_guest(run, memory);
    return guest;
}

/* The oldest block gets every other turn, so the guests never slow it by more than half. Returns
 * the number of threads that are left. */
static uint64_t take_turns(company *c) {
    resident *oldest = c->blocks;
    uint64_t live = 0;
    for (resident *r = oldest; r < oldest + c->count; r++) {
        if (r != oldest && oldest->live) oldest->live = kiln_block_advance(oldest->block);
        r->live = kiln_block_advance(r->block);
        live += r->live;
    }
    return live;
}

/* Removes the blocks that have ended, and returns whether there were any. A guest that ends is
 * replaced by a new block, since the oldest may be waiting for the last block of the grid. */
static bool drop_ended(company *c) {
    size_t before = c->count;
    c->wanted -= !c->blocks->live;
    c->count = 0;
    for (const resident *r = c->blocks; r < c->blocks + before; r++) {
        if (r->live)
            c->blocks[c->count++] = *r;
        else if (r->block != c->scratch)
            release_guest(c->run, r->block);
    }
    return c->count < before;
}

static void want_blocks(company *c, resident **grown, size_t wanted) {
    resident *more = reallocarray(*grown, wanted, sizeof *more);
    if (!more) return;
    if (!*grown) *more = *c->blocks;
    c->blocks = *grown = more;
    c->wanted = wanted;
}

/* It may start units of [next, end) too, and returns the first that it has not. */
static uint64_t run_in_company(kiln_cpu_run *run, kiln_block *block, uint64_t next, uint64_t end) {
    resident first = {.block = block}, *grown = NULL;
    company c = {run, block, &first, 1, 1, next, end};
    if (run->range.is_cooperative && next < end) want_blocks(&c, &grown, 1 + end - next);
    double slack = run->function->kernel->flags & KILN_CPU_MAY_WAIT ? 1 : UNLIKELY_WAIT_PATIENCE;
    for (double since = kiln_seconds(); c.count;) {
        double patience = slack * (PATIENCE_SECONDS + PATIENCE_PER_THREAD * (double)take_turns(&c));
        if (drop_ended(&c)) {
            since = kiln_seconds();
        } else if (kiln_seconds() - since > patience) {
            if (run->observer)
                run->observer->give_way();
            else
                sched_yield();
            want_blocks(&c, &grown, 2 * c.count);
            since = kiln_seconds();
        }
        while (c.count < c.wanted)
            if (!admit_guest(&c)) c.wanted = c.count;
    }
    free(grown);
    return c.next;
}

void kiln_cpu_run_reference(kiln_cpu_run *run, uint64_t first, uint64_t count) {
    if (!run->gangs && !(run->function->kernel->flags & KILN_CPU_SUSPENDS)) {
        call_threads(run, first, count);
        return;
    }
    void *memory = kiln_cpu_scratch(kiln_block_bytes(run));
    for (uint64_t unit = first; memory && unit < first + count;) {
        kiln_block *block = kiln_block_start(memory, run, unit++);
        if (block && run->task.job.in_order)
            unit = run_in_company(run, block, unit, first + count);
        else
            while (block && kiln_block_advance(block)) {
            }
    }
}
