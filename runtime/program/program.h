/* Where users get kernels: from a program, or from a single-source definition. */
#pragma once

#include "runtime/queue/queue.h"

/* program.c. Fails with a list of the variables that there are. */
kiln_status kiln_program_find_variable(const kiln_program *program, const char *name,
                                       const kiln_jit_variable **out);

/* macro_kernel.c. Returns another kernel of a built-in's module, or a macro's second pass, ready to
 * launch. NULL if there is none of that name. */
kiln_kernel *kiln_macro_companion(const kiln_kernel *kernel, const char *name);

/* front.c. The kernel that users launch for a KILN_REDUCE, a KILN_SCAN or a KILN_SELECT_IF: one
 * over indices, without the hidden parameters. */
typedef struct kiln_front {
    kiln_kernel kernel;
    kiln_attachment attachment;
    kiln_route route;
    kiln_jit_kernel signature;
    kiln_kernel *second_pass;
} kiln_front;

/* The route's first pass ends in `hidden_bytes` of 64-bit parameters. The front lasts as long as
 * its module. */
kiln_status kiln_front_create(kiln_route route, size_t hidden_bytes, kiln_kernel **out);

/* reduction.c and prefix_macros.c make the fronts. */
kiln_status kiln_reduction_create(kiln_kernel *first_pass, kiln_kernel **out);
kiln_status kiln_prefix_create(kiln_kernel *first_pass, kiln_kernel **out);

/* arrays.c. An array that an algorithm is given. */
typedef struct kiln_operand {
    const char *name;
    const void *start;
    int64_t count;
    size_t size, alignment; /* of an item */
    enum {
        KILN_READ,
        KILN_WRITTEN,
        KILN_REPLACED, /* it is read, and a written array may be the very same */
        KILN_RESULT,   /* it is written, and may be NULL or the host's own memory */
    } use;
} kiln_operand;

/* Refuses arrays that are short, misaligned, out of the device's reach, or written where another
 * is. It also checks the queue. `caller` starts each message. */
kiln_status kiln_arrays_check(const char *caller, kiln_queue *queue, const kiln_operand *arrays,
                              size_t count);

static inline bool kiln_integer_fits(int64_t number, kiln_kind kind, size_t size) {
    if (kind == KILN_KIND_UNSIGNED) return number >= 0 && (size >= 8 || !(number >> 8 * size));
    return size >= 8 || number >> (8 * size - 1) == number >> 63;
}

/* prefix.c. The host's half of kernels/glue/kiln_scan.h. */
typedef struct kiln_prefix {
    const kiln_kernel *first_pass, *second_pass;
    int64_t start, count;
    const kiln_access *accesses; /* of the first pass */
    int64_t thread_items;        /* in a tile */
    size_t total_size;           /* of what one block tells later ones */
    void *result;                /* may be NULL */
    size_t result_size;
    bool may_raise;
    /* What the two passes do on the CPU. */
    enum {
        KILN_SCANS,
        KILN_SUMS,    /* the last block has no first pass */
        KILN_SELECTS, /* the second pass has blocks of one thread */
        KILN_WALKS,   /* both of those, and so has the first */
    } method;
} kiln_prefix;

/* The host's copy of __KILN_PREFIX_PLAN. */
typedef struct kiln_prefix_plan {
    int64_t start, count, share;
    void *scratch, *result;
    int64_t stage;
} kiln_prefix_plan;

/* Whether the context's algorithms work as on a GPU. For tests, this define in a context's options
 * makes them do so on the CPU. */
#define KILN_IN_TILES "__KILN_IN_TILES"
bool kiln_uses_tiles(const kiln_context *context);
/* The first pass's range. */
kiln_range kiln_prefix_range(const kiln_prefix *job);
/* `arguments` has all but the hidden ones, and the arrays are checked. */
kiln_status kiln_prefix_run(kiln_queue *queue, const kiln_prefix *job, kiln_arguments *arguments);
