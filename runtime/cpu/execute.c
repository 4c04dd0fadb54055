/* What a thread needs in order to run kernels, whether it is Kiln's thread or the application's. */
#include "runtime/backend/backend.h"
#include "runtime/cpu/fibers.h"
#include "runtime/cpu/launch.h"
#include "runtime/cpu/processor.h"
#include "runtime/cpu/stack.h"

#include <sys/mman.h>
#include <sys/param.h>

enum {
    STACK_BYTES = 8 << 20,
    GUARD_BYTES = 1 << 20, /* larger than a thread's private memory, so no frame can jump over it */
    SHARED_MARGIN = 1024,  /* on a GPU, thread 0 can read `tile[threadIdx.x - 1]` without a fault */
};

typedef struct {
    char *stack, *scratch;
    size_t scratch_bytes;
    kiln_cpu_run *run;
    uint64_t first, count;
} executor;

static _Thread_local executor own;
static pthread_key_t cleanup_key;
static pthread_once_t cleanup_once = PTHREAD_ONCE_INIT;

static void release_memory(void *state) {
    executor *e = state;
    munmap(e->stack, GUARD_BYTES + STACK_BYTES);
    if (e->scratch) munmap(e->scratch, e->scratch_bytes);
    *e = (executor){0};
}

static void create_key(void) { pthread_key_create(&cleanup_key, release_memory); }

void *kiln_cpu_reserve(size_t bytes) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (pages == MAP_FAILED) return NULL;
    madvise(pages, bytes, MADV_NOHUGEPAGE);
    return pages;
}

kiln_cpu_run *kiln_cpu_current_run(void) { return own.run; }

void kiln_cpu_out_of_memory(void) {
    kiln_cpu_stream_fail(own.run->task.stream, KILN_ERROR_MEMORY, own.run->name, "could not run",
                         "out of host memory");
    own.run->has_lost_block = true;
}

int64_t kiln_cpu_index(const kiln_cpu_thread *self, uint32_t axis) {
    if (own.run->function->kernel->flags & KILN_CPU_INDEXED) return self->index[axis];
    return (int64_t)self->block[axis] * self->block_dim[axis] + self->thread[axis];
}

void kiln_cpu_raise(int64_t x, int64_t y, int64_t z, const char *message, uint32_t kinds,
                    uint64_t v0, uint64_t v1, uint64_t v2, uint64_t v3, uint64_t v4, uint64_t v5,
                    uint64_t v6, uint64_t v7) {
    if (kiln_cpu_stream_has_failed(own.run->task.stream)) return;
    char text[KILN_RAISE_TEXT_BYTES];
    kiln_raise_describe(
        message, &(__kiln_raise_facts){{x, y, z}, kinds, {v0, v1, v2, v3, v4, v5, v6, v7}}, text);
    kiln_cpu_stream_fail(own.run->task.stream, KILN_ERROR_KERNEL, own.run->name, "raised", text);
}

void *kiln_cpu_scratch(size_t bytes) {
    executor *e = &own;
    if (e->scratch && bytes <= e->scratch_bytes) return e->scratch;
    if (e->scratch) munmap(e->scratch, e->scratch_bytes);
    e->scratch_bytes = bytes + bytes / 2 + GUARD_BYTES;
    e->scratch = kiln_cpu_reserve(e->scratch_bytes);
    if (!e->scratch) kiln_cpu_out_of_memory();
    return e->scratch;
}

size_t kiln_cpu_shared_bytes(const kiln_cpu_run *run, uint64_t static_bytes, size_t *origin) {
    *origin = SHARED_MARGIN + roundup(static_bytes, KILN_CPU_ALIGNMENT);
    return *origin + roundup(run->range.shared_bytes, KILN_CPU_ALIGNMENT);
}

uint32_t kiln_cpu_dynamic_shared_bytes(void) { return (uint32_t)own.run->range.shared_bytes; }

uint32_t kiln_cpu_space(uintptr_t address, uintptr_t shared) {
    const kiln_cpu_run *run = own.run;
    uint64_t below = run->gangs ? run->gangs->code.static_shared_bytes
                                : run->function->kernel->static_shared_bytes;
    if (address - (shared - below) < below + run->range.shared_bytes) return 1;
    /* Private memory is on this thread's stack, or follows the block's shared memory. */
    uintptr_t used = shared - (uintptr_t)own.scratch;
    size_t above =
        used < own.scratch_bytes ? own.scratch_bytes - used : kiln_block_bytes_past_shared(run);
    return 2 *
           (address - (uintptr_t)own.stack < GUARD_BYTES + STACK_BYTES || address - shared < above);
}

bool kiln_cpu_next_tile(const kiln_cpu_run *run, uint64_t *first, uint64_t *count,
                        kiln_tile *tile) {
    if (!*count) return false;
    const uint64_t *units = run->units;
    uint64_t x = *first % units[0], row = *first / units[0], y = row % units[1];
    uint64_t nx = MIN(units[0] - x, *count), ny = 1;
    if (nx == units[0]) ny = MIN(units[1] - y, *count / nx);
    *first += nx * ny;
    *count -= nx * ny;
    *tile =
        (kiln_tile){(int64_t)x, (int64_t)nx, (int64_t)y, (int64_t)ny, (int64_t)(row / units[1])};
    if (!(run->function->kernel->flags & KILN_CPU_INDEXED)) return true;

    const kiln_range *range = &run->range;
    uint64_t length = run->threads_per_unit, skipped = (uint64_t)range->start[0] & (length - 1);
    uint64_t from = x ? x * length - skipped : 0;
    uint64_t to = x + nx == units[0] ? (uint64_t)range->extent[0] : (x + nx) * length - skipped;
    tile->x = range->start[0] + (int64_t)from;
    tile->nx = (int64_t)(to - from);
    tile->y += range->start[1];
    tile->z += range->start[2];
    return true;
}

static void run_units(void *state) {
    executor *e = state;
    if (e->run->gangs && !(e->run->gangs->code.traits.flags & KILN_CPU_TAKES_TURNS))
        kiln_cpu_run_vector(e->run, e->first, e->count);
    else
        kiln_cpu_run_reference(e->run, e->first, e->count);
}

void kiln_cpu_execute(kiln_cpu_run *run, uint64_t first, uint64_t count) {
    executor *e = &own;
    e->run = run;
    e->first = first;
    e->count = count;
    if (!e->stack) {
        e->stack = kiln_cpu_reserve(GUARD_BYTES + STACK_BYTES);
        if (!e->stack) {
            kiln_cpu_out_of_memory();
            return;
        }
        mprotect(e->stack, GUARD_BYTES, PROT_NONE);
        pthread_once(&cleanup_once, create_key);
        pthread_setspecific(cleanup_key, e);
    }
    kiln_float_mode mode = kiln_float_mode_enter();
    kiln_call_on_stack(e, run_units, e->stack + GUARD_BYTES + STACK_BYTES);
    kiln_float_mode_leave(mode);
}
