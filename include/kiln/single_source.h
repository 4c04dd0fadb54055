/* Kernels written in the host's own source file. <kiln/kiln.h> includes this file.
 *
 *   KILN_COMMON(code)
 *       Types, constants and helpers for the host and for every later kernel in the file.
 *   KILN_INCLUDE("file.h")
 *       Includes a header in the later kernels. The host needs its own #include.
 *   KILN_MACROS(name...)
 *       Passes these macros to the later headers as the host sees them here, defined or not. Write
 *       a function-like macro with its parameters: FLUX(a, b). CMake passes most by itself.
 *   KILN_EMBED("file.h")
 *       Puts a header into the program, for the later KILN_INCLUDEs. The compiler looks for it in
 *       its working directory and its -I folders. With CMake this is automatic.
 *   KILN_FOR(name, (i[, j[, k]]), (parameters), {body})
 *       Runs the body once per index, in any order. Indices are int64_t; the first varies fastest.
 *   KILN_REDUCE(name, (i[, j[, k]]), type, operator, (parameters), {body})
 *       Combines the values that the body returns, one per index. The operator is KILN_SUM,
 *       KILN_MIN, KILN_MAX or KILN_OPERATOR(function, identity), and must be associative and
 *       commutative. A launch's first argument, before the parameters, is a `type *` for the
 *       result. If Kiln did not allocate or register that memory, the launch waits for the result.
 *   KILN_SCAN(name, (i), type, operator, KILN_INCLUSIVE or KILN_EXCLUSIVE, (parameters), {body})
 *       Running totals of the values that the body returns. The operator is as above, but need not
 *       commute. A launch's first arguments are `type *to` and `type *total`, which may be NULL.
 *   KILN_SELECT_IF(name, (i), type, (parameters), {body})
 *       Keeps from[i], in order, where the body returns true. A launch's first arguments are
 *       `type *to`, `const type *from` and `int64_t *kept`. For an integer type `from` may be NULL,
 *       which keeps the indices themselves.
 *   KILN_KERNEL(name, (parameters), {body})
 *       A CUDA kernel. <kiln/dialect.h> declares threadIdx and CUDA's other names.
 *   KILN_CONSTANTS(name, parameter...)
 *       After a kernel: compiles these parameters' values in, as kiln_kernel_specialize does.
 *   KILN_DECLARE(name, (parameters))
 *       In a header that the kernel's own file includes too: lets other files launch it. Without
 *       this a kernel is private to its file.
 *   KILN_LAUNCH(queue, name, range, arguments...)
 *       Queues the kernel and returns a kiln_status. Arguments convert and are checked as in any
 *       C call.
 *   KILN_GET(context, name, kiln_kernel **out)
 *       Builds the kernel now, for kiln_launch. It stays valid until the context is released.
 *   KILN_UNROLL
 *       Before a loop: #pragma unroll.
 *   KILN_ON_DEVICE, KILN_ON_GPU, KILN_CUDA_ARCH
 *       Constants for an ordinary `if`, all 0 on the host. The last is the device's __CUDA_ARCH__.
 *   kiln_raise("density %g in cell %d", rho, cell)
 *       In a kernel: stops this thread and fails the queue's next wait with KILN_ERROR_KERNEL.
 *       The message can carry up to 8 numbers or pointers. On the host it ends the program, as a
 *       failed assert does.
 *
 * In C++ a kernel and its KILN_CONSTANTS may also stand inside a function; see docs/cpp.md.
 * A kernel has up to 64 parameters. docs/single-source.md, installed under share/doc/kiln, has the
 * rules. Names that end in an underscore are private. */
#ifndef KILN_SINGLE_SOURCE_H
#define KILN_SINGLE_SOURCE_H

/* gcc then reports a mistake at the user's line alone, without each macro that it went through. */
#pragma GCC system_header

#include <kiln/definition.h>
#include <kiln/each.h>
#include <kiln/macro_probes.h>

#ifdef __cplusplus
#include <kiln/single_source_cpp.h>
#else
#include <kiln/single_source_c.h>
#endif

/* CMake writes this file. It lists the macros that the target's shared headers depend on. */
#ifdef KILN_MACROS_FILE_
#if __has_include(KILN_MACROS_FILE_)
#include KILN_MACROS_FILE_
#endif
#endif
#ifndef KILN_TARGET_MACROS_
#define KILN_TARGET_MACROS_
#endif

#ifdef KILN_INCLUDED_
#define KILN_TIMES_ NULL, NULL
#else
#define KILN_INCLUDED_ NULL
#include <kiln/build_time.h>
#endif

KILN_ASSERT_(__alignof__(kiln_definition_) == __alignof__(void *),
             "include <kiln/kiln.h> outside #pragma pack, and do not use -fpack-struct");

/* A helper that the host shares may call it. On the host it logs the message and aborts. */
KILN_EXTERN_ KILN_API __attribute__((noreturn)) void kiln_raise(const char *message, ...);

/* These are not macros, so their names reach the device, which gives them its own values. */
enum { KILN_ON_DEVICE = 0, KILN_ON_GPU = 0, KILN_CUDA_ARCH = 0 };

__attribute__((unused)) static const kiln_fragment_ *kiln_fragments_;

/* clang-format off */

/* The outer macros exist to expand the user's macros before the inner ones quote and paste. */
#define KILN_COMMON(...)                                                                           \
    KILN_FRAGMENT_(__COUNTER__, false, KILN_QUOTE_(__VA_ARGS__), #__VA_ARGS__, NULL, NULL,         \
                   (NULL, NULL), NULL)                                                             \
    __VA_ARGS__
#define KILN_INCLUDE(file)                                                                         \
    _Pragma("GCC diagnostic push")                                                                 \
    _Pragma("GCC diagnostic ignored \"-Wdate-time\"")                                              \
    KILN_FRAGMENT_(__COUNTER__, true, file, "", KILN_INCLUDED_, NULL, (KILN_TIMES_),               \
                   KILN_TELL_(NDEBUG) KILN_TARGET_MACROS_ KILN_MACRO_PROBES_ NULL)                 \
    _Pragma("GCC diagnostic pop")
#define KILN_MACROS(...)                                                                           \
    KILN_FRAGMENT_(__COUNTER__, false, "", "", NULL, NULL, (NULL, NULL), #__VA_ARGS__,             \
                   KILN_QUOTE_(__VA_ARGS__), NULL)
#define KILN_EMBED(file) KILN_EMBED_(KILN_PASTE_(kiln_contents_, __COUNTER__), file)
#define KILN_FOR(name, indices, params, ...)                                                       \
    KILN_NEEDS_LIST_(indices, "a kernel's indices stand in parentheses, as in (i)")                \
    KILN_NEEDS_LIST_(params, "write KILN_FOR(name, (i), (parameters), {body})")                    \
    KILN_ONCE_(name, deprecated("the file already has a kernel of this name"))                     \
    KILN_CHECK_NAMES_(KILN_LIST_OR_(params, ()))                                                   \
    KILN_FOR_(name, __COUNTER__, KILN_BY_LIST_(params, KILN_LIST_OR_(indices, (indices)), (i)),    \
              KILN_LIST_OR_(params, indices), __VA_ARGS__)
#define KILN_REDUCE(name, indices, ...)                                                            \
    KILN_NEEDS_LIST_(indices, "a kernel's indices stand in parentheses, as in (i)")                \
    KILN_NEEDS_OPERATOR_(KILN_WRAP_TYPE_(REDUCE_, __VA_ARGS__))                                    \
    KILN_ONCE_(name, deprecated("the file already has a kernel of this name"))                     \
    KILN_APPLY_(KILN_TYPED_REDUCE_, name, indices, KILN_WRAP_TYPE_(REDUCE_, __VA_ARGS__))
#define KILN_SCAN(name, indices, ...)                                                              \
    KILN_NEEDS_LIST_(indices, "a kernel's indices stand in parentheses, as in (i)")                \
    KILN_NEEDS_OPERATOR_(KILN_WRAP_TYPE_(SCAN_, __VA_ARGS__))                                      \
    KILN_ONCE_(name, deprecated("the file already has a kernel of this name"))                     \
    KILN_APPLY_(KILN_TYPED_SCAN_, name, indices, KILN_WRAP_TYPE_(SCAN_, __VA_ARGS__))
#define KILN_SELECT_IF(name, indices, ...)                                                         \
    KILN_NEEDS_LIST_(indices, "a kernel's indices stand in parentheses, as in (i)")                \
    KILN_ONCE_(name, deprecated("the file already has a kernel of this name"))                     \
    KILN_APPLY_(KILN_TYPED_SELECT_IF_, name, indices, KILN_WRAP_TYPE_(SELECT_, __VA_ARGS__))
#define KILN_NEEDS_OPERATOR_(...)                                                                  \
    KILN_ASSERT_(+KILN_IS_LIST_(KILN_SECOND_(__VA_ARGS__)),                                        \
                 "write KILN_SUM, KILN_MIN, KILN_MAX or KILN_OPERATOR(f, identity)");
#define KILN_TYPED_REDUCE_(name, indices, type, operation, params, ...)                            \
    KILN_FOLD_(name, indices, type, operation, KILN_REDUCTION_,                                    \
               (KILN_UNWRAP_ type *kiln_result_), params, __VA_ARGS__)
#define KILN_TYPED_SCAN_(name, indices, type, operation, form, params, ...)                        \
    KILN_ASSERT_((form) == KILN_INCLUSIVE || (form) == KILN_EXCLUSIVE,                             \
                 "after the operator, write KILN_INCLUSIVE or KILN_EXCLUSIVE");                    \
    KILN_FOLD_(name, indices, type, operation, form,                                               \
               (KILN_UNWRAP_ type *kiln_to_, KILN_UNWRAP_ type *kiln_total_), params, __VA_ARGS__)
#define KILN_FOLD_(name, indices, type, operation, form, outputs, params, ...)                     \
    KILN_CHECK_NAMES_(params)                                                                      \
    KILN_REDUCE_(name, __COUNTER__, KILN_LIST_OR_(indices, (indices)), type,                       \
                 KILN_LIST_OR_(operation, KILN_SUM), form, outputs, params, __VA_ARGS__)
#define KILN_TYPED_SELECT_IF_(name, indices, type, params, ...)                                    \
    KILN_CHECK_NAMES_(params)                                                                      \
    KILN_SELECT_IF_(name, __COUNTER__, KILN_LIST_OR_(indices, (indices)), type, params, __VA_ARGS__)
#define KILN_KERNEL(name, params, ...)                                                             \
    KILN_ONCE_(name, deprecated("the file already has a kernel of this name"))                     \
    KILN_CHECK_NAMES_(params)                                                                      \
    KILN_KERNEL_(name, __COUNTER__, params, #__VA_ARGS__, __VA_ARGS__)
/* The plus keeps Clang's error from listing the macro expansions that follow it. */
#define KILN_NEEDS_LIST_(x, message) KILN_ASSERT_(+KILN_IS_LIST_(x), message);
#define KILN_FOR_(name, id, indices, params, ...)                                                  \
    KILN_DEFINE_(name, id, KILN_QUOTE_ indices, (KILN_EACH_(KILN_INDEX_, name, indices)), params,  \
                 params, (void), KILN_NO_FOLD_, "", , __VA_ARGS__)
#define KILN_REDUCE_(name, id, indices, type, operation, form, outputs, params, ...)               \
    KILN_CHECK_FOLD_(name, id, type, operation)                                                    \
    KILN_DEFINE_(name, id, KILN_QUOTE_ indices, (KILN_EACH_(KILN_INDEX_, name, indices)), params,  \
                 (KILN_UNWRAP_ outputs KILN_EACH_(KILN_PARAM_, name, params)), type,               \
                 (KILN_QUOTE_ type, KILN_EXPANDED_(KILN_COMBINE_ operation),                       \
                  KILN_EXPANDED_(KILN_IDENTITY_ operation), sizeof type, form),                    \
                 "", , __VA_ARGS__)
#define KILN_SELECT_IF_(name, id, indices, type, params, ...)                                      \
    KILN_DEFINE_(name, id, KILN_QUOTE_ indices, (KILN_EACH_(KILN_INDEX_, name, indices)), params,  \
                 (KILN_UNWRAP_ type *kiln_to_, KILN_UNWRAP_ type const *kiln_from_,                \
                  int64_t *kiln_kept_ KILN_EACH_(KILN_PARAM_, name, params)),                      \
                 (bool), (KILN_QUOTE_ type, "", "", sizeof type, KILN_SELECTION_), "", ,           \
                 __VA_ARGS__)
#define KILN_KERNEL_(name, id, params, raw, ...)                                                   \
    KILN_DEFINE_(name, id, NULL, (), params, params, (void), KILN_NO_FOLD_, raw, SHARED_,          \
                 __VA_ARGS__)
#define KILN_CONSTANTS(name, ...) KILN_CONSTANTS_(name, (__VA_ARGS__))
#define KILN_DECLARE(name, params) KILN_DECLARE_(name, params)

/* `identity` is an initialiser of the type: 1, or {INFINITY, -1}. */
#define KILN_OPERATOR(function, ...) (function, __VA_ARGS__)
#define KILN_SUM KILN_OPERATOR(KILN_PLUS_, 0)
#define KILN_MIN KILN_OPERATOR(KILN_LOWER_, kiln_highest_)
#define KILN_MAX KILN_OPERATOR(KILN_HIGHER_, kiln_lowest_)

/* The device supplies each type's extremes. A comparison with a NaN keeps the first value, so
 * starting from the extreme skips NaNs. On x86, two such selects take half the instructions of a
 * test for NaN. */
enum { kiln_lowest_, kiln_highest_ };
#define KILN_PLUS_(a, b) a + b
#define KILN_CHOOSE_(a, beats, b) (b beats a ? b : a)
#define KILN_LOWER_(a, b) KILN_CHOOSE_(KILN_CHOOSE_((__typeof__(a))kiln_highest_, <, a), <, b)
#define KILN_HIGHER_(a, b) KILN_CHOOSE_(KILN_CHOOSE_((__typeof__(a))kiln_lowest_, >, a), >, b)
#define KILN_COMBINE_(function, ...) function(kiln_a_, kiln_b_)
#define KILN_IDENTITY_(function, ...) __VA_ARGS__
#define KILN_NO_FOLD_ (NULL, NULL, NULL, 0, 0)
#define KILN_CHECK_FOLD_(name, id, type, operation)                                                \
    KILN_UNCALLED_(kiln_fold_##name##_##id,                                                        \
        __attribute__((unused)) static inline KILN_UNWRAP_ type                                    \
        kiln_combine_##name##_##id(KILN_UNWRAP_ type kiln_b_) {                                    \
            KILN_UNWRAP_ type kiln_a_ = KILN_IDENTITY_ operation;                                  \
            return KILN_COMBINE_ operation;                                                        \
        })

#define KILN_NAME_(name, n, param) #param,

/* A statement prefix with no effect on the host, which the library turns into the pragma. */
#define KILN_UNROLL switch (kiln_unroll_) default:
enum { kiln_unroll_ };

/* Runs before main and before ordinary constructors, which may therefore launch kernels. */
#define KILN_AT_LOAD_(function) __attribute__((constructor(101))) static void function(void)

/* Detects that CUDA's headers have defined __shared__ as nothing, which would make shared memory
 * private. It folds to a constant, so the unexpanded text is not kept in the binary. */
#define KILN_LOST_SHARED_(unexpanded)                                                              \
    (sizeof KILN_EXPANDED_(__shared__) == 1 &&                                                     \
     __extension__ __builtin_strstr(unexpanded, "__shared__") != NULL)
#define KILN_EXPANDED_(...) KILN_QUOTE_(__VA_ARGS__)

/* Measures the #pragma pack that is in force, since it limits this member's alignment. */
typedef struct { __attribute__((aligned(KILN_UNPACKED_))) char kiln_byte_; } kiln_aligned_;
#define KILN_NOTE_SETTING_(setting)                                                                \
    struct kiln_packed_ { kiln_aligned_ kiln_member_; };                                           \
    setting.function = KILN_FUNCTION_;                                                             \
    setting.packing = __alignof__(struct kiln_packed_);                                            \
    setting.traits = KILN_SCOPE_TRAITS_;

/* Detects the host compiler's options that change the meaning of a kernel's text. */
static inline unsigned kiln_option_traits_(void) {
    enum kiln_small_ { kiln_smallest_ };
    __extension__ struct { char kiln_a_ : 1; int kiln_b_ : 2; } kiln_bits_ = {0, -1};
    return ((char)-1 > 0) * KILN_HAS_UNSIGNED_CHAR_ |
           (sizeof(enum kiln_small_) == 1) * KILN_HAS_SHORT_ENUMS_ |
           (sizeof 1.0 == sizeof 1.0F) * KILN_HAS_FLOAT_CONSTANTS_ |
           (sizeof L'x' == 2) * KILN_HAS_SHORT_WCHAR_ |
           (sizeof kiln_bits_ != sizeof(int) || kiln_bits_.kiln_b_ > 0) * KILN_HAS_ODD_BIT_FIELDS_;
}

#define KILN_TELL_(name) #name, KILN_QUOTE_(name),

#define KILN_EMBED_(symbol, file)                                                                  \
    __asm__(".pushsection .rodata\n" KILN_EXPANDED_(symbol) ":\n.incbin \"" file "\"\n"            \
            ".byte 0\n.popsection");                                                               \
    KILN_EXTERN_ __attribute__((visibility("hidden"))) const char symbol[];                        \
    KILN_FRAGMENT_(__COUNTER__, false, file, "", NULL, symbol, (NULL, NULL), NULL)

#define KILN_FRAGMENT_(...) KILN_NUMBERED_FRAGMENT_(__VA_ARGS__)
#define KILN_NUMBERED_FRAGMENT_(order, is_include, text, raw, files, contents, times, ...)         \
    KILN_OUTSIDE_FUNCTIONS_                                                                        \
    KILN_AT_LOAD_(kiln_add_fragment_##order) {                                                     \
        __extension__ static const char *const kiln_macros_[] = {__VA_ARGS__};                     \
        __extension__ static kiln_fragment_ kiln_this_ = {                                         \
            text, __FILE__, __LINE__, order, is_include, false, files, NULL, {NULL, 0, 0},         \
            kiln_macros_, contents, KILN_UNWRAP_ times};                                           \
        KILN_NOTE_SETTING_(kiln_this_.setting)                                                     \
        kiln_this_.has_lost_shared = KILN_LOST_SHARED_(raw);                                       \
        kiln_this_.next = kiln_fragments_;                                                         \
        kiln_fragments_ = &kiln_this_;                                                             \
    }

#define KILN_INDEX_(name, n, index) , __attribute__((unused)) int64_t index
#define KILN_PARAM_(name, n, param) , param

/* Refuses a second kernel with the same name. Clang takes some twenty lines for an error from a
 * macro, so it gets a fatal error, whose `mark` comes from the outermost macro. gcc carries on
 * after the error, so wherever possible a kernel's own names include a number, to avoid further
 * clashes. */
#ifdef __clang__
#define KILN_ONCE_(name, mark)                                                                     \
    _Pragma("clang diagnostic push")                                                               \
    _Pragma("clang diagnostic fatal \"-Wdeprecated-declarations\"")                                \
    struct kiln_kernel_##name;                                                                     \
    KILN_ASSERT_(sizeof(struct kiln_kernel_##name *) != 0, "");                                    \
    _Pragma("clang diagnostic pop")                                                                \
    struct __attribute__((mark)) kiln_kernel_##name { char kiln_byte_; };
#elif defined __cplusplus
#define KILN_ONCE_(name, mark)
#else
#define KILN_ONCE_(name, mark) enum { kiln_only_kernel_named_##name };
#endif

/* Silences two false warnings. CUDA's own indices are unsigned, so they are often compared with
 * ints. And to the host, shared memory looks like a private variable that only some threads set. */
#define KILN_EXCUSE_ _Pragma("GCC diagnostic ignored \"-Wsign-compare\"")
#ifdef __clang__
#define KILN_EXCUSE_SHARED_                                                                        \
    KILN_EXCUSE_                                                                                   \
    _Pragma("GCC diagnostic ignored \"-Wsometimes-uninitialized\"")                                \
    _Pragma("GCC diagnostic ignored \"-Wconditional-uninitialized\"")
#define KILN_ANALYSE_(function, text)
#else
#define KILN_EXCUSE_SHARED_ KILN_EXCUSE_

/* gcc looks for uninitialised variables only in a function that is used. So this adds a use, which
 * gcc finds to be unreachable just after its first check, even at -O0. The function is therefore
 * still not emitted. */
__attribute__((always_inline)) static inline void kiln_dead_end_(void) { __builtin_unreachable(); }
#define KILN_ANALYSE_(function, text)                                                              \
    if (!__builtin_strstr(text, "__attribute((, unused))") && kiln_this_.slot == (size_t)-1) {     \
        if (!KILN_NEEDS_SECOND_LOOK_(text)) kiln_dead_end_();                                      \
        kiln_this_.slot = (size_t)function;                                                        \
    }
#endif

/* Only gcc's second check, after optimising, finds an unset variable that a loop adds to. Just
 * after that check gcc folds the stack pointer's register number, which is not 0. The trap is then
 * certain, so gcc drops the body with its helpers. */
#if !defined(__clang__) && !defined(__NVCOMPILER) && defined(__OPTIMIZE__) && !defined(__NO_INLINE__)
#define KILN_NEEDS_SECOND_LOOK_(text) (__builtin_strstr(text, "for") || __builtin_strstr(text, "while"))
#define KILN_HOST_ATTRIBUTES_ unused, flatten
#define KILN_HOST_BODY_(...) { kiln_late_dead_end_(); __VA_ARGS__ }
__attribute__((always_inline)) static inline void kiln_late_dead_end_(void) {
    if (__builtin_dwarf_sp_column()) __builtin_trap();
}
#else
#define KILN_NEEDS_SECOND_LOOK_(text) 0
#define KILN_HOST_ATTRIBUTES_ unused
#define KILN_HOST_BODY_(...) { __VA_ARGS__ }
#endif

/* clang-format on */

#endif
