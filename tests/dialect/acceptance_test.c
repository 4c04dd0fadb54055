/* Which programs compile. The CPU refuses what NVRTC refuses, and what it cannot run. */
#include "tests/support/support.h"

#include <stdio.h>
#include <string.h>

/* `top` is the first line of a file, and `body` the second, inside a kernel. */
static kiln_status compile(const char *top, const char *body) {
    char text[512];
    snprintf(text, sizeof text, "%s\n__global__ void run(float *p, unsigned long long h) { %s }",
             top, body);
    kiln_program *program = NULL;
    kiln_status status = kiln_program_create(
        test_context, &(kiln_source){.text = text, .name = "user.cu"}, &program);
    kiln_program_release(program);
    return status;
}

static const char groups[] = "#include <cooperative_groups.h>";

static const struct {
    const char *feature, *place, *top, *body;
} gpu_only[] = {
    {"PTX", "user.cu:2", "", "asm volatile(\"pmevent 1;\");"},
    {"clusters", "user.cu:2", groups, "cooperative_groups::this_cluster().sync();"},
};

static void what_only_a_gpu_can_run_is_named_with_its_line(void **state) {
    (void)state;
    for (size_t k = 0; k < sizeof gpu_only / sizeof *gpu_only; k++) {
        kiln_status status = compile(gpu_only[k].top, gpu_only[k].body);
        if (test_is_on("cuda")) {
            assert_ok(status);
            continue;
        }
        /* For AMD, some of the words are Clang's own. */
        assert_fails(status, KILN_ERROR_COMPILE, !test_is_on("hip") ? gpu_only[k].feature : "");
        assert_contains(kiln_last_error(), gpu_only[k].place);
    }
}

static void a_launch_from_a_kernel_is_refused(void **state) {
    (void)state;
    assert_fails(compile("__global__ void child() {}", "child<<<1, 1>>>();"), KILN_ERROR_COMPILE,
                 "user.cu");
    assert_contains(kiln_last_error(), "launch");
}

static void what_nvrtc_refuses_every_device_refuses(void **state) {
    (void)state;
    static const char *const bodies[] = {
        "*p = min(1, 2L);",
        "*p = abs(1u);",
        "threadIdx.x = 1;",
        "p = (void *)0;",
        "atomicAdd((long *)p, 1);",
        "half x;",
        "atomicMax(p, 1.0f);",
        "atomicAdd(*p, 1.0f);",
        "float v[h];",
        "float _Complex z;",
        "*p = _Generic(h, default: 1);",
        "*p = h ?: 1;",
        "__shared__ float v[warpSize];",
    };
    assert_ok(compile("", "*p = sqrt(2.0);"));
    for (size_t k = 0; k < sizeof bodies / sizeof *bodies; k++) {
        assert_fails(compile("", bodies[k]), KILN_ERROR_COMPILE, "user.cu:2:");
        assert_null(strstr(kiln_last_error(), "fatal error"));
    }
}

static void what_only_nvcc_takes_every_device_takes(void **state) {
    (void)state;
    static const char *const bodies[] = {
        "*p = sqrt(2) + pow(*p, 2.0) + std::sqrt(*p) + M_PI + uint(h);",
        "*p = __builtin_ctz(h) + __builtin_inff() + __FLT_MAX__ + std::isnan(h) + double2int(*p);",
        "uint64_t *q = (unsigned long *)p; atomicAdd(q, 1);",
        "int2 v = {.x = 1}; *p = ({ v.x; }) + (int2){1, 2}.x;",
    };
    for (size_t k = 0; k < sizeof bodies / sizeof *bodies; k++) assert_ok(compile("", bodies[k]));
}

static void a_file_that_nvrtc_takes_keeps_its_long_long(void **state) {
    (void)state;
    assert_ok(compile("", "unsigned long long *q = (uint64_t *)p; *q = 1;"));
}

static void the_errors_of_a_file_for_nvcc_are_its_real_ones(void **state) {
    (void)state;
    assert_fails(compile("uint two() { return ({ M_PI; }); }", "*p = missing;"), KILN_ERROR_COMPILE,
                 "user.cu:2:");
    assert_null(strstr(kiln_last_error(), "user.cu:1:"));
}

/* As a lambda, it would return from the wrong function. */
static void nvrtc_is_never_given_a_return_in_a_statement_expression(void **state) {
    (void)state;
    kiln_status status = compile("", "({ if (h) return; }); *p = 1;");
    assert_int_equal(status, test_is_on("cuda") ? KILN_ERROR_COMPILE : KILN_OK);
}

static void no_device_leaves_an_initialiser_out(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"const double r = sqrt(2.0);", "*p = r;"},
        {"namespace n { double r = sqrt(2.0); }", "*p = n::r;"},
        {"struct V { float x; V(float a) : x(a) {} }; const V v(2);", "*p = v.x;"},
        {"struct S { static inline const double r = sqrt(2.0); };", "*p = S::r;"},
        {"template <class T> const T r = sqrt(T(2));", "*p = r<float>;"},
        {"template <class T> struct S { static const T r; }; "
         "template <class T> const T S<T>::r = sqrt(T(2));",
         "*p = S<float>::r;"},
    };
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        assert_fails(compile(cases[k][0], cases[k][1]), KILN_ERROR_COMPILE, "user.cu:");
}

static void overloads_have_nvrtcs_types(void **state) {
    (void)state;
    assert_ok(
        compile("#include <type_traits>",
                "\n#define IS(T, ...) static_assert(std::is_same_v<T, decltype(__VA_ARGS__)>);\n"
                "IS(float, pow(*p, 3)) IS(float, fmax(*p, 2)) IS(double, max(*p, 1.0)) "
                "IS(unsigned, min(-1, 1u)) IS(int, isnan(*p)) IS(float, normcdf(*p)) "
                "IS(int, __shfl_sync(1, 'c', 0)) IS(double, copysign(*p, 1.0))"));
}

/* They and CCCL, which cooperative groups bring, define some of the same names. */
static void the_standard_headers_go_before_or_after_cudas(void **state) {
    (void)state;
#define STANDARD                                                                                   \
    "#include <cuda.h>\n#include <limits>\n#include <type_traits>\n#include <cstdint>\n"           \
    "#include <array>\n#include <tuple>\n#include <complex>\n"
#define CUDAS                                                                                      \
    "#include <cooperative_groups.h>\n#include <cooperative_groups/reduce.h>\n#include "           \
    "<cuda_bf16.h>\n"
    const char *body =
        "*p = std::numeric_limits<std::int64_t>::max() == INT64_MAX ? INFINITY : sqrt(2);";
    assert_ok(compile(STANDARD CUDAS, body));
    assert_ok(compile(CUDAS STANDARD, body));
}

static void intrinsics_are_functions_and_not_macros(void **state) {
    (void)state;
    assert_ok(compile("#define ADD(a, b) a + b\n#define NEXT(a) ADD(a, 1)",
                      "*p = NEXT(__float2int_rn(*p)) + NEXT(::__vadd4(h, h));"));
}

static void a_kernel_may_be_declared_before_it_is_defined(void **state) {
    (void)state;
    static const char *const tops[] = {
        "__global__ void run(float *, unsigned long long); int one() { return 1; }",
        "namespace a { __global__ void k(int *); int one() { return 1; }"
        " __global__ void k(int *p) { *p = [] { return one(); }(); } } using a::one;",
        "extern \"C\" { __global__ void k(int *); __global__ void k(int *p) { *p = 1; } }"
        " __global__ void k(int *); int one() { return 1; }",
        "template <class T> __global__ void k(T *); template <class T> __global__ void k(T *) {}"
        " template __global__ void k(int *); template <> __global__ void k(char *) {}"
        " int one() { return 1; }",
    };
    for (size_t k = 0; k < sizeof tops / sizeof *tops; k++)
        assert_ok(compile(tops[k], "*p = one();"));
}

static void a_users_macros_leave_the_standard_headers_alone(void **state) {
    (void)state;
    assert_ok(compile("#define T float\n#define A 1\n#define X 2\n#define n 3\n#define size 4\n"
                      "#include <cuda_runtime.h>\n#include <limits>\n#include "
                      "<algorithm>\n#include <cuComplex.h>",
                      "*p = std::max(std::numeric_limits<T>::min(), (T)pow(X, n));"));
}

static void a_kernel_may_declare_the_fixed_width_types_itself(void **state) {
    (void)state;
    const char *defines[] = {"KILN_NO_STDINT", NULL};
    kiln_source source = {.text = "typedef unsigned uint64_t;", .defines = defines};
    kiln_program *program = NULL;
    assert_ok(kiln_program_create(test_context, &source, &program));
    kiln_program_release(program);
    assert_fails(compile(source.text, ""), KILN_ERROR_COMPILE, "uint64_t");
}

TEST_MAIN(cmocka_unit_test(what_only_a_gpu_can_run_is_named_with_its_line),
          cmocka_unit_test(a_launch_from_a_kernel_is_refused),
          cmocka_unit_test(what_nvrtc_refuses_every_device_refuses),
          cmocka_unit_test(what_only_nvcc_takes_every_device_takes),
          cmocka_unit_test(a_file_that_nvrtc_takes_keeps_its_long_long),
          cmocka_unit_test(the_errors_of_a_file_for_nvcc_are_its_real_ones),
          cmocka_unit_test(nvrtc_is_never_given_a_return_in_a_statement_expression),
          cmocka_unit_test(no_device_leaves_an_initialiser_out),
          cmocka_unit_test(overloads_have_nvrtcs_types),
          cmocka_unit_test(the_standard_headers_go_before_or_after_cudas),
          cmocka_unit_test(intrinsics_are_functions_and_not_macros),
          cmocka_unit_test(a_kernel_may_be_declared_before_it_is_defined),
          cmocka_unit_test(a_users_macros_leave_the_standard_headers_alone),
          cmocka_unit_test(a_kernel_may_declare_the_fixed_width_types_itself))
