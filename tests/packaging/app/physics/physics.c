#include "physics.h"
#include "model.h"

KILN_INCLUDE("model.h")
KILN_FOR(step, (i), (int *y), { y[i] = model(); })

kiln_status physics_step(kiln_queue *queue, int *y) {
    return KILN_LAUNCH(queue, step, kiln_over(1), y);
}
