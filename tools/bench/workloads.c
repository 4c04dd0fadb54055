/* Times kernel files on the device that KILN_DEVICE selects.
 *
 * usage: bench-workloads FILE...
 *
 * A file's kernel is named `run`. Its `// grid`, `// block` and `// args` lines say how to launch
 * it. An argument is a buffer, f32[N], f64[N] or u32[N], or a number, i32=V or f32=V. The first
 * buffer starts as zeros, and the others with fixed pseudo-random values. */
#include "base/clock.h"
#include "base/file.h"

#include <err.h>
#include <kiln/kiln.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ARGS = 16, MAX_SAMPLES = 2001, MAX_FILE_BYTES = 1 << 24 };
static const double TIMING_SECONDS = 0.3;

#define CHECK(call) ((call) ? errx(1, "%s", kiln_last_error()) : (void)0)

static const char *field(const char *text, const char *name) {
    const char *line = strstr(text, name);
    if (!line) errx(1, "a file has no \"%s\" line", name);
    return line + strlen(name);
}

static void read_sizes(const char *line, int64_t sizes[3]) {
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] = *line == ' ' ? strtol(line, (char **)&line, 10) : 1;
}

static void *make_buffer(kiln_queue *queue, const char *spec, bool is_output) {
    static uint64_t state = 2026;
    size_t count = strtoul(spec + strlen("f32["), NULL, 10), size = spec[1] == '6' ? 8 : 4;
    void *host = calloc(count, size), *device;
    if (!host) err(1, "%zu values", count);
    for (size_t i = 0; !is_output && i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        uint32_t bits = (uint32_t)(state >> 32);
        if (size == 8)
            ((double *)host)[i] = bits * 0x1p-32;
        else if (*spec == 'f')
            ((float *)host)[i] = (float)(bits >> 8) * 0x1p-24F;
        else
            ((uint32_t *)host)[i] = bits;
    }
    CHECK(kiln_alloc(queue, KILN_MEMORY_DEVICE, count * size, &device));
    CHECK(kiln_copy(queue, device, host, count * size));
    free(host);
    return device;
}

static size_t make_arguments(kiln_queue *queue, const char *line, kiln_arg *args) {
    size_t count = 0;
    for (; *line == ' ' && count < MAX_ARGS; line += strcspn(line, " \r\n"), count++) {
        const char *value = ++line + strlen("f32=");
        if (value[-1] == '[')
            args[count] = KILN_ARG(make_buffer(queue, line, !count));
        else
            args[count] =
                *line == 'f' ? KILN_ARG(strtod(value, NULL)) : KILN_ARG(strtol(value, NULL, 10));
    }
    return count;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(const char *path) {
    kiln_bytes text = {0};
    if (kiln_file_read(path, MAX_FILE_BYTES, &text)) errx(1, "cannot read %s", path);
    kiln_context *context;
    kiln_queue *queue;
    CHECK(kiln_context_create(NULL, &context));
    CHECK(kiln_queue_create(context, NULL, &queue));
    kiln_range range = kiln_blocks(1, 1);
    read_sizes(field(kiln_bytes_text(&text), "// grid"), range.grid);
    read_sizes(field(kiln_bytes_text(&text), "// block"), range.block);
    kiln_arg args[MAX_ARGS];
    size_t arg_count = make_arguments(queue, field(kiln_bytes_text(&text), "// args"), args);

    kiln_program *program;
    kiln_kernel *kernel;
    kiln_executor executor;
    CHECK(kiln_program_create(context, &(kiln_source){.path = path}, &program));
    CHECK(kiln_program_kernel(program, "run", &kernel));
    CHECK(kiln_kernel_executor(kernel, range, &executor));

    static double samples[MAX_SAMPLES];
    size_t count = 0;
    for (double total = 0; count < MAX_SAMPLES && (count < 5 || total < TIMING_SECONDS); count++) {
        double start = kiln_seconds();
        CHECK(kiln_launch(queue, kernel, range, args, arg_count) || kiln_queue_wait(queue));
        total += samples[count] = kiln_seconds() - start;
    }
    qsort(samples, count, sizeof *samples, by_value);
    const char *name = basename(path);
    printf("%-16.*s %10.3f %12.1f  %s %s\n", (int)strcspn(name, "."), name,
           samples[count / 2] * 1e3, kiln_context_stats(context).compile_seconds * 1e3,
           executor.name, executor.reason);
    kiln_program_release(program);
    kiln_queue_release(queue);
    kiln_context_release(context);
    kiln_bytes_free(&text);
}

int main(int argc, char **argv) {
    if (argc < 2) errx(2, "usage: %s FILE...", argv[0]);
    printf("%-16s %10s %12s  executor\n", "kernel", "ms per run", "ms compiling");
    for (int k = 1; k < argc; k++) measure(argv[k]);
    return 0;
}
