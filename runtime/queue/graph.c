/* Replaying, changing and releasing a graph. */
#include "runtime/queue/graph.h"

#include "base/error.h"

#include <stdlib.h>
#include <string.h>

kiln_status kiln_graph_replay(kiln_queue *queue, kiln_graph *graph) {
    if (!queue) return kiln_null(queue);
    if (!graph) return kiln_null(graph);
    if (graph->context != queue->context)
        return kiln_fail(KILN_ERROR_ARGUMENT, "the graph and \"%s\" belong to two contexts",
                         queue->name);
    kiln_status status = kiln_context_check(queue->context);
    if (!status) status = kiln_refuse_if_recording(queue, "another graph");
    if (status) return status;
    kiln_lock_take(&graph->lock);
    status = kiln_graph_gather_uses(graph);
    if (!status)
        status =
            kiln_command_run(queue, &(kiln_command){.type = KILN_COMMAND_REPLAY, .graph = graph});
    kiln_lock_release(&graph->lock);
    return status;
}

/* Chooses the code again for a step whose arguments have changed. Its range and its tuning stay as
 * they were recorded. */
static kiln_status choose_again(kiln_graph *graph, kiln_graph_step *step, size_t parameter) {
    const kiln_jit_kernel *signature = step->command.kernel->signature;
    bool may_point =
        signature->params[parameter].kind == KILN_KIND_STRUCT || !signature->reach.is_known;
    const kiln_dispatch *before = &step->command.dispatch;
    kiln_choice choice = {.kernel = kiln_variant_without_constants(step->command.kernel),
                          .range = before->range};
    unsigned options = KILN_SKIP_TUNING | KILN_SKIP_CONSTANTS | KILN_WILL_REPEAT;
    kiln_status status =
        kiln_variant_choose(&before->range, before->arguments, &graph->changes, options, &choice);
    if (status) return status;
    kiln_graph_step changed = *step;
    kiln_command_for_launch(&choice, before->arguments, &changed.command);
    if (may_point || changed.command.kernel != step->command.kernel) {
        status = kiln_step_check_others(step, parameter);
        if (!status) status = kiln_step_find_uses(graph->context, &changed);
        if (status) return status;
        kiln_bytes_free(&step->uses);
        graph->are_uses_current = false;
    }
    *step = changed;
    return KILN_OK;
}

static kiln_status change_step(kiln_graph *graph, size_t index, size_t parameter,
                               const unsigned char *value) {
    kiln_graph_step *step = &KILN_ITEMS(kiln_graph_step, graph->steps)[index];
    const kiln_kernel *kernel = step->command.kernel;
    const kiln_param *param = &kernel->signature->params[parameter];
    unsigned char *argument =
        (unsigned char *)step->command.dispatch.arguments + kernel->offsets[parameter];
    if (!memcmp(argument, value, param->size)) return KILN_OK;
    unsigned char before[KILN_MAX_ARGUMENT_BYTES];
    memcpy(before, argument, param->size);
    memcpy(argument, value, param->size);
    kiln_status status = kiln_graph_keep_rasters(graph, &step->command);
    if (!status) status = choose_again(graph, step, parameter);
    if (status) {
        memcpy(argument, before, param->size);
        return status;
    }
    kiln_saved_error earlier = kiln_set_error_aside();
    kiln_graph_update(graph, index);
    kiln_put_error_back(earlier);
    return KILN_OK;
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
    kiln_lock_take(&graph->lock);
    /* A scan's launch clears its scratch first. */
    size_t step = which->first_step;
    while (KILN_ITEMS(kiln_graph_step, graph->steps)[step].command.type != KILN_COMMAND_LAUNCH)
        step++;
    status = change_step(graph, step, parameter, packed);
    kiln_lock_release(&graph->lock);
    return status;
}

void kiln_graph_drop_steps(kiln_graph *graph, size_t first) {
    kiln_graph_step *steps = KILN_ITEMS(kiln_graph_step, graph->steps);
    for (size_t i = first; i < KILN_COUNT(kiln_graph_step, graph->steps); i++) {
        const kiln_command *command = &steps[i].command;
        if (command->type == KILN_COMMAND_LAUNCH) free((void *)command->dispatch.arguments);
        kiln_bytes_free(&steps[i].uses);
    }
    graph->steps.size = first * sizeof *steps;
}

static void destroy(kiln_retired *object) {
    kiln_graph *graph = (kiln_graph *)object;
    kiln_holding_end(graph->context, &graph->natives);
    kiln_graph_drop_steps(graph, 0);
    kiln_bytes_free(&graph->steps);
    kiln_bytes_free(&graph->launches);
    kiln_bytes_free(&graph->parts);
    kiln_bytes_free(&graph->uses);
    kiln_history_free(&graph->changes);
    free(graph);
}

void kiln_graph_release(kiln_graph *graph) {
    if (!graph || graph->context->refusal == KILN_REFUSAL_FORK) return;
    kiln_context *context = graph->context;
    kiln_bytes modules = graph->modules, allocations = graph->handed_over, rasters = graph->rasters;
    graph->retired.destroy = destroy;
    kiln_retire(context->memory, &graph->retired);
    /* After a device reset, the allocations are already gone. */
    for (size_t i = 0; !context->refusal && i < KILN_COUNT(void *, allocations); i++)
        kiln_memory_free_handed_over(context->memory, KILN_ITEMS(void *, allocations)[i]);
    for (size_t i = 0; i < KILN_COUNT(void *, modules); i++)
        kiln_retired_let_go(context->memory, &KILN_ITEMS(kiln_module *, modules)[i]->retired);
    for (size_t i = 0; i < KILN_COUNT(void *, rasters); i++)
        kiln_raster_release(KILN_ITEMS(kiln_raster *, rasters)[i]);
    kiln_bytes_free(&rasters);
    kiln_bytes_free(&modules);
    kiln_bytes_free(&allocations);
    kiln_context_release(context);
}
