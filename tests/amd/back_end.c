/* What is particular to HIP, on the fake library with the real hipRTC. */
#include "tests/amd/fake_hip.h"
#include "tests/host/fake_driver.h"
#include "tests/support/support.h"

#include <string.h>

KILN_FOR(touch, (i), (int *out), { *out = 1; })

static void a_device_is_named_by_its_bare_processor(void **state) {
    (void)state;
    const kiln_device_info *info = kiln_device_describe(kiln_context_device(test_context));
    assert_string_equal(info->selector, "hip:0");
    assert_string_equal(info->target, "gfx90a");
    assert_int_equal(info->warp_size, 64);
}

static void the_hosts_current_device_is_left_alone(void **state) {
    (void)state;
    fake_hip_state *hip = test_fake_symbol("fake_hip");
    hip->device = 1;
    assert_ok(KILN_LAUNCH(test_queue, touch, kiln_over(1), NULL));
    assert_ok(kiln_queue_wait(test_queue));
    assert_int_equal(hip->device, 1);
}

static void rows_are_copied_and_filled(void **state) {
    (void)state;
    char *block = NULL, text[] = "abcdefghi";
    assert_ok(KILN_ALLOC(test_queue, KILN_MEMORY_DEVICE, sizeof text, &block));
    assert_ok(KILN_COPY(test_queue, block, text, sizeof text));
    assert_ok(kiln_copy_2d(test_queue, block + 1, 3, "WX..YZ", 4, 2, 2));
    assert_ok(kiln_fill_2d(test_queue, block, 3, "-", 1, 1, 3));
    assert_ok(KILN_COPY(test_queue, text, block, sizeof text));
    assert_string_equal(text, "-WX-YZ-hi");
}

static void no_grid_has_more_than_32_bits_of_threads_on_an_axis(void **state) {
    (void)state;
    fake_state *driver = test_fake_symbol("fake_driver");
    driver->launches = 0;
    assert_ok(KILN_LAUNCH(test_queue, touch, kiln_over(INT64_C(1) << 36), NULL));
    assert_true(driver->launches > 1);
    kiln_program *program = test_program("__global__ void run() {}");
    kiln_kernel *run = test_kernel(program, "run");
    assert_ok(kiln_launch(test_queue, run, kiln_blocks((1 << 24) - 1, 256), NULL, 0));
    assert_fails(kiln_launch(test_queue, run, kiln_blocks(1 << 24, 256), NULL, 0),
                 KILN_ERROR_ARGUMENT, "4294967296 threads in x; the limit on hip:0 is 4294967295");
    kiln_program_release(program);
}

static void only_a_kernel_that_can_raise_gets_an_error_buffer(void **state) {
    (void)state;
    fake_state *driver = test_fake_symbol("fake_driver");
    kiln_program *program = test_program("__global__ void calm() {}\n"
                                         "__noinline__ void deep() { assert(threadIdx.x); }\n"
                                         "__global__ void loud() { deep(); }\n");
    int blocks = driver->live_blocks;
    assert_ok(kiln_launch(test_queue, test_kernel(program, "calm"), kiln_over(1), NULL, 0));
    assert_int_equal(driver->live_blocks, blocks);
    assert_ok(kiln_launch(test_queue, test_kernel(program, "loud"), kiln_over(1), NULL, 0));
    assert_int_equal(driver->live_blocks, blocks + 1);
    kiln_program_release(program);
}

static void variables_are_exported_and_printf_links(void **state) {
    (void)state;
    kiln_program *program = test_program(
        "__device__ int plain; namespace n { __constant__ int fixed; } static __device__ int own;\n"
        "__global__ void run() { printf(\"%d %s\\n\", plain + n::fixed + own++, \"text\"); }");
    const char *const names[] = {"plain", "n::fixed"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_ok(kiln_variable_write(test_queue, program, names[i], &(int){1}, sizeof(int)));
    assert_fails(kiln_variable_write(test_queue, program, "own", &(int){1}, sizeof(int)),
                 KILN_ERROR_DEVICE, "\"own\" is hidden from the host, as a static one");
    kiln_program_release(program);
}

static void a_warp_has_32_lanes_unless_the_program_asks_for_64(void **state) {
    (void)state;
    kiln_source source = {.text =
                              "static_assert(sizeof __ballot_sync(0xffffffff, 1) == LANES / 8);",
                          .defines = (const char *[]){"LANES=32", NULL}};
    assert_ok(kiln_build("gfx942", &source, NULL));
    source.defines = (const char *[]){"LANES=64", NULL};
    source.warp_size = 64;
    assert_ok(kiln_build("gfx942", &source, NULL));
    assert_fails(kiln_build("gfx1100", &source, NULL), KILN_ERROR_COMPILE, "have 32 lanes");
}

static void an_architecture_that_hiprtc_lacks_is_named(void **state) {
    (void)state;
    kiln_source source = {.text = "__global__ void run() {}"};
    assert_fails(kiln_build("gfx9ff", &source, NULL), KILN_ERROR_COMPILE, "gfx9ff");
    assert_ok(kiln_build("gfx90a", &source, NULL));
}

static void kernels_may_be_declared_before_they_are_defined(void **state) {
    (void)state;
    test_write("ahead.h", "/* __global__ { */ __global__ void run(int *);\n");
    kiln_source source = {
        .path = test_write("ahead.cu",
                           "#include \"ahead.h\"\n"
                           "#include <limits>\n"
                           "template <class T> __global__ void put(T *, T = {});\n"
                           "int plain() { return sizeof \"__global__\" + 1'0; }\n"
                           "__global__ void run(int *p) { *p = plain(); }\n"
                           "int most() { return std::numeric_limits<int>::max(); }\n"
                           "template <class T> __global__ void put(T *p, T) { *p = most(); }\n"
                           "template __global__ void put<int>(int *, int);\n")};
    kiln_program *program = NULL;
    assert_ok(kiln_program_create(test_context, &source, &program));
    assert_string_equal(kiln_kernel_param(test_kernel(program, "put<int>"), 0)->type, "int *");
    kiln_program_release(program);
}

TEST_MAIN(cmocka_unit_test(a_device_is_named_by_its_bare_processor),
          cmocka_unit_test(the_hosts_current_device_is_left_alone),
          cmocka_unit_test(rows_are_copied_and_filled),
          cmocka_unit_test(no_grid_has_more_than_32_bits_of_threads_on_an_axis),
          cmocka_unit_test(only_a_kernel_that_can_raise_gets_an_error_buffer),
          cmocka_unit_test(variables_are_exported_and_printf_links),
          cmocka_unit_test(a_warp_has_32_lanes_unless_the_program_asks_for_64),
          cmocka_unit_test(an_architecture_that_hiprtc_lacks_is_named),
          cmocka_unit_test(kernels_may_be_declared_before_they_are_defined))
