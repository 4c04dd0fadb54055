/* The one table that keeps a kernel's variants, and what each kind of fact gives it. To add a kind,
 * fill a kiln_fact_kind and add a step to kiln_variant_choose. */
#pragma once

#include "runtime/variant/variant.h"

enum { KILN_MAX_CONSTANTS = 64, KILN_REMEMBERED_MISSES = 64, KILN_SIZE_CLASSES = 6 };
enum { KILN_TUNING_KEYS = 1 + (2 << KILN_MOST_ALIASES) };

typedef struct kiln_variant_table kiln_variant_table;
typedef struct kiln_fact_kind kiln_fact_kind;

/* The facts of one launch. They are compared as bytes, so they have no padding. */
typedef struct kiln_facts {
    const kiln_fact_kind *kind;
    const void *bytes;
    size_t size;
} kiln_facts;

struct kiln_fact_kind {
    /* What the user asked for, such as "its constants", for the warning if the build fails. It is
     * NULL for automatic variants, which a node with no compiler silently does without. */
    const char *asked_for;
    size_t limit;    /* of one kernel's variants */
    bool has_values; /* its facts are a kiln_values, which a wrapper compiles in */
    /* May be NULL. Called with the table's lock, before a variant is built beside `count` others of
     * this kind. Returns the reason not to build it yet, or NULL. */
    const char *(*objection)(kiln_variant_table *table, const kiln_facts *facts, size_t count);
    /* Builds the variant. It need not be readied for launches. */
    kiln_status (*build)(const kiln_kernel *parent, const kiln_facts *facts, kiln_kernel **out);
    /* May be NULL. For the log and the profile. */
    void (*describe)(const kiln_kernel *parent, const kiln_facts *facts, kiln_bytes *text);
};

typedef struct kiln_variant {
    const kiln_fact_kind *kind;
    kiln_kernel *kernel; /* NULL if the build failed; it is not tried again */
    char *failure;
    struct kiln_variant *next;
    size_t size;
    _Alignas(uint64_t) unsigned char facts[];
} kiln_variant;

/* A field's value, padded to 64 bits with zeros. The field may also be gridDim, with the axis as
 * its offset. */
enum { KILN_GRID_FIELD = UINT16_MAX, KILN_MAX_VALUES = 128 };
typedef struct kiln_value {
    kiln_jit_field field;
    uint16_t padding;
    uint64_t bits;
} kiln_value;

/* As facts, only the first `count` of them are kept. */
typedef struct kiln_values {
    size_t count;
    kiln_value of[KILN_MAX_VALUES];
} kiln_values;

/* The facts of fitted.c. The masks have a bit for each pointer of the parent's reach. */
typedef struct kiln_fit {
    uint64_t unaliased, aligned;
    int block[3];  /* of a kernel that is launched in blocks, or 0 */
    int bits[3];   /* of an index kernel: each index lies in [0, 2^bits), unless this is 64 */
    int from_zero; /* a bit for each axis whose indices start at 0 */
    kiln_run run;
    int prefetches; /* the parent's sweeps */
    int padding;
} kiln_fit;

/* The parameters whose values are compiled in, in rising order. */
typedef struct kiln_constants {
    size_t count, params[KILN_MAX_CONSTANTS];
    const char *obstacle; /* why no variant can be built, or NULL */
} kiln_constants;

typedef struct kiln_tuning_entry {
    kiln_tuning tuning;
    struct kiln_tuning_entry *next;
} kiln_tuning_entry;

/* A kernel's variants. Launches read the table without the lock, so nothing is removed from it
 * before its module is destroyed. */
struct kiln_variant_table {
    kiln_attachment attachment;
    const kiln_kernel *parent;  /* NULL for a general kernel */
    const kiln_fact_kind *kind; /* of the facts that set this kernel apart from its parent */
    kiln_variant_table *root;   /* the general kernel's */
    uint64_t serial;            /* never reused */
    const kiln_values *values;  /* those that its wrapper compiled in, or NULL if it has none */
    char *description;
    kiln_lock lock;
    _Atomic(kiln_variant *) newest;

    /* For automatic.c. */
    const char *obstacle;      /* why it gets no automatic variants, or NULL */
    double seconds_per_thread; /* a rough guess */
    /* For launches whose block is given, and for those whose block Kiln chooses. */
    kiln_contest contests[2][KILN_SIZE_CLASSES];

    /* The kernel's tunings and constants. These are used only in the root's table. */
    _Atomic(kiln_tuning_entry *) tunings;    /* the newest first */
    _Atomic(kiln_constants *) constants;     /* set once */
    kiln_hash tuning_keys[KILN_TUNING_KEYS]; /* the newest first; zero where unused */

    /* What launches have shown. */
    uint64_t misses[KILN_REMEMBERED_MISSES]; /* hashes of constants that had no variant */
    size_t miss_count;                       /* these two are under the lock */
    _Atomic(const char *) why_no_constants;
    _Atomic uint64_t unshaped_threads;
    /* In the root's table: the variant's function that ran last, and a hash of its range. */
    _Atomic(void *) latest_function;
    _Atomic uint64_t latest_range;
};

/* table.c. Readies the kernel and gives it a table. A general kernel has no parent and no kind. */
kiln_status kiln_variant_table_create(kiln_kernel *kernel, const kiln_kernel *parent,
                                      const kiln_fact_kind *kind);
/* Builds a variant that is ready, and that no table keeps. */
kiln_status kiln_variant_build(const kiln_kernel *parent, const kiln_facts *facts,
                               kiln_kernel **out);
/* Returns the parent's variant for these facts, and builds it if need be. If there is none, it
 * returns NULL and gives the reason in `*why_not`, unless that is NULL. It leaves the thread's
 * error alone. */
const kiln_kernel *kiln_variant_get(const kiln_kernel *parent, const kiln_facts *facts,
                                    const char **why_not);
/* Whether the variant for these facts has been built, or has failed to build. */
bool kiln_variant_is_known(const kiln_kernel *parent, const kiln_facts *facts);
/* Whether a variant, which may need more registers or shared memory, can run the range's blocks. */
bool kiln_variant_fits(const kiln_kernel *variant, const kiln_range *range);

/* build.c. Builds the parent's source with more defines, which replace its own of the same names.
 */
kiln_status kiln_variant_build_with(const kiln_kernel *parent, const char *const *defines,
                                    kiln_kernel **out);
/* Builds a source in which the wrapper `name`, or with NULL the kernel of the same name, stands in
 * for the parent. It may have `extra` more parameters. */
kiln_status kiln_variant_build_from(const kiln_kernel *parent, const kiln_jit_request *request,
                                    const char *name, size_t extra, kiln_kernel **out);
/* Destroys an automatic variant, and fails, if the compiler's output shows that it would be slower
 * than its parent. `threads` is the size of its blocks, or 0 for any. */
kiln_status kiln_variant_refuse_if_worse(const kiln_kernel *parent, kiln_kernel *variant,
                                         int threads);
/* Why the kernel's variants would not see its program's variables, or NULL. */
const char *kiln_variant_lacks_variables(const kiln_kernel *kernel);

/* wrapper.c. Builds a variant in which a new kernel states the facts and calls the user's. The
 * values include the parent's own. Either they or `fit` may be NULL. */
kiln_status kiln_wrapper_build(const kiln_kernel *parent, const kiln_values *values,
                               const kiln_fit *fit, kiln_kernel **out);

/* constant_names.c. A reduction's kernel has hidden parameters after these. */
size_t kiln_users_parameters(const kiln_kernel *kernel);

/* values.c */
kiln_value kiln_value_read(const kiln_kernel *kernel, const void *arguments, kiln_jit_field field);
kiln_facts kiln_values_as_facts(const kiln_fact_kind *kind, const kiln_values *values);
void kiln_values_describe(const kiln_kernel *kernel, const kiln_values *values, kiln_bytes *text);
void kiln_values_describe_facts(const kiln_kernel *parent, const kiln_facts *facts,
                                kiln_bytes *text);

/* history.c. How a launch is to be judged. */
typedef struct kiln_lesson {
    kiln_history *history;
    const kiln_kernel *kernel;
    double seconds; /* a guess at the launch's time */
    /* 0 unless a variant is wanted at once. Then it is how many values of each integer count as
     * steady when they first come. */
    unsigned haste;
} kiln_lesson;
/* Notes the launch, and drops the values that are not steady from the list. Returns the reason to
 * build no variant yet, or NULL. */
const char *kiln_history_note(const kiln_lesson *lesson, kiln_values *seen);

/* The steps of kiln_variant_choose. The first sets `*used`, unless the tuning changed nothing. */
kiln_status kiln_choose_tuning(const kiln_range *given, kiln_choice *choice,
                               const kiln_tuned **used);
void kiln_choose_constants(const void *arguments, kiln_choice *choice);
kiln_status kiln_choose_automatic(const void *arguments, kiln_history *history, unsigned options,
                                  kiln_choice *choice);
void kiln_choose_shape(bool is_launch, bool will_repeat, kiln_choice *choice);

/* automatic.c. Sets the table's obstacle and its guess at a thread's time. */
void kiln_automatic_prepare(const kiln_kernel *kernel, kiln_variant_table *table);

/* Its parts. kiln_learn_values lists the steady values, or returns the reason to wait.
 * kiln_choose_values then takes the variant for them. */
const char *kiln_learn_values(const kiln_lesson *lesson, const void *arguments,
                              const kiln_choice *choice, kiln_values *out);
void kiln_choose_values(const kiln_lesson *lesson, const void *arguments, kiln_values *steady,
                        kiln_choice *choice);
/* `indices` is the number for each thread of an index kernel on a GPU; with 0 Kiln chooses. It sets
 * `*prefetches` if the variant can. */
void kiln_choose_fit(const void *arguments, int indices, kiln_choice *choice, bool *prefetches);

/* ahead.c. The first says whether the kernel's variant should be able to prefetch. The second has
 * the choice's build do so in this launch. */
bool kiln_may_gain_from_prefetch(const kiln_kernel *kernel, const kiln_range *range);
void kiln_choose_ahead(const void *arguments, kiln_choice *choice);
/* By how many bytes a sweep moves from one block, or one index, to the next along an axis. */
int64_t kiln_sweep_step(const kiln_kernel *kernel, const kiln_jit_sweep *sweep, int axis,
                        int64_t block);

/* pointers.c. Whether the user has declared the parameter `restrict`, as far as Kiln can tell. */
bool kiln_is_promised(const kiln_kernel *kernel, size_t param);
/* Sets the fit's masks for this launch. Returns whether all that the kernel reads can
 * be read before anything is written. */
bool kiln_fit_pointers(const kiln_kernel *kernel, const kiln_range *range, const void *arguments,
                       kiln_fit *fit);
/* The size of the largest allocation that the launch's pointers lead to. */
size_t kiln_largest_allocation(const kiln_kernel *kernel, const void *arguments);

/* tuning_store.c. The first sets the table's keys. The second appends the kernel's stored tunings
 * to `out`, as an array. */
kiln_status kiln_tuning_set_keys(const kiln_kernel *kernel, kiln_hash macros);
void kiln_tunings_load(const kiln_kernel *kernel, kiln_bytes *out);
