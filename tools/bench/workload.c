#include "workload.h"

#include "base/file.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 24 };

static const char *field(const char *text, const char *name) {
    const char *line = strstr(text, name);
    if (!line) errx(1, "a file has no \"%s\" line", name);
    return line + strlen(name);
}

static void read_sizes(const char *line, int64_t sizes[3]) {
    for (int axis = 0; axis < 3; axis++)
        sizes[axis] = *line == ' ' ? strtol(line, (char **)&line, 10) : 1;
}

static void *make_buffer(workload *w, const char *spec, bool is_output) {
    uint64_t state = 2026 + w->arg_count;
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
    CHECK(kiln_alloc(w->queue, KILN_MEMORY_DEVICE, count * size, &device));
    CHECK(kiln_copy(w->queue, device, host, count * size));
    free(host);
    w->buffers[w->buffer_count++] = device;
    if (is_output) {
        w->output = device;
        w->output_count = count;
        w->output_type = spec[1] == '6' ? WORKLOAD_DOUBLE
                         : *spec == 'f' ? WORKLOAD_FLOAT
                                        : WORKLOAD_WORD;
    }
    return device;
}

static void make_arguments(workload *w, const char *line) {
    for (; *line == ' ' && w->arg_count < WORKLOAD_MAX_ARGS; line += strcspn(line, " \r\n")) {
        const char *value = ++line + strlen("f32=");
        void *buffer = value[-1] == '[' ? make_buffer(w, line, !w->arg_count) : NULL;
        w->args[w->arg_count++] = buffer ? KILN_ARG(buffer) : KILN_ARG(strtod(value, NULL));
    }
}

void workload_open(const char *path, workload *w) {
    kiln_bytes text = {0};
    if (kiln_file_read(path, MAX_FILE_BYTES, &text)) errx(1, "cannot read %s", path);
    *w = (workload){.range = kiln_blocks(1, 1)};
    kiln_context *context;
    CHECK(kiln_context_create(NULL, &context));
    CHECK(kiln_queue_create(context, NULL, &w->queue));
    read_sizes(field(kiln_bytes_text(&text), "// grid"), w->range.grid);
    read_sizes(field(kiln_bytes_text(&text), "// block"), w->range.block);
    make_arguments(w, field(kiln_bytes_text(&text), "// args"));
    CHECK(kiln_program_create(context, &(kiln_source){.path = path}, &w->program));
    CHECK(kiln_program_kernel(w->program, "run", &w->kernel));
    CHECK(kiln_kernel_executor(w->kernel, w->range, &w->executor));
    kiln_context_release(context);
    kiln_bytes_free(&text);
}

void workload_run(const workload *w) {
    CHECK(kiln_launch(w->queue, w->kernel, w->range, w->args, w->arg_count) ||
          kiln_queue_wait(w->queue));
}

void workload_close(workload *w) {
    for (size_t k = 0; k < w->buffer_count; k++) CHECK(kiln_free(w->queue, w->buffers[k]));
    kiln_program_release(w->program);
    kiln_queue_release(w->queue);
}
