/* Keeps the items of FIRST_BYTES whose flag, of the type SECOND, is not 0. */
#define __KILN_NEVER_RAISES
#include "item.h"
#include "kiln_scan.h"

typedef item_of<FIRST_BYTES> item;

#define PARAMETERS item *to, const item *from, const SECOND *flags, __KILN_PREFIX_PLAN

__KILN_SELECT_KERNEL void __KILN_FIRST_PASS(select)(PARAMETERS) {
    __kiln_select(__KILN_PREFIX_JOB, to, from, [=](long i) { return flags[i] != 0; });
}

#ifndef __KILN_IN_TILES
__KILN_PREFIX_KERNEL void select(PARAMETERS) { __kiln_finish_select(__KILN_PREFIX_JOB, to, from); }
#endif
