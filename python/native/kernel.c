/* kiln.Kernel and its launch. */
#include "python/native/native.h"

enum { FEW_ARGUMENTS = 16 };

typedef struct py_kernel {
    PyObject ob_base;
    PyObject *program;
    py_queue *queue; /* the program holds it */
    kiln_kernel *kernel;
} py_kernel;

PyTypeObject *kernel_type;

PyObject *kernel_new(PyObject *program, py_queue *queue, kiln_kernel *kernel) {
    py_kernel *self = PyObject_New(py_kernel, kernel_type);
    if (!self) return NULL;
    self->program = Py_NewRef(program);
    self->queue = queue;
    self->kernel = kernel;
    return (PyObject *)self;
}

static void kernel_free(py_kernel *self) {
    Py_DECREF(self->program);
    free_object(self);
}

/* Raises the current exception again, with the kernel and the parameter in its text. */
static bool blame(const py_kernel *self, size_t index) {
    PyObject *text = take_exception_text();
    const char *reason = text ? PyUnicode_AsUTF8AndSize(text, NULL) : NULL;
    if (reason) succeeded(kiln_kernel_refuse(self->kernel, index, reason));
    Py_XDECREF(text);
    return false;
}

static bool launch_with(py_kernel *self, const kiln_range *range, PyObject *const *args,
                        size_t count, py_operands *operands) {
    for (size_t i = 0; i < count; i++) {
        const kiln_param *param = kiln_kernel_param(self->kernel, i);
        if (!param) break; /* the launch will refuse the count */
        if (!operands_add(operands, args[i], param->kind)) return blame(self, i);
    }
    return operands_begin(operands) &&
           succeeded(
               WITHOUT_GIL(kiln_launch_strictly(self->queue->queue, self->kernel, range,
                                                operands->slices, operands->traits, count))) &&
           operands_end(operands);
}

static PyObject *launch(py_kernel *self, PyObject *const *args, Py_ssize_t arg_count) {
    if (!arg_count || !Py_IS_TYPE(args[0], range_type))
        return refuse("kernel \"%s\": a launch's first argument is its range, from kiln.blocks or "
                      "kiln.over",
                      kiln_kernel_name(self->kernel));
    size_t count = (size_t)arg_count - 1;
    kiln_slice slices[FEW_ARGUMENTS];
    unsigned traits[FEW_ARGUMENTS];
    py_loan loans[FEW_ARGUMENTS];
    py_operands operands = {slices, traits, loans, .queue = self->queue};
    void *many = NULL;
    if (count > FEW_ARGUMENTS) {
        many = PyMem_Calloc(count, sizeof *slices + sizeof *loans + sizeof *traits);
        if (!many) return PyErr_NoMemory();
        operands.slices = many;
        operands.loans = (py_loan *)(operands.slices + count);
        operands.traits = (unsigned *)(operands.loans + count);
    }
    bool ok = launch_with(self, &((py_range *)args[0])->range, args + 1, count, &operands);
    operands_release(&operands);
    PyMem_Free(many);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *resident_blocks(py_kernel *self, PyObject *args, PyObject *keywords) {
    static char *names[] = {"block_threads", "shared_bytes", NULL};
    long long threads;
    Py_ssize_t shared_bytes = 0;
    kiln_occupancy room;
    if (!PyArg_ParseTupleAndKeywords(args, keywords, "L|n:resident_blocks", names, &threads,
                                     &shared_bytes) ||
        !succeeded(kiln_kernel_occupancy(self->kernel, threads, (size_t)shared_bytes, &room)))
        return NULL;
    return PyLong_FromLongLong(room.blocks);
}

static PyObject *get_name(py_kernel *self, void *unused) {
    (void)unused;
    return text_of(kiln_kernel_name(self->kernel));
}

static PyObject *kernel_repr(py_kernel *self) {
    return PyUnicode_FromFormat("<kiln.Kernel %s on %s>", kiln_kernel_name(self->kernel),
                                self->queue->context->info->selector);
}

static PyMethodDef methods[] = {
    {"launch", METHOD(launch), METH_FASTCALL,
     "launch($self, range, /, *arguments)\n--\n\n"
     "Runs the kernel over a range from kiln.blocks or kiln.over.\n\n"
     "The arguments are checked against the kernel's signature. A pointer takes a contiguous\n"
     "array or None, a number takes a number that fits it, and a struct takes a structured "
     "scalar.\n\n"
     "If any array is in the host's memory, as NumPy's are, the results are in it on return, and\n"
     "the kernel's errors are raised here. Otherwise the launch is only queued."},
    {"resident_blocks", METHOD(resident_blocks), METH_VARARGS | METH_KEYWORDS,
     "resident_blocks($self, block_threads, shared_bytes=0)\n--\n\n"
     "Gives the number of such blocks that fills the device, as for a cooperative launch."},
    {0}};

static PyGetSetDef properties[] = {
    {"name", (getter)get_name, NULL, "The kernel's name in the source.", NULL}, {0}};

static PyType_Slot slots[] = {{Py_tp_doc, "A kernel, from program[\"name\"]."},
                              {Py_tp_dealloc, kernel_free},
                              {Py_tp_repr, kernel_repr},
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {0}};

PyType_Spec kernel_spec = {"kiln.Kernel", sizeof(py_kernel), 0, Py_TPFLAGS_DISALLOW_INSTANTIATION,
                           slots};
