/* The strict rules: whether a slice has a wanted type, or converts to it with no loss of range. */
#include "base/half.h"
#include "runtime/binding/internal.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

static bool is_integer(kiln_kind kind) {
    return kind == KILN_KIND_SIGNED || kind == KILN_KIND_UNSIGNED;
}

/* The two signs of an integer stand for each other, as in C. */
static bool are_wanted_numbers(const kiln_match *m) {
    kiln_kind kind = m->slice->kind, wanted = m->wanted->kind;
    if (m->slice->item_size >> m->slice->is_complex != m->wanted->size) return false;
    if (wanted == KILN_KIND_FLOAT)
        return kind == wanted && m->wanted->is_bfloat16 == !!(m->traits & KILN_SLICE_BFLOAT16);
    return is_integer(kind) || kind == KILN_KIND_BOOL;
}

static bool wants_halves(const kiln_match *m) {
    return m->wanted->kind == KILN_KIND_FLOAT && m->wanted->size == sizeof(uint16_t);
}

/* A signature has only the size of a program's own struct. Arrays that cannot have structs give
 * them as bytes, or as rows. */
static bool are_wanted_structs(const kiln_slice *slice, size_t size) {
    return slice->item_size == 1 || (slice->is_complex && slice->item_size == size) ||
           (slice->rank > 1 && slice->item_size * (size_t)slice->axes[0].count == size);
}

bool kiln_match_items(const kiln_match *m, kiln_kind kind, size_t size) {
    const kiln_slice *slice = m->slice;
    if (!size) return true;
    if (kind == KILN_KIND_POINTER)
        return slice->item_size == sizeof(void *) &&
               (is_integer(slice->kind) || slice->kind == KILN_KIND_POINTER);
    if (slice->kind == KILN_KIND_STRUCT)
        return kind == KILN_KIND_STRUCT && slice->item_size == size;
    /* Integers may hold the bits of 16-bit floats, since many array libraries lack those. */
    if (wants_halves(m) && is_integer(slice->kind)) return slice->item_size == sizeof(uint16_t);
    return m->wanted->kind ? are_wanted_numbers(m) : are_wanted_structs(slice, size);
}

static bool pack_integer(kiln_match *m, const kiln_param *param, unsigned char *to) {
    const kiln_slice *slice = m->slice;
    if (!(is_integer(slice->kind) || slice->kind == KILN_KIND_BOOL) ||
        MAX(slice->item_size, param->size) > sizeof(uint64_t))
        return false;
    uint64_t bits = 0, sign = UINT64_C(1) << (8 * slice->item_size - 1);
    memcpy(&bits, slice->data, slice->item_size);
    bool is_negative = slice->kind == KILN_KIND_SIGNED && bits & sign;
    if (is_negative) bits |= -sign;
    bool is_signed = param->kind == KILN_KIND_SIGNED;
    uint64_t most =
        param->kind == KILN_KIND_BOOL ? 1 : UINT64_MAX >> (64 - 8 * param->size + is_signed);
    memcpy(to, &bits, param->size);
    if (is_negative ? is_signed && ~bits <= most : bits <= most) return true;
    snprintf(m->reason, sizeof m->reason, "%s%" PRIu64 " is out of its range",
             is_negative ? "-" : "", is_negative ? -bits : bits);
    return false;
}

static bool pack_real(const kiln_slice *scalar, size_t size, void *to) {
    kiln_arg value = kiln_slice_value(scalar);
    return kiln_number_convert(&value, &(kiln_param){.kind = KILN_KIND_FLOAT, .size = size}, to);
}

static bool pack_half(const kiln_match *m, unsigned char *to) {
    double value;
    if (!pack_real(m->slice, sizeof value, &value)) return false;
    uint16_t bits = m->wanted->is_bfloat16 ? kiln_bfloat16_bits(value) : kiln_half_bits(value);
    return memcpy(to, &bits, sizeof bits);
}

/* A vector, a complex number or a 16-bit float may also come as the numbers that it is made of. */
static bool pack_struct(const kiln_match *m, size_t size, unsigned char *to) {
    const kiln_slice *slice = m->slice;
    if (slice->is_complex && !slice->rank && kiln_slice_pack_pair(slice, m->wanted, to))
        return true;
    bool has_type = slice->kind == KILN_KIND_STRUCT || (m->wanted->kind && are_wanted_numbers(m));
    return has_type && kiln_slice_count(slice) * slice->item_size == size &&
           kiln_slice_is_contiguous(slice) && (!slice->rank || m->traits & KILN_SLICE_ON_HOST) &&
           memcpy(to, slice->data, size);
}

bool kiln_match_value(kiln_match *m, const kiln_param *param, unsigned char *to) {
    if (wants_halves(m) && m->wanted->count == 1)
        return (!m->slice->rank && pack_half(m, to)) || pack_struct(m, param->size, to);
    if (param->kind == KILN_KIND_STRUCT) return pack_struct(m, param->size, to);
    if (m->slice->rank) return false;
    return param->kind == KILN_KIND_FLOAT ? pack_real(m->slice, param->size, to)
                                          : pack_integer(m, param, to);
}
