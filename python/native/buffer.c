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

static bool has_dtype(PyObject *object) { return PyObject_HasAttrString(object, "dtype"); }

/* NumPy has no format for dates, or for the types of other packages, such as bfloat16. It lends
 * those only if the format is not asked for. */
bool buffer_take(PyObject *object, Py_buffer *buffer) {
    if (!PyObject_CheckBuffer(object)) return false;
    if (!PyObject_GetBuffer(object, buffer, PyBUF_RECORDS_RO)) return true;
    bool lacks_format = PyErr_ExceptionMatches(PyExc_ValueError);
    PyErr_Clear();
    if (lacks_format && has_dtype(object) && !PyObject_GetBuffer(object, buffer, PyBUF_STRIDES))
        return true;
    PyErr_Clear();
    return false;
}

static bool is_true(PyObject *object, const char *attribute) {
    PyObject *value = PyObject_GetAttrString(object, attribute);
    Py_XDECREF(value);
    PyErr_Clear();
    return value == Py_True;
}

/* Gives a format of the same kind for an array that has none. */
static const char *format_from_dtype(PyObject *array, unsigned *traits) {
    if (!has_dtype(array)) return "B";
    PyObject *dtype = PyObject_GetAttrString(array, "dtype");
    PyObject *name = dtype ? PyObject_Str(dtype) : NULL;
    const char *format = !name || is_true(dtype, "hasobject")                  ? "O"
                         : !is_true(dtype, "isnative")                         ? ">"
                         : !PyUnicode_CompareWithASCIIString(name, "bfloat16") ? "e"
                                                                               : "x";
    if (*format == 'e') *traits |= KILN_SLICE_BFLOAT16;
    Py_XDECREF(name);
    Py_XDECREF(dtype);
    PyErr_Clear();
    return format;
}

bool buffer_describe(const Py_buffer *buffer, kiln_slice *slice, unsigned *traits) {
    const char *format = buffer->format ? buffer->format : format_from_dtype(buffer->obj, traits);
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
