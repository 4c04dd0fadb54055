#include "tools/kiln/array.h"

#include "base/half.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { SHOWN_AT_EACH_END = 6 };

const number_type number_types[] = {
    {"f16", 'f', KILN_KIND_FLOAT, 2, 5, 2e-3},
    {"f32", 'f', KILN_KIND_FLOAT, 4, 9, 1e-5},
    {"f64", 'f', KILN_KIND_FLOAT, 8, 17, 1e-12},
    /* NumPy saves the bfloat16 of ml_dtypes as two bytes of no type. */
    {"bf16", 'V', KILN_KIND_FLOAT, 2, 4, 1.6e-2},
    {"i8", 'i', KILN_KIND_SIGNED, 1, 20, 0},
    {"i16", 'i', KILN_KIND_SIGNED, 2, 20, 0},
    {"i32", 'i', KILN_KIND_SIGNED, 4, 20, 0},
    {"i64", 'i', KILN_KIND_SIGNED, 8, 20, 0},
    {"u8", 'u', KILN_KIND_UNSIGNED, 1, 20, 0},
    {"u16", 'u', KILN_KIND_UNSIGNED, 2, 20, 0},
    {"u32", 'u', KILN_KIND_UNSIGNED, 4, 20, 0},
    {"u64", 'u', KILN_KIND_UNSIGNED, 8, 20, 0},
    {"bool", 'b', KILN_KIND_BOOL, 1, 20, 0},
    {0},
};
const number_type *const bfloat16_type = &number_types[3];

const number_type *number_type_named(const char *name, size_t length) {
    for (const number_type *type = number_types; type->name; type++)
        if (strlen(type->name) == length && !memcmp(type->name, name, length)) return type;
    return NULL;
}

const number_type *number_type_of(kiln_kind kind, size_t size) {
    for (const number_type *type = number_types; type->name; type++)
        if (type->kind == kind && type->size == size) return type;
    return NULL;
}

typedef union {
    kiln_half f16;
    float f32;
    double f64;
    uint64_t bits; /* little-endian */
} any_number;

long double number_read(const number_type *type, const void *from) {
    any_number n = {.bits = 0};
    memcpy(&n, from, type->size);
    if (type == bfloat16_type) return (any_number){.bits = n.bits << 16}.f32;
    if (type->kind == KILN_KIND_FLOAT)
        return type->size == sizeof(kiln_half) ? (double)n.f16
               : type->size == sizeof(float)   ? n.f32
                                               : n.f64;
    if (type->kind != KILN_KIND_SIGNED) return n.bits;
    uint64_t sign = UINT64_C(1) << (8 * type->size - 1);
    return (int64_t)((n.bits ^ sign) - sign);
}

void number_write(const number_type *type, void *to, long double value) {
    any_number n = {.bits = 0};
    if (type->kind == KILN_KIND_BOOL)
        n.bits = value != 0;
    else if (type->kind != KILN_KIND_FLOAT)
        n.bits = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
    else if (type == bfloat16_type)
        n.bits = kiln_bfloat16_bits(value);
    else if (type->size == sizeof(kiln_half))
        n.bits = kiln_half_bits((double)value);
    else if (type->size == sizeof(float))
        n.f32 = (float)value;
    else
        n.f64 = (double)value;
    memcpy(to, &n, type->size);
}

bool number_fits(const number_type *type, long double value) {
    bool is_real = type->kind == KILN_KIND_FLOAT;
    if (!is_real && !(value >= -0x1p63L && value < 0x1p64L)) return false;
    any_number stored;
    number_write(type, &stored, value);
    long double kept = number_read(type, &stored);
    return is_real ? isfinite(kept) || !isfinite(value) : kept == value;
}

bool array_measure(array *a) {
    size_t bytes;
    a->count = a->is_complex ? 2 : 1;
    for (size_t axis = 0; axis < a->rank; axis++)
        if (__builtin_mul_overflow(a->count, a->shape[axis], &a->count)) return false;
    return !__builtin_mul_overflow(a->count, a->type->size, &bytes) && bytes <= PTRDIFF_MAX;
}

void array_numpy_code(const array *a, char out[NPY_CODE_BYTES]) {
    snprintf(out, NPY_CODE_BYTES, "%c%u", a->is_complex ? 'c' : a->type->letter,
             (unsigned char)(a->type->size << a->is_complex));
}

void array_print_type(const array *a, FILE *to) {
    fprintf(to, "%s%s[", a->is_complex ? "complex " : "", a->type->name);
    for (size_t axis = 0; axis < a->rank; axis++)
        fprintf(to, "%s%zu", axis ? "x" : "", a->shape[axis]);
    fputc(']', to);
}

void array_print(const array *a, bool whole, FILE *to) {
    for (size_t i = 0; i < a->count; i++) {
        if (!whole && i == SHOWN_AT_EACH_END && a->count - i > SHOWN_AT_EACH_END + 4) {
            fputs(" ...", to);
            i = a->count - SHOWN_AT_EACH_END;
        }
        fprintf(to, " %.*Lg", a->type->digits, array_at(a, i));
    }
}
