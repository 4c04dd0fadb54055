/* What the files of the extension share. A function that returns false or NULL has set an
 * exception. The public classes are in python/kiln, apart from Range and Kernel, which are here so
 * that a launch runs no Python code. */
#pragma once

#define Py_LIMITED_API 0x030B0000 /* one binary serves Python 3.11 and later */
#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "python/native/dlpack.h"

#include <kiln/binding.h>
#include <kiln/kiln.h>
#include <string.h>

#define METHOD(function) (PyCFunction)(void (*)(void))(function)

/* Gives the value of an expression, and lets other threads run meanwhile. */
#define WITHOUT_GIL(expression)                                                                    \
    __extension__({                                                                                \
        PyThreadState *thread = PyEval_SaveThread();                                               \
        __auto_type outcome = (expression);                                                        \
        PyEval_RestoreThread(thread);                                                              \
        outcome;                                                                                   \
    })

typedef struct py_range {
    PyObject ob_base;
    kiln_range range;
} py_range;

typedef struct py_context {
    PyObject ob_base;
    kiln_context *context;
    const kiln_device_info *info;
    dl_device device;
} py_context;

typedef struct py_holding {
    PyObject *open; /* a list, or NULL */
    size_t open_bytes, closed_bytes;
    size_t known_count; /* of the queue's `known` */
    struct closed_batch *oldest;
} py_holding;

/* The fields of a Lender in _lenders.py, as borrowed references. */
typedef struct py_lender {
    PyObject *export, *current_stream, *own_streams, *queue_on;
    const dl_exchange *exchange; /* may be NULL */
    bool is_fixed, is_read_only;
    PyTypeObject *type; /* of its arrays */
    struct py_lender *next;
} py_lender;

/* An array of the open batch. If it cannot change, it need not be asked for its layout again. */
typedef struct py_known {
    const py_lender *lender; /* NULL if it may change */
    kiln_slice slice;
} py_known;

enum { MOST_KNOWN = 32 };

typedef struct py_queue {
    PyObject ob_base;
    py_context *context;
    kiln_queue *queue;
    PyObject *stream_owner;
    PyObject *lenders; /* see _lenders.py; None on another library's stream */
    py_lender *met;    /* those of them that it has used */
    py_holding holding;
    PyObject *known_arrays[MOST_KNOWN];
    py_known known[MOST_KNOWN];
} py_queue;

/* The base class of kiln.Array. */
typedef struct py_memory {
    PyObject ob_base;
    py_queue *queue;
    struct py_memory *root; /* owns the allocation; a reference, unless it is this object */
    kiln_slice slice;
    unsigned traits;
    size_t bytes;
    /* In the root: loans to the host or to another stream, which Kiln's queue does not order. */
    size_t unordered_loans;
    bool had_unordered_loan;
} py_memory;

/* What one argument needs until the call returns. */
typedef struct py_loan {
    Py_buffer buffer;
    PyObject *capsule;
    PyObject *other_queue;   /* on the lender's current stream, unless that is Kiln's */
    PyObject *keeper;        /* borrowed; it must live until the queued work is done, or is NULL */
    const py_lender *lender; /* set if the work must be ordered with the lender's stream */
    bool is_unordered;       /* only a wait puts the owner's later work after Kiln's */
    union {
        bool truth;
        int64_t integer;
        uint64_t natural;
        double parts[2];
        void *pointer;
    } scalar;
} py_loan;

/* The objects that one call uses. The first three have `count` items each. */
typedef struct py_operands {
    kiln_slice *slices;
    unsigned *traits;
    py_loan *loans;
    size_t count;
    py_queue *queue;
    /* Whether any loan has a lender, is unordered, or owns a reference. */
    bool has_lender, is_unordered, has_references;
} py_operands;

static inline size_t slice_bytes(const kiln_slice *slice) {
    size_t bytes = slice->item_size;
    for (int axis = 0; axis < slice->rank; axis++) bytes *= (size_t)slice->axes[axis].count;
    return bytes;
}

extern PyTypeObject *range_type, *context_type, *queue_type, *program_type, *kernel_type,
    *memory_type;
extern PyType_Spec range_spec, context_spec, queue_spec, program_spec, kernel_spec, memory_spec;
extern PyMethodDef range_functions[], device_functions[], algorithm_functions[];

/* module.c. The last step of a tp_dealloc. */
void free_object(void *object);

/* errors.c */
bool errors_open(void);
PyObject *text_of(const char *text);
bool succeeded(kiln_status status);
PyObject *none_if_succeeded(kiln_status status);
/* Raises ArgumentError, with the formats of PyUnicode_FromFormat. */
void *refuse(const char *format, ...);
/* Clears the exception and gives its text. One such as KeyboardInterrupt stays, and gives NULL. */
PyObject *take_exception_text(void);
/* For a destructor, which cannot raise. */
void report_unraisable(kiln_status status);

/* queue.c */
bool queue_wait(py_queue *queue);

/* holding.c. Call holding_add after queueing the work that uses the loans. */
bool holding_add(const py_operands *operands);
void holding_drop(py_holding *holding);

/* Finds an array among the first of the open batch, or gives NULL. */
static inline const py_known *holding_recall(const py_queue *queue, const PyObject *array) {
    for (size_t i = 0; i < queue->holding.known_count; i++)
        if (queue->known_arrays[i] == array) return &queue->known[i];
    return NULL;
}

/* lenders.c. lender_find makes the lender of a new type, and lender_recall gives NULL for one. */
const py_lender *lender_find(py_queue *queue, PyTypeObject *type);
void lenders_free(py_queue *queue);

static inline const py_lender *lender_recall(const py_queue *queue, const PyTypeObject *type) {
    const py_lender *lender = queue->met;
    while (lender && lender->type != type) lender = lender->next;
    return lender;
}

/* operands.c */
bool operands_open(void);

/* operands_add appends an object for a parameter of some kind; its exception says only
 * what is wrong with the object.
 * operands_begin puts the queue after the other libraries' streams. operands_end does the reverse
 * once the work is queued, or else waits. Always call operands_release. */
bool operands_add(py_operands *operands, PyObject *object, kiln_kind wanted);
bool operands_begin(py_operands *operands);
bool operands_end(const py_operands *operands);
void operands_release(py_operands *operands);

/* buffer.c and dlpack.c describe an array that the loan holds. They may add to `traits`. */
bool buffer_take(PyObject *object, Py_buffer *buffer); /* it raises nothing */
bool buffer_describe(const Py_buffer *buffer, kiln_slice *slice, unsigned *traits);
bool dlpack_describe(PyObject *capsule, const py_context *context, kiln_slice *slice,
                     unsigned *traits);
/* The table in a type's __dlpack_c_exchange_api__, or NULL if it is of no use. */
const dl_exchange *dlpack_exchange(PyObject *capsule);
/* It raises nothing. */
bool dlpack_describe_quickly(PyObject *array, const dl_exchange *table, const py_context *context,
                             kiln_slice *slice, unsigned *traits);
PyObject *dlpack_lend(py_memory *memory, PyObject *args);

/* kernel.c. `program` keeps the kernel alive. */
PyObject *kernel_new(PyObject *program, py_queue *queue, kiln_kernel *kernel);

/* memory.c. Ends a call that queued work on the arrays among `objects`, a tuple, and on `memory`.
 */
bool memory_settle(kiln_status status, py_memory *memory, PyObject *objects);

/* reduce.c. `result` is an int64_t, a uint64_t or a double, by the kind of the items. */
kiln_status reduce_items(kiln_queue *queue, void *result, const void *items, kiln_type type,
                         int64_t count, kiln_operation operation);
