/* One source makes two plug-ins, whose kernels have the same names and differ in FACTOR. */
#pragma once

#include <kiln/kiln.h>

KILN_DECLARE(plugin_kernel, (int *y))

/* Queues y[0] = FACTOR and y[1] = -FACTOR. */
typedef kiln_status plugin_function(kiln_queue *queue, int *y);
