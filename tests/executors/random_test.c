/* Compares a device with the CPU's reference executor on random kernels. The device `cpu` means the
 * vector executor.
 *
 * usage: test-random DEVICE [COUNT [FIRST_SEED]] */
#include "generator.h"
#include "tests/support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static uint64_t first_seed = 1, count = 24;

static uint32_t *run(kiln_queue *queue, const random_kernel *kernel, int warp_size,
                     const char *name, bool *is_vector) {
    static uint32_t input[INPUT_WORDS];
    for (uint32_t k = 0; k < INPUT_WORDS; k++) input[k] = (k + 77) * (k + 3) * 2654435761U >> k % 5;
    kiln_program *program = NULL;
    kiln_kernel *function = NULL;
    kiln_source source = {
        .text = kernel->text, .name = name, .warp_size = warp_size, .no_contraction = true};
    assert_ok(kiln_program_create(kiln_queue_context(queue), &source, &program));
    assert_ok(kiln_program_kernel(program, "run", &function));
    kiln_executor executor;
    assert_ok(kiln_kernel_executor(function, kernel->range, &executor));
    *is_vector = !strcmp(executor.name, "vector");
    if (strstr(executor.reason, "compiler")) fail_msg("%s: %s", name, executor.reason);

    uint32_t *in = NULL, *out = NULL, *result = calloc(kernel->output_words, sizeof *result);
    assert_ok(KILN_ALLOC(queue, KILN_MEMORY_DEVICE, INPUT_WORDS, &in));
    assert_ok(KILN_ALLOC(queue, KILN_MEMORY_DEVICE, kernel->output_words, &out));
    assert_ok(KILN_COPY(queue, in, input, INPUT_WORDS));
    assert_ok(KILN_ZERO(queue, out, kernel->output_words));
    assert_ok(kiln_launch(queue, function, kernel->range,
                          (kiln_arg[]){KILN_ARG(out), KILN_ARG(in), KILN_ARG(6)}, 3));
    assert_ok(KILN_COPY(queue, result, out, kernel->output_words));
    assert_ok(kiln_queue_wait(queue));
    assert_ok(kiln_free(queue, in));
    assert_ok(kiln_free(queue, out));
    kiln_program_release(program);
    return result;
}

static bool agrees(kiln_queue *reference, uint64_t seed, bool *is_vector) {
    int warp_size = test_is_on("cpu") && seed % 8 == 0 ? 64 : 32;
    random_kernel kernel = random_kernel_from(seed);
    char name[32];
    snprintf(name, sizeof name, "seed %llu", (unsigned long long)seed);
    uint32_t *want = run(reference, &kernel, warp_size, name, is_vector);
    assert_false(*is_vector);
    uint32_t *got = run(test_queue, &kernel, warp_size, name, is_vector);
    size_t at = 0;
    while (at < kernel.output_words && got[at] == want[at]) at++;
    if (at < kernel.output_words) {
        const int64_t *grid = kernel.range.grid, *block = kernel.range.block;
        printf("%s: out[%zu] is %u, not %u\n// grid %ld %ld\n// block %ld %ld %ld\n%s", name, at,
               got[at], want[at], grid[0], grid[1], block[0], block[1], block[2], kernel.text);
    }
    free(want);
    free(got);
    free(kernel.text);
    return at == kernel.output_words;
}

static void random_kernels_give_the_reference_executors_words(void **state) {
    (void)state;
    kiln_context *context = NULL;
    kiln_queue *reference = NULL;
    setenv("KILN_CPU_EXECUTOR", "reference", 1);
    assert_ok(kiln_context_create(&(kiln_context_options){.device = "cpu"}, &context));
    assert_ok(kiln_queue_create(context, NULL, &reference));
    uint64_t wrong = 0, vectorised = 0;
    for (uint64_t seed = first_seed; seed < first_seed + count; seed++) {
        bool is_vector;
        wrong += !agrees(reference, seed, &is_vector);
        vectorised += is_vector;
    }
    printf("%s: %lu kernels, %lu on the vector executor, %lu wrong\n",
           kiln_device_describe(kiln_context_device(test_context))->target, count, vectorised,
           wrong);
    kiln_queue_release(reference);
    kiln_context_release(context);
    assert_int_equal(wrong, 0);
    if (test_is_on("cpu")) assert_true(4 * vectorised >= 3 * count);
}

int main(int argc, char **argv) {
    if (argc > 2) count = strtoull(argv[2], NULL, 10);
    if (argc > 3) first_seed = strtoull(argv[3], NULL, 10);
    setenv("KILN_CPU_EXECUTOR", "vector", 1);
    test_start(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_kernels_give_the_reference_executors_words)};
    return test_finish(cmocka_run_group_tests(tests, NULL, NULL));
}
