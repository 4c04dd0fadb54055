/* The smallest whole program: one kernel, on the best device. It prints 1999. */
#include <kiln/kiln.h>
#include <stdio.h>

/* clang-format off */
KILN_COMMON(
    typedef struct { float gain, bias; } line;
    static inline float apply(line l, float x) { return l.gain * x + l.bias; }
)

KILN_FOR(ramp, (i), (line l, float *y), {
    y[i] = apply(l, (float)i);
})
/* clang-format on */

int main(void) {
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    line l = {2, 1};
    float *y, host[1000];
    int failed = kiln_context_create(NULL, &context) || kiln_queue_create(context, NULL, &queue) ||
                 KILN_ALLOC(queue, KILN_MEMORY_DEVICE, 1000, &y) ||
                 KILN_LAUNCH(queue, ramp, kiln_over(1000), l, y) ||
                 KILN_COPY(queue, host, y, 1000) || kiln_queue_wait(queue);
    if (failed)
        fprintf(stderr, "%s\n", kiln_last_error());
    else
        printf("%g\n", host[999]);
    kiln_queue_release(queue);
    kiln_context_release(context);
    return failed;
}
