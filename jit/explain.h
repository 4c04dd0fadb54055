/* Why a key has no entry, or a build failed, for people. */
#pragma once

#include "cache/cache.h"
#include "jit/origin.h"

/* Appends how the most similar entry differs. It lists the whole cache. */
void kiln_explain_absence(const kiln_cache *cache, const kiln_origin *wanted, kiln_bytes *out);

/* Reads an entry's origin without checking the entry. False for an entry that is no build. */
bool kiln_origin_peek(int folder, const char *name, kiln_origin *out);

/* Appends a compiler's log, with one turn only of each loop of includes. */
void kiln_explain_log(const char *log, kiln_bytes *out);
