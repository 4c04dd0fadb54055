/* What the files of the several-files test share. */
#pragma once

#include <kiln/kiln.h>

KILN_COMMON(
    typedef struct { int gain, bias; } line;
    static inline int apply(line l, int x) { return l.gain * x + l.bias; })

KILN_DECLARE(ramp, (line l, int *out))
KILN_DECLARE(ramp_from_cpp, (line l, int *out))
KILN_DECLARE(area, (int *result, line l, int step))
KILN_DECLARE(peak_from_cpp, (float *result, line l, int step))

#ifdef __cplusplus
extern "C" {
#endif

kiln_status launch_other_mark(kiln_queue *queue, int *out);
kiln_status launch_ramp_in_cpp(kiln_queue *queue, int *out);

#ifdef __cplusplus
}
#endif
