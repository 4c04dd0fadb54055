#include "runtime/source/macro_fragments.h"

#include "runtime/source/cpp_kernel.h"

#include <limits.h>

/* The list is in the order in which constructors ran, which is unspecified, so go by `order`. */
const kiln_fragment_ *kiln_fragment_after(const kiln_definition_ *definition,
                                          const kiln_fragment_ *previous) {
    const kiln_fragment_ *next = NULL;
    int end = kiln_is_in_template(definition) ? INT_MAX : definition->order;
    for (const kiln_fragment_ *each = *definition->fragments; each; each = each->next)
        if ((!previous || each->order > previous->order) &&
            each->order < (next ? next->order : end))
            next = each;
    return next;
}
