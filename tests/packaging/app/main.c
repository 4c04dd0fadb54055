/* Prints a number from each way to reach embedded code. With an argument, runs that file only. */
#include "physics/physics.h"
#include "shared.h"

#include <stdio.h>
#include <string.h>

KILN_FOR(step, (i), (int *y), { y[i] = model(); })

static kiln_context *context;
static kiln_queue *queue;

static bool run(const char *path, const char *text, int *y) {
    const char *defines[] = {"MODEL=<second.h>", NULL};
    kiln_source source = {.path = path, .text = text, .embedded = KILN_EMBEDDED};
    if (path && strstr(path, "choose")) source.defines = defines;
    kiln_program *program = NULL;
    kiln_kernel *kernel;
    kiln_arg args[] = {KILN_ARG(y)};
    bool failed = kiln_program_create(context, &source, &program) ||
                  kiln_program_kernel(program, "run", &kernel) ||
                  kiln_launch(queue, kernel, kiln_blocks(1, 1), args, 1);
    kiln_program_release(program);
    return failed;
}

static bool run_all(int *y) {
    return KILN_LAUNCH(queue, step, kiln_over(1), y) || physics_step(queue, y + 1) ||
           run("kernels/fill.cu", NULL, y + 2) || run("kernels/choose.cu", NULL, y + 3) ||
           run("generated.cu", NULL, y + 4) ||
           run(NULL, "#include \"model.h\"\n__global__ void run(int *y) { *y = 6 * model(); }",
               y + 5);
}

int main(int argc, char **argv) {
    int *y;
    bool failed = kiln_context_create(NULL, &context) || kiln_queue_create(context, NULL, &queue) ||
                  KILN_ALLOC(queue, KILN_MEMORY_HOST, 6, &y) || KILN_ZERO(queue, y, 6) ||
                  (argc > 1 ? run(argv[1], NULL, y) : run_all(y)) || kiln_queue_wait(queue);
    if (failed)
        fprintf(stderr, "%s\n", kiln_last_error());
    else
        printf("%d %d %d %d %d %d with Kiln %s, after %d compiles\n", y[0], y[1], y[2], y[3], y[4],
               y[5], kiln_version(), (int)kiln_context_stats(context).compiles);
    kiln_queue_release(queue);
    kiln_context_release(context);
    return failed;
}
