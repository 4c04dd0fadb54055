/* Describes Python objects to the library, and orders a call's work with that of their owners. */
#include "python/native/native.h"

/* The fields of a Lender in _lenders.py. */
enum { EXPORT, CURRENT_STREAM, OWN_STREAMS, QUEUE_ON, EXCHANGE, IS_FIXED, IS_READ_ONLY };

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
    PyObject *exchange = PyTuple_GetItem(lender, EXCHANGE);
    if (dlpack_describe_quickly(object, exchange, queue->context, slice, traits)) return true;
    if (PyTuple_GetItem(lender, IS_READ_ONLY) == Py_True) *traits |= KILN_SLICE_READ_ONLY;
    loan->capsule = PyObject_CallFunctionObjArgs(PyTuple_GetItem(lender, EXPORT), object, NULL);
    return loan->capsule && dlpack_describe(loan->capsule, queue->context, slice, traits);
}

static bool borrow(PyObject *object, PyObject *lender, const py_queue *queue, py_loan *loan,
                   kiln_slice *slice, unsigned *traits) {
    if (!ask_lender(object, lender, queue, loan, slice, traits)) return false;
    if (*traits & KILN_SLICE_ON_HOST) return true;
    loan->is_unordered = PyTuple_GetItem(lender, CURRENT_STREAM) == Py_None;
    if (loan->is_unordered) return true;
    loan->lender = lender;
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
 * offer it and then fail. */
static bool describe_other(PyObject *object, const py_queue *queue, py_loan *loan,
                           kiln_slice *slice, unsigned *traits) {
    if (PyObject_CheckBuffer(object)) {
        if (!PyObject_GetBuffer(object, &loan->buffer, PyBUF_RECORDS_RO)) {
            *traits = KILN_SLICE_ON_HOST | (loan->buffer.readonly ? KILN_SLICE_READ_ONLY : 0);
            return buffer_describe(&loan->buffer, slice);
        }
        PyErr_Clear();
    }
    PyObject *lender = find_lender(object, queue);
    return lender && borrow(object, lender, queue, loan, slice, traits);
}

static bool describe_known(const py_known *known, py_loan *loan, kiln_slice *slice) {
    copy_slice(slice, &known->slice);
    loan->lender = known->lender;
    loan->keeper = known->array;
    loan->is_fixed = true;
    return true;
}

static bool describe(PyObject *object, const py_queue *queue, py_loan *loan, kiln_slice *slice,
                     unsigned *traits) {
    if (PyFloat_CheckExact(object)) return describe_float(object, loan, slice);
    if (PyLong_CheckExact(object)) return describe_integer(object, loan, slice);
    const py_known *known = holding_recall(queue, object);
    if (known) return describe_known(known, loan, slice);
    if (PyObject_TypeCheck(object, memory_type))
        return describe_memory((py_memory *)object, queue, loan, slice);
    PyObject *lender = PyDict_GetItem(queue->lenders, (PyObject *)Py_TYPE(object));
    if (lender && PyTuple_GetItem(lender, CURRENT_STREAM) != Py_None)
        return borrow(object, lender, queue, loan, slice, traits);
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
    loan->buffer.obj = loan->capsule = loan->keeper = loan->lender = loan->other_queue = NULL;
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
        Py_XDECREF(operands->loans[i].other_queue);
    }
}

static kiln_status follow(kiln_queue *later, kiln_queue *earlier) {
    kiln_event *event = NULL;
    kiln_status status = kiln_event_record(earlier, &event);
    if (!status) status = kiln_queue_wait_event(later, event);
    kiln_event_release(event);
    return status;
}

/* Gives a new reference to a queue on the lender's current stream, or to None if that is Kiln's. */
static PyObject *current_queue(PyObject *lender) {
    PyObject *stream = PyObject_CallNoArgs(PyTuple_GetItem(lender, CURRENT_STREAM));
    if (!stream) return NULL;
    int is_own = PySequence_Contains(PyTuple_GetItem(lender, OWN_STREAMS), stream);
    PyObject *queue = is_own > 0 ? Py_NewRef(Py_None) : NULL;
    if (!is_own)
        queue = PyObject_CallFunctionObjArgs(PyTuple_GetItem(lender, QUEUE_ON), stream, NULL);
    Py_DECREF(stream);
    return queue;
}

static bool is_first_of_its_lender(const py_loan *loans, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (loans[i].lender == loans[index].lender) return false;
    return true;
}

bool operands_begin(const py_operands *operands) {
    for (size_t i = 0; i < operands->count; i++) {
        py_loan *loan = &operands->loans[i];
        if (!loan->lender || !is_first_of_its_lender(operands->loans, i)) continue;
        loan->other_queue = current_queue(loan->lender);
        if (!loan->other_queue) return false;
        if (loan->other_queue == Py_None)
            Py_CLEAR(loan->other_queue);
        else if (!succeeded(follow(operands->queue->queue, ((py_queue *)loan->other_queue)->queue)))
            return false;
    }
    return true;
}

bool operands_end(const py_operands *operands) {
    for (size_t i = 0; i < operands->count; i++)
        if (operands->loans[i].is_unordered) return queue_wait(operands->queue);
    for (size_t i = 0; i < operands->count; i++) {
        const py_queue *other = (py_queue *)operands->loans[i].other_queue;
        if (other && !succeeded(follow(other->queue, operands->queue->queue))) return false;
    }
    return holding_add(operands);
}
