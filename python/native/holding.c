/* Keeps other libraries' arrays alive while queued work uses them.
 *
 * The arrays collect in a batch. A wait drops them all. So that a program which never waits does
 * not fill the device with its temporaries, a full batch is closed with an event and dropped once
 * that event is reached. A loop over the same few arrays adds nothing, and records no event. */
#include "python/native/native.h"

enum {
    BATCH_ARRAYS = 64,
    BATCH_BYTES = 16 << 20,
    CLOSED_SHARE = 64, /* launches wait if closed batches hold more than 1/64 of the memory */
};

typedef struct closed_batch {
    struct closed_batch *next; /* the next newer one */
    kiln_event *event;
    PyObject *arrays;
    size_t bytes;
} closed_batch;

static void drop(closed_batch *batch) {
    kiln_event_release(batch->event);
    Py_DECREF(batch->arrays);
    PyMem_Free(batch);
}

void holding_drop(py_holding *holding) {
    Py_XDECREF(holding->open);
    for (closed_batch *batch = holding->oldest, *next; batch; batch = next) {
        next = batch->next;
        drop(batch);
    }
}

static bool close_batch(py_queue *queue) {
    py_holding *holding = &queue->holding;
    closed_batch *batch = PyMem_Malloc(sizeof *batch), **end = &holding->oldest;
    if (!batch) return PyErr_NoMemory();
    *batch = (closed_batch){.arrays = holding->open, .bytes = holding->open_bytes};
    if (!succeeded(kiln_event_record(queue->queue, &batch->event))) {
        PyMem_Free(batch);
        return false;
    }
    while (*end) end = &(*end)->next;
    *end = batch;
    holding->closed_bytes += batch->bytes;
    holding->open = NULL;
    holding->open_bytes = holding->known_count = 0;
    return true;
}

/* It never waits for the newest batch, so the device keeps some work. */
static bool drop_finished(py_queue *queue) {
    py_holding *holding = &queue->holding;
    for (closed_batch *batch; (batch = holding->oldest);) {
        bool is_done;
        if (!succeeded(kiln_event_poll(batch->event, &is_done))) return false;
        bool is_too_much =
            holding->closed_bytes > queue->context->info->memory_bytes / CLOSED_SHARE;
        if (!is_done && !(is_too_much && batch->next)) break;
        /* Unlink it first, since other threads run during the wait and the drop. */
        holding->oldest = batch->next;
        holding->closed_bytes -= batch->bytes;
        bool ok = is_done || succeeded(WITHOUT_GIL(kiln_event_wait(batch->event)));
        drop(batch);
        if (!ok) return false;
    }
    return true;
}

static bool is_new(const py_queue *queue, const py_loan *loan) {
    if (!loan->keeper || holding_recall(queue, loan->keeper)) return false;
    PyObject *open = queue->holding.open;
    for (Py_ssize_t i = open ? PyList_Size(open) : 0; i-- > MOST_KNOWN;)
        if (PyList_GetItem(open, i) == loan->keeper) return false;
    return true;
}

static bool is_full(const py_holding *holding) {
    return holding->open &&
           (holding->open_bytes >= BATCH_BYTES || PyList_Size(holding->open) >= BATCH_ARRAYS);
}

static bool hold(py_queue *queue, const py_loan *loan, const kiln_slice *slice, unsigned traits) {
    py_holding *holding = &queue->holding;
    if (!holding->open && !(holding->open = PyList_New(0))) return false;
    if (PyList_Append(holding->open, loan->keeper)) return false;
    holding->open_bytes += slice_bytes(slice);
    if (holding->known_count == MOST_KNOWN) return true;
    py_known *known = &queue->known[holding->known_count];
    queue->known_arrays[holding->known_count++] = loan->keeper;
    known->lender = loan->lender->is_fixed && !traits ? loan->lender : NULL;
    if (known->lender) known->slice = *slice;
    return true;
}

bool holding_add(const py_operands *operands) {
    py_queue *queue = operands->queue;
    const py_loan *loans = operands->loans;
    py_holding *holding = &queue->holding;
    size_t first = 0, count = operands->count;
    while (first < count && !is_new(queue, &loans[first])) first++;
    if (first == count) return true;
    if (is_full(holding) && !close_batch(queue)) return false;
    for (size_t i = 0; i < count; i++)
        if (is_new(queue, &loans[i]) &&
            !hold(queue, &loans[i], &operands->slices[i], operands->traits[i]))
            return false;
    return drop_finished(queue);
}
