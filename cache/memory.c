#include "cache/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BYTES = 256 << 20, MAX_ENTRIES = 10000 };

typedef struct entry {
    struct entry *next;
    kiln_hash key;
    size_t size;
    char data[];
} entry;

/* `lock` guards the list, which has the most recently used first. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *first;
static atomic_bool is_in_use;

static void lock_list(void) { pthread_mutex_lock(&lock); }
static void unlock_list(void) { pthread_mutex_unlock(&lock); }
static void watch_forks(void) { pthread_atfork(lock_list, unlock_list, unlock_list); }

static kiln_hash own_key(const kiln_cache *cache, kiln_hash key) {
    return kiln_hash_extend(key, cache->folder, strlen(cache->folder));
}

/* Leaves `key` at most `ways` entries, and the list within its limits. */
static void trim(kiln_hash key, size_t ways) {
    size_t bytes = 0, count = 0, same = 0;
    for (entry **link = &first, *each; (each = *link);) {
        bool is_spare = kiln_hash_equal(each->key, key) && ++same > ways;
        if (is_spare || (count && (count == MAX_ENTRIES || bytes + each->size > MAX_BYTES))) {
            *link = each->next;
            free(each);
        } else {
            bytes += each->size;
            count++;
            link = &each->next;
        }
    }
}

void kiln_memory_cache_add(const kiln_cache *cache, kiln_hash key, const void *data, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    entry *added = malloc(sizeof *added + size);
    if (!added) return;
    key = own_key(cache, key);
    memcpy(added->data, data, size);
    added->key = key;
    added->size = size;
    lock_list();
    added->next = first;
    first = added;
    trim(key, KILN_CACHE_WAYS);
    is_in_use = true;
    unlock_list();
}

void kiln_memory_cache_forget(const kiln_cache *cache, kiln_hash key) {
    if (!is_in_use) return;
    lock_list();
    trim(own_key(cache, key), 0);
    unlock_list();
}

/* Copies the key's entries, and moves them to the front in their order. */
static size_t copy_out(kiln_hash key, kiln_bytes copies[KILN_CACHE_WAYS]) {
    size_t count = 0;
    entry *found = NULL, **end = &found;
    lock_list();
    for (entry **link = &first, *each; count < KILN_CACHE_WAYS && (each = *link);) {
        if (!kiln_hash_equal(each->key, key)) {
            link = &each->next;
            continue;
        }
        kiln_bytes_add(&copies[count++], each->data, each->size);
        *link = each->next;
        *end = each;
        end = &each->next;
    }
    *end = first;
    first = found;
    unlock_list();
    return count;
}

bool kiln_memory_cache_find(const kiln_cache *cache, kiln_hash key, kiln_cache_search *search) {
    if (!is_in_use) return false;
    kiln_bytes copies[KILN_CACHE_WAYS] = {{0}};
    bool hit = false;
    for (size_t i = 0, count = copy_out(own_key(cache, key), copies); i < count; i++) {
        hit = hit || (!copies[i].failed && search->accept(&copies[i], search->state));
        kiln_bytes_free(&copies[i]);
    }
    return hit;
}
