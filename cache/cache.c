#include "cache/cache.h"

#include "base/file.h"
#include "cache/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { MAX_ENTRY_BYTES = 1 << 30, TOUCH_AFTER_SECONDS = 60 };

/* Follows the payload. docs/cache.md describes the format. */
typedef struct trailer {
    kiln_hash key, checksum;
    uint64_t size;
    char format[8];
} trailer;

static trailer make_trailer(kiln_hash key, const void *data, size_t size) {
    return (trailer){key, kiln_hash_bytes(data, size), size, "kiln 1\n"};
}

static void name_file(char name[KILN_NAME_SIZE], kiln_hash digits, const char *suffix) {
    snprintf(name, KILN_NAME_SIZE, "%016" PRIx64 "%016" PRIx64 "%s", digits.high64, digits.low64,
             suffix);
}

static bool read_entry(int file, kiln_hash key, kiln_bytes *out) {
    struct stat status;
    if (fstat(file, &status) || !kiln_cache_trusts(&status) ||
        kiln_file_read_open(file, MAX_ENTRY_BYTES, out) || out->size < sizeof(trailer))
        return false;
    out->size -= sizeof(trailer);
    trailer expected = make_trailer(key, out->data, out->size);
    if (memcmp(out->data + out->size, &expected, sizeof expected) != 0) return false;
    out->data[out->size] = '\0';
    /* Pruning goes by this time, since access times are often off. */
    if (time(NULL) - status.st_mtime > TOUCH_AFTER_SECONDS) futimens(file, NULL);
    return true;
}

bool kiln_cache_get(const kiln_cache *cache, kiln_hash key, kiln_bytes *out) {
    int folder = *cache->folder ? kiln_cache_open_folder(cache, false) : -1;
    if (folder < 0) return false;
    char name[KILN_NAME_SIZE];
    name_file(name, key, KILN_ENTRY_SUFFIX);
    int file = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(folder);
    if (file < 0) return false;
    bool hit = read_entry(file, key, out);
    close(file);
    if (!hit) kiln_bytes_free(out);
    return hit;
}

/* There is no fsync: the checksum rejects an entry that a power cut left incomplete. */
static int publish(int folder, kiln_hash key, const void *data, size_t size) {
    /* Writing past this limit would raise SIGXFSZ in the host. */
    struct rlimit limit;
    if (!getrlimit(RLIMIT_FSIZE, &limit) && size + sizeof(trailer) > limit.rlim_cur) return EFBIG;

    kiln_hash unique;
    if (getrandom(&unique, sizeof unique, 0) != sizeof unique) return errno;
    char partial[KILN_NAME_SIZE], name[KILN_NAME_SIZE];
    name_file(partial, unique, KILN_PARTIAL_SUFFIX);
    name_file(name, key, KILN_ENTRY_SUFFIX);
    int file = openat(folder, partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) return errno;

    trailer end = make_trailer(key, data, size);
    int error = kiln_file_write_open(file, data, size);
    if (!error) error = kiln_file_write_open(file, &end, sizeof end);
    if (close(file) && !error) error = errno;
    if (!error && renameat(folder, partial, folder, name)) error = errno;
    if (error) unlinkat(folder, partial, 0);
    return error;
}

void kiln_cache_put(const kiln_cache *cache, kiln_hash key, const void *data, size_t size) {
    if (!*cache->folder) return;
    int folder = kiln_cache_open_folder(cache, true);
    if (folder < 0) {
        kiln_cache_warn(cache, errno);
        return;
    }
    int error = size + sizeof(trailer) <= cache->max_bytes ? publish(folder, key, data, size) : 0;
    /* ENOENT: someone cleared the cache meanwhile, which is their right. */
    if (error && error != ENOENT) kiln_cache_warn(cache, error);
    kiln_cache_prune(cache, folder);
}
