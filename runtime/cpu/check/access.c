/* Checks one access: that its memory exists, that it may be used in this way, and that no other
 * access races with it. */
#include "runtime/cpu/check/window.h"
#include "runtime/cpu/fibers.h"
#include "runtime/cpu/stack.h"

#include <string.h>
#include <sys/param.h>

enum {
    /* So that a thread that spins on plain reads cannot starve the others. */
    ACCESSES_PER_TURN = 1 << 16,
    /* A refused read gives zero, which may keep the thread looping for ever. */
    MAX_FAULTS_PER_THREAD = 1000,
    MAX_COMPARED_BYTES = 64,
    NULL_PAGES_END = 1 << 16,
};

static bool is_write(kiln_check_action action) {
    return action == KILN_CHECK_WRITE || action == KILN_CHECK_COPY_TO ||
           action == KILN_CHECK_VOLATILE_WRITE || action == KILN_CHECK_ATOMIC_WRITE ||
           action == KILN_CHECK_ATOMIC_UPDATE;
}

static bool is_plain(kiln_check_action action) { return action < KILN_CHECK_RETRY_READ; }

static const char *const RECORD_KINDS[] = {"a read", "a write", "an atomic",
                                           "an atomic of block scope"};

static const kiln_check_site *site_of(const kiln_actor *actor) {
    return &actor->op->program->sites->sites[actor->site];
}

static kiln_record record_of(const kiln_watched_access *a) {
    bool writes = is_write(a->action);
    kiln_record r = {.kind = writes,
                     .site = MIN(a->actor.site, KILN_RECORD_LAST_SITE) & KILN_RECORD_LAST_SITE};
    if (writes && a->action >= KILN_CHECK_ATOMIC_WRITE)
        r.kind =
            site_of(&a->actor)->has_block_scope ? KILN_RECORD_BLOCK_ATOMIC : KILN_RECORD_ATOMIC;
    return r;
}

void kiln_describe_access(kiln_bytes *text, const kiln_watched_access *a) {
    kiln_bytes_printf(text, "  %s of %zu byte%s at ",
                      RECORD_KINDS[a->action >= KILN_CHECK_ATOMIC_READ ? KILN_RECORD_ATOMIC
                                                                       : is_write(a->action)],
                      a->bytes, a->bytes == 1 ? "" : "s");
    if (a->what || a->region)
        kiln_bytes_printf(text, "offset %td of ", a->offset);
    else
        kiln_bytes_printf(text, "0x%tx, which is in no allocation of this context", a->offset);
    if (a->origin && *a->origin->name)
        kiln_bytes_printf(text, a->what || a->region ? "\"%s\", " : ", through \"%s\"",
                          a->origin->name);
    if (a->what)
        kiln_bytes_printf(text, "%zu bytes of %s", a->size, a->what);
    else if (a->region)
        kiln_describe_region(text, a->region);
    kiln_bytes_printf(text, "\n");
}

/* A finding about two accesses: its kind, what the first does to the other, and any advice. */
typedef struct {
    const char *kind, *relation, *advice;
} conflict;

static const conflict RACE = {KILN_KIND_RACE, "is not ordered with", ""};
static const conflict QUEUE_RACE = {"race between queues", "is not ordered with", ""};
static const conflict NARROW_ATOMIC = {
    "atomic of too narrow a scope", "is in another block than",
    "  an atomic that ends in _block is atomic only within its block; drop the suffix\n"};
static const conflict RESTRICTED = {
    "data passed through a restrict pointer", "takes what another thread left with",
    "  NVRTC may move such a read above the barrier; drop restrict from that parameter\n"};

static void report_conflict(const kiln_watched_access *a, const conflict *c,
                            const kiln_actor *other, unsigned other_kind) {
    kiln_bytes *text = kiln_report(&a->actor, c->kind, other);
    if (text) kiln_describe_access(text, a);
    if (text && other) {
        kiln_bytes_printf(text, "  %s %s at ", c->relation, RECORD_KINDS[other_kind]);
        kiln_describe_place(text, other);
        kiln_bytes_printf(text, "%s\n", other->op == a->actor.op ? "" : ", on another queue");
        kiln_describe_actor(text, other);
        kiln_bytes_printf(text, "%s", c->advice);
    }
    kiln_finding_keep_for_log(text);
}

static void report(const kiln_watched_access *a, const char *kind) {
    report_conflict(a, &(conflict){.kind = kind}, NULL, 0);
}

static void report_race(const kiln_watched_access *a, const kiln_actor *other,
                        unsigned other_kind) {
    report_conflict(a, other->op == a->actor.op ? &RACE : &QUEUE_RACE, other, other_kind);
}

/* A store that may race with an earlier one. Two stores race only if their values differ, which is
 * known only after the second has been made. */
static struct {
    kiln_watched_access access;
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

static bool is_atomic(kiln_record r) { return r.kind >= KILN_RECORD_ATOMIC; }

static void look_for_race(const kiln_watched_access *a, kiln_record mine, kiln_record theirs,
                          size_t at) {
    kiln_actor other;
    if ((mine.kind == theirs.kind && mine.kind != KILN_RECORD_WRITE &&
         mine.kind != KILN_RECORD_BLOCK_ATOMIC) ||
        kiln_is_before(theirs, a->actor.thread, &other))
        return;
    if (is_atomic(mine) && is_atomic(theirs)) {
        if (other.op != a->actor.op || other.unit != a->actor.unit)
            report_conflict(a, &NARROW_ATOMIC, &other, theirs.kind);
    } else if (mine.kind != KILN_RECORD_WRITE || theirs.kind != KILN_RECORD_WRITE ||
               other.op != a->actor.op) {
        report_race(a, &other, theirs.kind);
    } else if (!store.at) {
        store.access = *a;
        store.other = other;
        store.at = a->real + at;
        store.bytes = MIN(a->bytes - at, MAX_COMPARED_BYTES);
        memcpy(store.old, store.at, store.bytes);
    }
}

static uint64_t restriction_of(const kiln_watched_access *a) {
    return a->actor.op->program && !is_write(a->action) ? site_of(&a->actor)->restriction : 0;
}

/* Reports data that is passed between threads through a restrict pointer. Such a pointer promises
 * that nothing else, such as another thread, writes its data while its function runs. */
static void look_for_broken_promise(const kiln_watched_access *a, kiln_record theirs) {
    kiln_actor other = kiln_running_actor(theirs.thread, theirs.site), unordered;
    if (theirs.kind == KILN_RECORD_READ || !kiln_is_of_launch(theirs) ||
        (theirs.stamp < kiln_watched->resumed_at && !kiln_actor_of(a->actor.op, theirs, &other)) ||
        (other.unit == a->actor.unit && other.thread == a->actor.thread) ||
        !kiln_is_before(theirs, a->actor.thread, &unordered))
        return;
    if (restriction_of(a) == KILN_CHECK_KERNEL_RESTRICT ||
        restriction_of(a) == site_of(&other)->restriction)
        report_conflict(a, &RESTRICTED, &other, theirs.kind);
}

static void check_history(const kiln_watched_access *a) {
    kiln_shadow *shadow = a->shadow;
    kiln_record mine = kiln_record_now(record_of(a), a->actor.thread);
    if (!is_plain(a->action) && !is_atomic(mine)) return;
    if (!kiln_shadow_fit(shadow, a->shadow_offset, a->bytes)) {
        kiln_watch_out_of_memory();
        return;
    }
    bool is_restricted = restriction_of(a);
    kiln_record *cell = kiln_shadow_cell(shadow, a->shadow_offset);
    for (size_t at = 0; at < a->bytes; at += 1U << shadow->shift, cell += shadow->depth) {
        for (unsigned k = 0; k < shadow->depth; k++) {
            if (!kiln_is_plainly_before(cell[k], mine.thread)) look_for_race(a, mine, cell[k], at);
            if (is_restricted) look_for_broken_promise(a, cell[k]);
        }
        kiln_remember(cell, shadow->depth, mine);
    }
}

static bool lies_in(const void *pointer, const void *start, size_t bytes) {
    return (uintptr_t)pointer - (uintptr_t)start <= bytes;
}

static ptrdiff_t distance(const void *to, const void *from) {
    return (ptrdiff_t)((uintptr_t)to - (uintptr_t)from);
}

/* A pointer just past a registered range belongs to it, even where another range starts. The
 * direction of the access then says which of the two is meant. */
static kiln_region *find_region(const char *base, const char *address, kiln_region **last) {
    if (*last && lies_in(base, (*last)->address, (*last)->bytes) &&
        lies_in(address, (*last)->address, (*last)->bytes - 1))
        return *last;
    *last = kiln_region_near(base);
    bool may_be_end = distance(address, base) < 0 && (!*last || (*last)->address == base);
    kiln_region *before = may_be_end ? kiln_region_near(base - 1) : NULL;
    if (before && before->address + before->bytes == base) *last = before;
    return *last;
}

static void aim_at_region(kiln_watched_access *a, char *address, kiln_region *region) {
    a->region = region;
    a->offset = distance(address, region ? region->address : NULL);
    if (!region) return;
    a->size = region->bytes;
    a->shadow = &region->shadow;
    a->shadow_offset = (size_t)a->offset;
    a->starts_written = region->kind != KILN_MEMORY_DEVICE;
}

/* A parameter may have been given a part of its region. Two parts may start at one address. */
static void aim_at_view(kiln_watched_access *a, const char *address, const void *base) {
    const kiln_op *op = a->actor.op;
    size_t bytes = 0;
    for (const struct kiln_use *use = op->uses; use < op->uses + op->use_count; use++)
        if (use->pointer == base) bytes = MAX(bytes, use->bytes ? use->bytes : SIZE_MAX);
    if (!bytes || bytes >= a->size || !lies_in(base, a->region->address, a->size - bytes)) return;
    a->what = "a view of a larger array";
    a->size = bytes;
    a->offset = distance(address, base);
}

static void aim(kiln_watched_access *a, const kiln_cpu_thread *self, char *address,
                const void *base) {
    kiln_watched_block *b = kiln_watched;
    uint64_t kind = a->origin ? a->origin->kind : KILN_CHECK_PARAMETER;
    const char *stack = self->stack_top - self->stack_bytes;
    if (kind == KILN_CHECK_PRIVATE) {
        a->what = "private memory";
    } else if (kind <= KILN_CHECK_CONST_PARAMETER && lies_in(base, stack, self->stack_bytes)) {
        a->what = "private memory", base = stack, a->size = self->stack_bytes;
    } else if (kind == KILN_CHECK_SHARED || kind == KILN_CHECK_DYNAMIC_SHARED ||
               (b->shared_shadow.bytes && lies_in(base, b->shared, b->shared_shadow.bytes))) {
        a->what = kind == KILN_CHECK_DYNAMIC_SHARED ? "dynamic shared memory" : "shared memory";
        a->shadow = &b->shared_shadow;
        a->shadow_offset = (size_t)distance(address, b->shared);
        if (kind <= KILN_CHECK_CONST_PARAMETER) base = b->shared;
        a->size = b->shared_shadow.bytes - (size_t)distance(base, b->shared);
    } else {
        aim_at_region(a, address,
                      find_region(base, address, &b->in->windows[a->actor.site].region));
        if (kind <= KILN_CHECK_CONST_PARAMETER) {
            if (a->origin && a->region) aim_at_view(a, address, base);
            return;
        }
        a->what = kind == KILN_CHECK_CONSTANT ? "constant memory" : "a device variable";
    }
    if (a->origin && a->origin->bytes) a->size = a->origin->bytes;
    a->offset = distance(address, base);
}

/* Returns the kind of finding if the access must not be made. */
static const char *fault_of(const kiln_watched_access *a, const char *address) {
    const kiln_region *region = a->region;
    const kiln_op *op = a->actor.op;
    if (!a->what && !region)
        return (uintptr_t)address < NULL_PAGES_END ? "null pointer"
               : kiln_arena_holds(address)         ? "use after free"
                                                   : "host memory used from a kernel";
    uint64_t freed_at = region ? region->freed_at : 0;
    if (freed_at && (freed_at < op->queued_at || region->is_heap)) return "use after free";
    if (region && region->context != op->stream->context && op->launch.function)
        return "memory of another context";
    if (a->offset < 0 || a->bytes > a->size || (size_t)a->offset > a->size - a->bytes)
        return is_write(a->action) ? "out-of-bounds write" : "out-of-bounds read";
    return is_write(a->action) && a->origin && a->origin->kind == KILN_CHECK_CONSTANT
               ? "write to constant memory"
               : NULL;
}

static bool admit(kiln_watched_access *a, char *address) {
    const char *fault = fault_of(a, address);
    if (fault)
        report(a, fault);
    else
        a->real = a->region ? a->region->backing + distance(address, a->region->address) : address;
    return !fault;
}

static bool prepare(kiln_watched_access *a, const kiln_cpu_thread *self, uint32_t site,
                    char *address, const void *base) {
    const kiln_check_site *place = &kiln_watched->in->op->program->sites->sites[site];
    a->actor = kiln_running_actor(self->rank, site);
    a->action = (kiln_check_action)place->action;
    kiln_check_settle_store();
    aim(a, self, address, base);
    if (!admit(a, address)) return false;
    if (is_write(a->action) && a->origin && a->origin->kind == KILN_CHECK_CONST_PARAMETER)
        report(a, "write through a const parameter");
    if (!((uintptr_t)address & (place->alignment - 1))) return true;
    report(a, is_write(a->action) ? "misaligned write" : "misaligned read");
    return false;
}

static void note(const kiln_watched_access *a) {
    bool synchronises = a->action > KILN_CHECK_RETRY_READ, writes = is_write(a->action);
    kiln_check_settle_store();
    if (synchronises && a->action != KILN_CHECK_VOLATILE_WRITE)
        kiln_order_acquire(a->actor.thread, a->real);
    check_history(a);
    if (synchronises && writes) kiln_order_release(a->actor.thread, a->real);
}

/* Returns the masks that say which bits are initialised, or NULL if the memory always is. */
static uint8_t *masks_of(const kiln_watched_access *a) {
    return a->shadow && !a->starts_written ? a->shadow->masks + a->shadow_offset : NULL;
}

static void open_window(const kiln_watched_access *a, const char *address, const void *base) {
    bool is_const = a->origin && a->origin->kind == KILN_CHECK_CONST_PARAMETER;
    if (!is_plain(a->action) || (is_write(a->action) && is_const)) return;
    kiln_window *w = &kiln_watched->in->windows[a->actor.site];
    w->resumed_at = kiln_watched->resumed_at;
    w->base = base;
    w->origin = a->origin;
    w->start = (uintptr_t)address - (uintptr_t)a->offset;
    w->real = (uintptr_t)a->real - (uintptr_t)a->offset;
    w->alignment_mask = site_of(&a->actor)->alignment - 1;
    w->size = a->size;
    w->shadow_offset = a->shadow_offset - (size_t)a->offset;
    w->shadow = a->shadow;
    w->masks = masks_of(a) ? masks_of(a) - a->offset : NULL;
    w->is_restricted = restriction_of(a);
    w->record = record_of(a);
}

/* Gives the kernel the masks for this access. An atomic is checked here instead, since it uses what
 * it reads at once and the kernel does not track its masks. */
static kiln_check_target aim_at_masks(const kiln_watched_access *a, kiln_cpu_thread *self) {
    uint8_t *masks = masks_of(a);
    if (lies_in(a->real, self->stack_top - self->stack_bytes, self->stack_bytes))
        masks = (uint8_t *)a->real + self->stack_bytes;
    if (!masks) return (kiln_check_target){a->real, kiln_stand_in_masks(!is_write(a->action))};
    if (a->action >= KILN_CHECK_ATOMIC_READ) {
        if (a->action != KILN_CHECK_ATOMIC_WRITE && !kiln_is_all_set(masks, a->bytes)) {
            kiln_note_unset_read(self, a, masks);
            kiln_check_use(self, a->actor.site, a->actor.site);
        }
        memset(masks, UINT8_MAX, a->bytes);
    } else if (!is_write(a->action) && !kiln_is_all_set(masks, a->bytes)) {
        kiln_note_unset_read(self, a, masks);
    }
    return (kiln_check_target){a->real, masks};
}

static unsigned accesses_in_turn;

KILN_SWITCHES __attribute__((noinline)) static kiln_check_target
check_in_full(kiln_cpu_thread *self, uint32_t site, void *address, uint64_t bytes, const void *base,
              const kiln_check_origin *origin) {
    static _Alignas(KILN_CPU_ALIGNMENT) char decoy[KILN_STAND_IN_BYTES];
    if (accesses_in_turn >= ACCESSES_PER_TURN) {
        accesses_in_turn = 0;
        kiln_check_settle_store();
        kiln_cpu_pause(self);
    }
    kiln_watched_access a = {.bytes = bytes, .origin = origin};
    if (!bytes) return (kiln_check_target){address, kiln_stand_in_masks(false)};
    if (!prepare(&a, self, site, address, base)) {
        if (bytes > sizeof decoy ||
            ++kiln_watched->threads[self->rank].faults > MAX_FAULTS_PER_THREAD)
            kiln_cpu_stop(self, "the checker has stopped a thread");
        return (kiln_check_target){memset(decoy, 0, bytes),
                                   kiln_stand_in_masks(!is_write(a.action))};
    }
    if (a.shadow) {
        if (a.action > KILN_CHECK_RETRY_READ)
            kiln_cpu_yield(self, address, a.action == KILN_CHECK_VOLATILE_WRITE);
        note(&a);
        open_window(&a, address, base);
    }
    return aim_at_masks(&a, self);
}

KILN_SWITCHES kiln_check_target kiln_check_access(kiln_cpu_thread *self, uint32_t site,
                                                  void *address, uint64_t bytes, const void *base,
                                                  const kiln_check_origin *origin) {
    const kiln_window *w = &kiln_watched->in->windows[site];
    bool is_open = ++accesses_in_turn < ACCESSES_PER_TURN &&
                   w->resumed_at == kiln_watched->resumed_at && w->base == base &&
                   w->origin == origin && !store.at;
    kiln_check_target target = {0};
    if (is_open) target = kiln_window_pass(w, self->rank, address, bytes);
    return target.address ? target : check_in_full(self, site, address, bytes, base, origin);
}

const char *kiln_check_string(const char *pointer) {
    kiln_region *region = find_region(pointer, pointer, &(kiln_region *){NULL});
    if (!region) return kiln_arena_holds(pointer) ? "(freed)" : pointer;
    size_t offset = (size_t)distance(pointer, region->address);
    bool is_whole = !region->freed_at && offset < region->bytes &&
                    memchr(region->backing + offset, 0, region->bytes - offset);
    return is_whole ? region->backing + offset : "(invalid)";
}

static bool prepare_transfer(kiln_watched_access *a, char *address, kiln_check_action action,
                             size_t bytes) {
    *a = (kiln_watched_access){
        .actor = kiln_running_actor(0, 0), .action = action, .bytes = bytes, .real = address};
    aim_at_region(a, address, find_region(address, address, &(kiln_region *){NULL}));
    if (!a->region && !kiln_arena_holds(address)) return true;
    if (!admit(a, address)) return false;
    if (a->shadow) check_history(a);
    return true;
}

void kiln_check_transfer(char *to, const char *from, size_t bytes, const void *pattern,
                         size_t pattern_bytes) {
    kiln_watched_access source, target;
    if ((from && !prepare_transfer(&source, (char *)from, KILN_CHECK_COPY_FROM, bytes)) ||
        !prepare_transfer(&target, to, KILN_CHECK_WRITE, bytes))
        return;
    if (from) memcpy(target.real, source.real, bytes);
    /* Uninitialised bytes stay uninitialised in the copy. */
    if (masks_of(&target))
        kiln_check_copy_masks(NULL, masks_of(&target), from ? masks_of(&source) : NULL, bytes);
    for (size_t at = 0; !from && at < bytes; at++)
        target.real[at] = ((const char *)pattern)[at % pattern_bytes];
}
