/* A kernel file with its launch, ready to run on the device that KILN_DEVICE selects.
 *
 * The kernel is named `run`. The file's lines that start with "grid", "block" and "args" comments
 * say how to launch it. An argument is a buffer, f32[N], f64[N] or u32[N], or a number, i32=V or
 * f32=V. The first is the output and starts as zeros; other buffers hold fixed pseudo-random
 * values. */
#pragma once

#include <err.h>
#include <kiln/kiln.h>

enum { WORKLOAD_MAX_ARGS = 16 };

typedef struct workload {
    kiln_queue *queue;
    kiln_program *program;
    kiln_kernel *kernel;
    kiln_range range;
    kiln_executor executor;
    kiln_arg args[WORKLOAD_MAX_ARGS];
    void *buffers[WORKLOAD_MAX_ARGS];
    size_t arg_count, buffer_count;
    void *output;
    size_t output_count;
    enum { WORKLOAD_WORD, WORKLOAD_FLOAT, WORKLOAD_DOUBLE } output_type;
} workload;

/* These end the process on any failure. */
#define CHECK(call) ((call) ? errx(1, "%s", kiln_last_error()) : (void)0)
void workload_open(const char *path, workload *w);
void workload_run(const workload *w);
void workload_close(workload *w);
