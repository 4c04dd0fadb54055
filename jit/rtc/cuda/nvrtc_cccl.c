/* Patches CCCL's headers as NVRTC reads them, so that they agree with Kiln's. CCCL has CUB and
 * <cuda/...>. */
#include "jit/rtc/cuda/nvrtc.h"

#include <string.h>

#define OWN_INTEGERS "#include <kiln_integers.h>"
#define FAST_TYPE(sign, bits)                                                                      \
    {"using " #sign "_fast" #bits "_t ", "using " #sign "_fast" #bits "_t=" #sign "64_t;"}
#define FAST_LIMIT(sign, bits, end)                                                                \
    {"define " #sign "_FAST" #bits #end, "#define " #sign "_FAST" #bits #end " " #sign "64" #end}

static const struct {
    const char *part, *line;
} changes[] = {
    /* From release 3.2 CCCL pushes and pops the macro `restrict` round each header. NVRTC knows
     * neither pragma, so it would warn of each and never restore the macro. */
    {"pragma push_macro(\"restrict\")", ""},
    {"pragma pop_macro(\"restrict\")", "#define restrict __restrict__"},

    /* In a single-source kernel these are the host's types. */
    {"using int64_t ", OWN_INTEGERS},
    {"using uint64_t ", OWN_INTEGERS},
    {"long long int64_t;", OWN_INTEGERS},
    {"long long   int64_t;", OWN_INTEGERS},
    {"long long uint64_t;", OWN_INTEGERS},

    /* Its fast integers are narrower than the host's, and would clash with those of <stdint.h>. */
    FAST_TYPE(int, 16),
    FAST_TYPE(int, 32),
    FAST_TYPE(uint, 16),
    FAST_TYPE(uint, 32),
    FAST_LIMIT(INT, 16, _MIN),
    FAST_LIMIT(INT, 16, _MAX),
    FAST_LIMIT(UINT, 16, _MAX),
    FAST_LIMIT(INT, 32, _MIN),
    FAST_LIMIT(INT, 32, _MAX),
    FAST_LIMIT(UINT, 32, _MAX),
    /* CUDA 12 declares them in a macro, for each N from 8 to 64. */
    {"_t int_fast##N##_t;", "typedef __KILN_FAST(int,N);\\"},
    {"_t uint_fast##N##_t;", "typedef __KILN_FAST(uint,N);\\"},
};

/* The new line is padded with spaces, so that no other text moves. */
static void replace_lines(char *text, size_t size, const char *part, const char *line) {
    char *end = text + size;
    for (char *at = text; at < end && (at = memmem(at, (size_t)(end - at), part, strlen(part)));) {
        char *start = at;
        while (start > text && start[-1] != '\n') start--;
        while (at < end && *at != '\n' && *at != '\r') at++;
        size_t room = (size_t)(at - start), length = strlen(line);
        if (length > room) continue;
        memset(start, ' ', room);
        for (size_t i = 0; i < length; i++) start[room - length + i] = line[i];
    }
}

void rtc_adapt_cccl(const char *path, char *text, size_t size) {
    /* A grid sync in an ordinary launch would trap, and the GPU would be lost. */
    if (strstr(path, "/cooperative_groups.h"))
        replace_lines(text, size, "_CG_ABORT();", "__KILN_REFUSE_SYNC;");
    if (!strstr(path, "/cuda/std/__cccl/") &&
        !(strstr(path, "/cuda/std/") && strstr(path, "cstdint")))
        return;
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        replace_lines(text, size, changes[i].part, changes[i].line);
}
