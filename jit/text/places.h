/* Where a program's own files are, and which headers are not its own. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Finds the full path of a __FILE__, for the process whose /proc folder is given. A relative path
 * starts where the host compiler ran, which is not known. So this tries the executable's folder,
 * those above it, and the working directory. If none has the file, it gives the first and returns
 * false. */
bool kiln_find_host_file(const char *process, const char *file, char out[PATH_MAX]);

/* Gives only the first of those places, or "" if there is none. */
void kiln_place_by_executable(const char *process, const char *file, char out[PATH_MAX]);

/* The executable or the library of this process that holds the address. */
const char *kiln_binary_of(const void *address);

/* Whether the header lies in one of CUDA's or HIP's include folders. */
bool kiln_is_toolkit_header(const char *path);

/* Resolves ".", ".." and repeated slashes by their spelling alone. The result starts at the root.
 */
void kiln_normalise_path(const char *path, char out[PATH_MAX]);
