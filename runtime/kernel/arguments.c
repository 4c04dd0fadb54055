#include "base/error.h"
#include "runtime/kernel/kernel.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool is_number(kiln_kind kind, size_t size) {
    if (kind == KILN_KIND_FLOAT)
        return size == sizeof(float) || size == sizeof(double) || size == sizeof(long double);
    return kind >= KILN_KIND_BOOL && kind <= KILN_KIND_UNSIGNED && size && size <= sizeof(int64_t);
}

/* Integers are little-endian on every host and device that Kiln supports. */
static uint64_t integer_bits(const kiln_arg *arg) {
    uint64_t bits = 0, sign = UINT64_C(1) << (8 * arg->size - 1);
    memcpy(&bits, arg->bytes, arg->size);
    return arg->kind == KILN_KIND_SIGNED ? (bits ^ sign) - sign : bits;
}

/* A long double holds every 64-bit integer and every double, so conversions round only once. */
static long double exact_value(const kiln_arg *arg) {
    if (arg->kind == KILN_KIND_SIGNED) return (int64_t)integer_bits(arg);
    if (arg->kind != KILN_KIND_FLOAT) return integer_bits(arg);
    union {
        float as_float;
        double as_double;
        long double as_long_double;
    } value;
    memcpy(&value, arg->bytes, sizeof value);
    if (arg->size == sizeof(float)) return value.as_float;
    return arg->size == sizeof(double) ? value.as_double : value.as_long_double;
}

/* Fails where C leaves the result undefined. */
static bool truncate_to_integer(long double value, const kiln_param *param, uint64_t *bits) {
    bool is_signed = param->kind == KILN_KIND_SIGNED;
    long double end = ldexpl(1, 8 * (int)param->size - is_signed);
    if (!(value < end && value > (is_signed ? -end : 0) - 1)) return false;
    *bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    return true;
}

bool kiln_number_convert(const kiln_arg *arg, const kiln_param *param, unsigned char *to) {
    if (!is_number(arg->kind, arg->size) || !is_number(param->kind, param->size)) return false;
    if (param->kind == KILN_KIND_FLOAT) {
        long double value = exact_value(arg);
        if (param->size == sizeof(float)) memcpy(to, &(float){(float)value}, param->size);
        if (param->size == sizeof(double)) memcpy(to, &(double){(double)value}, param->size);
        return param->size <= sizeof(double);
    }
    uint64_t bits;
    if (param->kind == KILN_KIND_BOOL) {
        bits = exact_value(arg) != 0;
    } else if (arg->kind != KILN_KIND_FLOAT) {
        bits = integer_bits(arg);
    } else if (!truncate_to_integer(exact_value(arg), param, &bits)) {
        return false;
    }
    memcpy(to, &bits, param->size);
    return true;
}

/* Only pointers to numbers and to pointers can be checked. As in C, bytes may alias anything, and
 * the two signs of an integer type each other. A pointer to a pointer is refused: it is a likely
 * mistake, since cudaLaunchKernel takes the addresses of its arguments. */
static bool can_point_to(const kiln_arg *arg, const kiln_param *param, const kiln_element *wanted) {
    if (!wanted->kind) return true;
    if (arg->pointee_kind == KILN_KIND_POINTER) return false;
    if (!arg->pointee_kind || arg->pointee_kind == KILN_KIND_STRUCT || arg->pointee_size <= 1 ||
        param->pointee_size == 1)
        return true;
    if (arg->pointee_kind == KILN_KIND_FLOAT)
        return wanted->kind == KILN_KIND_FLOAT && arg->pointee_size == wanted->size;
    /* C has no 16-bit floats, so integers may hold their bits. An integer may also hold a whole
     * vector of its size. */
    return (wanted->kind != KILN_KIND_FLOAT || wanted->size < sizeof(float)) &&
           (arg->pointee_size == wanted->size || arg->pointee_size == param->pointee_size);
}

bool kiln_argument_can_point_to(const kiln_kernel *kernel, size_t index, const kiln_arg *arg) {
    return can_point_to(arg, &kernel->signature->params[index], &kernel->elements[index]);
}

static bool pack(const kiln_kernel *kernel, size_t index, const kiln_arg *arg, unsigned char *to) {
    const kiln_param *param = &kernel->signature->params[index];
    if (arg->kind != param->kind || arg->size != param->size)
        return kiln_number_convert(arg, param, to);
    if (arg->kind == KILN_KIND_POINTER && !can_point_to(arg, param, &kernel->elements[index]))
        return false;
    if (arg->kind == KILN_KIND_FLOAT && arg->size > sizeof(double)) return false;
    const void *from = arg->size > sizeof arg->bytes ? arg->large : arg->bytes;
    if (from) memcpy(to, from, arg->size);
    return from != NULL;
}

void kiln_value_describe(kiln_bytes *text, kiln_kind kind, size_t size) {
    switch (kind) {
    case KILN_KIND_BOOL: kiln_bytes_printf(text, "a bool"); break;
    case KILN_KIND_SIGNED: kiln_bytes_printf(text, "an int%zu_t", 8 * size); break;
    case KILN_KIND_UNSIGNED: kiln_bytes_printf(text, "a uint%zu_t", 8 * size); break;
    case KILN_KIND_FLOAT:
        if (size == sizeof(float)) kiln_bytes_printf(text, "a float");
        if (size == sizeof(double)) kiln_bytes_printf(text, "a double");
        if (size != sizeof(float) && size != sizeof(double))
            kiln_bytes_printf(text, "a float of %zu bytes", size);
        break;
    case KILN_KIND_POINTER: kiln_bytes_printf(text, "a pointer"); break;
    case KILN_KIND_STRUCT: kiln_bytes_printf(text, "a struct of %zu bytes", size); break;
    default: kiln_bytes_printf(text, "not made by KILN_ARG");
    }
}

void kiln_element_describe(kiln_bytes *text, const kiln_element *element) {
    if (element->kind == KILN_KIND_FLOAT && element->size < sizeof(float))
        kiln_bytes_printf(text, "a %s", element->is_bfloat16 ? "bfloat16" : "16-bit float");
    else
        kiln_value_describe(text, element->kind, element->size);
    if (element->count > 1) kiln_bytes_printf(text, " in a group of %zu", element->count);
}

/* NVRTC gives no names, so they are then looked for in the source. */
static void find_name(const kiln_kernel *kernel, size_t index, kiln_bytes *name) {
    kiln_bytes lines = {0};
    const char *line = kernel->signature->params[index].name;
    if (!*line && !kernel->definition &&
        kiln_parameter_names(NULL, &kernel->module->recipe.request, &kernel->module->built,
                             kernel->signature, &lines) &&
        !lines.failed)
        for (line = kiln_bytes_text(&lines); index; index--) line = strchr(line, '\n') + 1;
    kiln_bytes_printf(name, "%.*s", (int)strcspn(line, "\n"), line);
    kiln_bytes_free(&lines);
}

static void spell_param(kiln_bytes *text, const kiln_kernel *kernel, size_t index) {
    const char *type = kernel->signature->params[index].type;
    kiln_bytes name = {0};
    find_name(kernel, index, &name);
    bool needs_space = name.size && *type && type[strlen(type) - 1] != '*';
    kiln_bytes_printf(text, "%s%s%s", type, needs_space ? " " : "", kiln_bytes_text(&name));
    kiln_bytes_free(&name);
}

static kiln_status fail_with_signature(const kiln_kernel *kernel, kiln_bytes *text) {
    kiln_bytes_printf(text, "\n  %s(", kernel->name);
    for (size_t i = 0; i < kernel->signature->param_count; i++) {
        if (i) kiln_bytes_printf(text, ", ");
        spell_param(text, kernel, i);
    }
    kiln_set_error("kernel \"%s\": %s)", kernel->name, kiln_bytes_text(text));
    kiln_bytes_free(text);
    return KILN_ERROR_ARGUMENT;
}

static void describe_param(kiln_bytes *text, const kiln_kernel *kernel, size_t index,
                           bool as_pointer) {
    const kiln_param *param = &kernel->signature->params[index];
    kiln_bytes_printf(text, ", but parameter \"");
    spell_param(text, kernel, index);
    kiln_bytes_printf(text, "\" %s ", as_pointer ? "points to" : "is");
    if (as_pointer && kernel->elements[index].kind)
        kiln_element_describe(text, &kernel->elements[index]);
    else if (as_pointer)
        kiln_value_describe(text, param->pointee_kind, param->pointee_size);
    else
        kiln_value_describe(text, param->kind, param->size);
}

kiln_status kiln_argument_refuse(const kiln_kernel *kernel, size_t index, const char *what) {
    const kiln_param *param = &kernel->signature->params[index];
    kiln_bytes text = {0};
    kiln_bytes_printf(&text, "argument %zu is %s", index + 1, what);
    describe_param(&text, kernel, index, param->pointee_kind && param->pointee_size);
    return fail_with_signature(kernel, &text);
}

kiln_status kiln_argument_refuse_because(const kiln_kernel *kernel, size_t index,
                                         const char *reason) {
    kiln_bytes text = {0};
    kiln_bytes_printf(&text, "argument %zu does not suit parameter \"", index + 1);
    spell_param(&text, kernel, index);
    kiln_bytes_printf(&text, "\": %s", reason);
    return fail_with_signature(kernel, &text);
}

static kiln_status refuse_argument(const kiln_kernel *kernel, size_t index, const kiln_arg *arg) {
    const kiln_param *param = &kernel->signature->params[index];
    bool are_pointers = arg->kind == KILN_KIND_POINTER && param->kind == KILN_KIND_POINTER;
    kiln_bytes text = {0};
    kiln_bytes_printf(&text, "argument %zu %s ", index + 1, are_pointers ? "points to" : "is");
    kiln_value_describe(&text, are_pointers ? arg->pointee_kind : arg->kind,
                        are_pointers ? arg->pointee_size : arg->size);
    if (is_number(arg->kind, arg->size) && is_number(param->kind, param->size))
        kiln_bytes_printf(&text, " out of range (%Lg)", exact_value(arg));
    describe_param(&text, kernel, index, are_pointers);
    if (are_pointers) kiln_bytes_printf(&text, "; if that is meant, cast it to void *");
    return fail_with_signature(kernel, &text);
}

kiln_status kiln_argument_pack(const kiln_kernel *kernel, size_t index, const kiln_arg *arg,
                               unsigned char *to) {
    return pack(kernel, index, arg, to) ? KILN_OK : refuse_argument(kernel, index, arg);
}

/* The usual argument has its parameter's type, and four or eight bytes. */
static bool is_plain_copy(const kiln_arg *arg, const kiln_param *param,
                          const kiln_element *element) {
    return arg->kind == param->kind && arg->size == param->size &&
           (arg->size == sizeof(uint64_t) || arg->size == sizeof(uint32_t)) &&
           (arg->kind != KILN_KIND_POINTER || can_point_to(arg, param, element));
}

kiln_status kiln_arguments_refuse_count(const kiln_kernel *kernel, size_t count) {
    size_t wanted = kernel->signature->param_count;
    kiln_bytes text = {0};
    kiln_bytes_printf(&text, "it takes %zu argument%s, but got %zu", wanted, wanted == 1 ? "" : "s",
                      count);
    return fail_with_signature(kernel, &text);
}

kiln_status kiln_arguments_pack(const kiln_kernel *kernel, const kiln_arg *args, size_t count,
                                kiln_arguments *out) {
    const kiln_jit_kernel *signature = kernel->signature;
    if (count != signature->param_count) return kiln_arguments_refuse_count(kernel, count);
    /* In locals, since a store to the bytes could change anything for all the compiler knows. */
    const kiln_param *params = signature->params;
    const kiln_element *elements = kernel->elements;
    const size_t *offsets = kernel->offsets;
    for (size_t i = 0; i < count; i++) {
        unsigned char *to = out->bytes + offsets[i];
        if (!is_plain_copy(&args[i], &params[i], &elements[i])) {
            kiln_status status = kiln_argument_pack(kernel, i, &args[i], to);
            if (status) return status;
        } else if (args[i].size == sizeof(uint64_t)) {
            memcpy(to, args[i].bytes, sizeof(uint64_t));
        } else {
            memcpy(to, args[i].bytes, sizeof(uint32_t));
        }
    }
    return KILN_OK;
}
