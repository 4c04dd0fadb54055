/* Unpacks each Lender of _lenders.py once, so that a launch need not look into it. */
#include "python/native/native.h"

enum { EXPORT, CURRENT_STREAM, OWN_STREAMS, QUEUE_ON, EXCHANGE, IS_FIXED, IS_READ_ONLY };

/* The queue's dictionary keeps the type and the fields alive. */
static const py_lender *unpack(py_queue *queue, PyTypeObject *type, PyObject *fields) {
    py_lender *lender = PyMem_Malloc(sizeof *lender);
    if (!lender) return PyErr_NoMemory(), NULL;
    *lender = (py_lender){.export = PyTuple_GetItem(fields, EXPORT),
                          .current_stream = PyTuple_GetItem(fields, CURRENT_STREAM),
                          .own_streams = PyTuple_GetItem(fields, OWN_STREAMS),
                          .queue_on = PyTuple_GetItem(fields, QUEUE_ON),
                          .exchange = dlpack_exchange(PyTuple_GetItem(fields, EXCHANGE)),
                          .is_fixed = PyTuple_GetItem(fields, IS_FIXED) == Py_True,
                          .is_read_only = PyTuple_GetItem(fields, IS_READ_ONLY) == Py_True,
                          .type = type,
                          .next = queue->met};
    return queue->met = lender;
}

const py_lender *lender_find(py_queue *queue, PyTypeObject *type) {
    const py_lender *lender = lender_recall(queue, type);
    if (lender) return lender;
    PyObject *fields = PyObject_GetItem(queue->lenders, (PyObject *)type);
    if (fields) {
        lender = unpack(queue, type, fields);
        Py_DECREF(fields);
        return lender;
    }
    if (!PyErr_ExceptionMatches(PyExc_KeyError)) return NULL;
    PyErr_Clear();
    return refuse("it is of %R, which is neither a number nor an array", type);
}

void lenders_free(py_queue *queue) {
    for (py_lender *lender = queue->met, *next; lender; lender = next) {
        next = lender->next;
        PyMem_Free(lender);
    }
}
