/* Decides when a kernel gets variants for what its launches have shown, and which block an index
 * kernel runs in. */
#include "runtime/variant/internal.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum {
    GUESSED_TRIPS = 16,  /* of a kernel's loops */
    UNROLLED_COPIES = 8, /* of a loop's body that the code may have */
    INSTRUCTIONS_A_BYTE = 4,
    OVERRATING = 16, /* the back end takes each loop of unknown length to be long */
    /* A kernel with loops may run long on few threads. From this many, its launches count. */
    LEAST_LOOPING_THREADS = 2048,
    LEAST_TIMED_BITS = 15, /* a shorter range is not worth timing */
    GRAPH_HASTE = 3,
};

/* A shorter launch costs its overhead, whatever its code is. */
static const double SHORT_SECONDS = 3e-6;
/* The most that a guess from a launch's arguments may count for. */
static const double MOST_GUESSED_SECONDS = 200e-6;
/* One launch of this length pays for its own compile. */
static const double LONG_SECONDS = 0.1;

static const char *find_obstacle(const kiln_kernel *kernel) {
    const kiln_jit_request *request = &kernel->module->recipe.request;
    if (kernel->context->auto_variants == KILN_AUTO_OFF) return "KILN_AUTO_VARIANTS is 0";
    if (!kernel->function.pace || !kernel->signature->outline.length)
        return "it has none on this device";
    if (kernel->is_algorithm && !request->no_contraction)
        return "it must give the same bits at every launch";
    return kiln_variant_lacks_variables(kernel);
}

void kiln_automatic_prepare(const kiln_kernel *kernel, kiln_variant_table *table) {
    const kiln_jit_outline *outline = &kernel->signature->outline;
    table->obstacle = find_obstacle(kernel);
    if (!kernel->function.pace) return;
    table->seconds_per_thread =
        outline->length * (outline->has_loop ? GUESSED_TRIPS : 1.0) / kernel->function.pace;
}

typedef struct plan {
    kiln_lesson lesson;
    kiln_values steady;
    double threads;
    bool is_short;
} plan;

/* A loop over the grid is short, however large its bound is. */
static double seconds_by_bounds(const kiln_kernel *kernel, const void *arguments, double seconds) {
    const kiln_jit_outline *outline = &kernel->signature->outline;
    uint64_t largest = 0;
    for (unsigned k = 0; !outline->reads_grid && k < outline->integers.count; k++)
        if (outline->loop_bounds >> k & 1)
            largest =
                MAX(largest, kiln_value_read(kernel, arguments, outline->integers.of[k]).bits);
    return seconds * (double)largest / (UNROLLED_COPIES * GUESSED_TRIPS);
}

/* On a CPU, a few threads may each loop over a large part of an array, or many times over a small
 * one. Nobody uses a GPU so. */
static double seconds_on_cpu(const kiln_kernel *kernel, const void *arguments, double threads) {
    double by_arrays = INSTRUCTIONS_A_BYTE * (double)kiln_largest_allocation(kernel, arguments);
    return MAX(by_arrays, threads * kernel->function.work / OVERRATING) / kernel->function.pace;
}

static double guess_seconds(const kiln_kernel *kernel, const void *arguments, double threads) {
    double seconds = threads * kernel->variants->seconds_per_thread;
    if (seconds >= MOST_GUESSED_SECONDS || !kernel->signature->outline.has_loop || threads < 2 ||
        kernel->variants->obstacle)
        return seconds;
    double longer = kernel->context->device->info.is_gpu
                        ? seconds_by_bounds(kernel, arguments, seconds)
                        : seconds_on_cpu(kernel, arguments, threads);
    return MAX(seconds, MIN(longer, MOST_GUESSED_SECONDS));
}

/* Returns the reason to run the kernel as it is, or NULL. */
static const char *make_plan(const void *arguments, kiln_history *history, unsigned options,
                             kiln_choice *choice, plan *out) {
    const kiln_kernel *kernel = choice->kernel;
    const kiln_variant_table *table = kernel->variants;
    bool is_at_once = kernel->context->auto_variants == KILN_AUTO_AT_ONCE;
    bool will_repeat = options & KILN_WILL_REPEAT;
    double threads = out->threads = kiln_range_threads(kernel, &choice->range);
    double seconds = guess_seconds(kernel, arguments, threads);
    out->is_short = seconds < SHORT_SECONDS && !is_at_once;
    if (table->obstacle) return table->obstacle;
    if (out->is_short && (threads < LEAST_LOOPING_THREADS || !kernel->signature->outline.has_loop ||
                          will_repeat || !history))
        return "its launches are too short to gain from one";
    out->steady.count = 0;
    if (!history) return kernel->signature->is_index ? NULL : "it is being tuned";

    /* An argument that is changed in a graph is likely to change again. */
    bool is_recorded = will_repeat && !(options & KILN_SKIP_CONSTANTS);
    unsigned haste =
        is_at_once || is_recorded ? GRAPH_HASTE : will_repeat || seconds > LONG_SECONDS;
    out->lesson = (kiln_lesson){history, kernel, MAX(seconds, SHORT_SECONDS), haste};
    const char *objection = kiln_learn_values(&out->lesson, arguments, choice, &out->steady);
    choice->awaits_variant = objection && !out->is_short;
    return objection;
}

/* Chooses by their times among `shapes` blocks and, with the first of them, between prefetching and
 * not. That changes no bit of a result, since each index is still run by the same instructions of
 * the same binary. Entrant number `shapes` is the one that does not prefetch. */
static unsigned choose_entrant(const plan *next, unsigned count, bool will_repeat,
                               kiln_choice *choice) {
    if (count < 2 || next->is_short || next->threads < 1 << LEAST_TIMED_BITS) return 0;
    int size_class = MIN((ilogb(next->threads) - LEAST_TIMED_BITS) / 3, KILN_SIZE_CLASSES - 1);
    kiln_contest *contest = &choice->build->variants->contests[!choice->range.block[0]][size_class];
    if (will_repeat) return contest->best % count;
    bool is_timed;
    unsigned entrant = kiln_contest_next(contest, count, &is_timed) % count;
    if (is_timed) choice->timing = (kiln_timing){contest, entrant, next->threads};
    return entrant;
}

/* The user's function, or a tuning, may fix the block. The function also sets `*indices`. */
static kiln_status ask_user(const void *arguments, bool has_plan, kiln_choice *choice,
                            int *indices) {
    const kiln_kernel *kernel = choice->kernel;
    kiln_range *range = &choice->range;
    kiln_geometry own = {{range->block[0], range->block[1], range->block[2]}, has_plan};
    if (has_plan && !kernel->signature->can_raise &&
        kiln_fit_pointers(kernel, range, arguments, &(kiln_fit){0}))
        own.indices_per_thread = kiln_geometry_indices(kernel, range->extent);
    if (!range->block[0])
        kiln_geometry_block(kernel, range->extent, own.indices_per_thread, 0, own.block);
    kiln_geometry asked = own;
    kiln_status status = kiln_geometry_settle(kernel, range->extent, &asked);
    if (range->block[0] || memcmp(asked.block, own.block, sizeof own.block) != 0)
        memcpy(range->block, asked.block, sizeof range->block);
    if (asked.indices_per_thread != own.indices_per_thread) *indices = asked.indices_per_thread;
    return status;
}

kiln_status kiln_choose_automatic(const void *arguments, kiln_history *history, unsigned options,
                                  kiln_choice *choice) {
    const kiln_kernel *kernel = choice->kernel;
    bool has_geometry = kernel->function.blocking.resident_threads;
    plan next;
    choice->why_general = make_plan(arguments, history, options, choice, &next);
    int indices = -1;
    if (has_geometry && (kernel->context->geometry || choice->range.block[0])) {
        kiln_status status = ask_user(arguments, !choice->why_general, choice, &indices);
        if (status) return status;
        if (!indices) choice->why_general = "the geometry function asks for none";
    }
    bool has_plan = !choice->why_general;
    if (has_plan && history) kiln_choose_values(&next.lesson, arguments, &next.steady, choice);
    /* A variant with read-only pointers cannot start early, which a short launch gains more from.
     */
    bool prefetches = false;
    if (indices > 0 ? !kernel->variants->obstacle : has_plan && !(next.is_short && has_geometry))
        kiln_choose_fit(arguments, MAX(indices, 0), choice, &prefetches);
    if (choice->build != kernel) choice->why_general = NULL;

    kiln_range *range = &choice->range;
    bool is_block_free = has_geometry && !range->block[0];
    bool may_time = history && !choice->awaits_variant;
    unsigned shapes = is_block_free ? kiln_geometry_shapes(range->extent) : 1;
    unsigned entrant = choose_entrant(&next, may_time ? shapes + prefetches : 1,
                                      options & KILN_WILL_REPEAT, choice);
    if (is_block_free)
        kiln_geometry_block(choice->build, range->extent, choice->run.count, entrant % shapes,
                            range->block);
    if (prefetches && entrant < shapes) kiln_choose_ahead(arguments, choice);
    return KILN_OK;
}
