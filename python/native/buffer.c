/* Describes an array or a scalar that has Python's buffer protocol, as NumPy's do. */
#include "python/native/native.h"

/* Whether a format has one of these codes. The names of a struct's fields stand between colons. */
static bool has_code(const char *format, const char *codes) {
    for (bool is_name = false; *format; format++) {
        is_name ^= *format == ':';
        if (!is_name && strchr(codes, *format)) return true;
    }
    return false;
}

static kiln_kind kind_of(const char *format) {
    switch (*format) {
    case '?': return KILN_KIND_BOOL;
    case 'e':
    case 'f':
    case 'd':
    case 'g':
    case 'Z': return KILN_KIND_FLOAT;
    case 'P': return KILN_KIND_POINTER;
    case 'T': return has_code(format, "O>!") ? KILN_KIND_NONE : KILN_KIND_STRUCT;
    default:
        if (*format && strchr("bhilqn", *format)) return KILN_KIND_SIGNED;
        if (*format && strchr("BHILQNc", *format)) return KILN_KIND_UNSIGNED;
        return strchr(format, 'x') ? KILN_KIND_STRUCT : KILN_KIND_NONE;
    }
}

bool buffer_describe(const Py_buffer *buffer, kiln_slice *slice) {
    const char *format = buffer->format ? buffer->format : "B";
    if (*format == '@' || *format == '=' || *format == '<' || *format == '^') format++;
    slice->data = buffer->buf;
    slice->item_size = (size_t)buffer->itemsize;
    slice->kind = kind_of(format);
    slice->is_complex = *format == 'Z';
    slice->rank = buffer->ndim;
    if (has_code(format, ">!")) return refuse("it is big-endian");
    if (!slice->kind || !slice->item_size)
        return refuse("its items are not numbers or structs of numbers");
    if (slice->rank > KILN_MAX_RANK) return refuse("it has more than %d axes", KILN_MAX_RANK);
    int64_t packed = buffer->itemsize;
    for (int to = 0, from = slice->rank - 1; from >= 0; to++, from--) {
        slice->axes[to].count = buffer->shape[from];
        slice->axes[to].stride = buffer->strides ? buffer->strides[from] : packed;
        packed *= buffer->shape[from];
    }
    return true;
}
