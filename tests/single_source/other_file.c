#include "tests/single_source/shared.h"

KILN_COMMON(enum {MARK = 2};)

KILN_FOR(ramp, (i), (line l, int *out), { out[i] = apply(l, (int)i); })
KILN_REDUCE(area, (i), int, KILN_SUM, (line l, int step), { return apply(l, step * (int)i); })
KILN_CONSTANTS(area, step)
KILN_FOR(mark, (i), (char offset, int *out), { out[i] = MARK + offset; })
KILN_FOR(undeclared, (i), (int *out), { out[i] = 1; })

kiln_status launch_other_mark(kiln_queue *queue, int *out) {
    return KILN_LAUNCH(queue, mark, kiln_over(1), 20, out);
}
