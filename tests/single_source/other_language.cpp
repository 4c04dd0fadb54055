#include "tests/single_source/shared.h"

KILN_FOR(ramp_from_cpp, (i), (line l, int *out), { out[i] = -apply(l, int(i)); })
KILN_REDUCE(peak_from_cpp, (i), float, KILN_MAX, (line l, int step),
            { return float(apply(l, step * int(i))); })
KILN_CONSTANTS(peak_from_cpp, step)

kiln_status launch_ramp_in_cpp(kiln_queue *queue, int *out) {
    return KILN_LAUNCH(queue, ramp, kiln_over(4), line{5, 0}, out);
}
