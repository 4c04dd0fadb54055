/* kiln_launch against the kernel's real signature. */
#include "tests/support/support.h"

#include <math.h>

typedef struct wide {
    double values[20];
    char last;
} wide;

static const char source[] =
    "struct wide { double values[20]; char last; };\n"
    "enum mode { OFF, ON };\n"
    "__global__ void numbers(double *out, bool b, signed char c, unsigned short s, int i,\n"
    "                        long long l, float f, double d, mode m) {\n"
    "    out[0] = b, out[1] = c, out[2] = s, out[3] = i;\n"
    "    out[4] = l, out[5] = f, out[6] = d, out[7] = m;\n"
    "}\n"
    "__global__ void by_value(char first, wide w, float4 v, double *out) {\n"
    "    *out = first + w.values[19] + w.last + v.w;\n"
    "}\n"
    "__global__ void scale(float *y, const float *x, int n) { if (y && x) *y = *x * n; }\n"
    "__global__ void nothing() {}\n";

#define LAUNCH(kernel, ...)                                                                        \
    kiln_launch(test_queue, kernel, kiln_blocks(1, 1), (kiln_arg[]){__VA_ARGS__},                  \
                sizeof((kiln_arg[]){__VA_ARGS__}) / sizeof(kiln_arg))

static void numbers_convert_as_in_a_c_call(void **state) {
    (void)state;
    kiln_program *program = test_program(source);
    double *out = test_zeros(8 * sizeof *out);
    assert_ok(LAUNCH(test_kernel(program, "numbers"), KILN_ARG(out), KILN_ARG(0.25), KILN_ARG(-3L),
                     KILN_ARG(-1), KILN_ARG(-7.9F), KILN_ARG((short)-2), KILN_ARG(0.1),
                     KILN_ARG(UINT64_MAX), KILN_ARG(true)));
    assert_ok(kiln_queue_wait(test_queue));
    const double expected[] = {1, -3, 65535, -7, -2, 0.1F, 0x1p64, 1};
    assert_memory_equal(out, expected, sizeof expected);
    kiln_program_release(program);
}

static void structs_arrive_whole_and_aligned(void **state) {
    (void)state;
    kiln_program *program = test_program(source);
    double *out = test_zeros(sizeof *out);
    wide w = {.values[19] = 20, .last = 100};
    struct {
        float x, y, z, w;
    } v = {0, 0, 0, 3000};
    assert_ok(LAUNCH(test_kernel(program, "by_value"), KILN_ARG('\4'), KILN_ARG(w), KILN_ARG(v),
                     KILN_ARG(out)));
    assert_ok(kiln_queue_wait(test_queue));
    assert_true(*out == 3124);
    kiln_program_release(program);
}

static void an_argument_keeps_its_own_copy(void **state) {
    (void)state;
    kiln_program *program = test_program(source);
    float *values = test_zeros(2 * sizeof *values), *y = values;
    values[1] = 1.5F;
    int n = 4;
    kiln_arg args[] = {KILN_ARG(y++), KILN_ARG(values + 1), KILN_ARG(n++)};
    assert_ok(kiln_launch(test_queue, test_kernel(program, "scale"), kiln_over(1), args, 3));
    assert_ok(kiln_queue_wait(test_queue));
    assert_true(values[0] == 6 && n == 5 && y == values + 1);
    kiln_program_release(program);
}

static void null_and_no_arguments_are_fine(void **state) {
    (void)state;
    kiln_program *program = test_program(source);
    assert_ok(LAUNCH(test_kernel(program, "scale"), KILN_ARG(NULL), KILN_ARG(NULL), KILN_ARG(1)));
    assert_ok(kiln_launch(test_queue, test_kernel(program, "nothing"), kiln_over(1), NULL, 0));
    assert_ok(kiln_queue_wait(test_queue));
    kiln_program_release(program);
}

static void a_wrong_argument_is_named_with_its_parameter(void **state) {
    (void)state;
    kiln_program *program = test_program(source);
    kiln_kernel *scale = test_kernel(program, "scale");
    float *y = NULL;
    double *doubles = NULL;
    assert_fails(LAUNCH(scale, KILN_ARG(y), KILN_ARG(2.0F), KILN_ARG(1)), KILN_ERROR_ARGUMENT,
                 "kernel \"scale\": argument 2 is a float, but parameter \"const float *");
    assert_fails(LAUNCH(scale, KILN_ARG(y), KILN_ARG(y), KILN_ARG(y)), KILN_ERROR_ARGUMENT,
                 "argument 3 is a pointer");
    assert_fails(LAUNCH(scale, KILN_ARG(0L), KILN_ARG(y), KILN_ARG(1)), KILN_ERROR_ARGUMENT,
                 "argument 1 is an int64_t");
    assert_fails(LAUNCH(scale, KILN_ARG(doubles), KILN_ARG(y), KILN_ARG(1)), KILN_ERROR_ARGUMENT,
                 "argument 1 points to a double");
    assert_fails(LAUNCH(scale, KILN_ARG(y), KILN_ARG(&y), KILN_ARG(1)), KILN_ERROR_ARGUMENT,
                 "argument 2 points to a pointer, but parameter");
    assert_fails(LAUNCH(scale, KILN_ARG(y), KILN_ARG(y), KILN_ARG(0x1p31)), KILN_ERROR_ARGUMENT,
                 "out of range");
    assert_fails(LAUNCH(scale, KILN_ARG(y), KILN_ARG(y), KILN_ARG(NAN)), KILN_ERROR_ARGUMENT,
                 "out of range");
    assert_fails(LAUNCH(scale, KILN_ARG(y), KILN_ARG(y), {0}), KILN_ERROR_ARGUMENT, "KILN_ARG");
    assert_fails(LAUNCH(scale, KILN_ARG(y)), KILN_ERROR_ARGUMENT, "takes 3 arguments, but got 1");
    struct {
        char bytes[12];
    } odd = {{0}};
    assert_fails(LAUNCH(test_kernel(program, "by_value"), KILN_ARG(1), KILN_ARG(odd), KILN_ARG(odd),
                        KILN_ARG(doubles)),
                 KILN_ERROR_ARGUMENT, "is a struct of 168 bytes");
    kiln_program_release(program);
}

static void a_kernel_stays_in_its_context(void **state) {
    (void)state;
    kiln_program *program = test_program(source);
    kiln_queue *queue = test_new_queue((kiln_context_options){0});
    assert_fails(kiln_launch(queue, test_kernel(program, "nothing"), kiln_over(1), NULL, 0),
                 KILN_ERROR_ARGUMENT, "two contexts");
    kiln_queue_release(queue);
    kiln_program_release(program);
}

TEST_MAIN(cmocka_unit_test(numbers_convert_as_in_a_c_call),
          cmocka_unit_test(structs_arrive_whole_and_aligned),
          cmocka_unit_test(an_argument_keeps_its_own_copy),
          cmocka_unit_test(null_and_no_arguments_are_fine),
          cmocka_unit_test(a_wrong_argument_is_named_with_its_parameter),
          cmocka_unit_test(a_kernel_stays_in_its_context))
