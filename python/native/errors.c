/* Turns statuses into the exceptions of kiln._errors. */
#include "python/native/native.h"

static PyObject *by_status;

bool errors_open(void) {
    PyObject *module = PyImport_ImportModule("kiln._errors");
    by_status = module ? PyObject_GetAttrString(module, "BY_STATUS") : NULL;
    Py_XDECREF(module);
    return by_status;
}

PyObject *text_of(const char *text) {
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "backslashreplace");
}

static void *raise_text(kiln_status status, PyObject *text) {
    if (text) PyErr_SetObject(PyDict_GetItemString(by_status, kiln_status_name(status)), text);
    Py_XDECREF(text);
    return NULL;
}

bool succeeded(kiln_status status) {
    if (status) raise_text(status, text_of(kiln_last_error()));
    return !status;
}

PyObject *none_if_succeeded(kiln_status status) {
    return succeeded(status) ? Py_NewRef(Py_None) : NULL;
}

void *refuse(const char *format, ...) {
    va_list values;
    va_start(values, format);
    PyObject *text = PyUnicode_FromFormatV(format, values);
    va_end(values);
    return raise_text(KILN_ERROR_ARGUMENT, text);
}

PyObject *take_exception_text(void) {
    if (!PyErr_ExceptionMatches(PyExc_Exception) || PyErr_ExceptionMatches(PyExc_MemoryError))
        return NULL;
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    PyErr_NormalizeException(&type, &value, &traceback);
    PyObject *text = PyObject_Str(value);
    Py_XDECREF(type);
    Py_XDECREF(value);
    Py_XDECREF(traceback);
    return text;
}

void report_unraisable(kiln_status status) {
    PyObject *type, *value, *traceback;
    PyErr_Fetch(&type, &value, &traceback);
    if (!succeeded(status)) PyErr_WriteUnraisable(NULL);
    PyErr_Restore(type, value, traceback);
}
