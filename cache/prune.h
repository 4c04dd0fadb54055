/* Keeps a folder within its limits.
 *
 * A small file tallies what is stored, so a store need not list the folder. It also has the older
 * half of the last listing, from which each store past a limit evicts just enough. So the folder is
 * listed once for each half of it that is replaced.
 *
 * A tally may be too high, which the next listing mends, but must not be too low. So anyone may
 * remove an entry, while whoever adds one either holds the tally's lock or then discards the tally.
 * Only a writer that dies between those last two steps leaves its entry uncounted until a listing.
 */
#pragma once

#include "cache/folder.h"

/* Negative if a store replaced more than it added. */
typedef struct kiln_growth {
    int64_t bytes, entries;
} kiln_growth;

/* Puts a finished entry into the folder, and is quick. Returns 0 or an errno value. */
typedef int kiln_entry_placer(kiln_folder folder, const void *state, kiln_growth *out);

/* Calls `place`, tallies what it added, and prunes if need be. Returns what `place` did. */
int kiln_prune_around(kiln_folder folder, kiln_usage limit, kiln_entry_placer *place,
                      const void *state);

/* Removes the least recently used entries past `limit`, and leftovers. Gives an errno value if
 * something had to stay. */
int kiln_prune_to(kiln_folder folder, kiln_usage limit);
