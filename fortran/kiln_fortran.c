/* The C half of the module in kiln.f90: it turns Fortran's descriptors into Kiln's slices and
 * strings, and a status into `stat` and `errmsg`. An absent optional argument arrives as NULL. */
#include <ISO_Fortran_binding.h>
#include <kiln/binding.h>
#include <kiln/graph.h>
#include <kiln/native.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef const CFI_cdesc_t descriptor;

_Static_assert(sizeof(kiln_range) == 16 * sizeof(int64_t), "change kiln_range's room in kiln.f90");
_Static_assert(CFI_MAX_RANK <= KILN_MAX_RANK, "a slice must hold any array");

/* Errors and strings */

_Noreturn void kiln_fortran_stop(void);

size_t kiln_fortran_length(const char *string) { return string ? strlen(string) : 0; }

void kiln_fortran_assign(descriptor *to, const char *string) {
    size_t length = kiln_fortran_length(string);
    memset(to->base_addr, ' ', to->elem_len);
    if (length) memcpy(to->base_addr, string, length < to->elem_len ? length : to->elem_len);
}

static bool is_given(descriptor *d) { return d && d->base_addr; }

static void finish(kiln_status status, int *stat, descriptor *errmsg) {
    if (stat) *stat = (int)status;
    if (!status) return;
    if (!stat) kiln_fortran_stop();
    if (is_given(errmsg) && errmsg->type == CFI_type_char && !errmsg->rank)
        kiln_fortran_assign(errmsg, kiln_last_error());
}

/* The last two parameters of each call that can fail. */
#define OUTCOME int *stat, descriptor *errmsg
#define FINISH(status) finish(status, stat, errmsg)

static kiln_status refuse(const char *message) {
    return kiln_binding_fail(KILN_ERROR_ARGUMENT, message);
}

/* For a scalar or a list. */
static size_t count_of(descriptor *d) { return d->rank ? (size_t)d->dim[0].extent : 1; }
static bool is_list(descriptor *d) { return !d->rank || (d->rank == 1 && d->dim[0].extent >= 0); }
static const char *item_of(descriptor *d, size_t i) {
    return (const char *)d->base_addr + (d->rank ? (ptrdiff_t)i * d->dim[0].sm : 0);
}

static size_t trimmed_length(const char *text, size_t length) {
    length = strnlen(text, length);
    while (length && text[length - 1] == ' ') length--;
    return length;
}

/* Gives the strings without their trailing blanks, as one allocation that the caller frees. It is
 * NULL if they are absent. With `as_lines` they are joined into one, and else blank ones are left
 * out. Does nothing if `*status` is already a failure. */
static const char **strings_of(descriptor *d, bool as_lines, kiln_status *status) {
    if (*status || !is_given(d)) return NULL;
    if (d->type != CFI_type_char || !is_list(d)) {
        *status = refuse("a name, a path or a text must be a string, or a list with its bounds");
        return NULL;
    }
    size_t count = count_of(d), kept = 0;
    const char **list = (const char **)calloc(count + 2, sizeof *list + d->elem_len + 1);
    if (!list) *status = kiln_binding_fail(KILN_ERROR_MEMORY, "out of host memory");
    if (!list) return NULL;
    char *next = (char *)(list + count + 2);
    if (as_lines) list[0] = next;
    for (size_t i = 0; i < count; i++) {
        size_t length = trimmed_length(item_of(d, i), d->elem_len);
        if (length && !as_lines) list[kept++] = next;
        memcpy(next, item_of(d, i), length);
        next += length;
        *next++ = as_lines ? '\n' : '\0';
    }
    return list;
}

static const char *first_of(const char **list) { return list ? list[0] : NULL; }

/* Slices */

static const char pointer_tag[8] = "\1kiln*\2";

void kiln_fortran_pointer(const void *address, descriptor *tagged) {
    memcpy(tagged->base_addr, pointer_tag, sizeof pointer_tag);
    memcpy((char *)tagged->base_addr + sizeof pointer_tag, (const void *)&address, sizeof address);
}

/* The codes are not distinct, and differ by compiler, so no switch can take them. flang gives a
 * logical the code of an int_least type. */
static kiln_kind rare_kind(CFI_type_t type, size_t size) {
    if (type == CFI_type_int8_t || type == CFI_type_int16_t) return KILN_KIND_SIGNED;
    if (type == CFI_type_struct) return KILN_KIND_STRUCT;
    if (type == CFI_type_char) return size == 1 ? KILN_KIND_SIGNED : KILN_KIND_NONE;
#ifdef CFI_type_Logical
    bool is_logical = (type & CFI_type_mask) == CFI_type_Logical;
#else
    bool is_logical = type == CFI_type_Bool || type == CFI_type_int_least16_t ||
                      type == CFI_type_int_least32_t || type == CFI_type_int_least64_t;
#endif
    return is_logical ? KILN_KIND_BOOL : KILN_KIND_NONE;
}

__attribute__((noinline)) static kiln_status find_rare_type(descriptor *d, kiln_slice *slice) {
    slice->is_complex = d->type == CFI_type_float_Complex || d->type == CFI_type_double_Complex;
    slice->kind = slice->is_complex ? KILN_KIND_FLOAT : rare_kind(d->type, d->elem_len);
    if (d->type == CFI_type_cptr && !d->rank)
        return refuse("a c_ptr cannot be passed as it is; use kiln_pointer or c_f_pointer");
    if (d->type == CFI_type_cptr) slice->kind = KILN_KIND_POINTER;
    if (d->type == CFI_type_char && !d->rank && d->base_addr &&
        d->elem_len == sizeof pointer_tag + sizeof(void *) &&
        memcmp(d->base_addr, pointer_tag, sizeof pointer_tag) == 0) {
        slice->data = (char *)d->base_addr + sizeof pointer_tag;
        slice->item_size = sizeof(void *);
        slice->kind = KILN_KIND_POINTER;
    } else if (d->type == CFI_type_char && d->elem_len != 1) {
        return refuse("a string cannot be passed as it is; pass an array of single characters, "
                      "such as transfer(text, ['a'])");
    }
    return KILN_OK;
}

__attribute__((always_inline)) static inline kiln_status slice_of(descriptor *d,
                                                                  kiln_slice *slice) {
    slice->data = d->base_addr;
    slice->item_size = d->elem_len;
    slice->rank = (unsigned char)d->rank;
    for (int axis = 0; axis < slice->rank; axis++) {
        slice->axes[axis].count = d->dim[axis].extent;
        slice->axes[axis].stride = d->dim[axis].sm;
    }
    bool is_real = d->type == CFI_type_double || d->type == CFI_type_float;
    if (!is_real && d->type != CFI_type_int32_t && d->type != CFI_type_int64_t)
        return find_rare_type(d, slice);
    slice->is_complex = false;
    slice->kind = is_real ? KILN_KIND_FLOAT : KILN_KIND_SIGNED;
    return KILN_OK;
}

/* Reads an integer, or a list of `least` to `most` integers. */
static bool read_integers(descriptor *d, size_t least, size_t most, int64_t *to) {
    if (!is_list(d) || count_of(d) < least || count_of(d) > most || !d->base_addr ||
        (d->type != CFI_type_int32_t && d->type != CFI_type_int64_t))
        return false;
    for (size_t i = 0; i < count_of(d); i++) {
        const void *item = item_of(d, i);
        to[i] = d->type == CFI_type_int32_t ? *(const int32_t *)item : *(const int64_t *)item;
    }
    return true;
}

static kiln_status read_size(descriptor *d, size_t *size) {
    int64_t value = 0;
    if (d && (!read_integers(d, 1, 1, &value) || value < 0))
        return refuse("a number of bytes must be one integer that is not negative");
    *size = (size_t)value;
    return KILN_OK;
}

static kiln_status read_flag(descriptor *d, bool *flag) {
    if (d && (d->rank || !d->base_addr || rare_kind(d->type, d->elem_len) != KILN_KIND_BOOL))
        return refuse("out_of_order and no_contraction must each be one logical");
    *flag = d && *(const char *)d->base_addr;
    return KILN_OK;
}

/* Objects. Fortran passes each as the address of its handle. */

/* NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types. */
#define RELEASE(name)                                                                              \
    void kiln_fortran_##name##_release(kiln_##name **object) {                                     \
        kiln_##name##_release(*object);                                                            \
        *object = NULL;                                                                            \
    }
#define ON(name, type)                                                                             \
    void kiln_fortran_##name(type *const *object, OUTCOME) { FINISH(kiln_##name(*object)); }
#define ON_QUEUE_WITH(name, type)                                                                  \
    void kiln_fortran_##name(kiln_queue *const *queue, type *const *object, OUTCOME) {             \
        FINISH(kiln_##name(*queue, *object));                                                      \
    }
#define ON_QUEUE_GIVING(name, type)                                                                \
    void kiln_fortran_##name(kiln_queue *const *queue, type *out, OUTCOME) {                       \
        FINISH(kiln_##name(*queue, out));                                                          \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

RELEASE(context)
RELEASE(queue)
RELEASE(event)
RELEASE(graph)
RELEASE(program)
ON(context_wait, kiln_context)
ON(context_trim, kiln_context)
ON(queue_wait, kiln_queue)
ON(event_wait, kiln_event)
ON(graph_begin, kiln_queue)
ON_QUEUE_WITH(queue_wait_event, kiln_event)
ON_QUEUE_WITH(graph_replay, kiln_graph)
ON_QUEUE_GIVING(event_record, kiln_event *)
ON_QUEUE_GIVING(graph_end, kiln_graph *)
ON_QUEUE_GIVING(queue_poll, bool)
ON_QUEUE_GIVING(queue_native, void *)

void kiln_fortran_event_elapsed(kiln_event *const *start, kiln_event *const *end, double *seconds,
                                OUTCOME) {
    FINISH(kiln_event_elapsed(*start, *end, seconds));
}

void kiln_fortran_context_create(kiln_context **context, descriptor *device, OUTCOME) {
    kiln_status status = KILN_OK;
    const char **selector = strings_of(device, false, &status);
    if (!status) status = kiln_context_open(first_of(selector), context);
    free((void *)selector);
    FINISH(status);
}

void kiln_fortran_queue_create(kiln_context *const *context, kiln_queue **queue, descriptor *name,
                               descriptor *out_of_order, OUTCOME) {
    bool flag = false;
    kiln_status status = read_flag(out_of_order, &flag);
    const char **names = strings_of(name, false, &status);
    if (!status) status = kiln_queue_open(*context, first_of(names), flag, queue);
    free((void *)names);
    FINISH(status);
}

/* Programs */

void kiln_fortran_program_create(kiln_context *const *context, kiln_program **program,
                                 descriptor *text, descriptor *path, descriptor *defines,
                                 descriptor *include_dirs, descriptor *options,
                                 descriptor *instances, descriptor *no_contraction, OUTCOME) {
    descriptor *given[] = {text, path, defines, include_dirs, options, instances};
    enum { COUNT = sizeof given / sizeof(descriptor *) };
    const char **lists[COUNT];
    bool flag = false;
    kiln_status status = read_flag(no_contraction, &flag);
    for (int i = 0; i < COUNT; i++) lists[i] = strings_of(given[i], i == 0, &status);
    if (!status)
        status = kiln_program_open(*context, first_of(lists[0]), first_of(lists[1]), lists[2],
                                   lists[3], lists[4], lists[5], flag, program);
    for (int i = 0; i < COUNT; i++) free((void *)lists[i]);
    FINISH(status);
}

void kiln_fortran_program_kernel(kiln_program *const *program, descriptor *name,
                                 kiln_kernel **kernel, OUTCOME) {
    kiln_status status = KILN_OK;
    const char **names = strings_of(name, false, &status);
    if (!status) status = kiln_program_kernel(*program, first_of(names), kernel);
    free((void *)names);
    FINISH(status);
}

void kiln_fortran_kernel_specialize(kiln_kernel *const *kernel, descriptor *names, OUTCOME) {
    kiln_status status = KILN_OK;
    const char **list = strings_of(names, false, &status);
    if (!status) status = kiln_kernel_specialize(*kernel, list);
    free((void *)list);
    FINISH(status);
}

void kiln_fortran_kernel_occupancy(kiln_kernel *const *kernel, int block, int *blocks,
                                   descriptor *shared_bytes, OUTCOME) {
    size_t bytes = 0;
    kiln_occupancy room = {0};
    kiln_status status = read_size(shared_bytes, &bytes);
    if (!status) status = kiln_kernel_occupancy(*kernel, block, bytes, &room);
    *blocks = (int)room.blocks;
    FINISH(status);
}

#define VARIABLE(name)                                                                             \
    void kiln_fortran_##name(kiln_queue *const *queue, kiln_program *const *program,               \
                             descriptor *variable, descriptor *value, OUTCOME) {                   \
        kiln_slice slice;                                                                          \
        kiln_status status = slice_of(value, &slice);                                              \
        const char **names = strings_of(variable, false, &status);                                 \
        if (!status) status = kiln_##name##_slice(*queue, *program, first_of(names), &slice, 0);   \
        free((void *)names);                                                                       \
        FINISH(status);                                                                            \
    }
VARIABLE(variable_write)
VARIABLE(variable_read)

/* Memory */

static kiln_status allocate(kiln_queue *queue, CFI_cdesc_t *array, descriptor *shape,
                            const int *kind, descriptor *lower) {
    size_t rank = (unsigned char)array->rank, bytes = array->elem_len;
    int64_t counts[CFI_MAX_RANK], firsts[CFI_MAX_RANK];
    if (!read_integers(shape, rank, rank, counts) ||
        (lower && !read_integers(lower, rank, rank, firsts)))
        return refuse("kiln_alloc: shape and lower need one integer for each of the array's "
                      "dimensions");
    CFI_index_t extents[CFI_MAX_RANK], bounds[CFI_MAX_RANK];
    for (size_t axis = 0; axis < rank; axis++) {
        extents[axis] = counts[axis] > 0 ? counts[axis] : 0;
        bounds[axis] = lower ? firsts[axis] : 1;
        if (__builtin_mul_overflow(bytes, extents[axis], &bytes)) bytes = SIZE_MAX;
    }
    /* An empty array needs an address too, or it would not be associated. */
    void *memory;
    kiln_status status = kiln_alloc(queue, kind ? (kiln_memory_kind)*kind : KILN_MEMORY_DEVICE,
                                    bytes ? bytes : 1, &memory);
    if (status) return status;
    CFI_CDESC_T(CFI_MAX_RANK) room;
    CFI_cdesc_t *target = (CFI_cdesc_t *)&room;
    if (!CFI_establish(target, memory, CFI_attribute_pointer, array->type, array->elem_len,
                       array->rank, extents) &&
        !CFI_setpointer(array, target, bounds))
        return KILN_OK;
    kiln_free(queue, memory);
    return refuse("kiln_alloc: the Fortran runtime cannot make such an array");
}

static kiln_status deallocate(kiln_queue *queue, CFI_cdesc_t *array) {
    kiln_status status = kiln_free(queue, array->base_addr);
    /* After an overrun the memory is freed all the same. */
    if (!status || status == KILN_ERROR_KERNEL) CFI_setpointer(array, NULL, NULL);
    return status;
}

/* An array of assumed type cannot be a pointer, so each type has its own interface and symbol. */
#define ITEM_TYPE(name)                                                                            \
    void kiln_fortran_alloc_##name(kiln_queue *const *queue, CFI_cdesc_t *array,                   \
                                   descriptor *shape, const int *kind, descriptor *lower,          \
                                   OUTCOME) {                                                      \
        FINISH(allocate(*queue, array, shape, kind, lower));                                       \
    }                                                                                              \
    void kiln_fortran_free_##name(kiln_queue *const *queue, CFI_cdesc_t *array, OUTCOME) {         \
        FINISH(deallocate(*queue, array));                                                         \
    }
ITEM_TYPE(int8)
ITEM_TYPE(int16)
ITEM_TYPE(int32)
ITEM_TYPE(int64)
ITEM_TYPE(real32)
ITEM_TYPE(real64)
ITEM_TYPE(complex32)
ITEM_TYPE(complex64)
ITEM_TYPE(bool)

void kiln_fortran_alloc_bytes(kiln_queue *const *queue, void **address, descriptor *bytes,
                              const int *kind, OUTCOME) {
    size_t size = 0;
    kiln_status status = read_size(bytes, &size);
    if (!status)
        status = kiln_alloc(*queue, kind ? (kiln_memory_kind)*kind : KILN_MEMORY_DEVICE,
                            size ? size : 1, address);
    FINISH(status);
}

void kiln_fortran_free_bytes(kiln_queue *const *queue, void **address, OUTCOME) {
    kiln_status status = kiln_free(*queue, *address);
    if (!status || status == KILN_ERROR_KERNEL) *address = NULL;
    FINISH(status);
}

#define TRANSFER(name)                                                                             \
    void kiln_fortran_##name(kiln_queue *const *queue, descriptor *to, descriptor *from,           \
                             OUTCOME) {                                                            \
        kiln_slice slices[2];                                                                      \
        kiln_status status = slice_of(to, &slices[0]);                                             \
        if (!status) status = slice_of(from, &slices[1]);                                          \
        FINISH(status ? status : kiln_##name##_slice(*queue, &slices[0], &slices[1]));             \
    }
TRANSFER(copy)
TRANSFER(fill)

void kiln_fortran_host_register(kiln_context *const *context, descriptor *array, OUTCOME) {
    size_t bytes = 0;
    kiln_slice slice;
    kiln_status status = slice_of(array, &slice);
    if (!status) status = kiln_slice_bytes(&slice, "the array to register", &bytes);
    FINISH(status ? status : kiln_host_register(*context, array->base_addr, bytes));
}

void kiln_fortran_host_unregister(kiln_context *const *context, descriptor *array, OUTCOME) {
    FINISH(kiln_host_unregister(*context, array->base_addr));
}

/* Ranges. These are functions with no `stat`, so a mistake stops the program. */

static inline kiln_range with_shared(kiln_range range, descriptor *shared_bytes) {
    size_t bytes = 0;
    if (shared_bytes && read_size(shared_bytes, &bytes)) kiln_fortran_stop();
    range.shared_bytes = bytes;
    return range;
}

static kiln_range axes(descriptor *grid, descriptor *block, descriptor *shared_bytes) {
    int64_t g[3] = {1, 1, 1}, b[3] = {1, 1, 1};
    if (!read_integers(grid, 1, 3, g) || !read_integers(block, 1, 3, b))
        finish(refuse("kiln_blocks: a grid and a block have one to three sizes"), NULL, NULL);
    return with_shared(kiln_blocks3(g[0], g[1], g[2], b[0], b[1], b[2]), shared_bytes);
}

#define OVER(N)                                                                                    \
    kiln_range kiln_fortran_over##N(int##N##_t nx, const int##N##_t *ny, const int##N##_t *nz) {   \
        return kiln_over3(nx, ny ? *ny : 1, nz ? *nz : 1);                                         \
    }
#define BLOCKS(G, B)                                                                               \
    kiln_range kiln_fortran_blocks##G##_##B(int##G##_t grid, int##B##_t block,                     \
                                            descriptor *shared_bytes) {                            \
        return with_shared(kiln_blocks(grid, block), shared_bytes);                                \
    }                                                                                              \
    kiln_range kiln_fortran_axes##G##_##B(descriptor *grid, descriptor *block,                     \
                                          descriptor *shared_bytes) {                              \
        return axes(grid, block, shared_bytes);                                                    \
    }
OVER(32)
OVER(64)
BLOCKS(32, 32)
BLOCKS(64, 32)
BLOCKS(32, 64)
BLOCKS(64, 64)

kiln_range kiln_fortran_cooperative(const kiln_range *range) { return kiln_cooperative(*range); }

/* Launches */

/* clang-format off */
#define ARGUMENTS(X)                                                                               \
    X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11) X(12) X(13) X(14) X(15) X(16)         \
    X(17) X(18) X(19) X(20) X(21) X(22) X(23) X(24) X(25) X(26) X(27) X(28) X(29) X(30) X(31) X(32)
/* clang-format on */
enum { MAX_ARGUMENTS = 32 };
#define PARAMETER(n) descriptor *a##n,
#define AND_TAKE(n) &&a##n && (count = (n), !(status = slice_of(a##n, &slices[(n) - 1])))
#define OR_LATER(n) || (a##n && (n) > count)

/* Some compilers pass an array that is not allocated as an absent argument. */
static kiln_status refuse_gap(const kiln_kernel *kernel, size_t index) {
    char message[256];
    snprintf(message, sizeof message, "kernel \"%s\": argument %zu: the array is not allocated",
             kiln_kernel_name(kernel), index + 1);
    return refuse(message);
}

void kiln_fortran_launch(kiln_queue *const *queue, kiln_kernel *const *kernel,
                         const kiln_range *range, ARGUMENTS(PARAMETER) const void *by_name,
                         OUTCOME) {
    (void)by_name;
    kiln_slice slices[MAX_ARGUMENTS];
    size_t count = 0;
    kiln_status status = KILN_OK;
    /* This stops at the first absent one, as a look at all would slow short launches by a tenth. */
    (void)(true ARGUMENTS(AND_TAKE));
    if (!status) {
        status = kiln_launch_slices(*queue, *kernel, range, count ? slices : NULL, count);
        if (status && *kernel && (false ARGUMENTS(OR_LATER))) status = refuse_gap(*kernel, count);
    }
    FINISH(status);
}
