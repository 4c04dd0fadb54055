/* Keeps a folder within its limits.
 *
 * A small file tallies what is stored, so a store need not list the folder. It also has the older
 * half of the last listing, from which each store past a limit evicts just enough. So the folder is
 * listed once for each half of it that is replaced. */
#pragma once

#include "cache/folder.h"

/* Tallies a store, which may have replaced a larger entry, and prunes if need be. */
void kiln_prune_after_store(kiln_folder folder, kiln_usage limit, int64_t bytes, int64_t entries);

/* Removes the least recently used entries past `limit`, and leftovers. Gives an errno value if
 * something had to stay. */
int kiln_prune_to(kiln_folder folder, kiln_usage limit);
