/* Private to <kiln/single_source.h>: what its macros hand to the library.
 *
 * Programs hold these structs, so a change to them needs a new format and a new SONAME. */
#ifndef KILN_DEFINITION_H
#define KILN_DEFINITION_H

#include <kiln/embedded.h>
#include <kiln/launch.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KILN_DEFINITION_FORMAT_ 3

/* How the host compiler is set up where a macro stands. It affects what the macro's text means. */
typedef struct kiln_setting_ {
    const char *function; /* in C++, the full name of a function in the same namespace */
    unsigned packing;     /* of #pragma pack; KILN_UNPACKED_ if there is none */
    unsigned traits;
} kiln_setting_;

enum {
    KILN_UNPACKED_ = 64,
    KILN_IS_C_ = 1,
    KILN_HAS_UNSIGNED_CHAR_ = 2,
    KILN_HAS_SHORT_ENUMS_ = 4,
    KILN_WIDENS_MATH_ = 8, /* in C++: a math function of a float gives a double */
    KILN_WIDENS_ABS_ = 16, /* in C++: abs of a float is an int */
    KILN_HAS_TGMATH_ = 32,
    KILN_HAS_FLOAT_CONSTANTS_ = 64, /* 1.0 is a float */
    KILN_HAS_SHORT_WCHAR_ = 128,
    KILN_HAS_ODD_BIT_FIELDS_ = 256, /* they are unsigned, or laid out as on Windows */
    KILN_WIDENS_NAMED_ = 512,       /* the first of one bit for each name in KILN_NAMED_MATH_ */
    KILN_USES_STD_ = 1 << 24,       /* `using namespace std` is in force */
    KILN_IS_LOCAL_ = 1 << 25,       /* the definition is in a function, and is a kiln_cpp_kernel_ */
};

/* In C++, `using std::exp` gives just that function its float overload, so each of these is tested
 * separately. Programs often have a namespace `log`, which would break the test, so `log` is
 * assumed to behave as `exp` does. */
#define KILN_NAMED_MATH_ (exp, sqrt, pow, sin, cos, tan, tanh, atan2, fabs, hypot, fmin, fmax)

/* A KILN_COMMON, KILN_INCLUDE, KILN_MACROS or KILN_EMBED. `order` is its place among the file's
 * fragments and kernels. */
typedef struct kiln_fragment_ {
    const char *text, *file;
    int line, order;
    bool is_include, has_lost_shared;
    const kiln_embedded *embedded;
    const struct kiln_fragment_ *next;
    kiln_setting_ setting;
    const char *const *macros; /* pairs of a name and its expansion (or NULL); ends with NULL */
    const char *contents;      /* of a KILN_EMBED */
    /* For an include: when `file` was compiled and when it was last saved, in local time. */
    const char *compiled_at, *saved_at;
} kiln_fragment_;

/* A parameter as the host lays it out. `base_size` is that of the type before any `*`. */
typedef struct kiln_field_ {
    const char *text;
    size_t size, alignment, base_size;
} kiln_field_;

/* A fold's form. KILN_SCAN takes the two public ones. */
enum { KILN_REDUCTION_, KILN_INCLUSIVE, KILN_EXCLUSIVE, KILN_SELECTION_ };

/* What a KILN_REDUCE, a KILN_SCAN or a KILN_SELECT_IF adds to a definition. `combine` is an
 * expression of kiln_a_ and kiln_b_. */
typedef struct kiln_fold_ {
    const char *type, *combine, *identity;
    size_t size;
    int form;
} kiln_fold_;

typedef struct kiln_definition_ {
    int format;
    const char *name, *indices, *body, *file; /* `indices` is NULL for a KILN_KERNEL */
    int line, order;
    const kiln_field_ *fields; /* ends with a NULL text */
    const kiln_fragment_ *const *fragments;
    kiln_fold_ fold; /* zero for a KILN_FOR or a KILN_KERNEL */
    bool has_lost_shared;
    const char *const *constants;
    size_t slot; /* set by the library: the index under which contexts keep the built kernel */
    kiln_setting_ setting;
} kiln_definition_;

/* A C++ type. If it is a pointer, a reference or an array, `inner` is the type that it is made
 * from. */
typedef struct kiln_level_ {
    size_t size; /* 0 if it is incomplete */
    const struct kiln_level_ *inner;
    bool is_const;
    /* For a local kernel: the compiler's name of a function template's instance whose one argument
     * is this type, without const. */
    const char *(*name)(void);
} kiln_level_;

typedef struct kiln_cpp_parameter_ {
    size_t size, alignment;
    const kiln_level_ *type;
} kiln_cpp_parameter_;

/* The preprocessor cannot tell the comma in `vec<float, 2>` from one between parameters. So C++
 * gives their text in one piece, and kiln_list_cpp_ makes the fields. */
typedef struct kiln_cpp_kernel_ {
    kiln_definition_ definition;
    const char *text;
    size_t count;
    const kiln_cpp_parameter_ *parameters;
    kiln_field_ *fields; /* zeroed room for count + 1 */
    char *pieces;        /* room for a copy of `text` */
    /* The compiler's name of the function round a local kernel, with its template arguments. */
    const char *function;
    /* Clang's names do not show that a class is local to a function, so it also gives a mangled
     * name that holds all those types. That is "" without RTTI, and NULL under gcc. */
    const char *mangled;
    const char *main_file; /* the one that the compiler was given */
} kiln_cpp_kernel_;

KILN_API void kiln_list_cpp_(kiln_cpp_kernel_ *kernel);

KILN_API kiln_status kiln_get_(kiln_context *context, kiln_definition_ *definition,
                               kiln_kernel **out);

/* `call` is a struct of a kiln_range and then the arguments. */
KILN_API kiln_status kiln_call_(kiln_queue *queue, kiln_definition_ *definition, const void *call);

/* The same with the range apart, which spares C++ a copy. */
KILN_API kiln_status kiln_call_over_(kiln_queue *queue, kiln_definition_ *definition,
                                     const kiln_range *range, const void *arguments);

/* After a fold's launch with these arguments: if it waited for its result, returns the queue's
 * error. */
KILN_API kiln_status kiln_check_result_(kiln_queue *queue, const kiln_definition_ *definition,
                                        const void *arguments);

#ifdef __cplusplus
}
#endif

/* Finds the kernel that a name refers to. One in this file is preferred, then one in this library
 * or executable, and then any other. */
static inline kiln_definition_ *kiln_nearest_(kiln_definition_ *own, kiln_definition_ **local,
                                              kiln_definition_ *declared) {
    return own ? own : local && *local ? *local : declared;
}

#endif
