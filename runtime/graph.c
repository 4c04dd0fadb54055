/* Replaying, changing and releasing a graph. */
#include "runtime/graph.h"

#include "base/error.h"
#include "runtime/context.h"

#include <stdlib.h>
#include <string.h>

kiln_status kiln_graph_check_blocks(const kiln_graph *graph) {
    const kiln_graph_use *uses = KILN_ITEMS(kiln_graph_use, graph->uses);
    bool are_live = true;
    pthread_mutex_lock(&graph->context->lock);
    for (size_t i = 0; i < KILN_COUNT(kiln_graph_use, graph->uses); i++)
        are_live &= uses[i].block->is_live && uses[i].block->born == uses[i].born;
    pthread_mutex_unlock(&graph->context->lock);
    if (are_live) return KILN_OK;
    return kiln_fail(KILN_ERROR_ARGUMENT,
                     "the graph uses memory that was freed or unregistered since it was recorded");
}

kiln_status kiln_graph_replay(kiln_queue *queue, kiln_graph *graph) {
    if (!queue) return kiln_null(queue);
    if (!graph) return kiln_null(graph);
    if (graph->context != queue->context)
        return kiln_fail(KILN_ERROR_ARGUMENT, "the graph and \"%s\" belong to two contexts",
                         queue->name);
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    pthread_mutex_lock(&graph->lock);
    status = kiln_graph_check_blocks(graph);
    if (!status)
        status = kiln_submit(queue, &(kiln_command){.type = KILN_COMMAND_REPLAY, .graph = graph});
    pthread_mutex_unlock(&graph->lock);
    return status;
}

static kiln_status change_step(kiln_graph *graph, size_t index, size_t parameter,
                               const unsigned char *value) {
    kiln_command *step = &KILN_ITEMS(kiln_command, graph->steps)[index], changed;
    const kiln_kernel *kernel = step->kernel->general ? step->kernel->general : step->kernel;
    const kiln_param *param = &kernel->signature->params[parameter];
    unsigned char *arguments = (unsigned char *)step->dispatch.arguments;
    if (!memcmp(arguments + kernel->offsets[parameter], value, param->size)) return KILN_OK;
    bool may_point = param->kind == KILN_KIND_STRUCT || !kernel->signature->reach.is_known;
    kiln_status status = may_point ? kiln_graph_check_blocks(graph) : KILN_OK;
    if (!status) status = kiln_launch_prepare(kernel, &step->dispatch.range, arguments, &changed);
    if (status) return status;
    memcpy(arguments + kernel->offsets[parameter], value, param->size);
    *step = changed;
    kiln_saved_error earlier = kiln_set_error_aside();
    kiln_graph_update(graph, index);
    kiln_put_error_back(earlier);
    return may_point ? kiln_graph_find_uses(graph) : KILN_OK;
}

kiln_status kiln_graph_set_argument(kiln_graph *graph, size_t launch, size_t parameter,
                                    kiln_arg value) {
    if (!graph) return kiln_null(graph);
    kiln_status status = kiln_context_check(graph->context);
    if (status) return status;
    size_t count = KILN_COUNT(kiln_recorded_launch, graph->launches);
    if (launch >= count)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: there is no launch %zu; the graph has %zu",
                         __func__, launch, count);
    const kiln_recorded_launch *which = &KILN_ITEMS(kiln_recorded_launch, graph->launches)[launch];
    const kiln_kernel *kernel = which->kernel;
    const kiln_param *param = kiln_kernel_param(kernel, parameter);
    if (!param || param->kind == KILN_KIND_POINTER)
        return kiln_fail(KILN_ERROR_ARGUMENT, "%s: parameter %zu of kernel \"%s\", from 0, %s",
                         __func__, parameter, kernel->name,
                         param ? "is a pointer; record another graph" : "does not exist");
    unsigned char packed[KILN_MAX_ARGUMENT_BYTES];
    status = kiln_argument_pack(kernel, parameter, &value, packed);
    if (status || !which->step_count) return status;
    pthread_mutex_lock(&graph->lock);
    status = change_step(graph, which->first_step, parameter, packed);
    pthread_mutex_unlock(&graph->lock);
    return status;
}

void kiln_graph_drop_steps(kiln_graph *graph, size_t first) {
    const kiln_command *steps = KILN_ITEMS(kiln_command, graph->steps);
    for (size_t i = first; i < KILN_COUNT(kiln_command, graph->steps); i++)
        if (steps[i].type == KILN_COMMAND_LAUNCH) free((void *)steps[i].dispatch.arguments);
    graph->steps.size = first * sizeof *steps;
}

static void destroy(kiln_context *context, kiln_retired *object) {
    kiln_graph *graph = (kiln_graph *)object;
    kiln_holding_end(context, &graph->natives);
    kiln_graph_drop_steps(graph, 0);
    kiln_bytes_free(&graph->steps);
    kiln_bytes_free(&graph->launches);
    kiln_bytes_free(&graph->parts);
    kiln_bytes_free(&graph->uses);
    free(graph);
}

void kiln_graph_release(kiln_graph *graph) {
    if (!graph || graph->context->refusal == KILN_REFUSAL_FORK) return;
    kiln_context *context = graph->context;
    kiln_bytes modules = graph->modules, blocks = graph->freed_blocks;
    graph->retired.destroy = destroy;
    kiln_retire(context, &graph->retired);
    /* A reset has taken the blocks already. */
    for (size_t i = 0; !context->refusal && i < KILN_COUNT(kiln_block *, blocks); i++) {
        pthread_mutex_lock(&context->lock);
        kiln_deallocate(context, NULL, KILN_ITEMS(kiln_block *, blocks)[i]);
    }
    /* All at once, since one module may destroy another. */
    pthread_mutex_lock(&context->lock);
    for (size_t i = 0; i < KILN_COUNT(kiln_module *, modules); i++)
        kiln_retired_let_go(context, &KILN_ITEMS(kiln_module *, modules)[i]->retired);
    pthread_mutex_unlock(&context->lock);
    kiln_bytes_free(&modules);
    kiln_bytes_free(&blocks);
    kiln_context_release(context);
}
