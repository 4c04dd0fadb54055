/* Private to <kiln/single_source.h>: how C finds a kernel and packs its arguments. */
#ifndef KILN_SINGLE_SOURCE_C_H
#define KILN_SINGLE_SOURCE_C_H
#pragma GCC system_header

#include <kiln/definition.h>
#include <kiln/each.h>

/* clang-format off */
#define KILN_EXTERN_ extern
#define KILN_ASSERT_ _Static_assert
#define KILN_FUNCTION_ NULL
#define KILN_LANGUAGE_TRAITS_ KILN_IS_C_
#define KILN_SCOPE_TRAITS_ ((sizeof KILN_EXPANDED_(cbrt(0)) != sizeof "cbrt(0)") * KILN_HAS_TGMATH_)

#define KILN_OUTSIDE_FUNCTIONS_
#define KILN_CHECK_NAMES_(params)
#define KILN_UNCALLED_(tag, ...) __VA_ARGS__
#define KILN_WRAP_TYPE_(macro, type, ...) (type), __VA_ARGS__

#define KILN_OWN_(name) kiln_own_##name
#define KILN_IS_DECLARED_(name)                                                                    \
    !__builtin_types_compatible_p(__typeof__(kiln_marker_##name), char[1])
#define KILN_WHOLE_(tag, n) union kiln_probe_##n##_##tag
#define KILN_BASE_SIZE_(tag, n) sizeof **((KILN_WHOLE_(tag, n) *)0)->kiln_base_

/* A probe has the parameter's layout, and a launch's argument initialises its first member. gcc
 * reports an unknown type wherever it stands, so the call's struct is made of the probes. */
#define KILN_MEMBER_(tag, n, param)                                                                \
    __extension__ KILN_WHOLE_(tag, n) { param, *kiln_base_[0] __attribute__((packed)); } kiln_##n##_;
#define KILN_CALL_STRUCT_(tag, name, params)                                                       \
    __attribute__((unused)) static kiln_definition_ *kiln_own_##name;                              \
    KILN_UNPACK_                                                                                   \
    struct kiln_call_##tag { kiln_range kiln_range_; KILN_EACH_(KILN_MEMBER_, tag, params) };      \
    KILN_REPACK_

/* These are never defined. KILN_LAUNCH and KILN_GET are type-checked as calls of them. Their names
 * are unlike any other function's, so that Clang does not suggest one in a note of twenty lines. */
#define KILN_CHECKER_(name, call, params)                                                          \
    extern call (*kiln_single_source_kernel_named_##name)(                                         \
        kiln_range KILN_EACH_(KILN_PARAM_, name, params));                                         \
    extern int (*kiln_single_source_kernel_called_##name)(void);

/* A struct cannot be defined twice, but the checker can be declared twice if its type is the same.
 * So a definition that differs from the declaration does not compile. */
#define KILN_DECLARED_TYPES_(name, params)                                                         \
    KILN_NEEDS_NAMES_(kiln_declared_parameters_##name, params)                                     \
    KILN_CALL_STRUCT_(declared_##name, name, params)                                               \
    KILN_CHECKER_(name, struct kiln_call_declared_##name *, params)
#define KILN_DEFINED_TYPES_(name, id, own_params, params)                                          \
    KILN_NEEDS_NAMES_(kiln_parameters_##name##_##id, own_params)                                   \
    KILN_CALL_STRUCT_(id, name, params)                                                            \
    KILN_CHECKER_(name, __typeof__(__builtin_choose_expr(                                          \
        KILN_IS_DECLARED_(name), (struct kiln_call_declared_##name *)0,                            \
        (struct kiln_call_##id *)0)), params)                                                      \
    __attribute__((weak)) kiln_definition_ *kiln_local_##name, *kiln_declared_##name;

/* The macros cannot pick a parameter's name out of its declaration. So a probe declares it, with a
 * second declarator that has its base type. */
#define KILN_FIELD_(tag, n, param)                                                                 \
    {#param, sizeof(KILN_WHOLE_(tag, n)), __alignof__(KILN_WHOLE_(tag, n)), KILN_BASE_SIZE_(tag, n)},

/* A launch's arguments must have the same layout in every file, whatever packing is in force
 * there. */
#define KILN_UNPACK_ _Pragma("pack(push)") _Pragma("pack()")
#define KILN_REPACK_ _Pragma("pack(pop)")

/* The part that KILN_DECLARE and a definition both emit. */
#define KILN_SIGNATURE_(name)                                                                      \
    KILN_EXTERN_ __attribute__((weak, visibility("hidden"))) kiln_definition_ *kiln_local_##name;  \
    KILN_EXTERN_ kiln_definition_ *kiln_declared_##name;

#define KILN_DECLARE_(name, params)                                                                \
    KILN_SIGNATURE_(name)                                                                          \
    KILN_EXTERN_ char kiln_marker_##name[2];                                                       \
    KILN_DECLARED_TYPES_(name, params)

/* kiln_host_NAME is never called: it is there for the host compiler to check. The marker array has
 * a size only after KILN_DECLARE, and only then is the definition published to other files. */
#define KILN_DEFINE_(name, id, index_text, index_params, own_params, params, result, fold, raw,    \
                     excuse, ...)                                                                  \
    KILN_SIGNATURE_(name)                                                                          \
    KILN_EXTERN_ char kiln_marker_##name[];                                                        \
    KILN_DEFINED_TYPES_(name, id, own_params, params)                                              \
    _Pragma("GCC diagnostic push")                                                                 \
    KILN_EXCUSE_##excuse                                                                           \
    __attribute__((KILN_HOST_ATTRIBUTES_)) static inline KILN_UNWRAP_ result                       \
    kiln_host_##name##_##id(                                                                       \
        __attribute__((unused)) int kiln_first_ KILN_UNWRAP_ index_params                          \
        KILN_EACH_(KILN_PARAM_, name, own_params)) KILN_HOST_BODY_(__VA_ARGS__)                    \
    _Pragma("GCC diagnostic pop")                                                                  \
    KILN_AT_LOAD_(kiln_define_##name##_##id) {                                                     \
        __extension__ static const kiln_field_ kiln_fields_[] = {                                  \
            KILN_EACH_(KILN_FIELD_, id, params){NULL, 0, 0, 0}};                                   \
        __extension__ static kiln_definition_ kiln_this_ = {                                       \
            KILN_DEFINITION_FORMAT_, #name, index_text, #__VA_ARGS__, __FILE__, __LINE__,          \
            id, kiln_fields_, &kiln_fragments_, {KILN_UNWRAP_ fold}, false, NULL, 0,               \
            {NULL, 0, 0}};                                                                         \
        KILN_NOTE_SETTING_(kiln_this_.setting)                                                     \
        enum { kiln_language_ = KILN_LANGUAGE_TRAITS_ };                                           \
        kiln_this_.setting.traits |= kiln_language_ | kiln_option_traits_();                       \
        KILN_ANALYSE_(kiln_host_##name##_##id, #__VA_ARGS__)                                       \
        kiln_this_.has_lost_shared = KILN_LOST_SHARED_(raw);                                       \
        KILN_OWN_(name) = &kiln_this_;                                                             \
        if (KILN_IS_DECLARED_(name)) kiln_local_##name = &kiln_this_;                              \
        if (KILN_IS_DECLARED_(name) && !kiln_declared_##name) kiln_declared_##name = &kiln_this_;  \
        kiln_list_(&kiln_this_);                                                                   \
    }                                                                                              \
    __attribute__((destructor(101))) static void kiln_forget_##name##_##id(void) {                 \
        kiln_unlist_(KILN_OWN_(name));                                                             \
    }

/* Runs after the definition's own constructor. */
#define KILN_CONSTANTS_(name, names)                                                               \
    __attribute__((constructor(102))) static void kiln_constants_##name(void) {                    \
        static const char *const kiln_names_[] = {KILN_EACH_(KILN_NAME_, name, names) NULL};       \
        KILN_OWN_(name)->constants = kiln_names_;                                                  \
    }

/* Declaring the variables again keeps a mistyped name to one error. */
#define KILN_FIND_(name) KILN_FIND_NOW_(name)
#define KILN_FIND_NOW_(name)                                                                       \
    ({                                                                                             \
        extern kiln_definition_ *kiln_own_##name, *kiln_local_##name, *kiln_declared_##name;       \
        kiln_nearest_(kiln_own_##name, &kiln_local_##name, kiln_declared_##name);                  \
    })

/* C only warns of these mistakes, so they are made errors. Clang's fatal errors, and gcc's error
 * for a name in parentheses, keep one mistake from being reported twice. */
#ifdef __clang__
#define KILN_NAMED_(how, name) kiln_single_source_kernel_##how##_##name
#define KILN_AFTER_RANGE_(checker, ...) checker
#define KILN_NEEDS_NAMES_(function, params)                                                        \
    _Pragma("clang diagnostic push")                                                               \
    _Pragma("clang diagnostic ignored \"-Weverything\"")                                           \
    _Pragma("clang diagnostic fatal \"-Wc2x-extensions\"")                                         \
    static inline void function params {}                                                          \
    _Pragma("clang diagnostic pop")
#define KILN_STRICTLY_                                                                             \
    _Pragma("clang diagnostic push")                                                               \
    _Pragma("clang diagnostic fatal \"-Wimplicit-function-declaration\"")                          \
    _Pragma("clang diagnostic fatal \"-Wint-conversion\"")                                         \
    _Pragma("clang diagnostic fatal \"-Wincompatible-pointer-types\"")                             \
    _Pragma("clang diagnostic warning \"-Wincompatible-pointer-types-discards-qualifiers\"")       \
    _Pragma("clang diagnostic ignored \"-Wunevaluated-expression\"")
#define KILN_QUIETLY_                                                                              \
    _Pragma("clang diagnostic ignored \"-Wincompatible-pointer-types\"")                           \
    _Pragma("clang diagnostic ignored \"-Wmissing-braces\"")                                       \
    _Pragma("clang diagnostic ignored \"-Wexcess-initializers\"")
#define KILN_AS_BEFORE_ _Pragma("clang diagnostic pop")
#else
#define KILN_NAMED_(how, name) (kiln_single_source_kernel_##how##_##name)
/* Reports a missing range as such. Otherwise each argument of the launch would be reported as
 * wrong. */
extern int (*kiln_launch_needs_a_range)(kiln_range, ...);
#define KILN_AFTER_RANGE_(checker, ...) _Generic(kiln_launch_needs_a_range(__VA_ARGS__), int: checker)
#define KILN_NEEDS_NAMES_(function, params)
#define KILN_STRICTLY_                                                                             \
    _Pragma("GCC diagnostic push")                                                                 \
    _Pragma("GCC diagnostic error \"-Wint-conversion\"")                                           \
    _Pragma("GCC diagnostic error \"-Wincompatible-pointer-types\"")
#define KILN_QUIETLY_                                                                              \
    _Pragma("GCC diagnostic ignored \"-Wint-conversion\"")                                         \
    _Pragma("GCC diagnostic ignored \"-Wincompatible-pointer-types\"")                             \
    _Pragma("GCC diagnostic ignored \"-Wmissing-braces\"")                                         \
    _Pragma("GCC diagnostic ignored \"-Wdiscarded-qualifiers\"")
#define KILN_AS_BEFORE_ _Pragma("GCC diagnostic pop")
#endif

#define KILN_LAUNCH(queue, name, ...)                                                              \
    __extension__({                                                                                \
        KILN_STRICTLY_                                                                             \
        kiln_queue *kiln_queue_ = queue;                                                           \
        typedef __typeof__(KILN_AFTER_RANGE_(KILN_NAMED_(named, name), __VA_ARGS__)(__VA_ARGS__))  \
            kiln_checked_;                                                                         \
        KILN_QUIETLY_                                                                              \
        const void *kiln_arguments_ = &(__typeof__(*(kiln_checked_)0)){__VA_ARGS__};               \
        KILN_AS_BEFORE_                                                                            \
        kiln_call_(kiln_queue_, KILN_FIND_(name), kiln_arguments_);                                \
    })
#define KILN_GET(context, name, out)                                                               \
    __extension__({                                                                                \
        KILN_STRICTLY_                                                                             \
        (void)sizeof KILN_NAMED_(called, name)();                                                  \
        KILN_AS_BEFORE_                                                                            \
        kiln_get_(context, KILN_FIND_(name), out);                                                 \
    })
/* clang-format on */

#endif
