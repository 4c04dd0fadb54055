/* kiln.blocks and kiln.over. */
#include "python/native/native.h"

enum { GRID = 1, BLOCK = 2 };

PyTypeObject *range_type;

static bool read_axis(PyObject *number, int64_t *out) {
    *out = PyLong_AsLongLong(number);
    return *out != -1 || !PyErr_Occurred();
}

/* Axes that `value` does not have keep what `out` holds. */
static bool read_axes(const char *name, PyObject *value, int64_t out[3]) {
    if (PyLong_CheckExact(value) || (!PyTuple_Check(value) && !PyList_Check(value))) {
        if (read_axis(value, out)) return true;
    } else {
        Py_ssize_t count = PySequence_Size(value);
        bool ok = count >= 1 && count <= 3;
        for (Py_ssize_t i = 0; ok && i < count; i++) {
            PyObject *item = PySequence_GetItem(value, i);
            ok = item && read_axis(item, &out[i]);
            Py_XDECREF(item);
        }
        if (ok) return true;
    }
    PyErr_Clear();
    return refuse("%s must be one to three integers of 64 bits, but is %R", name, value);
}

/* The usual argument parser would take a third of a launch's time in Python. */
static bool read_keyword(PyObject *name, PyObject *value, kiln_range *range, unsigned *given) {
    if (!PyUnicode_CompareWithASCIIString(name, "shared_bytes")) {
        int64_t bytes;
        if (!read_axis(value, &bytes)) return false;
        range->shared_bytes = (size_t)bytes;
        return bytes >= 0 || refuse("shared_bytes is negative: %R", value);
    }
    if (range->is_blocks && !PyUnicode_CompareWithASCIIString(name, "cooperative")) {
        range->is_cooperative = PyObject_IsTrue(value);
        return !PyErr_Occurred();
    }
    bool is_grid = !PyUnicode_CompareWithASCIIString(name, "grid");
    unsigned size = is_grid ? GRID : BLOCK;
    if (!range->is_blocks || *given & size ||
        (!is_grid && PyUnicode_CompareWithASCIIString(name, "block")))
        return PyErr_Format(PyExc_TypeError, "the keyword %R is unknown or repeats an argument",
                            name);
    *given |= size;
    return read_axes(is_grid ? "the grid" : "the block", value,
                     is_grid ? range->grid : range->block);
}

/* `given` has the sizes that came by position. */
static PyObject *finish(kiln_range range, PyObject *names, PyObject *const *values,
                        unsigned given) {
    for (Py_ssize_t i = 0; names && i < PyTuple_Size(names); i++)
        if (!read_keyword(PyTuple_GetItem(names, i), values[i], &range, &given)) return NULL;
    if (range.is_blocks && given != (GRID | BLOCK))
        return PyErr_Format(PyExc_TypeError, "blocks() needs a grid and a block");
    py_range *self = PyObject_New(py_range, range_type);
    if (self) self->range = range;
    return (PyObject *)self;
}

static PyObject *blocks(PyObject *module, PyObject *const *args, Py_ssize_t count,
                        PyObject *names) {
    (void)module;
    if (count > 2) return PyErr_Format(PyExc_TypeError, "blocks() takes two sizes, and keywords");
    kiln_range range = kiln_blocks(1, 1);
    if ((count > 0 && !read_axes("the grid", args[0], range.grid)) ||
        (count > 1 && !read_axes("the block", args[1], range.block)))
        return NULL;
    return finish(range, names, args + count, (count > 0 ? GRID : 0) | (count > 1 ? BLOCK : 0));
}

static PyObject *over(PyObject *module, PyObject *const *args, Py_ssize_t count, PyObject *names) {
    (void)module;
    if (count < 1 || count > 3)
        return PyErr_Format(PyExc_TypeError, "over() takes one to three extents");
    kiln_range range = kiln_over(1);
    if (count == 1 && !read_axes("the extents", args[0], range.extent)) return NULL;
    for (Py_ssize_t i = 0; count > 1 && i < count; i++)
        if (!read_axis(args[i], &range.extent[i])) return NULL;
    return finish(range, names, args + count, 0);
}

static PyObject *range_repr(PyObject *self) {
    const kiln_range *r = &((py_range *)self)->range;
    char axes[200];
    if (r->is_blocks)
        snprintf(axes, sizeof axes, "blocks((%ld, %ld, %ld), (%ld, %ld, %ld)", r->grid[0],
                 r->grid[1], r->grid[2], r->block[0], r->block[1], r->block[2]);
    else
        snprintf(axes, sizeof axes, "over(%ld, %ld, %ld", r->extent[0], r->extent[1], r->extent[2]);
    return PyUnicode_FromFormat("kiln.%s, shared_bytes=%zu%s)", axes, r->shared_bytes,
                                r->is_cooperative ? ", cooperative=True" : "");
}

PyMethodDef range_functions[] = {
    {"blocks", METHOD(blocks), METH_FASTCALL | METH_KEYWORDS,
     "blocks(grid, block, *, shared_bytes=0, cooperative=False)\n--\n\n"
     "A grid of blocks, as in CUDA. Each size is an integer, or a tuple (x, y) or (x, y, z).\n\n"
     "shared_bytes is a block's dynamic shared memory. A cooperative launch may sync its grid."},
    {"over", METHOD(over), METH_FASTCALL | METH_KEYWORDS,
     "over(x, y=1, z=1, /, *, shared_bytes=0)\n--\n\n"
     "Exactly that many threads on each axis, in blocks that Kiln chooses.\n\n"
     "The blocks must divide the extents, so prefer blocks() if an extent may be a large prime."},
    {0}};

static PyType_Slot slots[] = {
    {Py_tp_doc, "What a launch runs over, from kiln.blocks or kiln.over."},
    {Py_tp_dealloc, free_object},
    {Py_tp_repr, range_repr},
    {0}};

PyType_Spec range_spec = {"kiln.Range", sizeof(py_range), 0, Py_TPFLAGS_DISALLOW_INSTANTIATION,
                          slots};
