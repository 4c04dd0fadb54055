#include "tests/single_source/shared.h"

KILN_FOR(ramp_from_cpp, (i), (line l, int *out), { out[i] = -apply(l, int(i)); })

kiln_status launch_ramp_in_cpp(kiln_queue *queue, int *out) {
    return KILN_LAUNCH(queue, ramp, kiln_over(4), line{5, 0}, out);
}
