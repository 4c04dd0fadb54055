/* Does one of everything that a trace shows. Unless told to `release`, it exits with its objects
 * alive. */
#include "tools/check.h"

#include <kiln/kiln.h>
#include <string.h>
#include <threads.h>

enum { COUNT = 1000, STEPS = 600 };

KILN_FOR(step, (i), (int *x), { x[i] += 1; })
KILN_FOR(last, (i), (int *x), { x[i] *= 2; })

static void nap(void *unused) {
    (void)unused;
    thrd_sleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
}

/* Static, so that what is kept is no leak. */
static kiln_context *context;
static kiln_queue *first, *second;

int main(int argc, char **argv) {
    int *x = NULL, host[COUNT];
    check(kiln_context_create(NULL, &context) ||
          kiln_queue_create(context, &(kiln_queue_options){.name = "say \"hi\""}, &first) ||
          kiln_queue_create(context, &(kiln_queue_options){.out_of_order = true}, &second));
    check(kiln_trace_push("a \"b\" \\ \n \xc3\xa9") || kiln_trace_push("caf\xe9"));
    check(KILN_ALLOC(first, KILN_MEMORY_DEVICE, COUNT, &x) || KILN_ZERO(first, x, COUNT));
    for (int k = 0; k < STEPS; k++) check(KILN_LAUNCH(first, step, kiln_over(COUNT), x));
    check(kiln_queue_call(first, nap, NULL) || kiln_queue_wait(first));
    check(KILN_LAUNCH(second, last, kiln_over(COUNT), x) || KILN_COPY(second, host, x, COUNT));
    check(kiln_free(second, x) || kiln_queue_wait(second) || kiln_trace_pop() || kiln_trace_pop());
    if (argc > 1 && !strcmp(argv[1], "release")) {
        kiln_queue_release(first);
        kiln_queue_release(second);
        kiln_context_release(context);
    }
    return host[COUNT - 1] != 2 * STEPS;
}
