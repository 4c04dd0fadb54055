/* For bindings to other languages. <kiln/kiln.h> does not include this file.
 *
 * These calls take only numbers, strings and pointers, so a foreign function interface can use them
 * without copying the layout of a struct. See docs/bindings.md. */
#ifndef KILN_BINDING_H
#define KILN_BINDING_H

#include <kiln/launch.h>

#ifdef __cplusplus
extern "C" {
#endif

/* As the three `create` calls, with their usual options as parameters. Any string or list may be
 * NULL, except that a program needs its `text` or its `path`. */
KILN_API kiln_status kiln_context_open(const char *device, kiln_context **out);
KILN_API kiln_status kiln_queue_open(kiln_context *context, const char *name, bool out_of_order,
                                     kiln_queue **out);
KILN_API kiln_status kiln_program_open(kiln_context *context, const char *text, const char *path,
                                       const char *const *defines, const char *const *include_dirs,
                                       const char *const *options, const char *const *instances,
                                       bool no_contraction, kiln_program **out);

/* Such as "cuda:0" and "NVIDIA H200". Both are "" for NULL. */
KILN_API const char *kiln_context_selector(const kiln_context *context);
KILN_API const char *kiln_context_device_name(const kiln_context *context);

/* Makes the message that of kiln_last_error, and returns `status`. */
KILN_API kiln_status kiln_binding_fail(kiln_status status, const char *message);

/* The makers below fill the caller's memory, which needs this many bytes for each object and an
 * alignment of 8. What they make owns nothing, and may be copied. */
KILN_API size_t kiln_range_size(void);
KILN_API size_t kiln_arg_size(void);
KILN_API size_t kiln_slice_size(void);

/* As kiln_over3, kiln_blocks3, kiln_starting_at and kiln_cooperative. */
KILN_API void kiln_make_over(kiln_range *range, int64_t nx, int64_t ny, int64_t nz);
KILN_API void kiln_make_blocks(kiln_range *range, int64_t gx, int64_t gy, int64_t gz, int64_t bx,
                               int64_t by, int64_t bz, size_t shared_bytes);
KILN_API void kiln_range_set_start(kiln_range *range, int64_t x, int64_t y, int64_t z);
KILN_API void kiln_range_set_cooperative(kiln_range *range, bool on);

/* As args[index] = KILN_ARG(...). A value of more than 64 bytes is not copied, so keep it until the
 * launch returns. A pointee of KILN_KIND_NONE fits any pointer parameter. */
KILN_API void kiln_make_value(kiln_arg *args, size_t index, kiln_kind kind, size_t size,
                              const void *value);
KILN_API void kiln_make_pointer(kiln_arg *args, size_t index, kiln_kind pointee_kind,
                                size_t pointee_size, const void *pointer);

/* As kiln_launch. */
KILN_API kiln_status kiln_launch_range(kiln_queue *queue, kiln_kernel *kernel,
                                       const kiln_range *range, const kiln_arg *args, size_t count);

enum { KILN_MAX_RANK = 15 };

/* A scalar, an array or a section of an array, in any memory. The first axis varies fastest, so
 * give a row-major array's axes from the last. A slice whose items lie one after another in that
 * order is contiguous. */
typedef struct kiln_slice {
    void *data; /* the first item */
    size_t item_size;
    kiln_kind kind;  /* of an item; a complex one is KILN_KIND_FLOAT */
    bool is_complex; /* an item is two floats */
    int rank;        /* 0 for a scalar */
    struct {
        int64_t count, stride; /* the stride is in bytes, and must be positive */
    } axes[KILN_MAX_RANK];
} kiln_slice;

/* Fills slices[index]. NULL strides make it contiguous. */
KILN_API void kiln_make_slice(kiln_slice *slices, size_t index, void *data, kiln_kind kind,
                              size_t item_size, bool is_complex, int rank, const int64_t *counts,
                              const int64_t *strides);

/* As kiln_launch, with a slice for each argument. A scalar is a value, and an array is a pointer.
 *
 * An array in memory that Kiln or the GPU's driver knows must be contiguous, and the launch returns
 * at once. One item of such an array also serves as a pointer. An array in the host's ordinary
 * memory may have any strides. It is copied to the device and back where need be, and the call then
 * waits for the queue and returns its errors. Threads take turns at such launches on one queue. */
KILN_API kiln_status kiln_launch_slices(kiln_queue *queue, kiln_kernel *kernel,
                                        const kiln_range *range, const kiln_slice *slices,
                                        size_t count);

/* What a strict launch must know of a slice beyond its layout. */
enum kiln_slice_trait {
    KILN_SLICE_ON_HOST = 1, /* it is not in the device's memory */
    KILN_SLICE_READ_ONLY = 2,
    KILN_SLICE_BFLOAT16 = 4, /* its floats of two bytes are not IEEE's */
};

/* As kiln_launch_slices, with the traits of each slice, and with Python's rules (docs/python.md):
 * an integer must fit, a float is no integer, an array is contiguous and has its parameter's own
 * type, and a read-only one needs a const parameter. It waits if any array is on the host. On
 * `check`, each array has its own bounds, even if it is part of an allocation. */
KILN_API kiln_status kiln_launch_strictly(kiln_queue *queue, kiln_kernel *kernel,
                                          const kiln_range *range, const kiln_slice *slices,
                                          const unsigned *traits, size_t count);

/* As kiln_queue_wait, but it leaves another thread's waiting launch its own errors. */
KILN_API kiln_status kiln_queue_wait_in_turn(kiln_queue *queue);

/* As kiln_variable_write and kiln_variable_read, for a contiguous slice. It must have the type of
 * the variable's items, by the rules of kiln_launch_strictly. So a write converts a scalar. */
KILN_API kiln_status kiln_variable_write_slice(kiln_queue *queue, kiln_program *program,
                                               const char *name, const kiln_slice *from,
                                               unsigned traits);
KILN_API kiln_status kiln_variable_read_slice(kiln_queue *queue, kiln_program *program,
                                              const char *name, const kiln_slice *to,
                                              unsigned traits);

/* Fails as a launch does, with a message that names the kernel and the parameter at `index`. */
KILN_API kiln_status kiln_kernel_refuse(const kiln_kernel *kernel, size_t index,
                                        const char *reason);

/* As kiln_copy, but the two may overlap. They must have the same type and shape; axes of one item
 * do not count. A contiguous slice with one axis fits any shape that has as many items. */
KILN_API kiln_status kiln_copy_slice(kiln_queue *queue, const kiln_slice *to,
                                     const kiln_slice *from);

/* As kiln_fill. `value` is a scalar. A number is converted to the type of the items. */
KILN_API kiln_status kiln_fill_slice(kiln_queue *queue, const kiln_slice *to,
                                     const kiln_slice *value);

/* Gives the size of a contiguous slice, and fails for any other. `role` names it in the error. */
KILN_API kiln_status kiln_slice_bytes(const kiln_slice *slice, const char *role, size_t *bytes);

#ifdef __cplusplus
}
#endif

#endif
