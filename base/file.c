#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

int kiln_file_read_open(int file, size_t limit, kiln_bytes *out) {
    struct stat status;
    if (fstat(file, &status)) return errno;
    if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
    size_t left = (size_t)status.st_size;
    if (left > limit) return EFBIG;
    char *to = kiln_bytes_grow(out, left);
    if (!to) return ENOMEM;
    while (left) {
        ssize_t count = read(file, to, left);
        if (count < 0 && errno == EINTR) continue;
        if (count < 0) return errno;
        if (count == 0) break;
        to += count;
        left -= (size_t)count;
    }
    out->size -= left;
    *to = '\0';
    return 0;
}

int kiln_file_read(const char *path, size_t limit, kiln_bytes *out) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return errno;
    int error = kiln_file_read_open(file, limit, out);
    close(file);
    return error;
}

int kiln_file_write_open(int file, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t count = write(file, (const char *)data + done, size - done);
        if (count < 0 && errno != EINTR) return errno;
        if (count > 0) done += (size_t)count;
    }
    return 0;
}

bool kiln_file_may_have(size_t size) {
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) || size <= limit.rlim_cur;
}

int kiln_make_folders(const char *folder, unsigned mode) {
    char path[PATH_MAX];
    for (size_t end = 1; folder[end - 1]; end++) {
        if (folder[end] != '/' && folder[end]) continue;
        if (snprintf(path, sizeof path, "%.*s", (int)end, folder) >= PATH_MAX) return ENAMETOOLONG;
        if (mkdir(path, mode) && !folder[end] && errno != EEXIST) return errno;
    }
    return 0;
}

int kiln_path_absolute(const char *path, size_t length, char out[PATH_MAX]) {
    out[0] = '\0';
    if ((!length || *path != '/') && !getcwd(out, PATH_MAX)) return errno;
    size_t size = strcmp(out, "/") ? strlen(out) : 0;
    for (size_t at = 0, part; at < length; at += part + 1) {
        const char *slash = memchr(path + at, '/', length - at);
        part = slash ? (size_t)(slash - path) - at : length - at;
        if (!part || (part == 1 && path[at] == '.')) continue;
        if (size + part + 2 > PATH_MAX) return ENAMETOOLONG;
        out[size++] = '/';
        memcpy(out + size, path + at, part);
        size += part;
    }
    if (!size) out[size++] = '/';
    out[size] = '\0';
    return 0;
}
