/* Decides where a launch runs: at once on the calling thread, on the device's threads, or on both
 * together. */
#include "runtime/cpu/launch.h"

#include "base/clock.h"
#include "base/error.h"

#include <string.h>
#include <sys/param.h>

/* The least work that a thread takes at once. */
static const double CLAIM_SECONDS = 3e-6;

enum {
    /* A kernel with no loop and this few threads counts as small without being timed. */
    SURELY_SMALL_THREADS = 256,
    UNMEASURED_SMALL_THREADS = 4096,
    TRIAL_FRACTION = 8,
};

static uint64_t all_units(const kiln_cpu_run *run) {
    return run->units[0] * run->units[1] * run->units[2];
}

static void cut_rows(kiln_cpu_run *run, unsigned unit_indices) {
    uint64_t skipped = (uint64_t)run->range.start[0] % unit_indices;
    run->units[0] = howmany(skipped + (uint64_t)run->range.extent[0], unit_indices);
    run->threads_per_unit = unit_indices;
}

void kiln_cpu_count_units(kiln_cpu_run *run) {
    const kiln_range *range = &run->range;
    if (!(run->function->kernel->flags & KILN_CPU_INDEXED)) {
        for (int axis = 0; axis < 3; axis++) run->units[axis] = (uint64_t)range->grid[axis];
        run->threads_per_unit = (unsigned)(range->block[0] * range->block[1] * range->block[2]);
        return;
    }
    for (int axis = 1; axis < 3; axis++) run->units[axis] = (uint64_t)range->extent[axis];
    cut_rows(run, KILN_UNIT_INDICES);
}

/* A few indices may each have much work, as in a loop over patches. Ways with narrow gangs can
 * divide those among more threads. */
static void refine_units(kiln_cpu_run *run) {
    uint64_t wanted = (uint64_t)KILN_UNITS_FOR_A_THREAD * kiln_cpu_threads_count();
    if (!(run->function->kernel->flags & KILN_CPU_INDEXED) || all_units(run) >= wanted) return;
    const kiln_cpu_gangs *gangs = kiln_cpu_choose_way(run);
    while (kiln_cpu_keeps_order(gangs) && run->threads_per_unit > gangs->columns &&
           all_units(run) < wanted)
        cut_rows(run, run->threads_per_unit / 2);
}

static double threads_in(const kiln_cpu_run *run, uint64_t units) {
    return (double)units * run->threads_per_unit;
}

static void run_as_job(kiln_job *job, uint64_t first, uint64_t count) {
    kiln_cpu_run *run = (kiln_cpu_run *)job;
    double start = first == job->first ? kiln_seconds() : 0;
    kiln_cpu_execute(run, first, count);
    if (first == job->first)
        kiln_pace_note_part(&run->function->pace,
                            (kiln_seconds() - start) / threads_in(run, count));
}

/* A task is a run, and then its arguments. */
enum { ARGUMENTS_OFFSET = roundup(sizeof(kiln_cpu_run), KILN_CPU_ARGUMENT_ALIGNMENT) };

/* Fills in `task`, unless that is NULL, to run the units [first, end). */
static kiln_task *fill_task(kiln_task *task, const kiln_cpu_run *run, size_t argument_bytes,
                            uint64_t first, uint64_t end, double unit_seconds) {
    kiln_cpu_run *copy = (kiln_cpu_run *)task;
    if (!copy) return NULL;
    const kiln_task blank = *task;
    *copy = *run;
    copy->task.size = blank.size;
    copy->arguments = memcpy((char *)copy + ARGUMENTS_OFFSET, run->arguments, argument_bytes);

    /* The estimate may be stale, so keep the claims small enough for every thread to get a part. */
    uint64_t part = (end - first) / kiln_cpu_threads_count(), least = 1, least_share = 0;
    if (unit_seconds > 0) {
        least = (uint64_t)(CLAIM_SECONDS / unit_seconds);
        least_share = (uint64_t)(KILN_HANDOVER_SECONDS / unit_seconds) + 1;
        if (run->function->kernel->flags & KILN_CPU_BOUNDED) part = MAX(part, least_share);
    }
    if (run->gangs && run->gangs->code.fuses_blocks) {
        uint64_t fused = KILN_MAX_FUSED_GANGS * run->gangs->code.width / run->threads_per_unit;
        if (least < fused) least = fused;
    }
    if (least > part) least = part;
    /* Blocks that wait for each other stay on the thread that starts them. */
    if (run->range.is_cooperative) least = howmany(end - first, kiln_cpu_threads_count());
    copy->task.job = (kiln_job){.run = run_as_job,
                                .first = first,
                                .end = end,
                                .least_claim = least ? least : 1,
                                .least_share = least_share,
                                .shares = blank.job.shares,
                                .in_order = run->function->kernel->flags & KILN_CPU_MAY_WAIT};
    return &copy->task;
}

/* Runs a small launch on the calling thread, and returns the number of units that it ran. A kernel
 * with loops may cost much more with new arguments, so it times a first part before it runs the
 * rest. */
static uint64_t run_here(kiln_cpu_run *run, uint64_t units) {
    kiln_pace *pace = &run->function->pace;
    bool is_bounded = run->function->kernel->flags & KILN_CPU_BOUNDED;
    bool is_timed = !(is_bounded && threads_in(run, units) <= SURELY_SMALL_THREADS) &&
                    kiln_pace_wants_time(pace);
    uint64_t trial = is_bounded ? units : howmany(units, TRIAL_FRACTION);
    double start = is_timed || trial < units ? kiln_seconds() : 0;
    kiln_cpu_execute(run, 0, trial);
    if (trial < units) {
        double seconds = kiln_seconds() - start;
        if (seconds > KILN_WAKING_SECONDS) {
            kiln_pace_note_part(pace, seconds / threads_in(run, trial));
            return trial;
        }
        kiln_cpu_execute(run, trial, units - trial);
    }
    if (is_timed) kiln_pace_note_alone(pace, (kiln_seconds() - start) / threads_in(run, units));
    return units;
}

static kiln_placement place(const kiln_cpu_run *run, uint64_t units, bool is_measured) {
    uint64_t flags = run->function->kernel->flags;
    double threads = threads_in(run, units);
    if (flags & KILN_CPU_MAY_WAIT) return KILN_QUEUED;
    if (flags & KILN_CPU_BOUNDED &&
        threads <= (is_measured ? SURELY_SMALL_THREADS : UNMEASURED_SMALL_THREADS))
        return KILN_ALONE;
    return kiln_pace_place(&run->function->pace, threads, MIN(units, kiln_cpu_threads_count()));
}

/* Both are called in the stream, and leave it. */
static kiln_status run_alone(kiln_cpu_run *run, size_t argument_bytes, uint64_t units) {
    uint64_t done = run_here(run, units);
    kiln_task *others = NULL;
    if (done < units && !kiln_cpu_threads_open())
        others = fill_task(kiln_task_create(ARGUMENTS_OFFSET + argument_bytes), run, argument_bytes,
                           done, units, 0);
    if (done < units && !others) kiln_cpu_execute(run, done, units - done);
    return kiln_cpu_stream_leave(run->task.stream, others);
}

static kiln_status run_shared(kiln_cpu_run *run, size_t argument_bytes, uint64_t units,
                              double unit_seconds) {
    kiln_task *task = kiln_cpu_threads_open()
                          ? NULL
                          : kiln_task_reuse(run->task.stream, ARGUMENTS_OFFSET + argument_bytes);
    if (!task) return run_alone(run, argument_bytes, units);
    fill_task(task, run, argument_bytes, 0, units, unit_seconds);
    task->is_short = true;
    kiln_cpu_choose_way((kiln_cpu_run *)task);
    double seconds =
        kiln_cpu_stream_leave_sharing(run->task.stream, task, 4 * KILN_OWN_SHARE_SECONDS);
    kiln_pace_note_shared(&run->function->pace, seconds / threads_in(run, units));
    return KILN_OK;
}

kiln_status kiln_cpu_launch_kernel(void *stream, const kiln_dispatch *dispatch) {
    kiln_cpu_run run = {.task.stream = stream,
                        .function = dispatch->function,
                        .name = dispatch->name,
                        .arguments = dispatch->arguments,
                        .range = dispatch->range};
    if (!kiln_cpu_refusal(run.function, &run.range)) run.gangs = &run.function->gangs;
    run.trial.ways = run.function->ways;
    kiln_cpu_count_units(&run);
    if (run.gangs && run.trial.ways) refine_units(&run);
    uint64_t units = all_units(&run);
    double unit_seconds = threads_in(&run, 1) * KILN_PEEK(run.function->pace.estimate);

    kiln_placement where = place(&run, units, unit_seconds > 0);
    if (where == KILN_ROUSING) kiln_cpu_threads_rouse();
    bool is_alone = where == KILN_ALONE || where == KILN_ROUSING;
    if (where != KILN_QUEUED && kiln_cpu_stream_enter(stream))
        return is_alone ? run_alone(&run, dispatch->argument_bytes, units)
                        : run_shared(&run, dispatch->argument_bytes, units, unit_seconds);
    kiln_task *task = kiln_task_create(ARGUMENTS_OFFSET + dispatch->argument_bytes);
    if (!task) return kiln_out_of_memory();
    fill_task(task, &run, dispatch->argument_bytes, 0, units, unit_seconds);
    task->is_short = is_alone;
    return kiln_cpu_stream_submit(stream, task, false);
}
