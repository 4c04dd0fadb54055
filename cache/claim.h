/* The right to make a key's entry, so that threads and processes that miss together make it once.
 *
 * A claim only saves work, so every wait for one is bounded: a killed holder is replaced at once,
 * and a silent one after a few seconds. */
#pragma once

#include "cache/folder.h"

#include <stdatomic.h>

/* Set the first four fields and zero the rest. */
typedef struct kiln_claim {
    const kiln_cache *cache;
    kiln_hash key;
    double deadline;              /* by kiln_seconds; after it nobody is waited for */
    const atomic_bool *cancelled; /* likewise once it is true; may be NULL */

    enum { KILN_CLAIM_NONE, KILN_CLAIM_FILE, KILN_CLAIM_THREAD } held;
    int work, file;
    int round; /* how many silent holders were passed over */
    double last_beat;
    struct kiln_claim *next;
} kiln_claim;

/* True if it is the caller's turn. False once another holder has finished, with any note that it
 * left in `note`, which starts empty. Either way, look for the entry again. */
bool kiln_claim_take(kiln_claim *claim, kiln_bytes *note);

/* Shows the waiters that the work goes on. Call it several times a second. */
void kiln_claim_beat(kiln_claim *claim);

/* `note` goes to those who are waiting now, and may be NULL. Accepts a claim that is not held. */
void kiln_claim_release(kiln_claim *claim, const kiln_bytes *note);
