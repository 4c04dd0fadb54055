#include <kiln/kiln.h>

kiln_status physics_step(kiln_queue *queue, int *y);
