/* Devices and contexts. */
#include "python/native/native.h"

PyTypeObject *context_type;

/* The fields of kiln.Device. */
static PyObject *describe(const kiln_device *device) {
    const kiln_device_info *info = kiln_device_describe(device);
    return Py_BuildValue("ssNsNiiKnL", info->selector, info->backend, text_of(info->name),
                         info->target, PyBool_FromLong(info->is_gpu), info->compute_units,
                         info->warp_size, (unsigned long long)info->memory_bytes,
                         (Py_ssize_t)info->max_shared_bytes, (long long)info->max_block_threads);
}

static bool append_device(PyObject *list, const kiln_device *device) {
    PyObject *fields = describe(device);
    bool ok = fields && !PyList_Append(list, fields);
    Py_XDECREF(fields);
    return ok;
}

static PyObject *devices(PyObject *module, PyObject *unused) {
    (void)module, (void)unused;
    size_t count = WITHOUT_GIL(kiln_device_count());
    PyObject *list = PyList_New(0);
    for (size_t i = 0; list && i < count; i++)
        if (!append_device(list, kiln_device_at(i))) Py_CLEAR(list);
    /* The library offers this device only to those who name it. */
    kiln_device *check;
    if (list && !kiln_device_choose("check", KILN_BY_WORKER, 0, &check) &&
        !append_device(list, check))
        Py_CLEAR(list);
    return list;
}

static kiln_status open_context(py_context *self, const char *selector) {
    kiln_status status =
        kiln_context_create(&(kiln_context_options){.device = selector}, &self->context);
    if (status) return status;
    self->info = kiln_device_describe(kiln_context_device(self->context));
    self->device = (dl_device){DL_CPU, 0};
    if (!self->info->is_gpu) return KILN_OK;
    kiln_native_context native = {0};
    status = kiln_context_native(self->context, &native);
    self->device =
        (dl_device){strcmp(self->info->backend, "hip") ? DL_CUDA : DL_ROCM, native.device};
    return status;
}

static PyObject *context_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    const char *selector;
    if (!PyArg_ParseTuple(args, "z:Context", &selector)) return NULL;
    py_context *self = (py_context *)PyType_GenericAlloc(type, 0);
    if (self && !succeeded(WITHOUT_GIL(open_context(self, selector)))) Py_CLEAR(self);
    return (PyObject *)self;
}

static void context_free(py_context *self) {
    kiln_context_release(self->context);
    free_object(self);
}

static PyObject *device(py_context *self, PyObject *unused) {
    (void)unused;
    return describe(kiln_context_device(self->context));
}

static PyObject *dlpack_device(py_context *self, PyObject *unused) {
    (void)unused;
    return Py_BuildValue("ii", self->device.type, self->device.number);
}

static PyObject *live_bytes(py_context *self, PyObject *unused) {
    (void)unused;
    return PyLong_FromUnsignedLongLong(kiln_context_stats(self->context).live_bytes);
}

PyMethodDef device_functions[] = {{"devices", devices, METH_NOARGS, NULL}, {0}};

static PyMethodDef methods[] = {{"device", METHOD(device), METH_NOARGS, NULL},
                                {"dlpack_device", METHOD(dlpack_device), METH_NOARGS, NULL},
                                {"live_bytes", METHOD(live_bytes), METH_NOARGS, NULL},
                                {0}};

static PyType_Slot slots[] = {
    {Py_tp_new, context_new}, {Py_tp_dealloc, context_free}, {Py_tp_methods, methods}, {0}};

PyType_Spec context_spec = {"kiln._native.Context", sizeof(py_context), 0, 0, slots};
