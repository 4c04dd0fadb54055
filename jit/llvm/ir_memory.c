/* A compilation's memory, lists, maps and messages. */
#include "ir.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

struct ir_chunk {
    struct ir_chunk *next;
    max_align_t bytes[];
};

struct ir_map_slot {
    const void *key;
    void *value;
};

void *ir_alloc(ir_unit *u, size_t count, size_t size) {
    struct ir_chunk *chunk = calloc(1, sizeof *chunk + count * size);
    if (!chunk) ir_fatal("out of memory");
    chunk->next = u->memory;
    u->memory = chunk;
    return chunk->bytes;
}

void ir_free_all(ir_unit *u) {
    while (u->memory) {
        struct ir_chunk *next = u->memory->next;
        free(u->memory);
        u->memory = next;
    }
}

char *ir_format(ir_unit *u, const char *format, ...) {
    va_list args;
    va_start(args, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
    va_end(args);
    char *text = IR_NEW(u, char, size);
    va_start(args, format);
    vsnprintf(text, size, format, args);
    va_end(args);
    return text;
}

void ir_error(ir_unit *u, ir_value at, const char *message) {
    if (at) fprintf(u->log, "%s: ", ir_location(u, at));
    fprintf(u->log, "error: %s\n", message);
    u->failed = true;
}

void ir_push(ir_unit *u, ir_list *list, ir_value value) {
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 4 * list->capacity : 8;
        ir_value *items = IR_NEW(u, ir_value, list->capacity);
        if (list->count) memcpy((void *)items, (void *)list->items, list->count * sizeof(ir_value));
        list->items = items;
    }
    list->items[list->count++] = value;
}

static struct ir_map_slot *find_slot(const ir_map *map, const void *key) {
    size_t at = (size_t)((uintptr_t)key * 0x9e3779b97f4a7c15U >> 32);
    for (;; at++) {
        struct ir_map_slot *slot = &map->slots[at & (map->capacity - 1)];
        if (slot->key == key || !slot->key) return slot;
    }
}

void *ir_get(const ir_map *map, const void *key) {
    return map->count ? find_slot(map, key)->value : NULL;
}

void ir_put(ir_unit *u, ir_map *map, const void *key, void *value) {
    if (2 * map->count >= map->capacity) {
        ir_map old = *map;
        map->capacity = old.capacity ? 4 * old.capacity : 16;
        map->slots = IR_NEW(u, struct ir_map_slot, map->capacity);
        for (size_t i = 0; i < old.capacity; i++)
            if (old.slots[i].key) *find_slot(map, old.slots[i].key) = old.slots[i];
    }
    struct ir_map_slot *slot = find_slot(map, key);
    map->count += !slot->key;
    *slot = (struct ir_map_slot){key, value};
}
