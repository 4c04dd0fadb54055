/* Checks one access: that its memory exists and may be used so, was written, and is not raced for.
 */
#include "runtime/cpu/check/window.h"
#include "runtime/cpu/stack.h"

#include <string.h>

enum {
    DECOY_BYTES = 4096,
    MAX_FAULTS_PER_THREAD = 1000, /* what a thread reads in their place may keep it looping */
    MAX_COMPARED_BYTES = 64,
    NULL_PAGES_END = 1 << 16,
};

static const kiln_record LONG_AGO = {.kind = KILN_RECORD_WRITE};

typedef struct {
    kiln_actor actor;
    kiln_check_action action;
    size_t bytes;
    const kiln_check_origin *origin;

    /* The object that it is meant for. */
    const char *what; /* if it is not a whole region */
    kiln_region *region;
    ptrdiff_t offset;
    size_t size;

    char *real;
    kiln_shadow *shadow; /* NULL for memory that cannot be raced for */
    size_t shadow_offset;
    bool starts_written;
} access;

static bool is_write(kiln_check_action action) {
    return action == KILN_CHECK_WRITE || action == KILN_CHECK_VOLATILE_WRITE ||
           action == KILN_CHECK_ATOMIC_WRITE || action == KILN_CHECK_ATOMIC_UPDATE;
}

static bool is_plain(kiln_check_action action) { return action < KILN_CHECK_RETRY_READ; }

static void report(const access *a, const char *kind, const kiln_actor *other,
                   unsigned other_kind) {
    static const char *const kinds[] = {"a read", "a write", "an atomic"};
    pthread_mutex_lock(&kiln_check_lock);
    kiln_bytes *text = kiln_report(&a->actor, kind, other);
    if (text) {
        kiln_bytes_printf(text, "  %s of %zu byte%s at ",
                          kinds[a->action >= KILN_CHECK_ATOMIC_READ ? 2 : is_write(a->action)],
                          a->bytes, a->bytes == 1 ? "" : "s");
        if (a->what || a->region)
            kiln_bytes_printf(text, "offset %td of ", a->offset);
        else
            kiln_bytes_printf(text, "0x%tx, which is in no block of this context", a->offset);
        if (a->origin && *a->origin->name)
            kiln_bytes_printf(text, a->what || a->region ? "\"%s\", " : ", through \"%s\"",
                              a->origin->name);
        if (a->what)
            kiln_bytes_printf(text, "%zu bytes of %s", a->size, a->what);
        else if (a->region)
            kiln_describe_region(text, a->region);
        kiln_bytes_printf(text, "\n");
    }
    if (text && other) {
        kiln_bytes_printf(text, "  is not ordered with %s at ", kinds[other_kind]);
        kiln_describe_place(text, other);
        kiln_bytes_printf(text, "%s\n", other->op == a->actor.op ? "" : ", on another queue");
        kiln_describe_actor(text, other);
    }
    pthread_mutex_unlock(&kiln_check_lock);
}

static void report_race(const access *a, const kiln_actor *other, unsigned other_kind) {
    report(a, other->op == a->actor.op ? KILN_KIND_RACE : "race between queues", other, other_kind);
}

/* Two stores race only if their values differ, which shows once the second has been made. */
static struct {
    access access;
    kiln_actor other;
    const char *at;
    size_t bytes;
    char old[MAX_COMPARED_BYTES];
} store;

void kiln_check_settle_store(void) {
    if (store.at && memcmp(store.at, store.old, store.bytes) != 0)
        report_race(&store.access, &store.other, KILN_RECORD_WRITE);
    store.at = NULL;
}

static void look_for_race(const access *a, kiln_record mine, kiln_record theirs, size_t at) {
    kiln_actor other;
    if (kiln_is_before(theirs, a->actor.thread, &other)) return;
    if (mine.kind != KILN_RECORD_WRITE || theirs.kind != KILN_RECORD_WRITE ||
        other.op != a->actor.op) {
        report_race(a, &other, theirs.kind);
    } else if (!store.at) {
        store.access = *a;
        store.other = other;
        store.at = a->real + at;
        store.bytes = a->bytes - at < MAX_COMPARED_BYTES ? a->bytes - at : MAX_COMPARED_BYTES;
        memcpy(store.old, store.at, store.bytes);
    }
}

static kiln_record record_of(const access *a) {
    bool writes = is_write(a->action);
    return (kiln_record){
        .kind = writes && a->action >= KILN_CHECK_ATOMIC_WRITE ? KILN_RECORD_ATOMIC : writes,
        .site = a->actor.site < KILN_RECORD_LAST_SITE ? a->actor.site & KILN_RECORD_LAST_SITE
                                                      : KILN_RECORD_LAST_SITE};
}

static void check_history(const access *a) {
    kiln_shadow *shadow = a->shadow;
    if (!kiln_shadow_fit(shadow, a->shadow_offset, a->bytes)) {
        kiln_watch_out_of_memory();
        return;
    }
    kiln_record mine = kiln_record_now(record_of(a), a->actor.thread);
    bool writes = is_write(a->action), is_atomic = mine.kind == KILN_RECORD_ATOMIC;
    bool any_written = a->starts_written, all_written = true;
    kiln_record *cell = kiln_shadow_cell(shadow, a->shadow_offset);
    for (size_t at = 0; at < a->bytes; at += 1U << shadow->shift, cell += shadow->depth) {
        any_written |= cell->bits != 0;
        all_written &= cell->bits || a->starts_written;
        if (!cell->bits && (writes || shadow->depth == 1) && a->action != KILN_CHECK_COPY_FROM)
            *cell = LONG_AGO;
        if (!is_plain(a->action) && !is_atomic) continue;
        for (unsigned k = 0; k < shadow->depth; k++)
            if ((cell[k].kind != mine.kind || mine.kind == KILN_RECORD_WRITE) &&
                !kiln_is_plainly_before(cell[k], mine.thread))
                look_for_race(a, mine, cell[k], at);
        if (cell->bits || shadow->depth > 1) kiln_remember(cell, shadow->depth, mine);
    }
    bool reads = a->action == KILN_CHECK_ATOMIC_UPDATE || !writes;
    if (reads && a->actor.op->program &&
        !(a->action == KILN_CHECK_COPY_FROM ? any_written : all_written))
        report(a, KILN_KIND_UNWRITTEN, NULL, 0);
}

static bool lies_in(const void *pointer, const void *start, size_t bytes) {
    return (uintptr_t)pointer - (uintptr_t)start <= bytes;
}

static ptrdiff_t distance(const void *to, const void *from) {
    return (ptrdiff_t)((uintptr_t)to - (uintptr_t)from);
}

static kiln_region *find_region(const void *base, kiln_region **last) {
    if (*last && lies_in(base, (*last)->address, (*last)->bytes)) return *last;
    pthread_mutex_lock(&kiln_check_lock);
    *last = kiln_region_near(base);
    pthread_mutex_unlock(&kiln_check_lock);
    return *last;
}

static void aim_at_region(access *a, char *address, kiln_region *region) {
    a->region = region;
    a->offset = distance(address, region ? region->address : NULL);
    if (!region) return;
    a->size = region->bytes;
    a->shadow = &region->shadow;
    a->shadow_offset = (size_t)a->offset;
    a->starts_written = region->kind != KILN_MEMORY_DEVICE;
}

static void aim(access *a, const kiln_cpu_thread *self, char *address, const void *base) {
    kiln_watched_block *b = kiln_watched;
    uint64_t kind = a->origin ? a->origin->kind : KILN_CHECK_PARAMETER;
    const char *stack = (const char *)self->stack_limit;
    if (kind == KILN_CHECK_PRIVATE) {
        a->what = "private memory";
    } else if (kind <= KILN_CHECK_CONST_PARAMETER &&
               lies_in(base, stack, (size_t)distance(self->stack_top, stack))) {
        a->what = "private memory", base = stack,
        a->size = (size_t)distance(self->stack_top, stack);
    } else if (kind == KILN_CHECK_SHARED || kind == KILN_CHECK_DYNAMIC_SHARED ||
               (b->shared_shadow.bytes && lies_in(base, b->shared, b->shared_shadow.bytes))) {
        a->what = kind == KILN_CHECK_DYNAMIC_SHARED ? "dynamic shared memory" : "shared memory";
        a->shadow = &b->shared_shadow;
        a->shadow_offset = (size_t)distance(address, b->shared);
        if (kind <= KILN_CHECK_CONST_PARAMETER) base = b->shared;
        a->size = b->shared_shadow.bytes - (size_t)distance(base, b->shared);
    } else {
        aim_at_region(a, address, find_region(base, &b->in->windows[a->actor.site].region));
        if (kind <= KILN_CHECK_CONST_PARAMETER) return;
        a->what = kind == KILN_CHECK_CONSTANT ? "constant memory" : "a device variable";
    }
    if (a->origin && a->origin->bytes) a->size = a->origin->bytes;
    a->offset = distance(address, base);
}

/* Returns what is wrong with an access that must not be made. */
static const char *fault_of(const access *a, const char *address) {
    const kiln_region *region = a->region;
    const kiln_op *op = a->actor.op;
    if (!a->what && !region)
        return (uintptr_t)address < NULL_PAGES_END ? "null pointer"
               : kiln_arena_holds(address)         ? "use after free"
                                                   : "host memory used from a kernel";
    uint64_t freed_at = region ? region->freed_at : 0;
    if (freed_at && freed_at < op->queued_at) return "use after free";
    if (region && region->context != op->queue->context && op->launch.function)
        return "memory of another context";
    if (a->offset < 0 || a->bytes > a->size || (size_t)a->offset > a->size - a->bytes)
        return is_write(a->action) ? "out-of-bounds write" : "out-of-bounds read";
    return is_write(a->action) && a->origin && a->origin->kind == KILN_CHECK_CONSTANT
               ? "write to constant memory"
               : NULL;
}

static bool admit(access *a, char *address) {
    const char *fault = fault_of(a, address);
    if (fault)
        report(a, fault, NULL, 0);
    else
        a->real = a->region ? a->region->backing + distance(address, a->region->address) : address;
    return !fault;
}

static bool prepare(access *a, const kiln_cpu_thread *self, uint32_t site, char *address,
                    const void *base) {
    const kiln_check_site *place = &kiln_watched->in->op->program->sites->sites[site];
    a->actor = kiln_running_actor(self->rank, site);
    a->action = (kiln_check_action)place->action;
    kiln_check_settle_store();
    aim(a, self, address, base);
    if (!admit(a, address)) return false;
    if (is_write(a->action) && a->origin && a->origin->kind == KILN_CHECK_CONST_PARAMETER)
        report(a, "write through a const parameter", NULL, 0);
    if (!((uintptr_t)address & (place->alignment - 1))) return true;
    report(a, is_write(a->action) ? "misaligned write" : "misaligned read", NULL, 0);
    return false;
}

static void note(const access *a) {
    bool synchronises = a->action > KILN_CHECK_RETRY_READ, writes = is_write(a->action);
    kiln_check_settle_store();
    if (synchronises && a->action != KILN_CHECK_VOLATILE_WRITE)
        kiln_order_acquire(a->actor.thread, a->real);
    check_history(a);
    if (synchronises && writes) kiln_order_release(a->actor.thread, a->real);
}

static void open_window(const access *a, const char *address, const void *base) {
    bool is_const = a->origin && a->origin->kind == KILN_CHECK_CONST_PARAMETER;
    if (a->action != KILN_CHECK_READ && (a->action != KILN_CHECK_WRITE || is_const)) return;
    kiln_window *w = &kiln_watched->in->windows[a->actor.site];
    *w = (kiln_window){.region = w->region,
                       .resumed_at = kiln_watched->resumed_at,
                       .base = base,
                       .origin = a->origin,
                       .start = (uintptr_t)address - (uintptr_t)a->offset,
                       .real = (uintptr_t)a->real - (uintptr_t)a->offset,
                       .alignment_mask =
                           a->actor.op->program->sites->sites[a->actor.site].alignment - 1,
                       .size = a->size,
                       .shadow_offset = a->shadow_offset - (size_t)a->offset,
                       .shadow = a->shadow,
                       .starts_written = a->starts_written,
                       .record = record_of(a)};
}

KILN_SWITCHES __attribute__((noinline)) static void *
check_in_full(kiln_cpu_thread *self, uint32_t site, void *address, uint64_t bytes, const void *base,
              const kiln_check_origin *origin) {
    static _Alignas(KILN_CPU_ALIGNMENT) char decoy[DECOY_BYTES];
    access a = {.bytes = bytes, .origin = origin};
    if (!bytes) return address;
    if (!prepare(&a, self, site, address, base)) {
        if (bytes > sizeof decoy ||
            ++kiln_watched->threads[self->rank].faults > MAX_FAULTS_PER_THREAD)
            kiln_cpu_stop(self, "the checker has stopped a thread");
        return memset(decoy, 0, bytes);
    }
    if (!a.shadow) return a.real;
    if (a.action > KILN_CHECK_RETRY_READ) kiln_cpu_yield(self, a.real);
    note(&a);
    open_window(&a, address, base);
    return a.real;
}

KILN_SWITCHES void *kiln_check_access(kiln_cpu_thread *self, uint32_t site, void *address,
                                      uint64_t bytes, const void *base,
                                      const kiln_check_origin *origin) {
    const kiln_window *w = &kiln_watched->in->windows[site];
    bool is_open = w->resumed_at == kiln_watched->resumed_at && w->base == base &&
                   w->origin == origin && !store.at;
    void *real = is_open ? kiln_window_pass(w, self->rank, address, bytes) : NULL;
    return real ? real : check_in_full(self, site, address, bytes, base, origin);
}

const char *kiln_check_string(const char *pointer) {
    kiln_region *region = find_region(pointer, &(kiln_region *){NULL});
    if (!region) return kiln_arena_holds(pointer) ? "(freed)" : pointer;
    size_t offset = (size_t)distance(pointer, region->address);
    bool is_whole = !region->freed_at && offset < region->bytes &&
                    memchr(region->backing + offset, 0, region->bytes - offset);
    return is_whole ? region->backing + offset : "(invalid)";
}

static bool prepare_transfer(access *a, char *address, kiln_check_action action, size_t bytes) {
    *a = (access){
        .actor = kiln_running_actor(0, 0), .action = action, .bytes = bytes, .real = address};
    aim_at_region(a, address, find_region(address, &(kiln_region *){NULL}));
    if (!a->region && !kiln_arena_holds(address)) return true;
    if (!admit(a, address)) return false;
    if (a->shadow) check_history(a);
    return true;
}

/* What was never written stays so in its copy. */
static void copy_holes(const access *to, const access *from) {
    if (!to->shadow || !from->shadow || to->starts_written || from->starts_written) return;
    size_t step = (size_t)1 << to->shadow->shift;
    for (size_t at = 0; at < to->bytes; at += step) {
        bool is_written = false;
        for (size_t k = at; k < at + step && k < to->bytes; k++)
            is_written |= kiln_shadow_cell(from->shadow, from->shadow_offset + k)->bits != 0;
        if (!is_written) kiln_shadow_cell(to->shadow, to->shadow_offset + at)->bits = 0;
    }
}

void kiln_check_transfer(char *to, const char *from, size_t bytes, const void *pattern,
                         size_t pattern_bytes) {
    access source, target;
    if ((from && !prepare_transfer(&source, (char *)from, KILN_CHECK_COPY_FROM, bytes)) ||
        !prepare_transfer(&target, to, KILN_CHECK_WRITE, bytes))
        return;
    if (from) {
        memcpy(target.real, source.real, bytes);
        copy_holes(&target, &source);
    }
    for (size_t at = 0; !from && at < bytes; at++)
        target.real[at] = ((const char *)pattern)[at % pattern_bytes];
}
