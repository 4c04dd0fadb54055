/* CMakeLists.txt gives the linker a --wrap for each line that starts with a WRAP macro. */
#include "tests/allocation/failing.h"

#include <dirent.h>
#include <errno.h>
#include <execinfo.h>
#include <jansson.h>
#include <locale.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MAX_FRAMES = 16, MAX_BLOCKS = 1 << 16 };

static atomic_long tried, doomed;
static void *frames[MAX_FRAMES];
static atomic_int frame_count;

/* Addresses are inverted, so that LeakSanitizer does not take this for a reference. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uintptr_t blocks[MAX_BLOCKS];
static atomic_long block_count;

void failing_start(long number) {
    tried = 0;
    doomed = number;
}

long failing_stop(void) {
    doomed = 0;
    return tried;
}

long failing_live_blocks(void) { return block_count; }
void failing_print_place(void) { backtrace_symbols_fd(frames, frame_count, STDERR_FILENO); }

/* Jansson allocates for the library's traces. */
__attribute__((constructor)) static void wrap_jansson(void) { json_set_alloc_funcs(malloc, free); }

static bool fails(void) {
    if (++tried != doomed) return false;
    frame_count = backtrace(frames, MAX_FRAMES);
    errno = ENOMEM;
    return true;
}

static void *hold(void *block) {
    pthread_mutex_lock(&lock);
    if (block_count == MAX_BLOCKS) abort();
    if (block) blocks[block_count++] = ~(uintptr_t)block;
    pthread_mutex_unlock(&lock);
    return block;
}

static void *drop(void *block) {
    pthread_mutex_lock(&lock);
    long i = block ? block_count : 0;
    while (i > 0 && blocks[i - 1] != ~(uintptr_t)block) i--;
    if (i) blocks[i - 1] = blocks[--block_count];
    pthread_mutex_unlock(&lock);
    return block;
}

static int hold_text(int length, char **text) {
    if (length >= 0) hold(*text);
    return length;
}

static int hold_aligned(int error, void **block) {
    if (!error) hold(*block);
    return error;
}

static bool is_new(const void *key, void **root, __compar_fn_t order) {
    return !tfind(key, root, order);
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier) */
#define WRAP(type, name, parameters, result)                                                       \
    type __real_##name parameters;                                                                 \
    KILN_API type __wrap_##name parameters { return result; }
#define WRAP_HEAP(type, name, parameters, arguments)                                               \
    WRAP(type, name, parameters, fails() ? NULL : hold(__real_##name arguments))
#define WRAP_OTHER(type, name, parameters, arguments, failure)                                     \
    WRAP(type, name, parameters, fails() ? (failure) : __real_##name arguments)

WRAP_HEAP(void *, malloc, (size_t size), (size))
WRAP_HEAP(void *, calloc, (size_t count, size_t size), (count, size))
WRAP_HEAP(void *, realloc, (void *old, size_t size), (drop(old), size))
WRAP_HEAP(void *, reallocarray, (void *old, size_t count, size_t size), (drop(old), count, size))
WRAP_HEAP(void *, aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP_HEAP(char *, strdup, (const char *text), (text))
WRAP_HEAP(char *, strndup, (const char *text, size_t size), (text, size))
WRAP(int, posix_memalign, (void **out, size_t alignment, size_t size),
     fails() ? ENOMEM : hold_aligned(__real_posix_memalign(out, alignment, size), out))
WRAP(int, vasprintf, (char **out, const char *format, va_list values),
     fails() ? -1 : hold_text(__real_vasprintf(out, format, values), out))
WRAP(int, __vasprintf_chk, (char **out, int flag, const char *format, va_list values),
     fails() ? -1 : hold_text(__real___vasprintf_chk(out, flag, format, values), out))
WRAP(void *, tsearch, (const void *key, void **root, __compar_fn_t order),
     is_new(key, root, order) && fails() ? NULL : __real_tsearch(key, root, order))
WRAP_OTHER(void *, mmap, (void *at, size_t size, int access, int flags, int file, off_t offset),
           (at, size, access, flags, file, offset), MAP_FAILED)
WRAP_OTHER(DIR *, fdopendir, (int file), (file), NULL)
WRAP_OTHER(locale_t, newlocale, (int mask, const char *name, locale_t base), (mask, name, base), 0)
WRAP_OTHER(int, pthread_create,
           (pthread_t *out, const pthread_attr_t *how, void *(*run)(void *), void *state),
           (out, how, run, state), EAGAIN)

void __real_free(void *block);
KILN_API void __wrap_free(void *block) { __real_free(drop(block)); }
/* NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier) */
/* clang-format on */
