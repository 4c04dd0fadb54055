/* The algorithms. _array.py makes their outputs, and checks that the lengths agree. */
#include "python/native/native.h"

#define ARRAY(name) memory_type, &(name)

static kiln_queue *queue_of(const py_memory *array) { return array->queue->queue; }
static void *data(const py_memory *array) { return array->slice.data; }
static size_t item_size(const py_memory *array) { return array->slice.item_size; }
static int64_t count_of(const py_memory *array) {
    return (int64_t)(array->bytes / item_size(array));
}

static kiln_type type_of(const py_memory *array) {
    bool is_struct = array->slice.is_complex || array->traits & KILN_SLICE_BFLOAT16;
    return (kiln_type){is_struct ? KILN_KIND_STRUCT : array->slice.kind, item_size(array)};
}

static PyObject *queued(kiln_status status, py_memory *array, PyObject *args) {
    return memory_settle(status, array, args) ? Py_NewRef(Py_None) : NULL;
}

/* The call has waited for its count, so this also raises the errors of earlier kernels. */
static PyObject *counted(kiln_status status, py_memory *array, int64_t count) {
    return succeeded(status) && queue_wait(array->queue) ? PyLong_FromLongLong(count) : NULL;
}

static PyObject *sort(PyObject *module, PyObject *args) {
    (void)module;
    py_memory *keys, *values = NULL;
    int is_descending;
    if (!PyArg_ParseTuple(args, "pO!|O!", &is_descending, ARRAY(keys), ARRAY(values))) return NULL;
    kiln_status status = WITHOUT_GIL(
        kiln_sort(queue_of(keys), data(keys), type_of(keys), values ? data(values) : NULL,
                  values ? item_size(values) : 0, count_of(keys), is_descending));
    return queued(status, keys, args);
}

static PyObject *scan(PyObject *module, PyObject *args) {
    (void)module;
    py_memory *to, *from;
    int is_inclusive;
    if (!PyArg_ParseTuple(args, "O!O!p", ARRAY(to), ARRAY(from), &is_inclusive)) return NULL;
    kiln_status status = WITHOUT_GIL(kiln_scan_to(queue_of(to), data(to), type_of(to), data(from),
                                                  type_of(from), count_of(to), is_inclusive, NULL));
    return queued(status, to, args);
}

static PyObject *scan_by_key(PyObject *module, PyObject *args) {
    (void)module;
    py_memory *to, *keys, *values;
    int is_inclusive;
    if (!PyArg_ParseTuple(args, "O!O!O!p", ARRAY(to), ARRAY(keys), ARRAY(values), &is_inclusive))
        return NULL;
    kiln_status status =
        WITHOUT_GIL(kiln_scan_by_key(queue_of(to), data(to), data(keys), type_of(keys),
                                     data(values), type_of(values), count_of(to), is_inclusive));
    return queued(status, to, args);
}

static PyObject *select_flagged(PyObject *module, PyObject *args) {
    (void)module;
    py_memory *to, *from, *flags;
    int64_t kept = 0;
    if (!PyArg_ParseTuple(args, "O!O!O!", ARRAY(to), ARRAY(from), ARRAY(flags))) return NULL;
    kiln_status status = WITHOUT_GIL(kiln_select(queue_of(to), data(to), data(from), item_size(to),
                                                 data(flags), type_of(flags), count_of(to), &kept));
    return counted(status, to, kept);
}

static PyObject *unique(PyObject *module, PyObject *args) {
    (void)module;
    py_memory *to, *from;
    int64_t kept = 0;
    if (!PyArg_ParseTuple(args, "O!O!", ARRAY(to), ARRAY(from))) return NULL;
    kiln_status status = WITHOUT_GIL(
        kiln_unique(queue_of(to), data(to), data(from), type_of(to), count_of(to), &kept));
    return counted(status, to, kept);
}

static PyObject *reduce_by_key(PyObject *module, PyObject *args) {
    (void)module;
    py_memory *to_keys, *to, *keys, *values;
    int operation;
    int64_t runs = 0;
    if (!PyArg_ParseTuple(args, "O!O!O!O!i", ARRAY(to_keys), ARRAY(to), ARRAY(keys), ARRAY(values),
                          &operation))
        return NULL;
    kiln_status status = WITHOUT_GIL(
        kiln_reduce_by_key(queue_of(to), data(to_keys), data(to), data(keys), type_of(keys),
                           data(values), type_of(values), count_of(to), operation, &runs));
    return counted(status, to, runs);
}

static PyObject *bounds(PyObject *module, PyObject *args) {
    (void)module;
    py_memory *places, *sorted, *wanted;
    int is_upper;
    if (!PyArg_ParseTuple(args, "O!O!O!p", ARRAY(places), ARRAY(sorted), ARRAY(wanted), &is_upper))
        return NULL;
    kiln_status status = WITHOUT_GIL(kiln_bounds(queue_of(places), data(places), type_of(places),
                                                 data(sorted), count_of(sorted), data(wanted),
                                                 type_of(sorted), count_of(places), is_upper));
    return queued(status, places, args);
}

static PyObject *reduce(PyObject *module, PyObject *args) {
    (void)module;
    py_memory *items;
    int operation;
    if (!PyArg_ParseTuple(args, "O!i", ARRAY(items), &operation)) return NULL;
    kiln_type type = type_of(items);
    union {
        int64_t integer;
        uint64_t natural;
        double real;
    } result;
    if (!succeeded(WITHOUT_GIL(reduce_items(queue_of(items), &result, data(items), type,
                                            count_of(items), operation))) ||
        !queue_wait(items->queue))
        return NULL;
    if (type.kind == KILN_KIND_FLOAT) return PyFloat_FromDouble(result.real);
    return type.kind == KILN_KIND_SIGNED ? PyLong_FromLongLong(result.integer)
                                         : PyLong_FromUnsignedLongLong(result.natural);
}

PyMethodDef algorithm_functions[] = {{"sort", sort, METH_VARARGS, NULL},
                                     {"scan", scan, METH_VARARGS, NULL},
                                     {"scan_by_key", scan_by_key, METH_VARARGS, NULL},
                                     {"select", select_flagged, METH_VARARGS, NULL},
                                     {"unique", unique, METH_VARARGS, NULL},
                                     {"reduce_by_key", reduce_by_key, METH_VARARGS, NULL},
                                     {"bounds", bounds, METH_VARARGS, NULL},
                                     {"reduce", reduce, METH_VARARGS, NULL},
                                     {0}};
