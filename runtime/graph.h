/* A graph is a list of checked commands. Where the back end has graphs of its own, each run of
 * commands that those can hold becomes one. */
#pragma once

#include "base/bytes.h"
#include "runtime/command.h"
#include "runtime/holding.h"
#include "runtime/launch.h"

#include <pthread.h>

/* A launch of the user's. A route makes several steps of it, of which the first has its arguments;
 * an empty range makes none. */
typedef struct kiln_recorded_launch {
    const kiln_kernel *kernel;
    size_t first_step, step_count;
} kiln_recorded_launch;

typedef struct kiln_graph_part {
    size_t first_step, step_count;
    void *native; /* NULL if the steps are queued one by one */
} kiln_graph_part;

typedef struct kiln_graph_use {
    kiln_block *block;
    uint64_t born;
    bool writes;
} kiln_graph_use;

struct kiln_graph {
    kiln_retired retired;
    kiln_context *context;
    kiln_holding natives;
    bool is_out_of_order;
    unsigned open_launches; /* while recording: a route may launch in turn */

    /* Guards the rest once it is recorded, and comes before a scheduler's lock. */
    pthread_mutex_t lock;
    kiln_bytes steps; /* kiln_command; a launch owns its arguments and its accesses */
    kiln_bytes launches, parts, uses;
    kiln_bytes modules, freed_blocks; /* pointers to what it keeps alive */
    kiln_sight sight;
    kiln_mark last_replay;
};

#define KILN_ITEMS(type, list) ((type *)(list).data)
#define KILN_COUNT(type, list) ((list).size / sizeof(type))

/* graph_record.c. For a queue that was seen to be recording; it may have stopped since. */
kiln_status kiln_record_command(kiln_queue *queue, const kiln_command *command);
kiln_status kiln_record_launch(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_arguments *arguments);
kiln_status kiln_record_free(kiln_queue *queue, void *pointer);
/* Fails, and names `what`, if the queue is recording. */
kiln_status kiln_refuse_if_recording(const kiln_queue *queue, const char *what);

/* graph.c. Fails if a block that it uses has gone since. */
kiln_status kiln_graph_check_blocks(const kiln_graph *graph);
void kiln_graph_drop_steps(kiln_graph *graph, size_t first);

/* graph_parts.c. A kiln_use_visitor that adds to a list of kiln_graph_use. */
void kiln_graph_add_use(void *uses, kiln_block *block, bool writes);
/* Makes the list anew from the steps. */
kiln_status kiln_graph_find_uses(kiln_graph *graph);
/* Ends the recording, and makes the parts. */
kiln_status kiln_graph_prepare(kiln_graph *graph);
/* Tells the back end of a step's new arguments. */
void kiln_graph_update(kiln_graph *graph, size_t step);
/* The back end's half of a replay. */
kiln_status kiln_graph_perform(kiln_graph *graph, kiln_lane *lane);
