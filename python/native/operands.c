/* Describes Python objects to the library, and orders a call's work with that of their owners. */
#include "python/native/native.h"

static bool describe_scalar(py_loan *loan, kiln_slice *slice, kiln_kind kind, size_t size) {
    slice->data = &loan->scalar;
    slice->item_size = size;
    slice->kind = kind;
    slice->is_complex = size > sizeof(double);
    slice->rank = 0;
    return true;
}

static bool describe_float(PyObject *object, py_loan *loan, kiln_slice *slice) {
    loan->scalar.parts[0] = PyFloat_AsDouble(object);
    if (loan->scalar.parts[0] == -1 && PyErr_Occurred()) return false;
    return describe_scalar(loan, slice, KILN_KIND_FLOAT, sizeof(double));
}

static bool describe_integer(PyObject *object, kiln_kind wanted, py_loan *loan, kiln_slice *slice) {
    int overflow;
    loan->scalar.integer = PyLong_AsLongLongAndOverflow(object, &overflow);
    if (!overflow) return describe_scalar(loan, slice, KILN_KIND_SIGNED, sizeof(int64_t));
    if (wanted == KILN_KIND_FLOAT) return describe_float(object, loan, slice);
    loan->scalar.natural = PyLong_AsUnsignedLongLong(object);
    if (!PyErr_Occurred())
        return describe_scalar(loan, slice, KILN_KIND_UNSIGNED, sizeof(uint64_t));
    PyErr_Clear();
    return refuse("it is an integer of more than 64 bits");
}

/* Most slices have few axes, and the rest of the struct is large. */
static void copy_slice(kiln_slice *to, const kiln_slice *from) {
    memcpy(to, from, offsetof(kiln_slice, axes[1]));
    for (int axis = 1; axis < from->rank; axis++) to->axes[axis] = from->axes[axis];
}

static bool describe_memory(const py_memory *memory, const py_queue *queue, py_loan *loan,
                            kiln_slice *slice, unsigned *traits) {
    if (memory->queue != queue) return refuse("it is an array of another context");
    *traits = memory->traits;
    copy_slice(slice, &memory->slice);
    loan->is_unordered = memory->root->unordered_loans;
    return true;
}

static bool ask_lender(PyObject *object, const py_lender *lender, const py_queue *queue,
                       py_loan *loan, kiln_slice *slice, unsigned *traits) {
    if (lender->exchange &&
        dlpack_describe_quickly(object, lender->exchange, queue->context, slice, traits))
        return true;
    if (lender->is_read_only) *traits |= KILN_SLICE_READ_ONLY;
    loan->capsule = PyObject_CallFunctionObjArgs(lender->export, object, NULL);
    return loan->capsule && dlpack_describe(loan->capsule, queue->context, slice, traits);
}

static bool borrow(PyObject *object, const py_lender *lender, const py_queue *queue, py_loan *loan,
                   kiln_slice *slice, unsigned *traits) {
    if (!ask_lender(object, lender, queue, loan, slice, traits)) return false;
    if (*traits & KILN_SLICE_ON_HOST) return true;
    loan->is_unordered = lender->current_stream == Py_None;
    if (loan->is_unordered) return true;
    loan->lender = lender;
    loan->keeper = object;
    return true;
}

static PyObject *numpy_scalar;

bool operands_open(void) {
    PyObject *numpy = PyImport_ImportModule("numpy");
    numpy_scalar = numpy ? PyObject_GetAttrString(numpy, "generic") : NULL;
    Py_XDECREF(numpy);
    return numpy_scalar;
}

/* Since NumPy 2.6 its scalars have a __dlpack__ too. */
static bool is_array(PyObject *object) {
    return !PyObject_TypeCheck(object, (PyTypeObject *)numpy_scalar) &&
           PyObject_HasAttrString(object, "__dlpack__");
}

/* Such as a Fraction. An array may have __float__ too, but it also has a length. */
static bool is_number(PyObject *object) {
    PyTypeObject *type = Py_TYPE(object);
    return PyType_GetSlot(type, Py_nb_float) && !PyType_GetSlot(type, Py_mp_length);
}

static bool describe_buffer(PyObject *object, kiln_kind wanted, py_loan *loan, kiln_slice *slice,
                            unsigned *traits) {
    *traits = KILN_SLICE_ON_HOST | (loan->buffer.readonly ? KILN_SLICE_READ_ONLY : 0);
    if (!buffer_describe(&loan->buffer, slice, traits)) return false;
    /* The library converts no 16-bit floats. NumPy lends another package's scalar as its bytes. */
    bool is_half = !slice->rank && slice->kind == KILN_KIND_FLOAT && slice->item_size == 2;
    if (is_half ? wanted != KILN_KIND_FLOAT : !slice->rank || !is_number(object)) return true;
    *traits = 0;
    return describe_float(object, loan, slice);
}

/* The buffer protocol comes before DLPack, since it is faster and has structs. A GPU's array may
 * offer it and then fail. */
static bool describe_other(PyObject *object, kiln_kind wanted, py_queue *queue, py_loan *loan,
                           kiln_slice *slice, unsigned *traits) {
    if (buffer_take(object, &loan->buffer))
        return describe_buffer(object, wanted, loan, slice, traits);
    if (is_number(object) && !is_array(object)) return describe_float(object, loan, slice);
    const py_lender *lender = lender_find(queue, Py_TYPE(object));
    return lender && borrow(object, lender, queue, loan, slice, traits);
}

static bool describe(PyObject *object, kiln_kind wanted, py_queue *queue, py_loan *loan,
                     kiln_slice *slice, unsigned *traits) {
    const py_known *known = holding_recall(queue, object);
    if (known && known->lender) {
        copy_slice(slice, &known->slice);
        loan->lender = known->lender;
        loan->keeper = object;
        return true;
    }
    const py_lender *lender = lender_recall(queue, Py_TYPE(object));
    if (lender && lender->current_stream != Py_None)
        return borrow(object, lender, queue, loan, slice, traits);
    if (PyObject_TypeCheck(object, memory_type))
        return describe_memory((py_memory *)object, queue, loan, slice, traits);
    if (object == Py_None) {
        loan->scalar.pointer = NULL;
        return describe_scalar(loan, slice, KILN_KIND_POINTER, sizeof(void *));
    }
    if (PyBool_Check(object)) {
        loan->scalar.truth = object == Py_True;
        return describe_scalar(loan, slice, KILN_KIND_BOOL, sizeof(bool));
    }
    if (PyLong_Check(object)) return describe_integer(object, wanted, loan, slice);
    if (PyFloat_Check(object)) return describe_float(object, loan, slice);
    if (PyComplex_Check(object)) {
        loan->scalar.parts[0] = PyComplex_RealAsDouble(object);
        loan->scalar.parts[1] = PyComplex_ImagAsDouble(object);
        return describe_scalar(loan, slice, KILN_KIND_FLOAT, sizeof loan->scalar.parts);
    }
    return describe_other(object, wanted, queue, loan, slice, traits);
}

/* An array with no axes is a value if it is on the host and a value is wanted. */
static bool is_one_item(PyObject *object, const py_loan *loan, const kiln_slice *slice,
                        unsigned traits, bool wants_array) {
    if (slice->rank || slice->data == &loan->scalar) return false;
    return !(traits & KILN_SLICE_ON_HOST) || (wants_array && is_array(object));
}

bool operands_add(py_operands *operands, PyObject *object, kiln_kind wanted) {
    size_t index = operands->count++;
    py_loan *loan = &operands->loans[index];
    kiln_slice *slice = &operands->slices[index];
    unsigned *traits = &operands->traits[index];
    loan->buffer.obj = loan->capsule = loan->keeper = loan->other_queue = NULL;
    loan->lender = NULL;
    loan->is_unordered = false;
    *traits = 0;
    /* The usual numbers borrow nothing. */
    if (PyFloat_CheckExact(object)) return describe_float(object, loan, slice);
    if (PyLong_CheckExact(object)) return describe_integer(object, wanted, loan, slice);
    bool ok = describe(object, wanted, operands->queue, loan, slice, traits);
    operands->has_references |= loan->buffer.obj || loan->capsule;
    if (!ok) return false;
    operands->has_lender |= loan->lender != NULL;
    operands->is_unordered |= loan->is_unordered;
    if (is_one_item(object, loan, slice, *traits, wanted == KILN_KIND_POINTER)) {
        slice->rank = 1;
        slice->axes[0].count = 1;
        slice->axes[0].stride = (int64_t)slice->item_size;
    }
    return true;
}

void operands_release(py_operands *operands) {
    if (!operands->has_references) return;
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
static PyObject *current_queue(const py_lender *lender) {
    PyObject *stream = PyObject_CallNoArgs(lender->current_stream);
    if (!stream) return NULL;
    int is_own = PySequence_Contains(lender->own_streams, stream);
    PyObject *queue = is_own > 0 ? Py_NewRef(Py_None) : NULL;
    if (!is_own) queue = PyObject_CallFunctionObjArgs(lender->queue_on, stream, NULL);
    Py_DECREF(stream);
    return queue;
}

static bool is_first_of_its_lender(const py_loan *loans, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (loans[i].lender == loans[index].lender) return false;
    return true;
}

bool operands_begin(py_operands *operands) {
    if (!operands->has_lender) return true;
    for (size_t i = 0; i < operands->count; i++) {
        py_loan *loan = &operands->loans[i];
        if (!loan->lender || !is_first_of_its_lender(operands->loans, i)) continue;
        loan->other_queue = current_queue(loan->lender);
        if (!loan->other_queue) return false;
        if (loan->other_queue == Py_None) {
            Py_CLEAR(loan->other_queue);
            continue;
        }
        operands->has_references = true;
        if (!succeeded(follow(operands->queue->queue, ((py_queue *)loan->other_queue)->queue)))
            return false;
    }
    return true;
}

bool operands_end(const py_operands *operands) {
    if (operands->is_unordered) return queue_wait(operands->queue);
    if (!operands->has_lender) return true;
    for (size_t i = 0; operands->has_references && i < operands->count; i++) {
        const py_queue *other = (py_queue *)operands->loans[i].other_queue;
        if (other && !succeeded(follow(other->queue, operands->queue->queue))) return false;
    }
    return holding_add(operands);
}
