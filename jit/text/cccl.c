#include "jit/text/cccl.h"

#include <string.h>

#define OWN_INTEGERS "#include <kiln_integers.h>"
#define FAST_TYPE(sign, bits)                                                                      \
    {"using " #sign "_fast" #bits "_t ", "using " #sign "_fast" #bits "_t=" #sign "64_t;"}
#define FAST_LIMIT(sign, bits, end)                                                                \
    {"define " #sign "_FAST" #bits #end, "#define " #sign "_FAST" #bits #end " " #sign "64" #end}

/* Each line that has `part` becomes `line`. A list ends with an empty change. */
typedef struct change {
    const char *part, *line;
} change;

static const change integers_and_restrict[] = {
    /* From release 3.2 CCCL pushes and pops the macro `restrict` round each header. NVRTC knows
     * neither pragma, so it would warn of each and never restore the macro. */
    {"pragma push_macro(\"restrict\")", ""},
    {"pragma pop_macro(\"restrict\")", "#define restrict __restrict__"},

    /* In a single-source kernel, and in a file that is read as nvcc reads it, these are `long`. */
    {"using int64_t ", OWN_INTEGERS},
    {"using uint64_t ", OWN_INTEGERS},
    {"long long int64_t;", OWN_INTEGERS},
    {"long long   int64_t;", OWN_INTEGERS},
    {"long long uint64_t;", OWN_INTEGERS},
    {"typedef uint64_t           uintptr_t;", ""},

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
    {0}};

/* CUB's algorithms for a whole device, its allocator and its texture iterators are host code. */
static const change without_host_code[] = {{"include <cub/device/", ""},
                                           {"include <cub/util_allocator.cuh>", ""},
                                           {"include <cub/iterator/tex_", ""},
                                           {"include <cub/util_device.cuh>", ""},
                                           {"ifndef CCCL_DISABLE_NVRTC_COMPATIBILITY", "#if 0"},
                                           {0}};

static const change without_streams[] = {
    {"include <sstream>", "#include <iosfwd>"},
    {"include <ostream>", "#include <iosfwd>"},
    {"  os << \"[", ""},
    {"include <thrust/detail/complex/stream.h>", ""},
    {"_CCCL_HOST std::basic_istream<CharT, Traits>& operator>>(std",
     "std::basic_istream<CharT, Traits>& operator>>(std::basic_istream<CharT, Traits>&, "
     "complex<T>&);"},
    {"_CCCL_HOST operator std::complex<T>() const", "operator std::complex<T>() const"},
    {0}};

/* A grid sync in an ordinary launch would trap, and the GPU would be lost. Or it could hang, since
 * the driver may give such a launch a workspace too. */
static const change refusing_sync[] = {
    {"_CG_ABORT();", "__KILN_REFUSE_SYNC;"},
    {"return (_data.grid.gridWs != NULL);", "return __kiln_is_cooperative();"},
    {0}};

static const change for_clang[] = {
    /* With this destructor, a source with a __shared__ barrier would be compiled twice. */
    {"~barrier()", "void __invalidate()"},
    {"// implicitly provided by NVRTC", "#include <nv/target>"},
    /* This is undeclared, which NVRTC would notice only if a kernel used the template. */
    {"return cub::SyncStream(", "return cudaErrorNotSupported;"},
    /* NVRTC takes this cast for a constant, and Clang does not. */
    {"!(&(((type*) 0)->member))", "#define _LIBCUDACXX_OFFSET_IS_ZERO(T, m) !offsetof(T, m)"},
    {0}};

static const struct {
    const char *path;
    const change *changes;
    bool is_for_clang;
} files[] = {{"/cuda/std/__cccl/", integers_and_restrict, false},
             {"/cuda/std/cstdint", integers_and_restrict, false},
             {"/cuda/std/__cuda/cstdint", integers_and_restrict, false},
             {"/libcxx/include/cstdint", integers_and_restrict, false},
             {"/cuda_awbarrier_helpers.h", integers_and_restrict, false},
             {"/cuda_pipeline_helpers.h", integers_and_restrict, false},
             {"/cooperative_groups.h", refusing_sync, false},
             {"/cub/cub.cuh", without_host_code, false},
             {"/cub/iterator/", without_streams, false},
             {"/thrust/complex.h", without_streams, false},
             {"/thrust/detail/complex/complex.inl", without_streams, false},
             {"/thrust/system/cuda/detail/util.h", for_clang, true},
             {"/cuda_awbarrier_helpers.h", for_clang, true},
             {"/cuda/__barrier/", for_clang, true},
             {"/cuda/std/__cuda/barrier.h", for_clang, true}};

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

/* Changes the last letter of each `prefix` that one of the `words` follows. */
static void spoil(char *text, size_t size, const char *prefix, const char *const *words) {
    char *end = text + size;
    for (char *at = text; (at = memmem(at, (size_t)(end - at), prefix, strlen(prefix)));) {
        at += strlen(prefix);
        for (const char *const *word = words; *word; word++)
            if (strlen(*word) <= (size_t)(end - at) && !memcmp(at, *word, strlen(*word)))
                at[-1] = 'X';
    }
}

/* Hides the macros that tell Clang from NVRTC, and the built-ins that would call libc in place of
 * the dialect's functions. */
static void hide_clang(char *text, size_t size) {
    static const char *const macros[] = {"clang__", "GNUC__", "CUDA__", "cpp_pack_indexing", NULL};
    static const char *const functions[] = {
        "acos",  "asin",  "atan",  "cbrt",  "cos",    "erc", "erf", "exp",    "fdim",   "fmod",
        "frexp", "hypot", "ilogb", "ldexp", "lgamma", "ll",  "log", "lr",     "memcmp", "modf",
        "next",  "pow",   "rem",   "scalb", "sin",    "str", "tan", "tgamma", NULL};
    spoil(text, size, "__", macros);
    spoil(text, size, "BUILTIN(builtin_", functions);
    spoil(text, size, "BUILTIN(__builtin_", functions);
}

void kiln_adapt_cccl(const char *path, char *text, size_t size, bool is_clang) {
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        if (!strstr(path, files[i].path) || (files[i].is_for_clang && !is_clang)) continue;
        for (const change *c = files[i].changes; c->part; c++)
            replace_lines(text, size, c->part, c->line);
    }
    if (is_clang &&
        (strstr(path, "/cuda/std/") || strstr(path, "/nv/target") || strstr(path, "/nv/detail/")))
        hide_clang(text, size);
}
