#include "plugin.h"

KILN_FOR(private_kernel, (i), (int *y), { y[i] = -FACTOR; })

kiln_status plugin_queue(kiln_queue *queue, int *y) {
    kiln_status status = KILN_LAUNCH(queue, plugin_kernel, kiln_over(1), y);
    return status ? status : KILN_LAUNCH(queue, private_kernel, kiln_over(1), y + 1);
}

/* The same with objects of its own, for a host that knows nothing of Kiln. NULL means success. */
const char *plugin_run(const char *device, int result[2]) {
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    int *y;
    bool failed = kiln_context_create(&(kiln_context_options){.device = device}, &context) ||
                  kiln_queue_create(context, NULL, &queue) ||
                  KILN_ALLOC(queue, KILN_MEMORY_DEVICE, 2, &y) || plugin_queue(queue, y) ||
                  KILN_COPY(queue, result, y, 2) || kiln_queue_wait(queue);
    kiln_queue_release(queue);
    kiln_context_release(context);
    return failed ? kiln_last_error() : NULL;
}
