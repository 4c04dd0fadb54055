/* An application as a cluster runs it. It uses single-source kernels, Kiln's own kernels and any
 * kernel file, and prints the answers and how it came by the binaries.
 *
 *   application EXTRA [FILE [KERNEL]]      EXTRA is a define of its context, such as EXTRA=2 */
#include "tests/cache/answer.h"
#include "tools/check.h"

#include <err.h>
#include <inttypes.h>
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>

static const int EXTRA = 0; /* for the host's check of the kernel */

KILN_INCLUDE("answer.h")
KILN_FOR(answer, (i), (int *out), { out[i] = answer_from_header() + EXTRA; })
KILN_REDUCE(total, (i), int, KILN_SUM, (const int *in), { return in[i]; })

static void run_own_kernels(kiln_queue *queue, int *values) {
    int sum = 0;
    check(KILN_LAUNCH(queue, answer, kiln_over(2), values));
    check(KILN_INCLUSIVE_SCAN(queue, values, values, 2));
    check(KILN_LAUNCH(queue, total, kiln_over(2), &sum, values));
    printf("total %d\n", sum);
}

static void run_file(kiln_queue *queue, int *values, const char *path, const char *name) {
    kiln_program *program;
    kiln_kernel *kernel;
    int value = 0;
    check(kiln_program_create(kiln_queue_context(queue), &(kiln_source){.path = path}, &program));
    check(kiln_program_kernel(program, name, &kernel));
    check(kiln_launch(queue, kernel, kiln_blocks(1, 32), (kiln_arg[]){KILN_ARG(values)}, 1));
    check(KILN_COPY(queue, &value, values, 1));
    printf("value %d\n", value);
    kiln_program_release(program);
}

int main(int argc, char **argv) {
    puts("main runs");
    if (argc < 2) errx(2, "give a define");
    kiln_context *context;
    kiln_queue *queue;
    int *values;
    const char *defines[] = {argv[1], NULL};
    check(kiln_context_create(&(kiln_context_options){.defines = defines}, &context));
    check(kiln_queue_create(context, NULL, &queue));
    check(KILN_ALLOC(queue, KILN_MEMORY_DEVICE, 2, &values));
    if (argc > 2) {
        run_file(queue, values, argv[2], argc > 3 ? argv[3] : "run");
    } else {
        run_own_kernels(queue, values);
    }
    printf("compiles %" PRIu64 " on %s\n", kiln_context_stats(context).compiles,
           kiln_device_describe(kiln_context_device(context))->backend);
    kiln_queue_release(queue);
    kiln_context_release(context);
    return EXIT_SUCCESS;
}
