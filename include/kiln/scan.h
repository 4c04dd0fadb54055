/* Prefix sums. Part of <kiln/kiln.h>.
 *
 *   KILN_INCLUSIVE_SCAN(queue, T *to, const T *from, count)   to[i] = from[0] + ... + from[i]
 *   KILN_EXCLUSIVE_SCAN(queue, T *to, const T *from, count)   to[i] = from[0] + ... + from[i - 1]
 *
 * T is an integer type, float or double. Integers wrap. The same input on the same device gives
 * the same bits. `to` may be `from`; otherwise the two must not overlap. A count of zero or less
 * does nothing. */
#ifndef KILN_SCAN_H
#define KILN_SCAN_H

#include <kiln/typed.h>

#define KILN_INCLUSIVE_SCAN(queue, to, from, count) KILN_SCAN_(queue, to, from, count, true)
#define KILN_EXCLUSIVE_SCAN(queue, to, from, count) KILN_SCAN_(queue, to, from, count, false)
#define KILN_SCAN_(queue, to, from, count, is_inclusive)                                           \
    kiln_scan(queue, to, from, (int64_t)(count), KILN_ELEMENT_KIND_(to),                           \
              KILN_ELEMENT_SIZE_(to, from), is_inclusive)

#ifdef __cplusplus
extern "C" {
#endif

/* The same for a type that is known only at run time, by its kind and size. */
KILN_API kiln_status kiln_scan(kiln_queue *queue, void *to, const void *from, int64_t count,
                               kiln_kind kind, size_t size, bool is_inclusive);

#ifdef __cplusplus
}
#endif

#endif
