/* What programs compute: instances, device variables, options and shared memory. */
#include "tests/support/support.h"

static void run(kiln_program *program, const char *name, kiln_range range, void *out) {
    assert_ok(
        kiln_launch(test_queue, test_kernel(program, name), range, (kiln_arg[]){KILN_ARG(out)}, 1));
    assert_ok(kiln_queue_wait(test_queue));
}

static void instances_run_whether_listed_or_late(void **state) {
    (void)state;
    kiln_source source = {
        .text = "template <class T, int n> __global__ void part(T *out) { *out = T(1) / n; }",
        .instances = (const char *[]){"part<float, 4>", NULL}};
    kiln_program *program;
    assert_ok(kiln_program_create(test_context, &source, &program));
    float *single = test_zeros(sizeof *single);
    double *precise = test_zeros(sizeof *precise);
    uint64_t compiles = kiln_context_stats(test_context).compiles;
    run(program, "part<float,4>", kiln_over(1), single);
    assert_int_equal(kiln_context_stats(test_context).compiles, compiles);
    run(program, "part<double, 3>", kiln_over(1), precise);
    run(program, "part<double, 3>", kiln_over(1), precise);
    assert_int_equal(kiln_context_stats(test_context).compiles, compiles + 1);
    assert_true(*single == 0.25F && *precise == 1.0 / 3);
    kiln_program_release(program);
}

static const char with_variables[] =
    "__constant__ int weights[3] = {1, 2, 3};\n"
    "namespace stats { __device__ long long total = 100; }\n"
    "__constant__ const int fixed[2] = {0, 0};\n"
    "__global__ void run(int *out) { stats::total += weights[*out] + fixed[*out % 2]; ++*out; }\n";

static void variables_are_read_and_written_by_name(void **state) {
    (void)state;
    kiln_program *program = test_program(with_variables), *twin = test_program(with_variables);
    int *next = test_zeros(sizeof *next), weights[] = {10, 20};
    long long total;
    assert_ok(kiln_variable_write(test_queue, program, "weights", weights, sizeof weights));
    for (int i = 0; i < 3; i++) run(program, "run", kiln_over(1), next);
    assert_ok(kiln_variable_read(test_queue, program, "stats::total", &total, sizeof total));
    assert_int_equal(total, 133);
    assert_ok(kiln_variable_read(test_queue, twin, "stats::total", &total, sizeof total));
    assert_int_equal(total, 100);
    kiln_program_release(program);
    kiln_program_release(twin);
}

static void misused_variables_are_refused(void **state) {
    (void)state;
    kiln_program *program = test_program(with_variables);
    int values[4] = {0};
    assert_fails(kiln_variable_write(test_queue, program, "weights", values, sizeof values),
                 KILN_ERROR_ARGUMENT, "has 12 bytes, not 16");
    assert_fails(kiln_variable_write(test_queue, program, "fixed", values, 4), KILN_ERROR_ARGUMENT,
                 "is const");
    assert_fails(kiln_variable_read(test_queue, program, "total", values, 4), KILN_ERROR_ARGUMENT,
                 "stats::total");
    assert_fails(kiln_variable_read(test_queue, program, "weights", NULL, 4), KILN_ERROR_ARGUMENT,
                 "NULL");
    kiln_program_release(program);
}

static void without_contraction_each_operation_rounds(void **state) {
    (void)state;
    kiln_source source = {.text = "__global__ void run(float *x) {\n"
                                  "    x[2] = x[0] * x[0] + x[1];\n"
                                  "    x[3] = fmaf(x[0], x[0], x[1]);\n"
                                  "    x[4] = x[4] * x[5];\n"
                                  "}\n",
                          .no_contraction = true};
    kiln_program *program;
    assert_ok(kiln_program_create(test_context, &source, &program));
    float *x = test_zeros(6 * sizeof *x);
    x[0] = 1 + 0x1p-13F, x[1] = -(1 + 0x1p-12F), x[4] = 0x1p-140F, x[5] = 0.5F;
    run(program, "run", kiln_over(1), x);
    assert_true(x[2] == 0 && x[3] == 0x1p-26F);
    assert_true(x[4] == 0x1p-141F);
    kiln_program_release(program);
}

static void shared_memory_goes_up_to_the_devices_limit(void **state) {
    (void)state;
    kiln_program *program = test_program("__global__ void run(int *last) {\n"
                                         "    __shared__ int fixed[4096];\n"
                                         "    extern __shared__ int rest[];\n"
                                         "    int at = *last;\n"
                                         "    fixed[threadIdx.x] = 5;\n"
                                         "    rest[at - threadIdx.x] = 6;\n"
                                         "    __syncthreads();\n"
                                         "    *last = fixed[1 - threadIdx.x] * rest[at];\n"
                                         "}\n");
    size_t limit = kiln_device_describe(kiln_context_device(test_context))->max_shared_bytes;
    kiln_range range = kiln_blocks(1, 2);
    range.shared_bytes = limit - 4096 * sizeof(int);
    int *last = test_zeros(sizeof *last);
    *last = (int)(range.shared_bytes / sizeof(int)) - 1;
    run(program, "run", range, last);
    assert_int_equal(*last, 30);
    range.shared_bytes++;
    assert_fails(kiln_launch(test_queue, test_kernel(program, "run"), range,
                             (kiln_arg[]){KILN_ARG(last)}, 1),
                 KILN_ERROR_ARGUMENT, "16384 of static shared memory");
    kiln_program_release(program);
}

static void a_kernel_tells_its_executor(void **state) {
    (void)state;
    kiln_program *program = test_program("__global__ void run(int *x) { x[threadIdx.x] = 1; }");
    kiln_executor executor;
    assert_ok(kiln_kernel_executor(test_kernel(program, "run"), kiln_blocks(4, 64), &executor));
    bool is_gpu = kiln_device_describe(kiln_context_device(test_context))->is_gpu;
    assert_string_equal(executor.name, is_gpu                ? "device"
                                       : test_is_on("check") ? "reference"
                                                             : "vector");
    assert_int_equal(*executor.reason != 0, test_is_on("check"));
    kiln_program_release(program);
}

TEST_MAIN(cmocka_unit_test(instances_run_whether_listed_or_late),
          cmocka_unit_test(variables_are_read_and_written_by_name),
          cmocka_unit_test(misused_variables_are_refused),
          cmocka_unit_test(without_contraction_each_operation_rounds),
          cmocka_unit_test(shared_memory_goes_up_to_the_devices_limit),
          cmocka_unit_test(a_kernel_tells_its_executor))
