/* Looking after the cache of compiled kernels. Part of <kiln/kiln.h>.
 *
 * `tier` is a tier's folder, or NULL for the user's own cache. These calls are safe while other
 * processes use the cache, and touch no file that is not Kiln's. */
#ifndef KILN_CACHE_H
#define KILN_CACHE_H

#include <kiln/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct kiln_cache_info {
    char folder[4096];
    char tiers[8192]; /* those that are searched after it, with colons between them */
    uint64_t entries, bytes;
    uint64_t max_entries, max_bytes; /* INT64_MAX for a tier */
} kiln_cache_info;

KILN_API kiln_status kiln_cache_describe(const char *tier, kiln_cache_info *out);

typedef struct kiln_cache_entry {
    const char *file; /* in the folder */
    /* A form that is specialised from a binary has no name, and a tuning has no target either. */
    const char *name, *target;
    uint64_t bytes;
    int64_t last_used; /* as from time(); in a tier, when it was stored */
    const char *fault; /* why it would not be loaded; NULL if it is sound or was not verified */
} kiln_cache_entry;

/* In no order. The entry is valid during the call. With `verify` every byte is read and checked. */
typedef void kiln_cache_visitor(const kiln_cache_entry *entry, void *user);
KILN_API kiln_status kiln_cache_list(const char *tier, bool verify, kiln_cache_visitor *visit,
                                     void *user);

/* Removes damaged entries, what killed processes left, and the least recently used entries past
 * either limit. A limit of 0 clears the cache. */
KILN_API kiln_status kiln_cache_prune(const char *tier, uint64_t max_bytes, uint64_t max_entries);

/* Adds the user's entries to a tier, which is created if need be. */
KILN_API kiln_status kiln_cache_copy(const char *tier);

#ifdef __cplusplus
}
#endif

#endif
