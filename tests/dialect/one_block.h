/* Builds a program and runs one block of its kernel `run(unsigned long long *out)`. */
#pragma once

#include "tests/support/support.h"

enum { OUTPUT_WORDS = 1024 };

static inline kiln_program *build(kiln_source source) {
    kiln_program *program = NULL;
    assert_ok(kiln_program_create(test_context, &source, &program));
    return program;
}

/* Returns the output, which starts as zeros, without waiting. The context owns it. */
static inline uint64_t *start(kiln_program *program, int threads) {
    kiln_kernel *kernel = NULL;
    uint64_t *out = NULL;
    assert_ok(kiln_program_kernel(program, "run", &kernel));
    assert_ok(KILN_ALLOC(test_queue, KILN_MEMORY_HOST, OUTPUT_WORDS, &out));
    assert_ok(KILN_ZERO(test_queue, out, OUTPUT_WORDS));
    assert_ok(
        kiln_launch(test_queue, kernel, kiln_blocks(1, threads), (kiln_arg[]){KILN_ARG(out)}, 1));
    return out;
}

static inline uint64_t *run(kiln_source source, int threads) {
    kiln_program *program = build(source);
    uint64_t *out = start(program, threads);
    assert_ok(kiln_queue_wait(test_queue));
    kiln_program_release(program);
    return out;
}

#define KERNEL(...) "extern \"C\" __global__ void run(unsigned long long *out) { " #__VA_ARGS__ " }"
