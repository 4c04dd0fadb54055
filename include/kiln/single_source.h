/* Kernels written in the host's own source file. <kiln/kiln.h> includes this file.
 *
 *   KILN_COMMON(code)
 *       Types, constants and helpers for the host and for every later kernel in the file.
 *   KILN_INCLUDE("file.h")
 *       Shows a header to the later kernels. The host needs its own #include.
 *   KILN_FOR(name, (i[, j[, k]]), (parameters), {body})
 *       Runs the body once per index, in any order. Indices are int64_t; the first varies fastest.
 *   KILN_REDUCE(name, (i[, j[, k]]), type, operator, (parameters), {body})
 *       Folds the values that the body returns, one per index. The operator is KILN_SUM, KILN_MIN,
 *       KILN_MAX or KILN_OPERATOR(function, identity), and must be associative and commutative.
 *       The kernel's first argument, before the parameters, is a `type *` for the result. In
 *       memory that Kiln did not allocate, the result is there when the launch returns.
 *   KILN_KERNEL(name, (parameters), {body})
 *       A CUDA kernel. <kiln/dialect.h> declares threadIdx and CUDA's other names.
 *   KILN_CONSTANTS(name, parameter...)
 *       After a kernel: compiles these parameters' values in, as kiln_kernel_specialize does.
 *   KILN_DECLARE(name, (parameters))
 *       In a header that the kernel's own file includes too: lets other files launch it. Without
 *       this a kernel is private to its file.
 *   KILN_LAUNCH(queue, name, range, arguments...)
 *       Yields a kiln_status. Arguments convert and are checked as in any C call.
 *   KILN_GET(context, name, kiln_kernel **out)
 *       Builds the kernel now and lends it out for kiln_launch, until the context is released.
 *   KILN_UNROLL
 *       Before a loop: #pragma unroll.
 *   kiln_raise("density %g in cell %d", rho, cell)
 *       In a kernel: stops this thread and fails the queue's next wait with KILN_ERROR_KERNEL.
 *       The message can carry up to 8 numbers or pointers.
 *
 * A kernel has up to 64 parameters. docs/single-source.md has the rules. Names that end in an
 * underscore are private. */
#ifndef KILN_SINGLE_SOURCE_H
#define KILN_SINGLE_SOURCE_H

#include <kiln/each.h>
#include <kiln/embedded.h>
#include <kiln/launch.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A KILN_COMMON or KILN_INCLUDE. `order` is its place among the file's fragments and kernels. */
typedef struct kiln_fragment_ {
    const char *text, *file;
    int line, order;
    bool is_include, has_lost_shared;
    const kiln_embedded *embedded;
    const struct kiln_fragment_ *next;
} kiln_fragment_;

/* A parameter as the host lays it out. `base_size` is that of the type before any `*`. */
typedef struct kiln_field_ {
    const char *text;
    size_t size, alignment, base_size;
} kiln_field_;

/* What a KILN_REDUCE adds to a definition. `combine` is an expression of kiln_a_ and kiln_b_. */
typedef struct kiln_fold_ {
    const char *type, *combine, *identity;
    size_t size;
} kiln_fold_;

typedef struct kiln_definition_ {
    int format;
    const char *name, *indices, *body, *file; /* `indices` is NULL for a KILN_KERNEL */
    int line, order;
    const kiln_field_ *fields; /* ends with a NULL text */
    const kiln_fragment_ *const *fragments;
    kiln_fold_ fold; /* zero unless it is a reduction */
    bool has_lost_shared;
    const char *const *constants;
    size_t slot; /* the library's: where contexts keep the built kernel */
} kiln_definition_;

#define KILN_DEFINITION_FORMAT_ 1

KILN_API kiln_status kiln_get_(kiln_context *context, kiln_definition_ *definition,
                               kiln_kernel **out);

/* `call` is a struct of a kiln_range and then the arguments. */
KILN_API kiln_status kiln_call_(kiln_queue *queue, kiln_definition_ *definition, const void *call);

/* Only devices define it, so host code that calls it does not link. */
__attribute__((noreturn)) void kiln_raise(const char *message, ...);

#ifdef __cplusplus
}
#endif

__attribute__((unused)) static const kiln_fragment_ *kiln_fragments_;

/* A kernel of this file wins over one of this library or executable, and that over any other. */
static inline kiln_definition_ *kiln_nearest_(kiln_definition_ *own, kiln_definition_ **local,
                                              kiln_definition_ *declared) {
    return own ? own : local && *local ? *local : declared;
}

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): the parameters are declarations and names. */

/* The outer macros exist to expand the user's macros before the inner ones quote and paste. */
#define KILN_COMMON(...)                                                                           \
    __VA_ARGS__ KILN_FRAGMENT_(__COUNTER__, false, KILN_QUOTE_(__VA_ARGS__), #__VA_ARGS__)
#define KILN_INCLUDE(file) KILN_FRAGMENT_(__COUNTER__, true, file, "")
#define KILN_FOR(name, indices, params, ...)                                                       \
    KILN_DEFINE_(name, KILN_QUOTE_ indices, (KILN_EACH_(KILN_INDEX_, name, indices)), params,      \
                 params, void, KILN_NO_FOLD_, "", __VA_ARGS__)
#define KILN_REDUCE(name, indices, type, operation, params, ...)                                    \
    KILN_CHECK_FOLD_(name, type, operation)                                                         \
    KILN_DEFINE_(name, KILN_QUOTE_ indices, (KILN_EACH_(KILN_INDEX_, name, indices)), params,      \
                 (type *kiln_result_ KILN_EACH_(KILN_PARAM_, name, params)), type,                 \
                 (KILN_EXPANDED_(type), KILN_EXPANDED_(KILN_COMBINE_ operation),                    \
                  KILN_EXPANDED_(KILN_IDENTITY_ operation), sizeof(type)),                          \
                 "", __VA_ARGS__)
#define KILN_KERNEL(name, params, ...)                                                             \
    KILN_DEFINE_(name, NULL, (), params, params, void, KILN_NO_FOLD_, #__VA_ARGS__, __VA_ARGS__)
#define KILN_CONSTANTS(name, ...) KILN_CONSTANTS_(name, (__VA_ARGS__))
#define KILN_DECLARE(name, params) KILN_DECLARE_(name, params)
#define KILN_LAUNCH(queue, name, ...) KILN_LAUNCH_(queue, name, __VA_ARGS__)
#define KILN_GET(context, name, out) kiln_get_(context, KILN_FIND_(name), out)

/* `identity` is an initialiser of the type: 1, or {INFINITY, -1}. */
#define KILN_OPERATOR(function, ...) (function, __VA_ARGS__)
#define KILN_SUM KILN_OPERATOR(KILN_PLUS_, 0)
#define KILN_MIN KILN_OPERATOR(KILN_LOWER_, kiln_highest_)
#define KILN_MAX KILN_OPERATOR(KILN_HIGHER_, kiln_lowest_)

/* The device knows each type's extremes. A choice keeps its first value against a NaN, so starting
 * from the extreme skips NaNs. On x86 two choices take half the instructions of a test for NaN. */
enum { kiln_lowest_, kiln_highest_ };
#define KILN_PLUS_(a, b) a + b
#define KILN_CHOOSE_(a, beats, b) (b beats a ? b : a)
#define KILN_LOWER_(a, b) KILN_CHOOSE_(KILN_CHOOSE_((__typeof__(a))kiln_highest_, <, a), <, b)
#define KILN_HIGHER_(a, b) KILN_CHOOSE_(KILN_CHOOSE_((__typeof__(a))kiln_lowest_, >, a), >, b)
#define KILN_COMBINE_(function, ...) function(kiln_a_, kiln_b_)
#define KILN_IDENTITY_(function, ...) __VA_ARGS__
#define KILN_NO_FOLD_ (NULL, NULL, NULL, 0)
#define KILN_CHECK_FOLD_(name, type, operation)                                                    \
    __attribute__((unused)) static inline type kiln_combine_##name(type kiln_b_) {                 \
        type kiln_a_ = KILN_IDENTITY_ operation;                                                   \
        return KILN_COMBINE_ operation;                                                            \
    }

/* Runs after the definition's own constructor. */
#define KILN_CONSTANTS_(name, names)                                                               \
    __attribute__((constructor(102))) static void kiln_constants_##name(void) {                    \
        static const char *const kiln_names_[] = {KILN_EACH_(KILN_NAME_, name, names) NULL};       \
        KILN_OWN_(name)->constants = kiln_names_;                                                  \
    }
#define KILN_NAME_(name, n, param) #param,

/* A statement prefix with no effect on the host, which the library turns into the pragma. */
#define KILN_UNROLL switch (kiln_unroll_) default:
enum { kiln_unroll_ };

/* Runs before main and before ordinary constructors, which may therefore launch kernels. */
#define KILN_AT_LOAD_(function) __attribute__((constructor(101))) static void function(void)

/* CUDA's headers define __shared__ as nothing, which would make shared memory private. This folds
 * to a constant, so the unexpanded text is not kept. */
#define KILN_LOST_SHARED_(unexpanded)                                                              \
    (sizeof KILN_EXPANDED_(__shared__) == 1 &&                                                     \
     __extension__ __builtin_strstr(unexpanded, "__shared__") != NULL)
#define KILN_EXPANDED_(...) KILN_QUOTE_(__VA_ARGS__)

#define KILN_FRAGMENT_(...) KILN_NUMBERED_FRAGMENT_(__VA_ARGS__)
#define KILN_NUMBERED_FRAGMENT_(order, is_include, text, raw)                                      \
    KILN_AT_LOAD_(kiln_add_fragment_##order) {                                                     \
        __extension__ static kiln_fragment_ kiln_this_ = {text, __FILE__, __LINE__, order,         \
                                                          is_include, false, KILN_EMBEDDED, NULL}; \
        kiln_this_.has_lost_shared = KILN_LOST_SHARED_(raw);                                       \
        kiln_this_.next = kiln_fragments_;                                                         \
        kiln_fragments_ = &kiln_this_;                                                             \
    }

#define KILN_INDEX_(name, n, index) , __attribute__((unused)) int64_t index
#define KILN_PARAM_(name, n, param) , param
#define KILN_MEMBER_(name, n, param) param;

/* The macros never learn a parameter's name. A second declarator gives them its base type. */
#define KILN_PROBES_(name, n, param)                                                               \
    struct kiln_whole_##n##_##name { param; };                                                     \
    struct kiln_base_##n##_##name { param, *kiln_base_; };
#define KILN_FIELD_(name, n, param)                                                                \
    {#param, sizeof(struct kiln_whole_##n##_##name), __alignof__(struct kiln_whole_##n##_##name),  \
     KILN_BASE_SIZE_(struct kiln_base_##n##_##name)},

/* What a declaration and a definition may both say. A mismatch between them does not compile. */
#define KILN_SIGNATURE_(name, params)                                                              \
    typedef int kiln_prototype_##name(kiln_range KILN_EACH_(KILN_PARAM_, name, params));           \
    KILN_EXTERN_ __attribute__((weak, visibility("hidden"))) kiln_definition_ *kiln_local_##name;  \
    KILN_EXTERN_ kiln_definition_ *kiln_declared_##name;

#define KILN_DECLARE_(name, params)                                                                \
    KILN_SIGNATURE_(name, params)                                                                  \
    KILN_EXTERN_ char kiln_marker_##name[2];                                                       \
    KILN_DECLARED_TYPES_(name, params)

/* To the host, shared memory looks uninitialised; and CUDA's own indices are unsigned. */
#define KILN_AS_DEVICE_CODE_                                                                       \
    _Pragma("GCC diagnostic push")                                                                 \
    _Pragma("GCC diagnostic ignored \"-Wuninitialized\"")                                          \
    _Pragma("GCC diagnostic ignored \"-Wsign-compare\"")

/* kiln_host_NAME is never called: it is there for the host compiler to check. The marker array has
 * a size only after KILN_DECLARE, and only then is the definition published to other files. */
#define KILN_DEFINE_(name, index_text, index_params, own_params, params, result, fold, raw, ...)   \
    KILN_SIGNATURE_(name, params)                                                                  \
    KILN_EXTERN_ char kiln_marker_##name[];                                                        \
    KILN_DEFINED_TYPES_(name, params)                                                              \
    __attribute__((weak)) kiln_definition_ *kiln_local_##name, *kiln_declared_##name;              \
    KILN_AS_DEVICE_CODE_                                                                           \
    __attribute__((unused)) static inline result kiln_host_##name(                                 \
        __attribute__((unused)) int kiln_first_ KILN_UNWRAP_ index_params                          \
        KILN_EACH_(KILN_PARAM_, name, own_params)) __VA_ARGS__                                     \
    _Pragma("GCC diagnostic pop")                                                                  \
    KILN_EACH_(KILN_PROBES_, name, params)                                                         \
    KILN_AT_LOAD_(kiln_define_##name) {                                                            \
        __extension__ static const kiln_field_ kiln_fields_[] = {                                  \
            KILN_EACH_(KILN_FIELD_, name, params){NULL, 0, 0, 0}};                                 \
        __extension__ static kiln_definition_ kiln_this_ = {                                       \
            KILN_DEFINITION_FORMAT_, #name, index_text, #__VA_ARGS__, __FILE__, __LINE__,          \
            __COUNTER__, kiln_fields_, &kiln_fragments_, {KILN_UNWRAP_ fold}, false, NULL, 0};     \
        kiln_this_.has_lost_shared = KILN_LOST_SHARED_(raw);                                       \
        KILN_OWN_(name) = &kiln_this_;                                                             \
        if (KILN_IS_DECLARED_(name)) kiln_local_##name = &kiln_this_;                              \
        if (KILN_IS_DECLARED_(name) && !kiln_declared_##name) kiln_declared_##name = &kiln_this_;  \
        kiln_list_(&kiln_this_);                                                                   \
    }                                                                                              \
    __attribute__((destructor(101))) static void kiln_forget_##name(void) {                        \
        kiln_unlist_(KILN_OWN_(name));                                                             \
    }

#define KILN_FIND_(name) kiln_nearest_(KILN_OWN_(name), &kiln_local_##name, kiln_declared_##name)

#ifdef __cplusplus

#define KILN_EXTERN_ extern "C"
#define KILN_DECLARED_TYPES_(name, params) struct kiln_tag_##name;
#define KILN_DEFINED_TYPES_(name, params) struct kiln_tag_##name;
#define KILN_OWN_(name) kiln_own_<kiln_tag_##name>
#define KILN_IS_DECLARED_(name) kiln_has_size_<decltype(kiln_marker_##name)>
#define KILN_BASE_SIZE_(probe) kiln_base_size_<decltype(((probe *)0)->kiln_base_)>::value
#define KILN_LAUNCH_(queue, name, ...)                                                             \
    kiln_caller_<kiln_prototype_##name>::call(queue, KILN_FIND_(name), __VA_ARGS__)

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* NOLINTBEGIN(bugprone-sizeof-expression): parameters may be pointers. */
extern "C++" {
namespace {
template <class kiln_Tag> kiln_definition_ *kiln_own_;
template <class kiln_T> constexpr bool kiln_has_size_ = false;
template <> constexpr bool kiln_has_size_<char[2]> __attribute__((unused)) = true;

template <class kiln_T> struct kiln_base_size_;
template <class kiln_T> struct kiln_base_size_<kiln_T *> {
    static constexpr size_t value = sizeof(kiln_T);
};
template <> struct kiln_base_size_<void *> : kiln_base_size_<char *> {};
template <> struct kiln_base_size_<const void *> : kiln_base_size_<char *> {};

/* Braces would refuse the narrowing that a call allows, so C++ packs through a real call. */
template <class kiln_Prototype> struct kiln_caller_;
template <class... kiln_P> struct kiln_caller_<int(kiln_range, kiln_P...)> {
    static kiln_status call(kiln_queue *queue, kiln_definition_ *definition, kiln_range range,
                            kiln_P... arguments) {
        alignas(kiln_range) unsigned char
            call[(sizeof range + ... + (sizeof(kiln_P) + alignof(kiln_P)))];
        size_t end = 0;
        auto add = [&](const void *value, size_t size, size_t alignment) {
            end = (end + alignment - 1) / alignment * alignment + size;
            __builtin_memcpy(call + end - size, value, size);
        };
        add(&range, sizeof range, 1);
        (add(&arguments, sizeof(kiln_P), alignof(kiln_P)), ...);
        return kiln_call_(queue, definition, call);
    }
};
} /* namespace */
}
/* NOLINTEND(bugprone-sizeof-expression) */

#else

/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */

#define KILN_EXTERN_ extern
#define KILN_OWN_(name) kiln_own_##name
#define KILN_IS_DECLARED_(name)                                                                    \
    !__builtin_types_compatible_p(__typeof__(kiln_marker_##name), char[1])
#define KILN_BASE_SIZE_(probe) sizeof *((probe *)0)->kiln_base_
/* The function is never defined. A launch is checked as a call of it. */
#define KILN_CALL_STRUCT_(tag, name, params)                                                       \
    extern kiln_prototype_##name kiln_arguments_of_##name;                                         \
    __attribute__((unused)) static kiln_definition_ *kiln_own_##name;                              \
    struct tag { kiln_range kiln_range_; KILN_EACH_(KILN_MEMBER_, name, params) };

/* A struct cannot be defined twice, but a typedef can be repeated. */
#define KILN_DECLARED_TYPES_(name, params)                                                         \
    KILN_CALL_STRUCT_(kiln_declared_call_##name, name, params)                                     \
    typedef struct kiln_declared_call_##name kiln_call_##name;
#define KILN_DEFINED_TYPES_(name, params)                                                          \
    KILN_CALL_STRUCT_(kiln_own_call_##name, name, params)                                          \
    typedef __typeof__(*__builtin_choose_expr(KILN_IS_DECLARED_(name),                             \
                                              (struct kiln_declared_call_##name *)0,               \
                                              (struct kiln_own_call_##name *)0)) kiln_call_##name;

#define KILN_LAUNCH_(queue, name, ...)                                                             \
    ((void)sizeof(kiln_arguments_of_##name(__VA_ARGS__)),                                      \
     kiln_call_(queue, KILN_FIND_(name), &(kiln_call_##name){__VA_ARGS__}))

/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

#endif

#endif
