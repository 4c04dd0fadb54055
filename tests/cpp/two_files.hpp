/* A kernel that two files of one program have. */
#pragma once

#include <kiln/kiln.h>

template <class T> inline T doubled(kiln_queue *queue, T x) {
    KILN_REDUCE(twice, (i), T, KILN_SUM, (T x), { return x; })
    T sum = 0;
    return KILN_LAUNCH(queue, twice, kiln_over(2), &sum, x) ? -1 : sum;
}

int doubled_elsewhere(kiln_queue *queue);
