/* Programs and their variables. */
#include "python/native/native.h"

typedef struct py_program {
    PyObject ob_base;
    py_queue *queue;
    kiln_program *program;
} py_program;

PyTypeObject *program_type;

enum { DEFINES, INCLUDE_DIRS, HEADERS, OPTIONS, INSTANCES, LIST_COUNT };

/* Gives the texts of a list of bytes, and then two NULLs. Free the result with PyMem_Free. */
static char **texts_of(PyObject *list) {
    Py_ssize_t count = PyList_Size(list);
    char **texts = count < 0 ? NULL : (char **)PyMem_Calloc((size_t)count + 2, sizeof *texts);
    if (!texts && count >= 0) PyErr_NoMemory();
    for (Py_ssize_t i = 0; texts && i < count; i++) {
        if (!PyBytes_AsStringAndSize(PyList_GetItem(list, i), &texts[i], NULL)) continue;
        PyMem_Free((void *)texts);
        texts = NULL;
    }
    return texts;
}

/* The list of headers has each name and then its text. */
static bool build(py_program *self, kiln_source *source, char **const texts[LIST_COUNT]) {
    size_t count = 0;
    while (texts[HEADERS][2 * count]) count++;
    kiln_header *headers = PyMem_Calloc(count + 1, sizeof *headers);
    if (!headers) return PyErr_NoMemory();
    for (size_t i = 0; i < count; i++)
        headers[i] = (kiln_header){texts[HEADERS][2 * i], texts[HEADERS][2 * i + 1]};
    source->headers = headers;
    source->defines = (const char *const *)texts[DEFINES];
    source->include_dirs = (const char *const *)texts[INCLUDE_DIRS];
    source->options = (const char *const *)texts[OPTIONS];
    source->instances = (const char *const *)texts[INSTANCES];
    kiln_context *context = self->queue->context->context;
    bool ok = succeeded(WITHOUT_GIL(kiln_program_create(context, source, &self->program)));
    PyMem_Free(headers);
    return ok;
}

static PyObject *program_new(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    PyObject *queue, *path, *lists[LIST_COUNT];
    kiln_source source = {0};
    int no_contraction;
    if (!PyArg_ParseTuple(args, "O!zOzOOOOOip:program", queue_type, &queue, &source.text, &path,
                          &source.name, &lists[DEFINES], &lists[INCLUDE_DIRS], &lists[HEADERS],
                          &lists[OPTIONS], &lists[INSTANCES], &source.warp_size, &no_contraction) ||
        (path != Py_None && !PyArg_Parse(path, "y", &source.path)))
        return NULL;
    source.no_contraction = no_contraction;
    py_program *self = (py_program *)PyType_GenericAlloc(type, 0);
    if (!self) return NULL;
    self->queue = (py_queue *)Py_NewRef(queue);
    char **texts[LIST_COUNT] = {0};
    bool ok = true;
    for (int i = 0; ok && i < LIST_COUNT; i++) ok = (texts[i] = texts_of(lists[i]));
    if (!ok || !build(self, &source, texts)) Py_CLEAR(self);
    for (int i = 0; i < LIST_COUNT; i++) PyMem_Free((void *)texts[i]);
    return (PyObject *)self;
}

static void program_free(py_program *self) {
    kiln_program_release(self->program);
    Py_DECREF(self->queue);
    free_object(self);
}

static PyObject *find_kernel(py_program *self, PyObject *args) {
    const char *name;
    kiln_kernel *kernel;
    if (!PyArg_ParseTuple(args, "s:kernel", &name) ||
        !succeeded(WITHOUT_GIL(kiln_program_kernel(self->program, name, &kernel))))
        return NULL;
    return kernel_new((PyObject *)self, self->queue, kernel);
}

static PyObject *compiler_log(py_program *self, PyObject *unused) {
    (void)unused;
    return text_of(kiln_program_log(self->program));
}

/* The values are a contiguous NumPy array. */
static PyObject *copy_variable(py_program *self, PyObject *args) {
    const char *name;
    PyObject *values;
    int is_write;
    Py_buffer buffer;
    if (!PyArg_ParseTuple(args, "sOp", &name, &values, &is_write)) return NULL;
    if (!buffer_take(values, &buffer)) return refuse("variable \"%s\" takes an array", name);
    kiln_slice slice;
    unsigned traits = KILN_SLICE_ON_HOST;
    bool ok = buffer_describe(&buffer, &slice, &traits);
    PyObject *reason = ok ? NULL : take_exception_text();
    if (reason) refuse("variable \"%s\" cannot take the value: %U", name, reason);
    Py_XDECREF(reason);
    ok = ok &&
         succeeded(WITHOUT_GIL((is_write ? kiln_variable_write_slice : kiln_variable_read_slice)(
             self->queue->queue, self->program, name, &slice, traits))) &&
         (is_write || queue_wait(self->queue));
    PyBuffer_Release(&buffer);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyMethodDef methods[] = {{"kernel", METHOD(find_kernel), METH_VARARGS, NULL},
                                {"log", METHOD(compiler_log), METH_NOARGS, NULL},
                                {"copy_variable", METHOD(copy_variable), METH_VARARGS, NULL},
                                {0}};

static PyType_Slot slots[] = {
    {Py_tp_new, program_new}, {Py_tp_dealloc, program_free}, {Py_tp_methods, methods}, {0}};

PyType_Spec program_spec = {"kiln._native.Program", sizeof(py_program), 0, 0, slots};
