/* From a graph's steps to the back end's graphs. */
#include "base/error.h"
#include "runtime/queue/graph.h"
#include "runtime/queue/planner.h"

#include <stdlib.h>

static bool fits_native_graph(const kiln_command *step) {
    if (step->type == KILN_COMMAND_LAUNCH)
        return !step->kernel->signature->can_raise && !step->dispatch.range.is_cooperative;
    return step->type == KILN_COMMAND_TRANSFER && !step->transfer.is_pinned;
}

/* Sets a node's dependencies from the planner. `on_track` maps each track's commands to their
 * nodes, and has room for all the steps on every track. */
static void link_out_of_order(kiln_planner *planner, const kiln_command *step, size_t index,
                              size_t (*on_track)[KILN_TRACKS], kiln_graph_node *node) {
    kiln_place place = kiln_planner_place(planner, step);
    for (unsigned t = 0; t < KILN_TRACKS; t++) {
        uint64_t number = t == place.track ? place.number - 1 : place.waits.on[t];
        if (number) node->after[node->after_count++] = on_track[number - 1][t];
    }
    on_track[place.number - 1][place.track] = index;
    kiln_planner_commit(planner, step, &place);
}

static kiln_status make_native(const kiln_graph *graph, const kiln_graph_part *part, void **out) {
    kiln_graph_step *steps = KILN_ITEMS(kiln_graph_step, graph->steps) + part->first_step;
    kiln_context *context = graph->context;
    kiln_planner planner = {.context = context};
    kiln_graph_node *nodes = calloc(part->step_count, sizeof *nodes);
    size_t(*on_track)[KILN_TRACKS] = calloc(part->step_count, sizeof *on_track);
    for (size_t i = 0; nodes && on_track && i < part->step_count; i++) {
        if (steps[i].command.type == KILN_COMMAND_LAUNCH)
            nodes[i].dispatch = &steps[i].command.dispatch;
        else
            nodes[i].transfer = &steps[i].command.transfer;
        if (graph->is_out_of_order)
            link_out_of_order(&planner, &steps[i].command, i, on_track, &nodes[i]);
        else if (i)
            nodes[i].after[nodes[i].after_count++] = i - 1;
    }
    kiln_status status =
        nodes && on_track
            ? context->backend->graphs->create(context->native, nodes, part->step_count, out)
            : kiln_out_of_memory();
    kiln_planner_free(&planner);
    free((void *)on_track);
    free(nodes);
    return status;
}

static void destroy_natives(kiln_context *context, void *object) {
    kiln_graph *graph = object;
    kiln_graph_part *parts = KILN_ITEMS(kiln_graph_part, graph->parts);
    for (size_t i = 0; i < KILN_COUNT(kiln_graph_part, graph->parts); i++)
        if (parts[i].native) context->backend->graphs->destroy(parts[i].native);
}

kiln_status kiln_graph_prepare(kiln_graph *graph) {
    const kiln_backend *backend = graph->context->backend;
    kiln_graph_step *steps = KILN_ITEMS(kiln_graph_step, graph->steps);
    size_t count = KILN_COUNT(kiln_graph_step, graph->steps);
    kiln_holding_start(graph->context, &graph->natives, destroy_natives, graph);
    kiln_saved_error earlier = kiln_set_error_aside();
    kiln_status status = kiln_graph_gather_uses(graph);
    for (size_t first = 0, end = 0; !status && first < count; first = end) {
        bool fits = fits_native_graph(&steps[first].command);
        while (end < count && fits_native_graph(&steps[end].command) == fits)
            steps[end++].part = KILN_COUNT(kiln_graph_part, graph->parts);
        kiln_graph_part *part = (kiln_graph_part *)kiln_bytes_grow(&graph->parts, sizeof *part);
        if (!part) return kiln_put_error_back_if_ok(earlier, kiln_out_of_memory());
        *part = (kiln_graph_part){first, end - first, NULL};
        if (fits && backend->graphs) status = make_native(graph, part, &part->native);
        if (status != KILN_ERROR_DEVICE) continue;
        kiln_warn("a graph will queue its work piece by piece: %s", kiln_last_error());
        status = KILN_OK;
    }
    return kiln_put_error_back_if_ok(earlier, status);
}

/* If the back end cannot update its graph, the part's steps are queued one by one from now on. If
 * it only ran out of memory, the part gets a new graph. */
void kiln_graph_update(kiln_graph *graph, size_t step) {
    kiln_context *context = graph->context;
    KILN_ASSERT_HELD(&graph->lock);
    const kiln_graph_step *changed = &KILN_ITEMS(kiln_graph_step, graph->steps)[step];
    const kiln_command *command = &changed->command;
    kiln_graph_part *part = &KILN_ITEMS(kiln_graph_part, graph->parts)[changed->part];
    if (!part->native) return;
    kiln_status status = fits_native_graph(command)
                             ? context->backend->graphs->update(
                                   part->native, step - part->first_step, &command->dispatch)
                             : KILN_ERROR_DEVICE;
    if (!status) return;
    kiln_mark_await(graph->last_replay);
    context->backend->graphs->destroy(part->native);
    part->native = NULL;
    if (status == KILN_ERROR_MEMORY) make_native(graph, part, &part->native);
}

kiln_status kiln_graph_perform(kiln_graph *graph, kiln_stream *stream) {
    KILN_ASSERT_HELD(&graph->lock);
    const kiln_backend *backend = graph->context->backend;
    kiln_graph_step *steps = KILN_ITEMS(kiln_graph_step, graph->steps);
    kiln_status status = kiln_stream_follow(stream, graph->last_replay);
    if (status) return status;
    for (size_t i = 0; !status && i < KILN_COUNT(kiln_graph_part, graph->parts); i++) {
        const kiln_graph_part *part = &KILN_ITEMS(kiln_graph_part, graph->parts)[i];
        if (part->native)
            status = backend->graphs->launch(kiln_stream_native(stream), part->native);
        for (size_t k = 0; !part->native && !status && k < part->step_count; k++)
            status = kiln_command_perform(backend, stream, &steps[part->first_step + k].command);
    }
    kiln_stream_note_work(stream);
    graph->last_replay = kiln_stream_mark(stream);
    return status;
}
