/* Pointers to CUDA's vector, 16-bit and complex types, against the pointers that a launch gives. */
#include "tests/support/support.h"

#include <kiln/binding.h>

static const char source[] = "#include <cuComplex.h>\n"
                             "#include <cuda_bf16.h>\n"
                             "#include <cuda_fp16.h>\n"
                             "struct kiln_complex { double re, im; };\n"
                             "struct float2x2 { float a, b, c, d; };\n"
                             "namespace own { struct float2 { int x, y; }; }\n"
                             "template <class T> __global__ void take(T *x) {}\n";

enum { F32 = 1, F64 = 2, I16 = 4, U16 = 8, I32 = 16, U64 = 32, TABLE = 64, ANY = 127 };

/* The numbers are those of CUDA's programming guide. */
static const struct {
    const char *kernel;
    kiln_element element;
    unsigned accepted;
} cases[] = {
    {"take<__half>", {KILN_KIND_FLOAT, 2, 1, false}, I16 | U16},
    {"take<const half2>", {KILN_KIND_FLOAT, 2, 2, false}, I16 | U16 | I32},
    {"take<__nv_bfloat16>", {KILN_KIND_FLOAT, 2, 1, true}, I16 | U16},
    {"take<__nv_bfloat162>", {KILN_KIND_FLOAT, 2, 2, true}, I16 | U16 | I32},
    {"take<const volatile float2>", {KILN_KIND_FLOAT, 4, 2, false}, F32},
    {"take<float3>", {KILN_KIND_FLOAT, 4, 3, false}, F32},
    {"take<cuComplex>", {KILN_KIND_FLOAT, 4, 2, false}, F32},
    {"take<cuDoubleComplex>", {KILN_KIND_FLOAT, 8, 2, false}, F64},
    {"take<kiln_complex>", {KILN_KIND_FLOAT, 8, 2, false}, F64},
    {"take<int2>", {KILN_KIND_SIGNED, 4, 2, false}, I32 | U64},
    {"take<uchar4>", {KILN_KIND_UNSIGNED, 1, 4, false}, I32},
    {"take<ulonglong2>", {KILN_KIND_UNSIGNED, 8, 2, false}, U64},
    {"take<float>", {KILN_KIND_FLOAT, 4, 1, false}, F32},
    {"take<short>", {KILN_KIND_SIGNED, 2, 1, false}, I16 | U16},
    {"take<unsigned char>", {KILN_KIND_UNSIGNED, 1, 1, false}, ANY & ~TABLE},
    {"take<const float[3][5]>", {KILN_KIND_FLOAT, 4, 15, false}, F32},
    {"take<double2[2]>", {KILN_KIND_FLOAT, 8, 4, false}, F64},
    {"take<float *[4]>", {0}, ANY},
    {"take<float2x2>", {0}, ANY},
    {"take<own::float2>", {0}, ANY},
    {"take<float2 *>", {0}, ANY},
    {"take<void>", {0}, ANY},
};
enum { CASES = sizeof cases / sizeof *cases };

static kiln_program *build_cases(void) {
    const char *instances[CASES + 1] = {0};
    for (size_t i = 0; i < CASES; i++) instances[i] = cases[i].kernel;
    kiln_program *program = NULL;
    assert_ok(kiln_program_create(
        test_context, &(kiln_source){.text = source, .instances = instances}, &program));
    return program;
}

static kiln_status launch(kiln_kernel *kernel, kiln_arg arg) {
    return kiln_launch(test_queue, kernel, kiln_blocks(1, 1), &arg, 1);
}

static void a_parameter_tells_its_numbers(void **state) {
    (void)state;
    kiln_program *program = build_cases();
    for (size_t i = 0; i < CASES; i++) {
        const kiln_param *param = kiln_kernel_param(test_kernel(program, cases[i].kernel), 0);
        kiln_element got = kiln_param_element(param), want = cases[i].element;
        if (got.kind != want.kind || got.size != want.size || got.count != want.count ||
            got.is_bfloat16 != want.is_bfloat16)
            fail_msg("%s has %zu numbers of %zu bytes", param->type, got.count, got.size);
    }
    kiln_program_release(program);
}

static void a_pointer_to_other_numbers_is_refused(void **state) {
    (void)state;
    kiln_program *program = build_cases();
    const kiln_arg typed[] = {KILN_ARG((float *)0),    KILN_ARG((double *)0),
                              KILN_ARG((int16_t *)0),  KILN_ARG((const uint16_t *)0),
                              KILN_ARG((int32_t *)0),  KILN_ARG((uint64_t *)0),
                              KILN_ARG((uint16_t **)0)};
    for (size_t i = 0; i < CASES; i++) {
        kiln_kernel *kernel = test_kernel(program, cases[i].kernel);
        assert_ok(launch(kernel, KILN_ARG((void *)0)) || launch(kernel, KILN_ARG((char *)0)));
        unsigned accepted = 0;
        for (size_t k = 0; k < sizeof typed / sizeof *typed; k++)
            accepted |= (unsigned)!launch(kernel, typed[k]) << k;
        if (accepted != cases[i].accepted) fail_msg("%s takes %#x", cases[i].kernel, accepted);
    }
    assert_fails(launch(test_kernel(program, "take<__half>"), typed[1]), KILN_ERROR_ARGUMENT,
                 "argument 1 points to a double, but parameter \"__half *");
    assert_contains(kiln_last_error(), "points to a 16-bit float");
    assert_fails(launch(test_kernel(program, "take<float3>"), typed[4]), KILN_ERROR_ARGUMENT,
                 "points to a float in a group of 3");
    assert_ok(kiln_queue_wait(test_queue));
    kiln_program_release(program);
}

/* A bit for each of four types of array that the variable takes. */
static unsigned types_taken(kiln_program *program, const char *name) {
    static const struct {
        kiln_kind kind;
        size_t size;
    } types[] = {
        {KILN_KIND_FLOAT, 4}, {KILN_KIND_FLOAT, 8}, {KILN_KIND_SIGNED, 2}, {KILN_KIND_STRUCT, 8}};
    unsigned taken = 0;
    for (unsigned k = 0; k < sizeof types / sizeof *types; k++) {
        kiln_slice slice;
        double room = 0;
        kiln_make_slice(&slice, 0, &room, types[k].kind, types[k].size, false, 1, (int64_t[]){1},
                        NULL);
        taken |= (unsigned)!kiln_variable_read_slice(test_queue, program, name, &slice, 0) << k;
    }
    return taken;
}

static void a_variable_takes_only_its_own_type(void **state) {
    (void)state;
    enum { STRUCT = 8 };
    static const char text[] =
        "#include <cuda_fp16.h>\n"
        "__constant__ float table[2][3];\n"
        "__device__ volatile double step;\n"
        "extern __constant__ const double fixed[2] = {1, 2};\n"
        "#ifdef HIDDEN\n"
        "class box { struct part { int a, b; }; public: static constexpr part one() { return {}; } "
        "};\n"
        "__device__ decltype(box::one()) pair;\n"
        "#else\n"
        "__device__ struct part { int a, b; } pair;\n"
        "#endif\n"
        "__constant__ float2 corners[2];\n"
        "__device__ __half halves[4];\n"
        "__global__ void use(double *y, int i) {\n"
        "    *y = table[i][i] + step + fixed[i] + pair.a + corners[i].x + (float)halves[i]; }\n";
    for (int is_hidden = 0; is_hidden < 2; is_hidden++) {
        kiln_program *program;
        kiln_source with = {.text = text,
                            .defines = (const char *[]){is_hidden ? "HIDDEN" : NULL, NULL}};
        assert_ok(kiln_program_create(test_context, &with, &program));
        assert_int_equal(types_taken(program, "table"), F32);
        assert_int_equal(types_taken(program, "step"), F64);
        assert_int_equal(types_taken(program, "fixed"), F64);
        assert_int_equal(types_taken(program, "pair"), STRUCT);
        assert_fails(kiln_variable_write(test_queue, program, "fixed", &(double){0}, 8),
                     KILN_ERROR_ARGUMENT, "is const");
        /* With a private type in the program, NVRTC names none. */
        if (!is_hidden) assert_int_equal(types_taken(program, "corners"), F32 | STRUCT);
        if (!is_hidden) assert_int_equal(types_taken(program, "halves"), I16);
        kiln_program_release(program);
    }
}

TEST_MAIN(cmocka_unit_test(a_variable_takes_only_its_own_type),
          cmocka_unit_test(a_parameter_tells_its_numbers),
          cmocka_unit_test(a_pointer_to_other_numbers_is_refused))
