#include "cache/prune.h"

#include "base/clock.h"
#include "cache/work.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#define TALLY_FILE "kiln-usage"

enum { LOCK_TRIES = 200, MOST_PASSES = 3 };

typedef struct tally {
    kiln_usage usage;
    uint64_t listing; /* stands for the listing that it last started from */
    uint64_t checksum;
} tally;

typedef struct entry {
    char name[KILN_NAME_SIZE];
    struct timespec used;
    uint64_t size;
} entry;

static bool exceeds(kiln_usage usage, kiln_usage limit) {
    return usage.bytes > limit.bytes || usage.entries > limit.entries;
}

/* A stopped holder delays a store by a fifth of a second. An update that is lost without the lock
 * is made good by the next listing. */
static int lock_tally(kiln_folder folder) {
    int file = openat(folder.descriptor, TALLY_FILE,
                      O_RDWR | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    for (int tries = 0; file >= 0 && tries < LOCK_TRIES; tries++) {
        if (!flock(file, LOCK_EX | LOCK_NB) || errno != EAGAIN) break;
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    return file;
}

static uint64_t checksum_of(const tally *counts) {
    return XXH3_64bits(counts, offsetof(tally, checksum));
}

/* Adds `change`, modulo 2^64. True if the caller must list the folder. The tally then starts again
 * from `assumed`, so that other stores go on meanwhile and none of them lists it too. The caller
 * comes back with its correction and `*listing`, which is void once a later listing has begun. */
static bool add_to_tally(kiln_folder folder, kiln_usage change, kiln_usage limit,
                         kiln_usage assumed, uint64_t *listing) {
    int file = lock_tally(folder);
    tally counts = {0};
    bool is_known = pread(file, &counts, sizeof counts, 0) == sizeof counts &&
                    counts.checksum == checksum_of(&counts);
    if (!*listing || *listing == counts.listing) {
        counts.usage.bytes += change.bytes;
        counts.usage.entries += change.entries;
    }
    bool must_list = is_known ? exceeds(counts.usage, limit) : !*listing;
    if (must_list) {
        *listing = is_known ? counts.listing + 1 : (uint64_t)(1e9 * kiln_seconds());
        counts = (tally){.usage = assumed, .listing = *listing};
    }
    counts.checksum = checksum_of(&counts);
    /* Without a tally every store lists the folder, which is slow but right. */
    if ((is_known || must_list) && pwrite(file, &counts, sizeof counts, 0) != sizeof counts)
        unlinkat(folder.descriptor, TALLY_FILE, 0);
    if (file >= 0) kiln_work_close(file);
    return must_list;
}

static void add_entry(int folder, const char *name, const struct stat *status, void *list) {
    (void)folder;
    entry found = {.used = status->st_mtim, .size = (uint64_t)status->st_size};
    memcpy(found.name, name, strlen(name) + 1);
    kiln_bytes_add(list, &found, sizeof found);
}

static int oldest_first(const void *left, const void *right) {
    struct timespec a = ((const entry *)left)->used, b = ((const entry *)right)->used;
    if (a.tv_sec != b.tv_sec) return a.tv_sec > b.tv_sec ? 1 : -1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

/* Past `limit`, removes entries down to `goal`; but the newest stays if the limit has room. */
static int evict(kiln_folder folder, kiln_usage limit, kiln_usage goal, kiln_usage *left) {
    kiln_bytes list = {0};
    int error = kiln_folder_visit(folder.descriptor, KILN_ENTRY_SUFFIX, add_entry, &list);
    entry *entries = (entry *)list.data;
    size_t count = list.size / sizeof *entries;
    *left = (kiln_usage){.entries = count};
    for (size_t i = 0; i < count; i++) left->bytes += entries[i].size;
    if (count && exceeds(*left, limit)) {
        qsort(entries, count, sizeof *entries, oldest_first);
        for (size_t i = 0; i < count && exceeds(*left, i + 1 < count ? goal : limit); i++) {
            if (unlinkat(folder.descriptor, entries[i].name, 0) && errno != ENOENT) error = errno;
            left->bytes -= entries[i].size;
            left->entries--;
        }
    }
    if (list.failed) error = ENOMEM;
    kiln_bytes_free(&list);
    return error;
}

void kiln_prune_after_store(kiln_folder folder, kiln_usage limit, int64_t bytes, int64_t entries) {
    kiln_usage change = {(uint64_t)bytes, (uint64_t)entries}, left;
    kiln_usage goal = {limit.bytes - limit.bytes / 10, limit.entries - limit.entries / 10};
    uint64_t listing = 0;
    for (int pass = 0; pass < MOST_PASSES && add_to_tally(folder, change, limit, goal, &listing);
         pass++) {
        evict(folder, limit, goal, &left);
        change = (kiln_usage){left.bytes - goal.bytes, left.entries - goal.entries};
    }
}

int kiln_prune_to(kiln_folder folder, kiln_usage limit) {
    kiln_usage left;
    int error = evict(folder, limit, limit, &left), work = kiln_work_open(folder, false);
    if (work >= 0) {
        kiln_work_sweep(work);
        close(work);
    }
    if (!folder.is_tier) unlinkat(folder.descriptor, TALLY_FILE, 0);
    return error;
}
