/* The linker sends calls here that would leave Kiln's own code. */
#include "base/file.h"
#include "tests/fuzz/fuzz.h"

#include <errno.h>
#include <string.h>

int __wrap_kiln_file_read(const char *path, size_t limit, kiln_bytes *out);
char *__wrap___cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

/* No file is opened. Half of all paths read as their own spelling. */
int __wrap_kiln_file_read(const char *path, size_t limit, kiln_bytes *out) {
    (void)limit;
    if (strlen(path) % 2) return ENOENT;
    kiln_bytes_add(out, path, strlen(path));
    return 0;
}

/* So the fuzzer writes the demangled text itself. */
char *__wrap___cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status) {
    (void)buffer, (void)size, (void)status;
    return strdup(symbol + strlen("_Z"));
}
