/* Bytes by key: in the user's folder, in read-only tiers, or else in memory.
 *
 * No fault here fails a caller: a bad entry is a miss, and a failed store is a warning. Any number
 * of threads and processes may share a folder, and reading it takes no lock. */
#pragma once

#include "base/bytes.h"
#include "base/hash.h"

#include <kiln/kiln.h>
#include <limits.h>

enum { KILN_CACHE_WAYS = 8 }; /* how many entries one key can have */

typedef struct kiln_usage {
    uint64_t bytes, entries;
} kiln_usage;

typedef struct kiln_cache {
    char folder[PATH_MAX];    /* absolute; empty if there is none */
    char tiers[2 * PATH_MAX]; /* absolute folders, each ended by a NUL, and then "" */
    kiln_usage limit;         /* with no bytes, nothing is stored */
    bool is_tier;             /* `folder` is a tier being filled, for others to read */
} kiln_cache;

/* Reads the settings. Fails only for a malformed one. There is nothing to free. */
kiln_status kiln_cache_init(kiln_cache *cache);

/* For filling or looking at one tier, with no limits. */
kiln_status kiln_cache_init_tier(kiln_cache *cache, const char *tier, bool create);

/* The key's newest entry. `out` starts empty, and stays so on a miss. */
bool kiln_cache_get(const kiln_cache *cache, kiln_hash key, kiln_bytes *out);

/* Replaces the key's newest entry. */
void kiln_cache_put(const kiln_cache *cache, kiln_hash key, const void *data, size_t size);

/* Adds an entry in front of the key's others. Returns 0, or the errno value that kept it out of the
 * folder; unless that is a tier or the cache is off, the entry is then in memory. */
int kiln_cache_add(const kiln_cache *cache, kiln_hash key, const void *data, size_t size);

typedef struct kiln_cache_search {
    /* Gets each entry until it returns true. It may take `entry` over and leave it empty. */
    bool (*accept)(kiln_bytes *entry, void *state);
    void *state;
    int fault; /* set if an entry was passed over; see kiln_cache_fault_text */
} kiln_cache_search;

/* Offers the key's entries, newest first: the user's own and then each tier's. */
bool kiln_cache_find(const kiln_cache *cache, kiln_hash key, kiln_cache_search *search);

/* As strerror, with the meanings that EPERM and EBADMSG have here. */
const char *kiln_cache_fault_text(int error);
