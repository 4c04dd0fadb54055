/* The reference executor. A thread that never waits is a plain call; others get fibers. */
#include "base/clock.h"
#include "runtime/cpu/fibers.h"

#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>

/* As many as the largest GPUs hold at once. */
enum { MAX_RESIDENT_THREADS = 300 << 10 };
static const double PATIENCE_SECONDS = 2e-3;

/* Returns how many threads the unit has. */
static unsigned describe_unit(const kiln_cpu_run *run, uint64_t unit, kiln_cpu_thread *first) {
    kiln_tile tile;
    kiln_cpu_next_tile(run, &unit, &(uint64_t){1}, &tile);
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

static void call_threads(const kiln_cpu_run *run, uint64_t first, uint64_t count) {
    const kiln_cpu_kernel *kernel = run->function->kernel;
    unsigned warp_size = kiln_cpu_warp_size(run->function);
    size_t origin;
    char *shared =
        kiln_cpu_scratch(kiln_cpu_shared_bytes(run, kernel->static_shared_bytes, &origin));
    for (uint64_t unit = first; shared && unit < first + count; unit++) {
        kiln_cpu_thread thread;
        unsigned left = describe_unit(run, unit, &thread);
        thread.shared = shared + origin;
        for (; left--; kiln_thread_step(&thread, warp_size)) kernel->entry(run->arguments, &thread);
    }
}

static kiln_block *start_unit(void *memory, const kiln_cpu_run *run, uint64_t unit) {
    kiln_cpu_thread model;
    unsigned count = describe_unit(run, unit, &model);
    return kiln_block_start(memory, run, unit, &model, count);
}

typedef struct resident {
    kiln_block *block;
    struct resident *next;
} resident;

static resident *admit_block(kiln_cpu_run *run, resident *others) {
    uint64_t unit;
    resident *added = malloc(sizeof *added);
    void *memory = added ? kiln_cpu_reserve(kiln_block_bytes(run)) : NULL;
    if (memory && kiln_job_claim_next(&run->task.job, &unit)) {
        *added = (resident){start_unit(memory, run, unit), others};
        if (added->block) return added;
    }
    if (memory) munmap(memory, kiln_block_bytes(run));
    free(added);
    return others;
}

/* A GPU runs many blocks at once, and a kernel may count on it. So while all blocks here are
 * stalled, later ones join them. */
static void finish_stalled_block(kiln_cpu_run *run, kiln_block *block) {
    resident first = {block, NULL}, *residents = &first;
    uint64_t room =
        MAX_RESIDENT_THREADS / run->threads_per_unit / (run->observer ? 1 : kiln_pool_size());
    for (double last_progress = kiln_seconds(); residents;) {
        bool is_stalled = true;
        uint64_t count = 0;
        for (resident **link = &residents, *r; (r = *link);) {
            kiln_block_state state = kiln_block_advance(r->block);
            is_stalled &= state == KILN_BLOCK_STALLED;
            if (state != KILN_BLOCK_DONE) {
                link = &r->next;
                count++;
                continue;
            }
            *link = r->next;
            last_progress = kiln_seconds();
            if (r == &first) continue;
            munmap(r->block, kiln_block_bytes(run));
            free(r);
        }
        if (!is_stalled) continue;
        if (run->observer)
            run->observer->give_way();
        else
            sched_yield();
        if (kiln_seconds() - last_progress < PATIENCE_SECONDS) continue;
        for (uint64_t more = count; more-- && count++ <= room;)
            residents = admit_block(run, residents);
    }
}

void kiln_cpu_run_reference(kiln_cpu_run *run, uint64_t first, uint64_t count) {
    if (!(run->function->kernel->flags & KILN_CPU_SUSPENDS)) {
        call_threads(run, first, count);
        return;
    }
    void *memory = kiln_cpu_scratch(kiln_block_bytes(run));
    for (uint64_t unit = first; memory && unit < first + count; unit++) {
        kiln_block *block = start_unit(memory, run, unit);
        kiln_block_state state = block ? KILN_BLOCK_BUSY : KILN_BLOCK_DONE;
        while (state == KILN_BLOCK_BUSY) state = kiln_block_advance(block);
        if (state == KILN_BLOCK_STALLED) finish_stalled_block(run, block);
    }
}
