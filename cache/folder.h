/* The cache's folder and the names in it. */
#pragma once

#include "cache/cache.h"

#include <sys/stat.h>

/* An entry is named by its key in hex and the suffix. A file being written has random digits. */
enum { KILN_NAME_DIGITS = 32, KILN_NAME_SIZE = 48 };
#define KILN_ENTRY_SUFFIX ".kiln"
#define KILN_PARTIAL_SUFFIX ".kiln-part"

/* Whether only this user can have written the file or folder. */
bool kiln_cache_trusts(const struct stat *status);

/* A descriptor, or -1 with errno set; EPERM means that the folder is not trusted. The check is on
 * the open folder, so whoever controls its parents cannot swap it afterwards. */
int kiln_cache_open_folder(const kiln_cache *cache, bool create);

/* Warns once per process. */
void kiln_cache_warn(const kiln_cache *cache, int error);

/* Takes the descriptor over. Removes only files with the cache's own names. */
void kiln_cache_prune(const kiln_cache *cache, int folder);
