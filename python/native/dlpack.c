/* Reads other libraries' DLPack capsules, and makes Kiln's own. */
#include "python/native/native.h"

#include <stdlib.h>

static const struct {
    uint8_t code;
    kiln_kind kind;
} types[] = {{DL_FLOAT, KILN_KIND_FLOAT},   {DL_INT, KILN_KIND_SIGNED},
             {DL_UINT, KILN_KIND_UNSIGNED}, {DL_BOOL, KILN_KIND_BOOL},
             {DL_COMPLEX, KILN_KIND_FLOAT}, {DL_BFLOAT, KILN_KIND_FLOAT}};

enum { TYPE_COUNT = sizeof types / sizeof *types };

/* The capsule stays unused, in DLPack's sense, so its own destructor ends the loan. */
static const dl_tensor *tensor_in(PyObject *capsule, unsigned *traits) {
    if (PyCapsule_IsValid(capsule, DL_CAPSULE))
        return &((dl_managed *)PyCapsule_GetPointer(capsule, DL_CAPSULE))->tensor;
    const dl_versioned *managed = PyCapsule_GetPointer(capsule, DL_VERSIONED_CAPSULE);
    if (!managed) return refuse("its __dlpack__ gave %R", capsule);
    if (managed->major != 1) return refuse("it has version %u of DLPack", managed->major);
    if (managed->flags & (DL_READ_ONLY | DL_IS_COPIED)) *traits |= KILN_SLICE_READ_ONLY;
    return &managed->tensor;
}

static bool describe_place(dl_device at, const py_context *context, unsigned *traits) {
    if (at.type == DL_CPU || at.type == DL_CUDA_HOST || at.type == DL_ROCM_HOST) {
        *traits |= KILN_SLICE_ON_HOST;
        return true;
    }
    if (at.type == DL_CUDA_MANAGED) at.type = DL_CUDA;
    if (at.type == context->device.type && at.number == context->device.number) return true;
    return refuse("it is on %s:%d, and the context is on %s",
                  at.type == DL_CUDA   ? "cuda"
                  : at.type == DL_ROCM ? "hip"
                                       : "unknown",
                  at.number, context->info->selector);
}

static bool describe_items(const dl_tensor *tensor, kiln_slice *slice, unsigned *traits) {
    if (!tensor->bits || tensor->bits % 8 || tensor->lanes != 1)
        return refuse("its items are not numbers of whole bytes");
    slice->item_size = tensor->bits / 8;
    slice->is_complex = tensor->code == DL_COMPLEX;
    if (tensor->code == DL_BFLOAT) *traits |= KILN_SLICE_BFLOAT16;
    /* The other codes are those of 8-bit floats, which are structs to a kernel. */
    slice->kind = KILN_KIND_STRUCT;
    for (int i = 0; i < TYPE_COUNT && slice->kind == KILN_KIND_STRUCT; i++)
        if (types[i].code == tensor->code) slice->kind = types[i].kind;
    return true;
}

static bool describe(const dl_tensor *tensor, const py_context *context, kiln_slice *slice,
                     unsigned *traits) {
    if (!describe_place(tensor->device, context, traits) || !describe_items(tensor, slice, traits))
        return false;
    if (tensor->rank > KILN_MAX_RANK) return refuse("it has more than %d axes", KILN_MAX_RANK);
    slice->data = tensor->data ? (char *)tensor->data + tensor->byte_offset : NULL;
    slice->rank = tensor->rank;
    int64_t packed = 1;
    for (int to = 0, from = slice->rank - 1; from >= 0; to++, from--) {
        slice->axes[to].count = tensor->shape[from];
        slice->axes[to].stride =
            (tensor->strides ? tensor->strides[from] : packed) * (int64_t)slice->item_size;
        packed *= tensor->shape[from];
    }
    return true;
}

bool dlpack_describe(PyObject *capsule, const py_context *context, kiln_slice *slice,
                     unsigned *traits) {
    const dl_tensor *tensor = tensor_in(capsule, traits);
    return tensor && describe(tensor, context, slice, traits);
}

const dl_exchange *dlpack_exchange(PyObject *capsule) {
    if (!PyCapsule_IsValid(capsule, DL_EXCHANGE_CAPSULE)) return NULL;
    const dl_exchange *table = PyCapsule_GetPointer(capsule, DL_EXCHANGE_CAPSULE);
    return table->major == 1 && table->describe ? table : NULL;
}

/* PyTorch negates and conjugates lazily, and its table does not tell. A contiguous tensor can be
 * in that state only if it is complex or has one item, so those take the slow way. */
bool dlpack_describe_quickly(PyObject *array, const dl_exchange *table, const py_context *context,
                             kiln_slice *slice, unsigned *traits) {
    dl_tensor tensor;
    if (table->describe(array, &tensor) || !describe(&tensor, context, slice, traits)) {
        PyErr_Clear();
        return false;
    }
    return !slice->is_complex && slice_bytes(slice) > slice->item_size;
}

typedef struct lent {
    dl_managed plain; /* the capsule has one of these two */
    dl_versioned versioned;
    py_memory *memory;
    bool is_unordered;
    int64_t shape[KILN_MAX_RANK], strides[KILN_MAX_RANK];
} lent;

/* The borrower may call this on any thread, and even after Python has ended. */
static void take_back(lent *loan) {
    if (Py_IsInitialized()) {
        PyGILState_STATE state = PyGILState_Ensure();
        loan->memory->root->unordered_loans -= loan->is_unordered;
        Py_DECREF(loan->memory);
        PyGILState_Release(state);
    }
    free(loan);
}

static void delete_plain(dl_managed *managed) { take_back(managed->owner); }
static void delete_versioned(dl_versioned *managed) { take_back(managed->owner); }

/* A borrower renames the capsule, and then calls the deleter itself. */
static void free_capsule(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, DL_CAPSULE))
        delete_plain(PyCapsule_GetPointer(capsule, DL_CAPSULE));
    else if (PyCapsule_IsValid(capsule, DL_VERSIONED_CAPSULE))
        delete_versioned(PyCapsule_GetPointer(capsule, DL_VERSIONED_CAPSULE));
}

static dl_tensor tensor_of(const py_memory *memory, lent *loan) {
    const kiln_slice *slice = &memory->slice;
    dl_tensor tensor = {.data = slice->data,
                        .device = memory->queue->context->device,
                        .rank = slice->rank,
                        .code = DL_COMPLEX,
                        .bits = (uint8_t)(8 * slice->item_size),
                        .lanes = 1,
                        .shape = loan->shape,
                        .strides = loan->strides};
    for (int i = TYPE_COUNT; !slice->is_complex && i-- > 0;)
        if (types[i].kind == slice->kind) tensor.code = types[i].code;
    if (memory->traits & KILN_SLICE_BFLOAT16) tensor.code = DL_BFLOAT;
    for (int to = 0, from = slice->rank - 1; from >= 0; to++, from--) {
        loan->shape[to] = slice->axes[from].count;
        loan->strides[to] = slice->axes[from].stride / (int64_t)slice->item_size;
    }
    return tensor;
}

PyObject *dlpack_lend(py_memory *memory, PyObject *args) {
    int is_versioned, is_copy, is_unordered;
    if (!PyArg_ParseTuple(args, "ppp", &is_versioned, &is_copy, &is_unordered)) return NULL;
    const kiln_slice *slice = &memory->slice;
    if (slice->kind == KILN_KIND_STRUCT || slice->item_size >> slice->is_complex > sizeof(double))
        return PyErr_Format(PyExc_BufferError, "DLPack has no type for the items of %R", memory);
    lent *loan = malloc(sizeof *loan);
    if (!loan) return PyErr_NoMemory();
    dl_tensor tensor = tensor_of(memory, loan);
    loan->plain = (dl_managed){tensor, loan, delete_plain};
    loan->versioned =
        (dl_versioned){1, 0, loan, delete_versioned, is_copy ? DL_IS_COPIED : 0, tensor};
    loan->memory = (py_memory *)Py_NewRef((PyObject *)memory);
    loan->is_unordered = is_unordered;
    memory->root->unordered_loans += loan->is_unordered;
    memory->root->had_unordered_loan |= loan->is_unordered;
    PyObject *capsule = is_versioned
                            ? PyCapsule_New(&loan->versioned, DL_VERSIONED_CAPSULE, free_capsule)
                            : PyCapsule_New(&loan->plain, DL_CAPSULE, free_capsule);
    if (!capsule) take_back(loan);
    return capsule;
}
