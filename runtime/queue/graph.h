/* A graph is a list of checked commands, called steps. If the back end has graphs of its own, each
 * run of consecutive steps that those can hold becomes one, called a part. */
#pragma once

#include "runtime/queue/internal.h"

typedef struct kiln_graph_step {
    kiln_command command; /* a launch owns its arguments and its accesses */
    kiln_bytes uses;      /* kiln_use, as they were when it was recorded or changed */
    kiln_sight sight;
    size_t part;
} kiln_graph_step;

/* One launch as the user sees it. A reduction has several steps, and the first has the user's
 * arguments. A launch over an empty range has none. */
typedef struct kiln_recorded_launch {
    const kiln_kernel *kernel;
    size_t first_step, step_count;
} kiln_recorded_launch;

typedef struct kiln_graph_part {
    size_t first_step, step_count;
    void *native; /* NULL if the steps are queued one by one */
} kiln_graph_part;

struct kiln_graph {
    kiln_retired retired;
    kiln_context *context;
    kiln_holding natives;
    bool is_out_of_order;
    size_t open_launch; /* while recording: the first step of the launch that is under way */

    /* Guards the rest once it is recorded. */
    kiln_lock lock;
    kiln_bytes steps, launches, parts;
    kiln_bytes modules, handed_over; /* pointers to the modules and allocations that it keeps */
    kiln_bytes rasters;              /* likewise; it has a reference to each */
    kiln_bytes uses;                 /* of all steps, each allocation once */
    kiln_sight sight;
    bool are_uses_current; /* else the next replay gathers them again */
    kiln_mark last_replay;
    kiln_history changes; /* of the launches whose arguments were set afterwards */
};

#define KILN_ITEMS(type, list) ((type *)(list).data)
#define KILN_COUNT(type, list) ((list).size / sizeof(type))

/* graph.c */
void kiln_graph_drop_steps(kiln_graph *graph, size_t first);

/* graph_record.c. Keeps the array or the views that the command names. */
kiln_status kiln_graph_keep_rasters(kiln_graph *graph, const kiln_command *command);

/* graph_uses.c. Fills in the step's uses and sight from its command. */
kiln_status kiln_step_find_uses(kiln_context *context, kiln_graph_step *step);
/* Fails if an allocation that a launch uses, other than through this parameter, has been freed. */
kiln_status kiln_step_check_others(const kiln_graph_step *step, size_t parameter);
/* Makes the graph's own list current, and checks it. */
kiln_status kiln_graph_gather_uses(kiln_graph *graph);

/* graph_parts.c. Makes the parts, at the end of the recording. */
kiln_status kiln_graph_prepare(kiln_graph *graph);
/* These need the graph's lock. The first tells the back end of a step's new arguments. The second
 * is the back end's half of a replay. */
void kiln_graph_update(kiln_graph *graph, size_t step);
kiln_status kiln_graph_perform(kiln_graph *graph, kiln_stream *stream);
