/* Describes Python objects to the library, and orders a call's work with that of their owners. */
#include "python/native/native.h"

/* The fields of a Lender in _lenders.py. */
enum { EXPORT, OTHER_QUEUE, EXCHANGE, IS_FIXED, IS_READ_ONLY };

static bool describe_scalar(py_loan *loan, kiln_slice *slice, kiln_kind kind, size_t size) {
    slice->data = &loan->scalar;
    slice->item_size = size;
    slice->kind = kind;
    slice->is_complex = size > sizeof(double);
    slice->rank = 0;
    return true;
}

static bool describe_integer(PyObject *object, py_loan *loan, kiln_slice *slice) {
    int overflow;
    loan->scalar.integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (!overflow) return describe_scalar(loan, slice, KILN_KIND_SIGNED, sizeof(int64_t));
    loan->scalar.natural = PyLong_AsUnsignedLongLong(object);
    if (!PyErr_Occurred())
        return describe_scalar(loan, slice, KILN_KIND_UNSIGNED, sizeof(uint64_t));
    PyErr_Clear();
    return refuse("it is an integer of more than 64 bits");
}

static bool describe_float(PyObject *object, py_loan *loan, kiln_slice *slice) {
    loan->scalar.parts[0] = PyFloat_AsDouble(object);
    return describe_scalar(loan, slice, KILN_KIND_FLOAT, sizeof(double));
}

/* Most slices have few axes, and the rest of the struct is large. */
static void copy_slice(kiln_slice *to, const kiln_slice *from) {
    memcpy(to, from, offsetof(kiln_slice, axes[1]));
    for (int axis = 1; axis < from->rank; axis++) to->axes[axis] = from->axes[axis];
}

static bool describe_memory(const py_memory *memory, const py_queue *queue, py_loan *loan,
                            kiln_slice *slice) {
    if (memory->queue != queue) return refuse("it is an array of another context");
    copy_slice(slice, &memory->slice);
    loan->is_unordered = memory->root->unordered_loans;
    return true;
}

static bool ask_lender(PyObject *object, PyObject *lender, const py_queue *queue, py_loan *loan,
                       kiln_slice *slice, unsigned *traits) {
    const kiln_slice *known = holding_recall(queue, object);
    if (known) copy_slice(slice, known);
    if (known || dlpack_describe_quickly(object, PyTuple_GetItem(lender, EXCHANGE), queue->context,
                                         slice, traits))
        return true;
    if (PyTuple_GetItem(lender, IS_READ_ONLY) == Py_True) *traits |= KILN_SLICE_READ_ONLY;
    loan->capsule = PyObject_CallFunctionObjArgs(PyTuple_GetItem(lender, EXPORT), object, NULL);
    return loan->capsule && dlpack_describe(loan->capsule, queue->context, slice, traits);
}

static bool borrow(PyObject *object, PyObject *lender, const py_queue *queue, py_loan *loan,
                   kiln_slice *slice, unsigned *traits) {
    if (!ask_lender(object, lender, queue, loan, slice, traits)) return false;
    if (*traits & KILN_SLICE_ON_HOST) return true;
    PyObject *find_queue = PyTuple_GetItem(lender, OTHER_QUEUE);
    loan->is_unordered = find_queue == Py_None;
    if (loan->is_unordered) return true;
    loan->find_queue = find_queue;
    loan->keeper = object;
    loan->is_fixed = PyTuple_GetItem(lender, IS_FIXED) == Py_True;
    return true;
}

/* Gives a borrowed reference. */
static PyObject *find_lender(PyObject *object, const py_queue *queue) {
    PyObject *lender = PyObject_GetItem(queue->lenders, (PyObject *)Py_TYPE(object));
    Py_XDECREF(lender);
    if (lender || !PyErr_ExceptionMatches(PyExc_KeyError)) return lender;
    PyErr_Clear();
    return refuse("it is of %R, which is neither a number nor an array", Py_TYPE(object));
}

/* The buffer protocol comes before DLPack, since it is faster and has structs. A GPU's array may
 * offer it and then fail, so it is not tried for the libraries that Kiln knows. */
static bool describe_other(PyObject *object, const py_queue *queue, py_loan *loan,
                           kiln_slice *slice, unsigned *traits) {
    PyObject *lender = PyDict_GetItem(queue->lenders, (PyObject *)Py_TYPE(object));
    bool is_known = lender && PyTuple_GetItem(lender, OTHER_QUEUE) != Py_None;
    if (!is_known && PyObject_CheckBuffer(object)) {
        if (!PyObject_GetBuffer(object, &loan->buffer, PyBUF_RECORDS_RO)) {
            *traits = KILN_SLICE_ON_HOST | (loan->buffer.readonly ? KILN_SLICE_READ_ONLY : 0);
            return buffer_describe(&loan->buffer, slice);
        }
        PyErr_Clear();
    }
    if (!lender) lender = find_lender(object, queue);
    return lender && borrow(object, lender, queue, loan, slice, traits);
}

static bool describe(PyObject *object, const py_queue *queue, py_loan *loan, kiln_slice *slice,
                     unsigned *traits) {
    if (PyFloat_CheckExact(object)) return describe_float(object, loan, slice);
    if (PyLong_CheckExact(object)) return describe_integer(object, loan, slice);
    if (PyObject_TypeCheck(object, memory_type))
        return describe_memory((py_memory *)object, queue, loan, slice);
    if (object == Py_None) {
        loan->scalar.pointer = NULL;
        return describe_scalar(loan, slice, KILN_KIND_POINTER, sizeof(void *));
    }
    if (PyBool_Check(object)) {
        loan->scalar.truth = object == Py_True;
        return describe_scalar(loan, slice, KILN_KIND_BOOL, sizeof(bool));
    }
    if (PyLong_Check(object)) return describe_integer(object, loan, slice);
    if (PyFloat_Check(object)) return describe_float(object, loan, slice);
    if (PyComplex_Check(object)) {
        loan->scalar.parts[0] = PyComplex_RealAsDouble(object);
        loan->scalar.parts[1] = PyComplex_ImagAsDouble(object);
        return describe_scalar(loan, slice, KILN_KIND_FLOAT, sizeof loan->scalar.parts);
    }
    return describe_other(object, queue, loan, slice, traits);
}

/* An array with no axes is a value if it is on the host and a value is wanted. */
static bool is_one_item(PyObject *object, const py_loan *loan, const kiln_slice *slice,
                        unsigned traits, bool wants_array) {
    if (slice->rank || slice->data == &loan->scalar) return false;
    return !(traits & KILN_SLICE_ON_HOST) ||
           (wants_array && PyObject_HasAttrString(object, "__dlpack__"));
}

bool operands_add(py_operands *operands, PyObject *object, bool wants_array) {
    size_t index = operands->count++;
    py_loan *loan = &operands->loans[index];
    kiln_slice *slice = &operands->slices[index];
    unsigned *traits = &operands->traits[index];
    loan->buffer.obj = loan->capsule = loan->keeper = loan->find_queue = NULL;
    loan->is_unordered = false;
    *traits = 0;
    if (!describe(object, operands->queue, loan, slice, traits)) return false;
    if (is_one_item(object, loan, slice, *traits, wants_array)) {
        slice->rank = 1;
        slice->axes[0].count = 1;
        slice->axes[0].stride = (int64_t)slice->item_size;
    }
    return true;
}

void operands_release(py_operands *operands) {
    for (size_t i = 0; i < operands->count; i++) {
        if (operands->loans[i].buffer.obj) PyBuffer_Release(&operands->loans[i].buffer);
        Py_XDECREF(operands->loans[i].capsule);
    }
}

static kiln_status follow(kiln_queue *later, kiln_queue *earlier) {
    kiln_event *event = NULL;
    kiln_status status = kiln_event_record(earlier, &event);
    if (!status) status = kiln_queue_wait_event(later, event);
    kiln_event_release(event);
    return status;
}

static bool is_first_of_its_library(const py_loan *loans, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (loans[i].find_queue == loans[index].find_queue) return false;
    return loans[index].find_queue;
}

static bool join_streams(const py_operands *operands, bool is_kiln_first) {
    for (size_t i = 0; i < operands->count; i++) {
        py_loan *loan = &operands->loans[i];
        if (!is_first_of_its_library(operands->loans, i)) continue;
        PyObject *other = PyObject_CallNoArgs(loan->find_queue);
        if (!other) return false;
        bool ok = true;
        if (other == Py_None) {
            for (size_t later = operands->count; later-- > i;)
                if (operands->loans[later].find_queue == loan->find_queue)
                    operands->loans[later].find_queue = NULL;
        } else {
            kiln_queue *ours = operands->queue->queue, *theirs = ((py_queue *)other)->queue;
            ok = succeeded(is_kiln_first ? follow(theirs, ours) : follow(ours, theirs));
        }
        Py_DECREF(other);
        if (!ok) return false;
    }
    return true;
}

bool operands_begin(const py_operands *operands) { return join_streams(operands, false); }

bool operands_end(const py_operands *operands) {
    for (size_t i = 0; i < operands->count; i++)
        if (operands->loans[i].is_unordered) return queue_wait(operands->queue);
    return holding_add(operands) && join_streams(operands, true);
}
