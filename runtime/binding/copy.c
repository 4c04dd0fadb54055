/* Copies and fills slices, as few rectangles as their strides allow. */
#include "base/error.h"
#include "runtime/binding/internal.h"

#include <inttypes.h>

/* Axis 0 counts the bytes of a row, and axis 1 the rows of a rectangle. */
typedef struct walk {
    kiln_queue *queue;
    const kiln_slice *value; /* for a fill; else NULL */
    int rank;
    struct {
        size_t count, to_stride, from_stride;
    } axes[KILN_MAX_RANK + 1];
} walk;

static int next_long_axis(const kiln_slice *slice, int axis) {
    while (axis < slice->rank && slice->axes[axis].count == 1) axis++;
    return axis;
}

/* Pairs the axes of the two slices, and joins those that continue the one before. False if the
 * shapes differ. */
static bool plan(walk *w, const kiln_slice *to, const kiln_slice *from) {
    w->rank = 1;
    w->axes[0].count = to->item_size;
    w->axes[0].to_stride = w->axes[0].from_stride = w->axes[1].count = 1;
    int t = next_long_axis(to, 0), f = next_long_axis(from, 0);
    for (; t < to->rank && f < from->rank && to->axes[t].count == from->axes[f].count;
         t = next_long_axis(to, t + 1), f = next_long_axis(from, f + 1)) {
        size_t count = (size_t)to->axes[t].count, last = (size_t)w->rank - 1;
        size_t to_stride = (size_t)to->axes[t].stride, from_stride = (size_t)from->axes[f].stride;
        if (to_stride == w->axes[last].count * w->axes[last].to_stride &&
            from_stride == w->axes[last].count * w->axes[last].from_stride) {
            w->axes[last].count *= count;
            continue;
        }
        w->axes[w->rank].count = count;
        w->axes[w->rank].to_stride = to_stride;
        w->axes[w->rank++].from_stride = from_stride;
    }
    return t == to->rank && f == from->rank;
}

static kiln_status rectangle(const walk *w, char *to, const char *from) {
    size_t width = w->axes[0].count, rows = w->axes[1].count, pitch = w->axes[1].to_stride;
    if (!w->value)
        return rows == 1
                   ? kiln_copy(w->queue, to, from, width)
                   : kiln_copy_2d(w->queue, to, pitch, from, w->axes[1].from_stride, width, rows);
    if (rows == 1) return kiln_fill(w->queue, to, w->value->data, w->value->item_size, width);
    return kiln_fill_2d(w->queue, to, pitch, w->value->data, w->value->item_size, width, rows);
}

static kiln_status run(const walk *w, int axis, char *to, const char *from) {
    if (axis <= 1) return rectangle(w, to, from);
    kiln_status status = KILN_OK;
    for (size_t i = 0; !status && i < w->axes[axis].count; i++)
        status = run(w, axis - 1, to + i * w->axes[axis].to_stride,
                     from + i * w->axes[axis].from_stride);
    return status;
}

static void describe_array(kiln_bytes *text, const kiln_slice *slice) {
    for (int axis = 0; axis < slice->rank; axis++)
        kiln_bytes_printf(text, "%s%" PRId64, axis ? " x " : "", slice->axes[axis].count);
    if (slice->rank) kiln_bytes_printf(text, " items, each ");
    kiln_slice_describe(text, slice);
}

static kiln_status refuse_pair(const char *caller, const kiln_slice *to, const char *role,
                               const kiln_slice *from) {
    kiln_bytes text = {0};
    describe_array(&text, to);
    kiln_bytes_printf(&text, ", but the %s is ", role);
    describe_array(&text, from);
    kiln_set_error("%s: the destination is %s", caller, kiln_bytes_text(&text));
    kiln_bytes_free(&text);
    return KILN_ERROR_ARGUMENT;
}

static bool have_one_type(const kiln_slice *a, const kiln_slice *b) {
    return a->kind == b->kind && a->item_size == b->item_size && a->is_complex == b->is_complex;
}

static bool is_flat(const kiln_slice *slice) {
    return slice->rank == 1 && kiln_slice_is_contiguous(slice);
}

static bool plan_copy(walk *w, const kiln_slice *to, const kiln_slice *from) {
    if (!have_one_type(to, from) || kiln_slice_count(to) != kiln_slice_count(from)) return false;
    if (!is_flat(to) && !is_flat(from)) return plan(w, to, from);
    kiln_slice packed = kiln_slice_packed_at(is_flat(to) ? from : to, NULL);
    return is_flat(to) ? plan(w, &packed, from) : plan(w, to, &packed);
}

static kiln_status copy_by_way_of_spare(kiln_queue *queue, const kiln_slice *to,
                                        const kiln_slice *from) {
    void *spare;
    kiln_status status =
        kiln_alloc(queue, KILN_MEMORY_DEVICE, kiln_slice_count(from) * from->item_size, &spare);
    if (status) return status;
    kiln_slice written = kiln_slice_packed_at(from, spare), read = kiln_slice_packed_at(to, spare);
    status = kiln_copy_slice(queue, &written, from);
    if (!status) status = kiln_copy_slice(queue, to, &read);
    kiln_first_error first = {0};
    kiln_keep_first_error(&first, status);
    kiln_keep_first_error(&first, kiln_free(queue, spare));
    return kiln_restore_first_error(&first);
}

kiln_status kiln_copy_slice(kiln_queue *queue, const kiln_slice *to, const kiln_slice *from) {
    if (!queue) return kiln_null(queue);
    kiln_status status = kiln_slice_check(to, "the copy's destination");
    if (!status) status = kiln_slice_check(from, "the copy's source");
    if (status) return status;
    walk w = {.queue = queue};
    if (!plan_copy(&w, to, from)) return refuse_pair("kiln_copy", to, "source", from);
    if (!kiln_slice_count(to)) return KILN_OK;
    if (kiln_slices_may_overlap(to, from)) return copy_by_way_of_spare(queue, to, from);
    return run(&w, w.rank - 1, to->data, from->data);
}

kiln_status kiln_fill_slice(kiln_queue *queue, const kiln_slice *to, const kiln_slice *value) {
    if (!queue) return kiln_null(queue);
    kiln_status status = kiln_slice_check(to, "the memory to fill");
    if (!status) status = kiln_slice_check(value, "the fill's value");
    if (status) return status;
    double number[2];
    kiln_slice converted = *to;
    converted.data = number;
    walk w = {.queue = queue, .value = have_one_type(to, value) ? value : &converted};
    if (value->rank || (w.value != value &&
                        (to->item_size > sizeof number || !kiln_slice_convert(&converted, value))))
        return refuse_pair("kiln_fill", to, "value", value);
    if (!kiln_slice_count(to)) return KILN_OK;
    plan(&w, to, to);
    return run(&w, w.rank - 1, to->data, to->data);
}
