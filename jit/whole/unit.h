/* A source with the user's headers, after preprocessing: its tokens, where they came from, and its
 * declarations. Tokens and declarations are known by their numbers, and 0 means none. When memory
 * runs out the worker aborts. */
#pragma once

#include "jit/text/token.h"
#include "jit/wire/result.h"

#define WHOLE_COUNT(list, type) ((int)((list).size / sizeof(type)))
// NOLINTBEGIN(bugprone-macro-parentheses): it declares a variable
#define WHOLE_EACH(type, item, list)                                                               \
    for (type *item = (type *)(list).data; item && (const char *)item < (list).data + (list).size; \
         item++)
// NOLINTEND(bugprone-macro-parentheses)

/* A header that the compiler does not get. */
typedef struct whole_header {
    const char *name, *file; /* `file` and `line` are those of its #include */
    int line;
    bool is_quoted;
    bool is_for_host; /* it is known to have nothing for kernels; any other is missing */
} whole_header;

/* A test of a macro that such a header might have defined. */
typedef struct whole_doubt {
    whole_header header;
    const char *macro, *file;
    int line;
    bool is_grave;     /* the header is likely to define it */
    bool hides_device; /* a branch that was not taken has device code or includes a header */
    bool is_reported;
} whole_doubt;

/* There is one for each spelling. */
typedef struct whole_symbol {
    kiln_token text; /* it ends with a NUL */
    struct whole_symbol *next;
    struct whole_macro *macro;
    struct whole_pushed_macro *pushed;
    whole_doubt *doubt;      /* on which its definition as a macro depends */
    bool is_of_platform;     /* see whole_job.is_as_nvcc */
    bool was_undefined;      /* by the user, so no missing header defines it */
    bool is_tested;          /* the compiler is asked about it */
    bool is_misjudged;       /* it is a condition, and the guess at it is wrong */
    bool is_declared;        /* by the user, outside any class */
    bool is_declared_inside; /* as a namespace, a member type or a template's parameter */
    bool names_class, names_kernel, names_helper, names_host_type;
    bool names_member_template;
    bool names_class_in_use, names_scope; /* in the form WHOLE_SCOPE */
    int kernel_template, host_template;   /* of this name, with a body */
    bool is_probed; /* as a member, within a decltype, where its absence need not be an error */
    bool has_missed_instance;
    int last_name; /* the last token that declares it; see launches.c */
    unsigned uses; /* by the code that is kept */
} whole_symbol;

enum {
    WHOLE_USED = 1,
    WHOLE_USED_ALONE = 2, /* not after `.` or `->` */
    WHOLE_CALLED = 4,
    WHOLE_DEFINED = 8,    /* a function of this name keeps its body */
    WHOLE_QUALIFIES = 32, /* before `::` */
    WHOLE_OF_THRUST = 16, /* after `thrust::` */
};

typedef struct whole_token {
    whole_symbol *symbol;
    const struct whole_macro *blocked; /* its own macro, which must not expand again */
    const char *after;                 /* more text for the compiler */
    int piece, partner, declaration;   /* `partner` is the matching bracket */
    int earlier_name;                  /* the token before this that declares the same name */
    bool has_space, is_kept;
    bool is_name; /* of what is being declared */
} whole_token;

/* A stretch of a file: one token, one use of a macro, or one directive. */
typedef struct whole_piece {
    enum {
        WHOLE_CODE,
        WHOLE_DIRECTIVE, /* it is always written */
        WHOLE_PRAGMA,    /* it is written with the token that follows */
        WHOLE_LIBRARY,   /* an #include that is written if kernels use the library */
    } kind;
    const char *gap, *start, *end; /* from `gap` to `start` there are only blanks and comments */
    const char *file;
    int line, last_line, column;
    int first, count;  /* the tokens that it expands to */
    bool is_scattered; /* it must be written as its expansion, as when a directive lies within it */
    whole_doubt *doubt;
    const char *signs; /* of a library; see headers.h */
} whole_piece;

/* How much of a declaration the compiler gets. Each form but the last makes any use an error. */
typedef enum whole_form {
    WHOLE_INTACT,
    WHOLE_DECLARED, /* a function or class with no body, or a stand-in for another name */
    WHOLE_RETYPED,  /* a function that has also lost its return type */
    WHOLE_SCOPE, /* a class that has become a namespace, with only its types and static members */
    WHOLE_OMITTED,
} whole_form;

typedef struct whole_declaration {
    enum {
        WHOLE_OTHER,
        WHOLE_FUNCTION,
        WHOLE_VARIABLE,
        WHOLE_CLASS,
        WHOLE_ALIAS, /* a typedef, an enumeration, or a `using` or `namespace` that gives a name */
        WHOLE_USING_NAMESPACE,
        WHOLE_ASSERTION,
        WHOLE_INSTANTIATION,
    } kind;
    int first, head, end; /* `head` follows any `template <...>` */
    int name, parameters; /* `name` is the first, or `operator`; `parameters` is their `(` */
    int key, tag;         /* `struct` and its name */
    int body;             /* from here on are a class's bases or a constructor's initialisers */
    int parent;           /* the class that it is a member of */
    whole_symbol *owner;  /* the A of a name A::b */
    const char *space;    /* its namespaces, as in "a::b::" */
    bool is_kernel, is_device, is_constant, is_static, is_extern, is_virtual, is_typedef;
    bool is_specialisation;
    bool is_special; /* a constructor, a destructor or an operator */

    whole_form reduced; /* because of its errors */
    bool is_needed;     /* so its errors are the user's */
    bool is_reached;
    bool is_visited; /* in the search for launches */
    whole_form form;
} whole_declaration;

/* An instance of a template kernel that the host code uses. */
typedef struct whole_instance {
    const char *name;
    whole_symbol *kernel;
    bool is_guess, is_dropped;
} whole_instance;

/* What lasts from one reading of the source to the next. */
typedef struct whole_job {
    const kiln_jit_request *request;
    const kiln_header *built_in;
    kiln_bytes owned;
    kiln_bytes folders;     /* of strings: where the user's headers are */
    kiln_bytes files;       /* includes.c's record of the disk */
    kiln_jit_reply tried;   /* the same, for the cache */
    kiln_bytes corrections; /* of int, ascending: the guesses that the compiler has contradicted */
    bool is_as_nvcc;        /* the macros of nvcc and its platform are defined */
} whole_job;

void whole_job_close(whole_job *job);

typedef struct whole_unit {
    whole_job *job;
    kiln_bytes owned;
    whole_symbol **buckets;
    kiln_bytes symbols, token_list, pieces, declaration_list, headers, instances;
    whole_token *tokens; /* the first and the last few are empty */
    whole_declaration *declarations;
    int token_count, declaration_count;
    const char *error;
    bool is_balanced; /* each bracket has a partner; else no declarations are read */
    bool tests_platform, has_host_code, has_kernel, has_library;
    bool may_have_float_h; /* under nvcc, by the includes so far; Kiln's compilers always have it */
    bool has_name_restrict; /* as a multigrid kernel has; else the word is C's qualifier */
    bool is_dialect;        /* functions and variables need no __device__ to be compiled */
} whole_unit;

void whole_append(kiln_bytes *list, const void *item, size_t size);

/* These give memory that lasts until whole_release. `whole_keep` takes the buffer over. */
void *whole_allocate(kiln_bytes *owned, size_t size);
char *whole_keep(kiln_bytes *owned, kiln_bytes *bytes);
char *whole_format(kiln_bytes *owned, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void whole_release(kiln_bytes *owned);

void whole_unit_open(whole_job *job, whole_unit *out);
void whole_unit_close(whole_unit *unit);

whole_symbol *whole_intern(whole_unit *unit, kiln_token text);
whole_symbol *whole_named(whole_unit *unit, const char *text);

/* `choices` have spaces between them. One that ends with `*` stands for all that start so. */
bool whole_matches(const char *text, const char *choices);

static inline const char *whole_text(const whole_unit *unit, int at) {
    return unit->tokens[at].symbol->text.start;
}

static inline bool whole_is(const whole_unit *unit, int at, const char *choices) {
    return kiln_text_is_any(unit->tokens[at].symbol->text, choices);
}

static inline whole_piece *whole_piece_of(const whole_unit *unit, int at) {
    return (whole_piece *)unit->pieces.data + unit->tokens[at].piece;
}

bool whole_is_word(const whole_symbol *symbol);
/* A word that is not one of C++'s or CUDA's. */
bool whole_is_identifier(const whole_unit *unit, int at);

/* The token after this one, or after the bracket that matches it. */
int whole_skip(const whole_unit *unit, int at);
/* The first of the `choices` outside brackets, or `end`. */
int whole_find(const whole_unit *unit, int at, int end, const char *choices);
/* The token after the `>` that closes this `<`, or 0. */
int whole_past_angles(const whole_unit *unit, int at);
/* The `,` that ends an argument or a parameter, or `end`. */
int whole_end_of_item(const whole_unit *unit, int at, int end);
