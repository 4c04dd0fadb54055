/* Keeps the first of each run of equal keys, of the type FIRST. */
#define __KILN_NEVER_RAISES
#include "kiln_scan.h"

#define PARAMETERS FIRST *to, const FIRST *from, __KILN_PREFIX_PLAN

__KILN_SELECT_KERNEL void __KILN_FIRST_PASS(unique)(PARAMETERS) {
    __builtin_assume(from != nullptr);
    __kiln_select(__KILN_PREFIX_JOB, to, from, [=](long i) {
        FIRST own = from[i], before = i ? from[i - 1] : own;
        return (before != own) | !i;
    });
}

#ifndef __KILN_IN_TILES
__KILN_PREFIX_KERNEL void unique(PARAMETERS) {
    __builtin_assume(from != nullptr);
    __kiln_finish_select(__KILN_PREFIX_JOB, to, from);
}
#endif
