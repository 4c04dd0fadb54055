/* The sum, the least and the greatest of an array of numbers. The items' size is a constant, so
 * each type gets code of its own. */
#include "python/native/native.h"

/* clang-format off */
KILN_COMMON(
    static inline int64_t integer_at(const void *items, int size, int64_t i) {
        if (size == 1) return ((const int8_t *)items)[i];
        if (size == 2) return ((const int16_t *)items)[i];
        return size == 4 ? ((const int32_t *)items)[i] : ((const int64_t *)items)[i];
    }
    static inline uint64_t natural_at(const void *items, int size, int64_t i) {
        return (uint64_t)integer_at(items, size, i) & ~(uint64_t)0 >> (64 - 8 * size);
    }
    static inline double real_at(const void *items, int size, int64_t i) {
        return size == 4 ? ((const float *)items)[i] : ((const double *)items)[i];
    }
)

KILN_REDUCE(integer_sum, (i), uint64_t, KILN_SUM, (const void *items, int size), {
    return (uint64_t)integer_at(items, size, i);
})
KILN_CONSTANTS(integer_sum, size)

KILN_REDUCE(integer_min, (i), int64_t, KILN_MIN, (const void *items, int size), {
    return integer_at(items, size, i);
})
KILN_CONSTANTS(integer_min, size)

KILN_REDUCE(integer_max, (i), int64_t, KILN_MAX, (const void *items, int size), {
    return integer_at(items, size, i);
})
KILN_CONSTANTS(integer_max, size)

KILN_REDUCE(natural_sum, (i), uint64_t, KILN_SUM, (const void *items, int size), {
    return natural_at(items, size, i);
})
KILN_CONSTANTS(natural_sum, size)

KILN_REDUCE(natural_min, (i), uint64_t, KILN_MIN, (const void *items, int size), {
    return natural_at(items, size, i);
})
KILN_CONSTANTS(natural_min, size)

KILN_REDUCE(natural_max, (i), uint64_t, KILN_MAX, (const void *items, int size), {
    return natural_at(items, size, i);
})
KILN_CONSTANTS(natural_max, size)

KILN_REDUCE(real_sum, (i), double, KILN_SUM, (const void *items, int size), {
    return real_at(items, size, i);
})
KILN_CONSTANTS(real_sum, size)

KILN_REDUCE(real_min, (i), double, KILN_MIN, (const void *items, int size), {
    return real_at(items, size, i);
})
KILN_CONSTANTS(real_min, size)

KILN_REDUCE(real_max, (i), double, KILN_MAX, (const void *items, int size), {
    return real_at(items, size, i);
})
KILN_CONSTANTS(real_max, size)
/* clang-format on */

#define GET(kind)                                                                                  \
    (operation == KILN_ADD     ? KILN_GET(context, kind##_sum, out)                                \
     : operation == KILN_LEAST ? KILN_GET(context, kind##_min, out)                                \
                               : KILN_GET(context, kind##_max, out))

static kiln_status find(kiln_context *context, kiln_type type, kiln_operation operation,
                        kiln_kernel **out) {
    if (type.kind == KILN_KIND_SIGNED) return GET(integer);
    if (type.kind == KILN_KIND_UNSIGNED || type.kind == KILN_KIND_BOOL) return GET(natural);
    if (type.kind == KILN_KIND_FLOAT && (type.size == sizeof(float) || type.size == sizeof(double)))
        return GET(real);
    return kiln_binding_fail(KILN_ERROR_ARGUMENT, "the items must be integers, floats or doubles");
}

kiln_status reduce_items(kiln_queue *queue, void *result, const void *items, kiln_type type,
                         int64_t count, kiln_operation operation) {
    kiln_kernel *kernel = NULL;
    kiln_status status = find(kiln_queue_context(queue), type, operation, &kernel);
    kiln_arg args[] = {KILN_ARG(result), KILN_ARG(items), KILN_ARG(type.size)};
    return status ? status : kiln_launch(queue, kernel, kiln_over(count), args, 3);
}
