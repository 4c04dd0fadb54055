/* The program that debug.sh runs under gdb and perf: it launches a kernel file's `scale`, and one
 * of its own. */
#include <kiln/kiln.h>
#include <stdio.h>

KILN_COMMON(static inline float halved(float x) {
    x /= 2;
    return x;
})

KILN_FOR(halve, (i), (float *values), {
    float before = values[i];
    if (i > 0) {
        before = halved(before);
    }
    values[i] = before;
})

int main(int argc, char **argv) {
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    kiln_program *program = NULL;
    kiln_kernel *kernel;
    float *values;
    int failed = argc != 2 ||
                 kiln_context_create(&(kiln_context_options){.device = "cpu"}, &context) ||
                 kiln_queue_create(context, NULL, &queue) ||
                 kiln_program_create(context, &(kiln_source){.path = argv[1]}, &program) ||
                 kiln_program_kernel(program, "scale", &kernel) ||
                 KILN_ALLOC(queue, KILN_MEMORY_HOST, 128, &values) ||
                 kiln_launch(queue, kernel, kiln_blocks(2, 64),
                             (kiln_arg[]){KILN_ARG(values), KILN_ARG(2.5)}, 2) ||
                 KILN_LAUNCH(queue, halve, kiln_over(2), values) || kiln_queue_wait(queue);
    if (failed)
        fprintf(stderr, "%s\n", kiln_last_error());
    else
        printf("values[70] is %g\n", values[70]);
    kiln_program_release(program);
    kiln_queue_release(queue);
    kiln_context_release(context);
    return failed;
}
