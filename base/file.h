/* Whole-file reads and writes. Each returns 0 or an errno value, and sets no Kiln error. */
#pragma once

#include "base/bytes.h"

#include <limits.h>

/* Appends a regular file. A folder gives EISDIR, a pipe or device EINVAL, and more than `limit`
 * bytes EFBIG. */
int kiln_file_read(const char *path, size_t limit, kiln_bytes *out);
int kiln_file_read_open(int file, size_t limit, kiln_bytes *out);

int kiln_file_write_open(int file, const void *data, size_t size);

/* Writing past the process's limit on a file's size would raise SIGXFSZ in the host. */
bool kiln_file_may_have(size_t size);

/* With those above it. One that exists is no error. */
int kiln_make_folders(const char *folder, unsigned mode);

/* The first `length` bytes of `path` from the working directory, without "." and spare slashes.
 * Links and ".." stay as they are. */
int kiln_path_absolute(const char *path, size_t length, char out[PATH_MAX]);
