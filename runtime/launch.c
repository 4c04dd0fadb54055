#include "runtime/launch.h"

#include "base/error.h"
#include "runtime/command.h"
#include "runtime/context.h"
#include "runtime/graph.h"

static kiln_dispatch dispatch_of(const kiln_kernel *kernel, const kiln_range *range) {
    return (kiln_dispatch){.function = kernel->function.native,
                           .name = kernel->name,
                           .range = *range,
                           .argument_bytes = kernel->argument_bytes,
                           .offsets = kernel->offsets};
}

kiln_status kiln_launch_prepare(const kiln_kernel *kernel, const kiln_range *range,
                                const void *arguments, kiln_command *out) {
    out->type = KILN_COMMAND_LAUNCH;
    out->kernel = kernel;
    out->dispatch = dispatch_of(kernel, range);
    out->dispatch.arguments = arguments;
    kiln_status status = kiln_range_resolve(kernel, &out->dispatch.range);
    return status ? status : kiln_specialize_dispatch(kernel, &out->dispatch);
}

kiln_status kiln_launch_direct(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_arguments *arguments) {
    if (kiln_range_is_empty(range)) return KILN_OK;
    kiln_command command;
    kiln_status status = kiln_launch_prepare(kernel, range, arguments->bytes, &command);
    return status ? status : kiln_submit(queue, &command);
}

kiln_status kiln_launch_routed(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_arguments *arguments) {
    kiln_route *route = kernel->route;
    return route ? route->launch(route, queue, range, arguments)
                 : kiln_launch_direct(queue, kernel, range, arguments);
}

kiln_status kiln_launch_packed(kiln_queue *queue, const kiln_kernel *kernel,
                               const kiln_range *range, const kiln_arguments *arguments) {
    kiln_status status = kiln_context_check(queue->context);
    if (status) return status;
    return queue->recording ? kiln_record_launch(queue, kernel, range, arguments)
                            : kiln_launch_routed(queue, kernel, range, arguments);
}

kiln_status kiln_launch(kiln_queue *queue, kiln_kernel *kernel, kiln_range range,
                        const kiln_arg *args, size_t count) {
    if (!queue) return kiln_null(queue);
    if (!kernel) return kiln_null(kernel);
    if (!args && count) return kiln_null(args);
    if (kernel->context != queue->context)
        return kiln_fail(KILN_ERROR_ARGUMENT, "kernel \"%s\" and \"%s\" belong to two contexts",
                         kernel->name, queue->name);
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
    kiln_status status = kiln_context_check(kernel->context);
    if (status) return status;
    kiln_route *route = kernel->route;
    if (route) kernel = route->plan(route, &range);
    kiln_dispatch dispatch = dispatch_of(kernel, &range);
    status = kiln_range_resolve(kernel, &dispatch.range);
    return status ? status : kernel->context->backend->executor(&dispatch, out);
}
