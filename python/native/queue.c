/* A queue, which may run on another library's stream. */
#include "python/native/native.h"

PyTypeObject *queue_type;

static PyObject *queue_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    py_context *context;
    PyObject *handle, *owner, *lenders;
    if (!PyArg_ParseTuple(args, "O!OOO:Queue", context_type, &context, &handle, &owner, &lenders))
        return NULL;
    void *stream = handle == Py_None ? NULL : PyLong_AsVoidPtr(handle);
    py_queue *self = PyErr_Occurred() ? NULL : (py_queue *)PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    self->context = (py_context *)Py_NewRef((PyObject *)context);
    self->stream_owner = Py_NewRef(owner);
    self->lenders = Py_NewRef(lenders);
    if (!succeeded(handle == Py_None
                       ? kiln_queue_create(context->context, NULL, &self->queue)
                       : kiln_queue_wrap(context->context, stream, NULL, &self->queue)))
        Py_CLEAR(self);
    return (PyObject *)self;
}

static void queue_free(py_queue *self) {
    PyThreadState *thread = PyEval_SaveThread();
    kiln_queue_release(self->queue);
    PyEval_RestoreThread(thread);
    holding_drop(&self->holding);
    lenders_free(self);
    Py_DECREF(self->lenders);
    Py_DECREF(self->stream_owner);
    Py_DECREF(self->context);
    free_object(self);
}

bool queue_wait(py_queue *queue) {
    /* The wait does not cover what other threads queue during it. */
    py_holding covered = queue->holding;
    queue->holding = (py_holding){0};
    bool ok = succeeded(WITHOUT_GIL(kiln_queue_wait_in_turn(queue->queue)));
    holding_drop(&covered);
    return ok;
}

static PyObject *wait_for_work(py_queue *self, PyObject *unused) {
    (void)unused;
    return queue_wait(self) ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef methods[] = {{"wait", METHOD(wait_for_work), METH_NOARGS, NULL}, {0}};

static PyType_Slot slots[] = {
    {Py_tp_new, queue_new}, {Py_tp_dealloc, queue_free}, {Py_tp_methods, methods}, {0}};

PyType_Spec queue_spec = {"kiln._native.Queue", sizeof(py_queue), 0, 0, slots};
