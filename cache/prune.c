#include "cache/folder.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { ABANDONED_AFTER_SECONDS = 600 };

typedef struct entry {
    char name[KILN_NAME_SIZE];
    struct timespec used;
    uint64_t size;
} entry;

static bool is_named(const char *name, const char *suffix) {
    return strspn(name, "0123456789abcdef") == KILN_NAME_DIGITS &&
           !strcmp(name + KILN_NAME_DIGITS, suffix);
}

static int newest_first(const void *left, const void *right) {
    struct timespec a = ((const entry *)left)->used, b = ((const entry *)right)->used;
    if (a.tv_sec != b.tv_sec) return a.tv_sec < b.tv_sec ? 1 : -1;
    return (a.tv_nsec < b.tv_nsec) - (a.tv_nsec > b.tv_nsec);
}

/* Lists the entries, and removes what killed writers left. */
static void scan(DIR *listing, int folder, kiln_bytes *entries) {
    for (struct dirent *item; (item = readdir(listing));) {
        bool is_partial = is_named(item->d_name, KILN_PARTIAL_SUFFIX);
        struct stat status;
        if ((!is_partial && !is_named(item->d_name, KILN_ENTRY_SUFFIX)) ||
            fstatat(folder, item->d_name, &status, AT_SYMLINK_NOFOLLOW))
            continue;
        if (!is_partial) {
            entry found = {.used = status.st_mtim, .size = (uint64_t)status.st_size};
            memcpy(found.name, item->d_name, KILN_NAME_DIGITS + sizeof KILN_ENTRY_SUFFIX);
            kiln_bytes_add(entries, &found, sizeof found);
        } else if (time(NULL) - status.st_mtime > ABANDONED_AFTER_SECONDS) {
            unlinkat(folder, item->d_name, 0);
        }
    }
}

void kiln_cache_prune(const kiln_cache *cache, int folder) {
    DIR *listing = fdopendir(folder);
    if (!listing) {
        close(folder);
        return;
    }
    kiln_bytes list = {0};
    scan(listing, folder, &list);
    entry *entries = (entry *)list.data;
    size_t count = list.size / sizeof *entries;
    if (count) qsort(entries, count, sizeof *entries, newest_first);
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += entries[i].size;
        if (bytes > cache->max_bytes || i >= cache->max_entries)
            unlinkat(folder, entries[i].name, 0);
    }
    kiln_bytes_free(&list);
    closedir(listing);
}
