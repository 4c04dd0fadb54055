/* The base class of kiln.Array: an allocation or a part of one, with its type and shape. */
#include "python/native/native.h"

PyTypeObject *memory_type;

/* `model` is any array of the items' type. */
static bool lay_out(py_memory *self, PyObject *shape, PyObject *model) {
    Py_buffer buffer;
    if (!buffer_take(model, &buffer)) return refuse("its items have no layout");
    kiln_slice *slice = &self->slice;
    bool ok = buffer_describe(&buffer, slice, &self->traits);
    PyBuffer_Release(&buffer);
    if (!ok) return false;
    if (PyTuple_Size(shape) > KILN_MAX_RANK)
        return refuse("it has more than %d axes", KILN_MAX_RANK);
    slice->data = NULL;
    slice->rank = (int)PyTuple_Size(shape);
    int64_t bytes = (int64_t)slice->item_size;
    for (int axis = 0; axis < slice->rank; axis++) {
        int64_t count = PyLong_AsLongLong(PyTuple_GetItem(shape, slice->rank - 1 - axis));
        slice->axes[axis].count = count;
        slice->axes[axis].stride = bytes;
        if (PyErr_Occurred()) return false;
        if (count < 0 || __builtin_mul_overflow(bytes, count, &bytes))
            return refuse("its size is negative or has overflowed");
    }
    self->bytes = (size_t)bytes;
    return true;
}

static int memory_init(py_memory *self, PyObject *args, PyObject *keywords) {
    (void)keywords;
    py_queue *queue;
    PyObject *shape, *model;
    py_memory *base = NULL;
    Py_ssize_t offset = 0;
    if (!PyArg_ParseTuple(args, "O!O!O|O!n", queue_type, &queue, &PyTuple_Type, &shape, &model,
                          memory_type, &base, &offset))
        return -1;
    if (self->queue) return refuse("an array cannot be made twice"), -1;
    if (!lay_out(self, shape, model)) {
        PyObject *reason = take_exception_text();
        if (reason) refuse("cannot make an array %R of that type: %U", shape, reason);
        Py_XDECREF(reason);
        return -1;
    }
    void **data = &self->slice.data;
    if (base && self->bytes) *data = (char *)base->slice.data + offset;
    if (!base &&
        !succeeded(WITHOUT_GIL(kiln_alloc(queue->queue, KILN_MEMORY_DEVICE, self->bytes, data))))
        return -1;
    self->queue = (py_queue *)Py_NewRef((PyObject *)queue);
    self->root = base ? (py_memory *)Py_NewRef((PyObject *)base->root) : self;
    return 0;
}

/* Work on a borrower's own stream may still use the memory, so Kiln must not hand it out again.
 * Trimming gives it to the driver, which waits for that work. */
static kiln_status give_back(const py_memory *self) {
    const py_context *context = self->queue->context;
    kiln_status status = kiln_free(self->queue->queue, self->slice.data);
    if (status || !self->had_unordered_loan || !context->info->is_gpu) return status;
    return WITHOUT_GIL(kiln_context_trim(context->context));
}

static void memory_free(py_memory *self) {
    if (self->root != self) {
        Py_XDECREF((PyObject *)self->root);
    } else {
        /* Any other failure is of the whole device, and the next call reports it. */
        kiln_status status = give_back(self);
        if (status == KILN_ERROR_KERNEL && !self->queue->context->info->is_gpu)
            report_unraisable(status);
    }
    Py_XDECREF((PyObject *)self->queue);
    free_object(self);
}

bool memory_settle(kiln_status status, py_memory *memory, PyObject *objects) {
    bool is_unordered = memory->root->unordered_loans;
    for (Py_ssize_t i = 0; i < PyTuple_Size(objects); i++) {
        PyObject *object = PyTuple_GetItem(objects, i);
        if (PyObject_TypeCheck(object, memory_type))
            is_unordered |= ((py_memory *)object)->root->unordered_loans != 0;
    }
    return succeeded(status) && (!is_unordered || queue_wait(memory->queue));
}

static bool copy_with(py_memory *self, py_operands *other, bool is_source) {
    const kiln_slice *slice = other->slices;
    size_t bytes = 0;
    if (self->bytes && !succeeded(kiln_slice_bytes(slice, "the array to copy", &bytes)))
        return false;
    if (bytes != self->bytes) return refuse("cannot copy %zu bytes to %zu", bytes, self->bytes);
    kiln_queue *queue = self->queue->queue;
    /* As slices, the two may overlap. */
    kiln_slice to = {is_source ? slice->data : self->slice.data, bytes, .kind = KILN_KIND_STRUCT};
    kiln_slice from = {is_source ? self->slice.data : slice->data, bytes, .kind = KILN_KIND_STRUCT};
    /* The host's array may be one that this context lent, and that copy would only be queued. */
    other->is_unordered |= self->root->unordered_loans || *other->traits & KILN_SLICE_ON_HOST;
    return operands_begin(other) &&
           (!bytes || succeeded(WITHOUT_GIL(kiln_copy_slice(queue, &to, &from)))) &&
           operands_end(other);
}

static PyObject *copy(py_memory *self, PyObject *args) {
    PyObject *object;
    int is_source;
    if (!PyArg_ParseTuple(args, "Op", &object, &is_source)) return NULL;
    kiln_slice slice;
    unsigned traits;
    py_loan loan;
    py_operands other = {&slice, &traits, &loan, .queue = self->queue};
    bool ok = operands_add(&other, object, KILN_KIND_POINTER) && copy_with(self, &other, is_source);
    operands_release(&other);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *fill(py_memory *self, PyObject *args) {
    const char *value;
    Py_ssize_t size;
    if (!PyArg_ParseTuple(args, "y#", &value, &size)) return NULL;
    kiln_status status = WITHOUT_GIL(
        kiln_fill(self->queue->queue, self->slice.data, value, (size_t)size, self->bytes));
    return memory_settle(status, self, args) ? Py_NewRef(Py_None) : NULL;
}

static PyObject *get_address(py_memory *self, void *unused) {
    (void)unused;
    return PyLong_FromVoidPtr(self->slice.data);
}

static PyMethodDef methods[] = {{"_copy", METHOD(copy), METH_VARARGS, NULL},
                                {"_fill", METHOD(fill), METH_VARARGS, NULL},
                                {"_lend", METHOD(dlpack_lend), METH_VARARGS, NULL},
                                {0}};

static PyGetSetDef properties[] = {
    {"address", (getter)get_address, NULL,
     "The first item's address on the device, for a pointer inside a struct.", NULL},
    {0}};

static PyType_Slot slots[] = {{Py_tp_new, PyType_GenericNew}, {Py_tp_init, memory_init},
                              {Py_tp_dealloc, memory_free},   {Py_tp_methods, methods},
                              {Py_tp_getset, properties},     {0}};

PyType_Spec memory_spec = {"kiln._native.Memory", sizeof(py_memory), 0, Py_TPFLAGS_BASETYPE, slots};
