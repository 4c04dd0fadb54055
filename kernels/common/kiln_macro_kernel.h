/* What kernels from the single-source macros see: the arithmetic that the host compiler accepted
 * as C, and the meaning of what <kiln/dialect.h> left in their text. */
#pragma once

#include "kiln_promotion.h"

/* An index is 64 bits wide and most bounds are not. */
template <class A, class B, class = __kiln::wide<A>, class = __kiln::wide<B>>
__device__ auto min(A a, B b) {
    return min(decltype(a + b)(a), decltype(a + b)(b));
}
template <class A, class B, class = __kiln::wide<A>, class = __kiln::wide<B>>
__device__ auto max(A a, B b) {
    return max(decltype(a + b)(a), decltype(a + b)(b));
}

#define __attribute(list) __KILN_STORAGE list
#define __KILN_STORAGE(empty, marker) __KILN_STORAGE_##marker
#define __KILN_STORAGE_unused __shared__
#define __KILN_STORAGE___unused__ __constant__

#define __builtin_choose_expr(marker, host, device) __KILN_CHOOSE_##marker(device)
#define __KILN_CHOOSE_kiln_on_host_(device) device
