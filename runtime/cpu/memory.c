#include "runtime/cpu/memory.h"

#include "base/error.h"
#include "jit/llvm/abi.h"
#include "runtime/cpu/queue.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20,
    /* Large blocks start at different offsets, or equal indices would share their cache sets. */
    STAGGER_STEP = 4096 + 5 * KILN_CPU_ALIGNMENT,
    STAGGER_COUNT = 16,
    PIECE_BYTES = 256 << 10, /* a unit of a copy; one of them is not worth the pool */
};

uint64_t kiln_cpu_memory_bytes(void) {
    return (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
}

kiln_status kiln_cpu_alloc(void *context, kiln_memory_kind kind, size_t bytes, void **pointer) {
    static _Atomic size_t large_blocks;
    (void)context, (void)kind;
    bool is_large = bytes >= HUGE_PAGE;
    size_t offset = is_large ? large_blocks++ % STAGGER_COUNT * STAGGER_STEP : 0;
    void *block;
    /* Linux would promise more than it has, and kill the process that touches it. */
    if ((is_large && bytes > kiln_cpu_memory_bytes()) ||
        posix_memalign(&block, is_large ? HUGE_PAGE : KILN_CPU_ALIGNMENT, offset + bytes))
        return kiln_fail(KILN_ERROR_MEMORY, "cannot allocate %zu bytes; the CPU has %llu in all",
                         bytes, (unsigned long long)kiln_cpu_memory_bytes());
    if (is_large) madvise(block, (offset + bytes) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    *pointer = (char *)block + offset;
    return KILN_OK;
}

void kiln_cpu_free(void *context, kiln_memory_kind kind, void *pointer, size_t bytes) {
    (void)context, (void)kind;
    free((char *)pointer - (bytes >= HUGE_PAGE ? (uintptr_t)pointer % HUGE_PAGE : 0));
}

typedef struct {
    kiln_task task;
    char *to;
    const char *from; /* NULL for zeros */
    size_t bytes;
} transfer;

static void move(char *to, const char *from, size_t offset, size_t bytes) {
    if (from)
        memcpy(to + offset, from + offset, bytes);
    else
        memset(to + offset, 0, bytes);
}

static void move_pieces(kiln_job *job, uint64_t first, uint64_t count) {
    const transfer *t = (transfer *)job;
    size_t offset = first * PIECE_BYTES, left = t->bytes - offset;
    move(t->to, t->from, offset, left < count * PIECE_BYTES ? left : count * PIECE_BYTES);
}

kiln_status kiln_cpu_copy(void *queue, void *to, const void *from, size_t bytes, bool finish) {
    if (bytes <= PIECE_BYTES && kiln_cpu_queue_enter(queue)) {
        move(to, from, 0, bytes);
        return kiln_cpu_queue_leave(queue, NULL);
    }
    transfer *t = (transfer *)kiln_task_create(sizeof *t);
    if (!t) return kiln_out_of_memory();
    t->task.job.run = move_pieces;
    t->task.job.end = (bytes + PIECE_BYTES - 1) / PIECE_BYTES;
    t->task.job.least_claim = 1;
    t->to = to;
    t->from = from;
    t->bytes = bytes;
    return kiln_cpu_queue_submit(queue, &t->task, finish);
}

kiln_status kiln_cpu_zero(void *queue, void *to, size_t bytes, bool finish) {
    return kiln_cpu_copy(queue, to, NULL, bytes, finish);
}
