/* Bytes by key, on disk. No fault here fails a caller: a bad entry is a miss, and a failed store is
 * a warning. Any number of threads and processes may share a folder without locks. */
#pragma once

#include "base/bytes.h"
#include "base/hash.h"

#include <kiln/kiln.h>
#include <limits.h>

enum { KILN_CACHE_MAX_ENTRIES = 10000 };

typedef struct kiln_cache {
    char folder[PATH_MAX]; /* absolute; empty if the cache is off */
    uint64_t max_bytes;
    size_t max_entries;
} kiln_cache;

/* Picks the folder from the environment. Fails only for a malformed setting. */
kiln_status kiln_cache_init(kiln_cache *cache);

/* `out` starts empty, and stays so on a miss. */
bool kiln_cache_get(const kiln_cache *cache, kiln_hash key, kiln_bytes *out);

/* Replaces any entry of this key, then drops the least recently used ones past the limits. */
void kiln_cache_put(const kiln_cache *cache, kiln_hash key, const void *data, size_t size);
