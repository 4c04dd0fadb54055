/* Fills Kiln's structs for languages that cannot read its headers. */
#include "base/error.h"

#include <kiln/binding.h>

kiln_status kiln_context_open(const char *device, kiln_context **out) {
    return kiln_context_create(&(kiln_context_options){.device = device}, out);
}

kiln_status kiln_queue_open(kiln_context *context, const char *name, bool out_of_order,
                            kiln_queue **out) {
    kiln_queue_options options = {.name = name, .out_of_order = out_of_order};
    return kiln_queue_create(context, &options, out);
}

kiln_status kiln_program_open(kiln_context *context, const char *text, const char *path,
                              const char *const *defines, const char *const *include_dirs,
                              const char *const *options, const char *const *instances,
                              bool no_contraction, kiln_program **out) {
    kiln_source source = {.text = text,
                          .path = path,
                          .defines = defines,
                          .include_dirs = include_dirs,
                          .options = options,
                          .instances = instances,
                          .no_contraction = no_contraction};
    return kiln_program_create(context, &source, out);
}

const char *kiln_context_selector(const kiln_context *context) {
    return context ? kiln_device_describe(kiln_context_device(context))->selector : "";
}

const char *kiln_context_device_name(const kiln_context *context) {
    return context ? kiln_device_describe(kiln_context_device(context))->name : "";
}

kiln_status kiln_binding_fail(kiln_status status, const char *message) {
    return kiln_fail(status, "%s", message ? message : "");
}

size_t kiln_range_size(void) { return sizeof(kiln_range); }
size_t kiln_arg_size(void) { return sizeof(kiln_arg); }
size_t kiln_slice_size(void) { return sizeof(kiln_slice); }

void kiln_make_over(kiln_range *range, int64_t nx, int64_t ny, int64_t nz) {
    *range = kiln_over3(nx, ny, nz);
}

void kiln_make_blocks(kiln_range *range, int64_t gx, int64_t gy, int64_t gz, int64_t bx, int64_t by,
                      int64_t bz, size_t shared_bytes) {
    *range = kiln_blocks3(gx, gy, gz, bx, by, bz);
    range->shared_bytes = shared_bytes;
}

void kiln_range_set_start(kiln_range *range, int64_t x, int64_t y, int64_t z) {
    *range = kiln_starting_at(*range, x, y, z);
}

void kiln_range_set_cooperative(kiln_range *range, bool on) { range->is_cooperative = on; }

void kiln_make_value(kiln_arg *args, size_t index, kiln_kind kind, size_t size, const void *value) {
    args[index] = value ? kiln_arg_(kind, size, KILN_KIND_NONE, 0, value) : (kiln_arg){0};
}

void kiln_make_pointer(kiln_arg *args, size_t index, kiln_kind pointee_kind, size_t pointee_size,
                       const void *pointer) {
    args[index] = kiln_arg_(KILN_KIND_POINTER, sizeof pointer, pointee_kind, pointee_size,
                            (const void *)&pointer);
}

kiln_status kiln_launch_range(kiln_queue *queue, kiln_kernel *kernel, const kiln_range *range,
                              const kiln_arg *args, size_t count) {
    return range ? kiln_launch(queue, kernel, *range, args, count) : kiln_null(range);
}

/* The calls that take a slice refuse a bad rank or count. */
void kiln_make_slice(kiln_slice *slices, size_t index, void *data, kiln_kind kind, size_t item_size,
                     bool is_complex, int rank, const int64_t *counts, const int64_t *strides) {
    kiln_slice *slice = &slices[index];
    *slice = (kiln_slice){
        .data = data, .item_size = item_size, .kind = kind, .is_complex = is_complex, .rank = rank};
    uint64_t stride = item_size;
    for (int axis = 0; axis < rank && axis < KILN_MAX_RANK; axis++) {
        slice->axes[axis].count = counts[axis];
        slice->axes[axis].stride = strides ? strides[axis] : (int64_t)stride;
        stride *= (uint64_t)counts[axis];
    }
}
