/* The allocations, found by address. */
#include "runtime/memory/internal.h"

#include <search.h>
#include <stdlib.h>

enum { FIRST_BUCKET_BITS = 6 };

static size_t slot_of(const void *pointer, unsigned bits) {
    return (uintptr_t)pointer * UINT64_C(0x9E3779B97F4A7C15) >> (64 - bits);
}

static kiln_allocation **bucket_of(const kiln_allocation_table *table, const void *base) {
    return &table->buckets[slot_of(base, table->bucket_bits)];
}

/* Ranges that overlap compare equal, so a search finds the allocation that holds an address. */
static int by_address(const void *left, const void *right) {
    const kiln_allocation *a = left, *b = right;
    uintptr_t from_a = (uintptr_t)a->base, from_b = (uintptr_t)b->base;
    if (from_a < from_b) return from_b - from_a < a->capacity ? 0 : -1;
    return from_a - from_b < b->capacity ? 0 : 1;
}

kiln_allocation *kiln_table_find(kiln_memory *memory, const void *start, size_t bytes) {
    KILN_ASSERT_HELD(&memory->lock);
    kiln_allocation_table *table = &memory->table;
    if (!table->count) return NULL;
    for (kiln_allocation *each = *bucket_of(table, start); each; each = each->next)
        if (each->base == start) return each;
    kiln_allocation key;
    key.base = (char *)start;
    key.capacity = bytes;
    kiln_allocation **node = (kiln_allocation **)tfind(&key, &table->tree, by_address);
    return node ? *node : NULL;
}

/* Needs no lock. False if the allocation is not live, or was freed while it was being read. */
static bool read_extent(kiln_allocation *allocation, kiln_extent *out) {
    out->serial = allocation->serial;
    out->allocation = allocation;
    out->index = allocation->index;
    out->kind = allocation->kind;
    out->start = allocation->start;
    out->bytes = allocation->bytes;
    return out->serial && kiln_extent_is_live(out);
}

bool kiln_extent_is_live(const kiln_extent *extent) {
    return extent->allocation->serial == extent->serial;
}

void kiln_table_find_owners(kiln_memory *memory, const void *pointer, kiln_owners *out) {
    kiln_extent *next = out->of;
    kiln_allocation *at = kiln_table_find(memory, pointer, 1);
    if (at && read_extent(at, next) && kiln_extent_holds(next, pointer)) {
        memory->table.recent[slot_of(pointer, KILN_RECENT_BITS)] = at;
        next++;
    }
    kiln_allocation *before = kiln_table_find(memory, (const char *)pointer - 1, 1);
    if (before && read_extent(before, next) && next->start + next->bytes == pointer) next++;
    out->count = (unsigned)(next - out->of);
}

bool kiln_table_recall_owners(kiln_memory *memory, const void *pointer, kiln_owners *out) {
    const kiln_allocation_table *table = &memory->table;
    kiln_allocation *recent = table->recent[slot_of(pointer, KILN_RECENT_BITS)];
    out->count = recent && read_extent(recent, out->of) && kiln_extent_holds(out->of, pointer);
    if (out->count) return pointer != out->of->start || !recent->follows_another;
    return !pointer || (uintptr_t)pointer < table->lowest || (uintptr_t)pointer > table->highest;
}

static bool holds_all(const kiln_extent *extent, const void *pointer, size_t bytes) {
    return kiln_extent_holds(extent, pointer) &&
           bytes <= (size_t)(extent->start + extent->bytes - (const char *)pointer);
}

__attribute__((noinline)) static bool finds_all(kiln_memory *memory, const void *pointer,
                                                size_t bytes) {
    kiln_owners owners;
    kiln_memory_find_owners(memory, pointer, &owners);
    return owners.count && holds_all(owners.of, pointer, bytes);
}

bool kiln_memory_holds(kiln_memory *memory, const void *pointer, size_t bytes) {
    kiln_allocation *recent = memory->table.recent[slot_of(pointer, KILN_RECENT_BITS)];
    kiln_extent extent;
    return (recent && read_extent(recent, &extent) && holds_all(&extent, pointer, bytes)) ||
           finds_all(memory, pointer, bytes);
}

static void put_in_bucket(kiln_allocation_table *table, kiln_allocation *allocation) {
    kiln_allocation **bucket = bucket_of(table, allocation->base);
    allocation->next = *bucket;
    *bucket = allocation;
}

static bool make_room(kiln_allocation_table *table) {
    size_t old_count = table->buckets ? (size_t)1 << table->bucket_bits : 0;
    if (2 * table->count < old_count) return true;
    unsigned bits = old_count ? table->bucket_bits + 1 : FIRST_BUCKET_BITS;
    kiln_allocation **old = table->buckets;
    kiln_allocation **fresh = (kiln_allocation **)calloc((size_t)1 << bits, sizeof(void *));
    if (!fresh) return false;
    table->buckets = fresh;
    table->bucket_bits = bits;
    for (size_t i = 0; i < old_count; i++) {
        for (kiln_allocation *each = old[i], *next; each; each = next) {
            next = each->next;
            put_in_bucket(table, each);
        }
    }
    free((void *)old);
    return true;
}

static void make_spare(kiln_allocation_table *table, kiln_allocation *allocation) {
    allocation->serial = 0;
    allocation->is_registered = allocation->is_handed_over = false;
    allocation->next = table->spare;
    table->spare = allocation;
}

static kiln_allocation *take_record(kiln_memory *memory) {
    kiln_allocation_table *table = &memory->table;
    kiln_allocation *record = table->spare;
    if (record) {
        table->spare = record->next;
    } else if ((record = calloc(1, sizeof *record))) {
        record->memory = memory;
        record->index = table->records++;
    }
    return record;
}

kiln_allocation *kiln_table_add(kiln_memory *memory, kiln_memory_kind kind, void *base,
                                size_t capacity) {
    kiln_allocation_table *table = &memory->table;
    kiln_allocation *fresh = make_room(table) ? take_record(memory) : NULL;
    if (!fresh) return NULL;
    fresh->start = fresh->base = base;
    fresh->bytes = fresh->capacity = capacity;
    fresh->low = fresh->high = NULL;
    fresh->kind = kind;
    fresh->bin = -1;
    fresh->earlier = (kiln_mark){0};
    fresh->is_reused_early = false;
    fresh->follows_another = kiln_table_find(memory, fresh->base - 1, 1) != NULL;
    kiln_allocation *after = kiln_table_find(memory, fresh->base + capacity, 1);
    if (after) after->follows_another = true;
    if (!tsearch(fresh, &table->tree, by_address)) {
        make_spare(table, fresh);
        return NULL;
    }
    put_in_bucket(table, fresh);
    table->count++;
    uintptr_t first = (uintptr_t)base;
    if (!table->lowest || first < table->lowest) table->lowest = first;
    if (first + capacity > table->highest) table->highest = first + capacity;
    return fresh;
}

void kiln_table_remove(kiln_allocation *allocation) {
    KILN_ASSERT_HELD(&allocation->memory->lock);
    kiln_allocation_table *table = &allocation->memory->table;
    tdelete(allocation, &table->tree, by_address);
    kiln_allocation **link = bucket_of(table, allocation->base);
    while (*link != allocation) link = &(*link)->next;
    *link = allocation->next;
    table->count--;
    make_spare(table, allocation);
}

static void visit_node(const void *node, VISIT turn, void *visit) {
    if (turn == postorder || turn == leaf)
        (*(void (**)(kiln_allocation *))visit)(*(kiln_allocation *const *)node);
}

void kiln_table_visit(kiln_memory *memory, void (*visit)(kiln_allocation *allocation)) {
    KILN_ASSERT_HELD(&memory->lock);
    twalk_r(memory->table.tree, visit_node, (void *)&visit);
}

kiln_allocation *kiln_table_any(const kiln_memory *memory) {
    return memory->table.tree ? *(kiln_allocation **)memory->table.tree : NULL;
}

void kiln_table_free(kiln_allocation_table *table) {
    assert(!table->count);
    for (kiln_allocation *each = table->spare, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free((void *)table->buckets);
}
