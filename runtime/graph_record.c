/* What a queue does with its work between kiln_graph_begin and kiln_graph_end. */
#include "base/error.h"
#include "runtime/context.h"
#include "runtime/graph.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

kiln_status kiln_refuse_if_recording(const kiln_queue *queue, const char *what) {
    if (!queue->recording) return KILN_OK;
    return kiln_fail(KILN_ERROR_ARGUMENT, "\"%s\" is recording a graph, which cannot hold %s",
                     queue->name, what);
}

/* Adds an item, and leaves the list as it was if memory has run out. */
static kiln_status append(kiln_bytes *list, const void *item, size_t size) {
    kiln_bytes_add(list, item, size);
    bool has_failed = list->failed;
    list->failed = false;
    return has_failed ? kiln_out_of_memory() : KILN_OK;
}

static kiln_status keep_module(kiln_graph *graph, kiln_module *module) {
    for (size_t i = KILN_COUNT(kiln_module *, graph->modules); i--;)
        if (KILN_ITEMS(kiln_module *, graph->modules)[i] == module) return KILN_OK;
    kiln_status status = append(&graph->modules, (const void *)&module, sizeof(kiln_module *));
    pthread_mutex_lock(&graph->context->lock);
    module->retired.holds += !status;
    pthread_mutex_unlock(&graph->context->lock);
    return status;
}

/* One allocation, for the arguments and then the accesses. */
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
    if (step->type == KILN_COMMAND_REPLAY) return "another graph";
    if (step->type == KILN_COMMAND_TRANSFER && step->finish)
        return "a copy or fill of memory that is not allocated or registered with Kiln";
    return NULL;
}

static kiln_status add_step(kiln_queue *queue, kiln_command step) {
    kiln_graph *graph = queue->recording;
    if (objection_to(&step)) return kiln_refuse_if_recording(queue, objection_to(&step));
    kiln_command_uses(graph->context, &step, kiln_graph_add_use, &graph->uses);
    if (step.type != KILN_COMMAND_LAUNCH) return append(&graph->steps, &step, sizeof step);
    kiln_status status = keep_module(graph, step.kernel->module);
    if (!status) status = own_arguments(&step.dispatch);
    if (status) return status;
    status = append(&graph->steps, &step, sizeof step);
    if (status) free((void *)step.dispatch.arguments);
    return status;
}

kiln_status kiln_record_command(kiln_queue *queue, const kiln_command *command) {
    pthread_mutex_lock(&queue->recording_lock);
    kiln_status status = queue->recording ? add_step(queue, *command) : kiln_submit(queue, command);
    pthread_mutex_unlock(&queue->recording_lock);
    return status;
}

static kiln_status add_launch(kiln_queue *queue, const kiln_kernel *kernel, const kiln_range *range,
                              const kiln_arguments *arguments) {
    kiln_graph *graph = queue->recording;
    kiln_recorded_launch launch = {kernel, KILN_COUNT(kiln_command, graph->steps), 0};
    graph->open_launches++;
    kiln_status status = keep_module(graph, kernel->module);
    if (!status) status = kiln_launch_routed(queue, kernel, range, arguments);
    graph->open_launches--;
    launch.step_count = KILN_COUNT(kiln_command, graph->steps) - launch.first_step;
    if (!status) status = append(&graph->launches, &launch, sizeof launch);
    if (status) kiln_graph_drop_steps(graph, launch.first_step);
    return status;
}

kiln_status kiln_record_launch(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_arguments *arguments) {
    pthread_mutex_lock(&queue->recording_lock);
    const kiln_graph *graph = queue->recording;
    kiln_status status = graph && !graph->open_launches
                             ? add_launch(queue, kernel, range, arguments)
                             : kiln_launch_routed(queue, kernel, range, arguments);
    pthread_mutex_unlock(&queue->recording_lock);
    return status;
}

kiln_status kiln_record_free(kiln_queue *queue, void *pointer) {
    pthread_mutex_lock(&queue->recording_lock);
    kiln_graph *graph = queue->recording;
    kiln_block *block;
    kiln_status status =
        graph ? kiln_block_to_free(queue->context, pointer, &block) : kiln_free(queue, pointer);
    if (graph && !status) {
        status = append(&graph->freed_blocks, (const void *)&block, sizeof(kiln_block *));
        block->is_graphs = !status;
        pthread_mutex_unlock(&queue->context->lock);
    }
    pthread_mutex_unlock(&queue->recording_lock);
    return status;
}

kiln_status kiln_graph_begin(kiln_queue *queue) {
    if (!queue) return kiln_null(queue);
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    pthread_mutex_lock(&queue->recording_lock);
    status = kiln_refuse_if_recording(queue, "another graph");
    kiln_graph *graph = status ? NULL : malloc(sizeof *graph);
    if (graph) {
        *graph = (kiln_graph){.context = queue->context,
                              .is_out_of_order = queue->scheduler,
                              .lock = PTHREAD_MUTEX_INITIALIZER};
        kiln_context_retain(queue->context);
        queue->recording = graph;
    }
    pthread_mutex_unlock(&queue->recording_lock);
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
    pthread_mutex_lock(&queue->recording_lock);
    const kiln_graph *graph = queue->recording;
    size_t count = graph ? KILN_COUNT(kiln_recorded_launch, graph->launches) : 0;
    pthread_mutex_unlock(&queue->recording_lock);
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
    pthread_mutex_lock(&queue->recording_lock);
    kiln_graph *graph = atomic_exchange(&queue->recording, NULL);
    pthread_mutex_unlock(&queue->recording_lock);
    if (!graph) return refuse_idle(__func__, queue);
    status = kiln_graph_prepare(graph);
    if (status)
        kiln_graph_release(graph);
    else
        *out = graph;
    return status;
}
