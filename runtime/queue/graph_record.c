/* What a queue does with its work between kiln_graph_begin and kiln_graph_end. */
#include "base/error.h"
#include "runtime/queue/graph.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

kiln_status kiln_refuse_if_recording(const kiln_queue *queue, const char *what) {
    if (!queue->recording) return KILN_OK;
    return kiln_fail(KILN_ERROR_ARGUMENT, "\"%s\" is recording a graph, which cannot hold %s",
                     queue->name, what);
}

static kiln_status outcome_of(kiln_bytes *list) {
    bool has_failed = list->failed;
    list->failed = false;
    return has_failed ? kiln_out_of_memory() : KILN_OK;
}

/* Adds an item, and leaves the list as it was if memory has run out. */
static kiln_status append(kiln_bytes *list, const void *item, size_t size) {
    kiln_bytes_add(list, item, size);
    return outcome_of(list);
}

/* It is enough to keep the general build's module, which owns those of its variants. */
static kiln_status keep_module(kiln_graph *graph, const kiln_kernel *kernel) {
    kiln_module *module = kiln_variant_general(kernel)->module;
    for (size_t i = KILN_COUNT(void *, graph->modules); i--;)
        if (KILN_ITEMS(kiln_module *, graph->modules)[i] == module) return KILN_OK;
    kiln_status status = append(&graph->modules, (const void *)&module, sizeof(void *));
    if (!status) kiln_retired_hold(graph->context->memory, &module->retired);
    return status;
}

kiln_status kiln_graph_keep_rasters(kiln_graph *graph, const kiln_command *command) {
    kiln_bytes *kept = &graph->rasters;
    if (command->type == KILN_COMMAND_LAUNCH)
        kiln_views_find(graph->context, command->kernel->signature, &command->dispatch, kept);
    else if (command->array)
        kiln_raster_keep(&command->array->raster, kept);
    return outcome_of(kept);
}

/* Copies the arguments and the accesses into one buffer, which the step owns. */
static kiln_status own_arguments(kiln_dispatch *dispatch) {
    const kiln_access *accesses = dispatch->range.accesses;
    size_t count = 0, offset = roundup(dispatch->argument_bytes + 1, _Alignof(kiln_access));
    while (accesses && accesses[count++].pointer) continue;
    char *copy;
    if (posix_memalign((void **)&copy, KILN_MAX_ARGUMENT_ALIGNMENT,
                       offset + count * sizeof *accesses))
        return kiln_out_of_memory();
    dispatch->arguments = memcpy(copy, dispatch->arguments, dispatch->argument_bytes);
    if (accesses)
        dispatch->range.accesses = memcpy(copy + offset, accesses, count * sizeof *accesses);
    return KILN_OK;
}

static const char *objection_to(const kiln_command *step) {
    if (step->type == KILN_COMMAND_FOLLOW || step->type == KILN_COMMAND_MARK) return "an event";
    if (step->type == KILN_COMMAND_TRANSFER && step->finish)
        return "a copy or fill of memory that is not allocated or registered with Kiln";
    return NULL;
}

static kiln_status add_step(kiln_queue *queue, const kiln_command *command) {
    kiln_graph *graph = queue->recording;
    if (objection_to(command)) return kiln_refuse_if_recording(queue, objection_to(command));
    kiln_graph_step step = {.command = *command};
    bool is_launch = command->type == KILN_COMMAND_LAUNCH;
    kiln_status status = is_launch ? keep_module(graph, command->kernel) : KILN_OK;
    if (!status) status = kiln_graph_keep_rasters(graph, command);
    if (!status && is_launch) status = own_arguments(&step.command.dispatch);
    if (status) return status;
    status = kiln_step_find_uses(graph->context, &step);
    if (!status) status = append(&graph->steps, &step, sizeof step);
    if (status && is_launch) free((void *)step.command.dispatch.arguments);
    if (status) kiln_bytes_free(&step.uses);
    return status;
}

kiln_status kiln_record_command(kiln_queue *queue, const kiln_command *command) {
    kiln_lock_take(&queue->recording_lock);
    kiln_status status = (queue->recording ? add_step : kiln_command_run)(queue, command);
    kiln_lock_release(&queue->recording_lock);
    return status;
}

bool kiln_record_launch_begin(kiln_queue *queue) {
    kiln_lock_take(&queue->recording_lock);
    kiln_graph *graph = queue->recording;
    if (graph)
        graph->open_launch = KILN_COUNT(kiln_graph_step, graph->steps);
    else
        kiln_lock_release(&queue->recording_lock);
    return graph;
}

kiln_status kiln_record_launch_end(kiln_queue *queue, const kiln_kernel *kernel,
                                   kiln_status status) {
    kiln_graph *graph = queue->recording;
    size_t first = graph->open_launch;
    kiln_recorded_launch launch = {kernel, first,
                                   KILN_COUNT(kiln_graph_step, graph->steps) - first};
    if (!status) status = keep_module(graph, kernel);
    if (!status) status = append(&graph->launches, &launch, sizeof launch);
    if (status) kiln_graph_drop_steps(graph, first);
    kiln_lock_release(&queue->recording_lock);
    return status;
}

/* Grow the list first, since handing the allocation over cannot be undone. */
static kiln_status take_over(kiln_graph *graph, void *pointer) {
    kiln_bytes *list = &graph->handed_over;
    kiln_status status = append(list, (const void *)&pointer, sizeof pointer);
    if (status) return status;
    kiln_allocation **last = &KILN_ITEMS(kiln_allocation *, *list)[KILN_COUNT(void *, *list) - 1];
    status = kiln_memory_hand_over(graph->context->memory, pointer, last);
    if (status) list->size -= sizeof pointer;
    return status;
}

kiln_status kiln_record_free(kiln_queue *queue, void *pointer) {
    kiln_lock_take(&queue->recording_lock);
    kiln_graph *graph = queue->recording;
    kiln_status status = graph ? take_over(graph, pointer) : kiln_free(queue, pointer);
    kiln_lock_release(&queue->recording_lock);
    return status;
}

kiln_status kiln_graph_begin(kiln_queue *queue) {
    if (!queue) return kiln_null(queue);
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    kiln_lock_take(&queue->recording_lock);
    status = kiln_refuse_if_recording(queue, "another graph");
    kiln_graph *graph = status ? NULL : malloc(sizeof *graph);
    if (graph) {
        *graph = (kiln_graph){.context = queue->context,
                              .is_out_of_order = queue->scheduler,
                              .changes = KILN_NO_HISTORY,
                              .lock = KILN_LOCK(KILN_LOCK_GRAPH)};
        kiln_context_retain(queue->context);
        queue->recording = graph;
    }
    kiln_lock_release(&queue->recording_lock);
    return status || graph ? status : kiln_out_of_memory();
}

static kiln_status refuse_idle(const char *caller, const kiln_queue *queue) {
    return kiln_fail(KILN_ERROR_ARGUMENT, "%s: \"%s\" is not recording; call kiln_graph_begin",
                     caller, queue->name);
}

kiln_status kiln_graph_last_launch(kiln_queue *queue, size_t *launch) {
    if (!queue) return kiln_null(queue);
    if (!launch) return kiln_null(launch);
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    kiln_lock_take(&queue->recording_lock);
    const kiln_graph *graph = queue->recording;
    size_t count = graph ? KILN_COUNT(kiln_recorded_launch, graph->launches) : 0;
    kiln_lock_release(&queue->recording_lock);
    if (!graph) return refuse_idle(__func__, queue);
    if (!count) return kiln_fail(KILN_ERROR_ARGUMENT, "%s: no launch is recorded yet", __func__);
    *launch = count - 1;
    return KILN_OK;
}

kiln_status kiln_graph_end(kiln_queue *queue, kiln_graph **out) {
    if (!queue) return kiln_null(queue);
    if (!out) return kiln_null(out);
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    kiln_lock_take(&queue->recording_lock);
    kiln_graph *graph = atomic_exchange(&queue->recording, NULL);
    kiln_lock_release(&queue->recording_lock);
    if (!graph) return refuse_idle(__func__, queue);
    status = kiln_graph_prepare(graph);
    if (status)
        kiln_graph_release(graph);
    else
        *out = graph;
    return status;
}
