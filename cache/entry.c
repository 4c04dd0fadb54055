#include "cache/entry.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { MAX_ENTRY_BYTES = 1 << 30, READ_FLAGS = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC };

typedef struct trailer {
    kiln_hash key, checksum;
    uint64_t size;
    char format[8];
} trailer;
_Static_assert(sizeof(trailer) == KILN_TRAILER_BYTES, "the trailer has no padding");

static trailer make_trailer(kiln_hash key, const void *data, size_t size) {
    return (trailer){key, kiln_hash_bytes(data, size), size, "kiln 1\n"};
}

bool kiln_entry_unwrap(kiln_bytes *entry, kiln_hash key) {
    if (entry->size < sizeof(trailer)) return false;
    size_t size = entry->size - sizeof(trailer);
    trailer expected = make_trailer(key, entry->data, size);
    if (memcmp(entry->data + size, &expected, sizeof expected) != 0) return false;
    entry->size = size;
    entry->data[size] = '\0';
    return true;
}

/* There is no fsync: the checksum rejects an entry that a power cut left incomplete. */
int kiln_entry_write(int file, kiln_hash key, const void *data, size_t size) {
    if (size > MAX_ENTRY_BYTES - sizeof(trailer) || !kiln_file_may_have(size + sizeof(trailer)))
        return EFBIG;
    trailer end = make_trailer(key, data, size);
    int error = kiln_file_write_open(file, data, size);
    return error ? error : kiln_file_write_open(file, &end, sizeof end);
}

int kiln_entry_read(kiln_folder folder, const char *name, kiln_hash key, kiln_bytes *out) {
    int file = openat(folder.descriptor, name, READ_FLAGS);
    if (file < 0) return errno;
    struct stat status;
    int error = fstat(file, &status) ? errno : kiln_folder_trusts(folder, &status) ? 0 : EPERM;
    if (!error) error = kiln_file_read_open(file, MAX_ENTRY_BYTES, out);
    close(file);
    if (!error && !kiln_entry_unwrap(out, key)) error = EBADMSG;
    if (error) kiln_bytes_free(out);
    return error;
}

bool kiln_entry_peek(int folder, const char *name, void *tail, size_t size) {
    int file = openat(folder, name, READ_FLAGS);
    if (file < 0) return false;
    bool ok = lseek(file, -(off_t)(size + sizeof(trailer)), SEEK_END) >= 0 &&
              read(file, tail, size) == (ssize_t)size;
    close(file);
    return ok;
}
