#include "base/error.h"
#include "runtime/queue/internal.h"

void kiln_command_for_launch(const kiln_choice *choice, const void *arguments, kiln_command *out) {
    const kiln_kernel *kernel = choice->kernel;
    out->type = KILN_COMMAND_LAUNCH;
    out->finish = out->is_barrier = false;
    out->kernel = kernel;
    out->build = choice->build;
    out->why_general = choice->why_general;
    out->dispatch.function = choice->function;
    out->dispatch.name = kernel->name;
    out->dispatch.range = choice->range;
    out->dispatch.run = choice->run;
    out->dispatch.timing = choice->timing;
    out->dispatch.ahead.__is_on = 0;
    if (choice->ahead.__is_on) out->dispatch.ahead = choice->ahead;
    out->dispatch.arguments = arguments;
    out->dispatch.argument_bytes = kernel->argument_bytes;
    out->dispatch.offsets = choice->build->offsets;
}

/* The whole launch: resolve the range, choose the variant, make the command, submit. */
kiln_status kiln_launch_pass(kiln_queue *queue, const kiln_kernel *kernel, const kiln_range *range,
                             const kiln_arguments *arguments, unsigned options) {
    if (kiln_range_is_empty(range)) return KILN_OK;
    if (queue->recording) options |= KILN_WILL_REPEAT;
    /* The tuner's trials say nothing of the program's own launches. */
    kiln_history *history = options & KILN_SKIP_TUNING ? NULL : &queue->history;
    /* A tuning may have a grid that the device cannot run at once. */
    if (range->is_cooperative) options |= KILN_SKIP_TUNING;
    kiln_choice choice;
    choice.kernel = kernel;
    choice.range = *range;
    kiln_status status = kiln_range_resolve(kernel, &choice.range);
    if (!status) status = kiln_variant_choose(range, arguments->bytes, history, options, &choice);
    if (status) return status;
    kiln_command command;
    kiln_command_for_launch(&choice, arguments->bytes, &command);
    return kiln_submit(queue, &command);
}

kiln_status kiln_launch_packed(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_arguments *arguments) {
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    bool is_recorded = queue->recording && kiln_record_launch_begin(queue);
    status = kernel->route ? kernel->route->launch(kernel, queue, range, arguments)
                           : kiln_launch_pass(queue, kernel, range, arguments, 0);
    return is_recorded ? kiln_record_launch_end(queue, kernel, status) : status;
}

kiln_status kiln_refuse_contexts(const kiln_queue *queue, const kiln_kernel *kernel) {
    return kiln_fail(KILN_ERROR_ARGUMENT, "kernel \"%s\" and \"%s\" belong to two contexts",
                     kernel->name, queue->name);
}

kiln_status kiln_launch(kiln_queue *queue, kiln_kernel *kernel, kiln_range range,
                        const kiln_arg *args, size_t count) {
    if (!queue) return kiln_null(queue);
    if (!kernel) return kiln_null(kernel);
    if (!args && count) return kiln_null(args);
    if (kernel->context != queue->context) return kiln_refuse_contexts(queue, kernel);
    kiln_arguments arguments;
    kiln_status status = kiln_arguments_pack(kernel, args, count, &arguments);
    return status ? status : kiln_launch_packed(queue, kernel, &range, &arguments);
}

kiln_status kiln_kernel_executor(kiln_kernel *kernel, kiln_range range, kiln_executor *out) {
    if (!kernel) return kiln_null(kernel);
    if (!out) return kiln_null(out);
    if (kiln_range_is_empty(&range))
        return kiln_fail(KILN_ERROR_ARGUMENT, "kernel \"%s\": nothing runs an empty range",
                         kernel->name);
    kiln_choice choice = {.kernel = kernel, .range = range};
    kiln_status status = kiln_context_check(kernel->context);
    if (!status) status = kiln_range_resolve(kernel, &choice.range);
    if (status) return status;
    if (kernel->route) {
        kernel->route->plan(kernel, &choice.range);
        choice.kernel = kernel->route->first_pass;
    }
    status = kiln_variant_choose(&range, NULL, NULL, 0, &choice);
    if (status) return status;
    *out = kernel->context->backend->modules->executor(choice.function, &choice.range);
    if (choice.why_unshaped) out->reason = choice.why_unshaped;
    return KILN_OK;
}
