/* What stands between a launch and the back end, for a kernel that is more than one function: it
 * has constants, a stored tuning, or is a reduction. Other kernels have no route. */
#pragma once

#include <kiln/kiln.h>

struct kiln_arguments;

typedef struct kiln_route kiln_route;
struct kiln_route {
    /* Queues any number of launches and copies. The range may be empty. */
    kiln_status (*launch)(kiln_route *route, kiln_queue *queue, const kiln_range *range,
                          const struct kiln_arguments *arguments);
    /* The kernel that does the bulk of a launch, and its range, for kiln_kernel_executor. */
    kiln_kernel *(*plan)(kiln_route *route, kiln_range *range);
    /* Called when the kernel's module goes, so no queued work is left. */
    void (*destroy)(kiln_route *route);
};
