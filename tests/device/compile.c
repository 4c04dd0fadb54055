/* Sources, names, signatures and compile errors. No kernel runs here. */
#include "tests/support/support.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EMPTY_KERNEL "__global__ void run() {}\n"

static kiln_status try_source(kiln_source source) {
    kiln_program *program = NULL;
    kiln_status status = kiln_program_create(test_context, &source, &program);
    assert_true(!status == !!program);
    kiln_program_release(program);
    return status;
}

static void an_error_has_the_users_file_and_line(void **state) {
    (void)state;
    const char *text =
        "__global__ void run(int *p) {\n    *p = 1;\n    *p = tpyo;\n    q = 1;\n}\n";
    for (int attempt = 0; attempt < 2; attempt++) {
        assert_fails(try_source((kiln_source){.text = text, .name = "mine.cu"}), KILN_ERROR_COMPILE,
                     "mine.cu:3:");
        assert_contains(kiln_last_error(), "tpyo");
        assert_contains(kiln_last_error(), "mine.cu:4:");
    }
    assert_fails(try_source((kiln_source){.path = test_write("a \"b\\ c'.cu", text)}),
                 KILN_ERROR_COMPILE, "/a \"b\\ c'.cu:3:");
    const kiln_header headers[] = {{"broken.h", "\nint tpyo tpyo;\n"}, {NULL, NULL}};
    assert_fails(try_source((kiln_source){.text = "#include \"broken.h\"\n", .headers = headers}),
                 KILN_ERROR_COMPILE, "broken.h:2:");
}

static void warnings_are_kept_also_from_the_cache(void **state) {
    (void)state;
    for (int attempt = 0; attempt < 2; attempt++) {
        kiln_program *program = test_program("#warning mind the gap\n" EMPTY_KERNEL);
        assert_contains(kiln_program_log(program), "mind the gap");
        kiln_program_release(program);
    }
}

static void files_work_however_they_were_saved(void **state) {
    (void)state;
    test_write("odd \"dir\"/head er.h", "\xef\xbb\xbf#define N \\\r\n 4\r\n// caf\xe9");
    const char *path = test_write("odd \"dir\"/k$(x).cu", "\xef\xbb\xbf#include \"head er.h\"\r\n"
                                                          "static_assert(N == 4, \"\");\r\n"
                                                          "__global__ void run() {} // caf\xe9");
    assert_ok(try_source((kiln_source){.path = path}));
}

static void bad_sources_are_refused_by_cause(void **state) {
    (void)state;
    const kiln_status argument = KILN_ERROR_ARGUMENT;
    assert_fails(try_source((kiln_source){0}), argument, "either text or path");
    assert_fails(try_source((kiln_source){.text = "x", .path = "x"}), argument, "either text");
    assert_fails(try_source((kiln_source){.path = test_path("none.cu")}), KILN_ERROR_FILE,
                 "none.cu: No such file");
    assert_fails(try_source((kiln_source){.path = test_path("")}), KILN_ERROR_FILE, "directory");
    assert_fails(try_source((kiln_source){.path = "/dev/zero"}), KILN_ERROR_FILE, "regular file");
    const char *path = test_write("big.cu", "");
    assert_fails(try_source((kiln_source){.path = path}), argument, "big.cu is empty");
    assert_int_equal(truncate(path, 100), 0);
    assert_fails(try_source((kiln_source){.path = path}), argument, "NUL byte");
    assert_int_equal(truncate(path, (off_t)1 << 34), 0);
    assert_fails(try_source((kiln_source){.path = path}), argument, "limit of 16777216");
    assert_fails(try_source((kiln_source){.path = test_write("self.cu", "#include \"self.cu\"\n")}),
                 KILN_ERROR_COMPILE, "self.cu");
    assert_fails(try_source((kiln_source){.text = EMPTY_KERNEL, .warp_size = 16}), argument, "32");
    const char *defines[] = {"A=1\n#error", NULL}, *options[] = {"--no-such-option", NULL};
    assert_fails(try_source((kiln_source){.text = EMPTY_KERNEL, .defines = defines}), argument,
                 "NAME=VALUE");
    assert_fails(try_source((kiln_source){.text = EMPTY_KERNEL, .options = options}),
                 KILN_ERROR_COMPILE, "no-such-option");
}

static void defines_and_options_reach_the_compiler(void **state) {
    (void)state;
    const char *defines[] = {"N=2 + 2", "FLAG", "TEXT=\"a b\"", "TWICE(x)=2*x", NULL};
    const char *options[] = {"-DFROM_OPTION=5", "--use_fast_math", NULL};
    assert_ok(try_source((kiln_source){
        .text = "static_assert(N == 4 && FLAG == 1 && sizeof TEXT == 4 && TWICE(3) == 6, \"\");\n"
                "static_assert(FROM_OPTION == 5 && __cplusplus == 201703, \"\");\n" EMPTY_KERNEL,
        .defines = defines,
        .options = options}));
}

static void nvrtcs_options_mean_the_same_on_every_device(void **state) {
    (void)state;
    test_write("long/first.h", "__device__ constexpr int first() { return LONG + SHORT; }\n");
    test_write("short/second.h", "#define SECOND 2\n");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "--include-path=%s", test_path("long"));
    const char *options[] = {"--define-macro=LONG=10",
                             "-D",
                             "SHORT=1",
                             "-DGONE",
                             "--undefine-macro=GONE",
                             folder,
                             "-I",
                             test_path("short"),
                             "--pre-include=first.h",
                             "--std=c++20",
                             "--minimal",
                             "-arch=compute_50",
                             "-Xptxas",
                             "-O2",
                             "--maxrregcount=64",
                             "--relocatable-device-code=false",
                             "-w",
                             "--brief-diagnostics=true",
                             NULL};
    assert_ok(try_source(
        (kiln_source){.text = "#include <second.h>\n#ifdef GONE\n#error\n#endif\n"
                              "static_assert(first() + SECOND == 13 && __cplusplus > 201703);\n"
                              "static_assert(__CUDA_ARCH__ != 500);\n" EMPTY_KERNEL,
                      .options = options}));
}

static void a_users_macros_leave_kilns_headers_alone(void **state) {
    (void)state;
    /* NVIDIA's own headers for half precision and groups use some of these names too. */
    static const char *const defines[] = {"T=3",          "X=3",    "A=3",     "B=3",
                                          "V=3",          "N=3",    "K=3",     "Group=3",
                                          "alignment=16", "mode=3", "bytes=3", NULL};
    const char *options[] = {"-DU=3", "-DH=3", "-DTo=3", NULL};
    assert_ok(try_source((kiln_source){
        .text =
            "#include <algorithm>\n#include <cmath>\n#include <cstdlib>\n#include <limits>\n"
            "#ifdef __clang__\n#include <cooperative_groups/memcpy_async.h>\n"
            "#include <cooperative_groups/scan.h>\n#include <cuComplex.h>\n"
            "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n#endif\n"
            "static_assert(T + X + A + B + V + N + K + Group + mode + bytes + U + H + To == 39);\n"
            "__global__ void k(float *p) { __shared__ alignas(alignment) float s[T];\n"
            " assert(*p); if (p[1]) kiln_raise(\"%d\", X); *p = sqrt(2) + std::min(*s, *p); }",
        .defines = defines,
        .options = options}));
}

static void wide_warps_are_for_the_cpu_and_wide_wavefronts(void **state) {
    (void)state;
    kiln_status status = try_source((kiln_source){
        .text = "static_assert(__KILN_WARP_SIZE == 64, \"\");\n" EMPTY_KERNEL, .warp_size = 64});
    const kiln_device_info *device = kiln_device_describe(kiln_context_device(test_context));
    if (device->is_gpu && device->warp_size == 32) {
        assert_fails(status, KILN_ERROR_COMPILE, "warp_size is 64");
    } else {
        assert_ok(status);
    }
}

static void kernels_are_found_by_the_names_in_the_source(void **state) {
    (void)state;
    kiln_program *program =
        test_program("extern \"C\" __global__ void plain(int) {}\n"
                     "__global__ void mangled(int, int) {}\n"
                     "namespace image { __global__ void blur(int, int, int) {} }\n"
                     "namespace inner { extern \"C\" __global__ void hidden(int) {} }\n"
                     "template <class T> __global__ void sum(T) {}\n"
                     "template __global__ void sum<float>(float);\n"
                     "__global__ void twin(int) {}\n"
                     "__global__ void twin(float) {}\n"
                     "__global__ void twin(const float *, unsigned) {}\n"
                     "__global__ void stale(int *, int);\n"
                     "__global__ void stale(int *) {}\n");
    assert_non_null(kiln_kernel_param(test_kernel(program, "plain"), 0));
    assert_non_null(kiln_kernel_param(test_kernel(program, "mangled"), 1));
    assert_non_null(kiln_kernel_param(test_kernel(program, "image::blur"), 2));
    assert_ptr_equal(test_kernel(program, "blur"), test_kernel(program, "image::blur"));
    assert_ptr_equal(test_kernel(program, "hidden"), test_kernel(program, "inner::hidden"));
    assert_string_equal(kiln_kernel_name(test_kernel(program, "sum< float >")), "sum<float>");
    kiln_kernel *kernel;
    assert_fails(kiln_program_kernel(program, "twin", &kernel), KILN_ERROR_ARGUMENT, "ambiguous");
    assert_contains(kiln_last_error(), "twin(int)");
    assert_contains(kiln_last_error(), "twin(const float *, unsigned int)");
    assert_ptr_equal(test_kernel(program, "twin(int)"), test_kernel(program, "_Z4twini"));
    assert_ptr_equal(test_kernel(program, "twin(const float*,unsigned int)"),
                     test_kernel(program, "_Z4twinPKfj"));
    assert_fails(kiln_program_kernel(program, "twin(char)", &kernel), KILN_ERROR_ARGUMENT,
                 "twin(float)");
    assert_null(kiln_kernel_param(test_kernel(program, "stale"), 1));
    assert_int_equal(kiln_kernel_param(test_kernel(program, "_Z4twini"), 0)->kind,
                     KILN_KIND_SIGNED);
    assert_int_equal(kiln_kernel_param(test_kernel(program, "_Z4twinf"), 0)->kind, KILN_KIND_FLOAT);
    assert_ptr_equal(test_kernel(program, "_Z7mangledii"), test_kernel(program, "mangled"));
    assert_fails(kiln_program_kernel(program, "blurr", &kernel), KILN_ERROR_ARGUMENT,
                 "image::blur");
    assert_fails(kiln_program_kernel(program, "sum<nope>", &kernel), KILN_ERROR_COMPILE, "nope");
    kiln_program_release(program);
}

static void a_private_constant_does_not_bar_a_late_instance(void **state) {
    (void)state;
    kiln_program *program = test_program(
        "class box { static constexpr int SIDE = 3; struct hidden { int x; };\n"
        "            static constexpr hidden LID = {1}; protected: static const int TOP = 2; "
        "public: static int side() { return SIDE; } "
        "};\n"
        "template <class T> __global__ void measure(T *out) { *out = box::side(); }\n");
    assert_non_null(test_kernel(program, "measure<int>"));
    kiln_program_release(program);

    program =
        test_program("class box { static constexpr int SIDE = 3; };\n"
                     "__device__ int count;\n"
                     "template <class T> __global__ void measure(T *out) { *out = count; }\n");
    kiln_kernel *kernel;
    assert_fails(kiln_program_kernel(program, "measure<int>", &kernel), KILN_ERROR_ARGUMENT,
                 "device variable \"count\"");
    kiln_program_release(program);
}

static void standards_older_than_kilns_headers_are_accepted(void **state) {
    (void)state;
    const char *const options[][3] = {{"--std=c++03"}, {"-std", "c++11"}};
    for (size_t k = 0; k < sizeof options / sizeof *options; k++) {
        kiln_program *program = NULL;
        kiln_source source = {.text = "__global__ void run() {}", .options = options[k]};
        assert_ok(kiln_program_create(test_context, &source, &program));
        kiln_program_release(program);
    }
}

static void signatures_describe_each_parameter(void **state) {
    (void)state;
    kiln_program *program =
        test_program("struct opaque; struct alignas(16) pair { char c; double d; };\n"
                     "enum class small : unsigned char {};\n"
                     "extern \"C\" __global__ void run(const double *__restrict__ x, long n,\n"
                     "                                pair p, opaque *o, small s, void *v) {}\n");
    const kiln_param expected[] = {
        {KILN_KIND_POINTER, 8, 8, "const double *", NULL, KILN_KIND_FLOAT, 8, true},
        {KILN_KIND_SIGNED, 8, 8, "long", NULL, KILN_KIND_NONE, 0, false},
        {KILN_KIND_STRUCT, 16, 16, "pair", NULL, KILN_KIND_NONE, 0, false},
        {KILN_KIND_POINTER, 8, 8, "opaque *", NULL, KILN_KIND_NONE, 0, false},
        {KILN_KIND_UNSIGNED, 1, 1, "small", NULL, KILN_KIND_NONE, 0, false},
        {KILN_KIND_POINTER, 8, 8, "void *", NULL, KILN_KIND_NONE, 0, false},
    };
    const kiln_kernel *kernel = test_kernel(program, "run");
    for (size_t i = 0; i < 6; i++) {
        const kiln_param *param = kiln_kernel_param(kernel, i);
        assert_int_equal(param->kind, expected[i].kind);
        assert_int_equal(param->size, expected[i].size);
        assert_int_equal(param->alignment, expected[i].alignment);
        assert_contains(param->type, expected[i].type);
        assert_int_equal(param->pointee_size, expected[i].pointee_size);
        assert_int_equal(param->pointee_const, expected[i].pointee_const);
        if (param->pointee_size) assert_int_equal(param->pointee_kind, expected[i].pointee_kind);
    }
    assert_null(kiln_kernel_param(kernel, 6));
    kiln_program_release(program);
}

static void a_late_instance_never_splits_device_variables(void **state) {
    (void)state;
    const char *instances[] = {"add<int>", "add<signed int>", NULL};
    kiln_source source = {.text = "__device__ int total;\n"
                                  "template <class T> __global__ void add(T x) { total += x; }\n",
                          .instances = instances};
    kiln_program *program;
    kiln_kernel *kernel;
    assert_ok(kiln_program_create(test_context, &source, &program));
    assert_ok(kiln_program_kernel(program, "add<int>", &kernel));
    assert_ok(kiln_program_kernel(program, "add<signed int>", &kernel));
    assert_fails(kiln_program_kernel(program, "add<float>", &kernel), KILN_ERROR_ARGUMENT,
                 "device variable \"total\"");
    kiln_program_release(program);

    program = test_program("const int step = 2;\n"
                           "template <class T> __global__ void add(T *x) { *x += step; }\n");
    assert_ok(kiln_program_kernel(program, "add<float>", &kernel));
    kiln_program_release(program);
}

static void building_ahead_fills_the_cache(void **state) {
    (void)state;
    const kiln_device_info *device = kiln_device_describe(kiln_context_device(test_context));
    const char *target = device->is_gpu ? device->target : test_device;
    kiln_source source = {.path = test_write("ahead.cu", EMPTY_KERNEL)};
    assert_ok(kiln_build(target, &source, test_path("ahead.bin")));
    assert_int_equal(access(test_path("ahead.bin"), R_OK), 0);
    assert_string_equal(device->backend, test_device);
    kiln_stats before = kiln_context_stats(test_context);
    assert_ok(try_source(source));
    assert_int_equal(kiln_context_stats(test_context).compiles, before.compiles);
    assert_int_equal(kiln_context_stats(test_context).disk_hits, before.disk_hits + 1);

    assert_fails(kiln_build(target, &source, source.path), KILN_ERROR_ARGUMENT, "is the source");
    assert_fails(kiln_build(target, &source, test_path("no/such")), KILN_ERROR_FILE, "no/such");
    assert_fails(kiln_build("z80", &source, NULL), KILN_ERROR_ARGUMENT, "unknown target \"z80\"");
    assert_contains(kiln_last_error(), "aarch64");
}

TEST_MAIN(cmocka_unit_test(an_error_has_the_users_file_and_line),
          cmocka_unit_test(warnings_are_kept_also_from_the_cache),
          cmocka_unit_test(files_work_however_they_were_saved),
          cmocka_unit_test(bad_sources_are_refused_by_cause),
          cmocka_unit_test(defines_and_options_reach_the_compiler),
          cmocka_unit_test(nvrtcs_options_mean_the_same_on_every_device),
          cmocka_unit_test(a_users_macros_leave_kilns_headers_alone),
          cmocka_unit_test(wide_warps_are_for_the_cpu_and_wide_wavefronts),
          cmocka_unit_test(kernels_are_found_by_the_names_in_the_source),
          cmocka_unit_test(a_private_constant_does_not_bar_a_late_instance),
          cmocka_unit_test(standards_older_than_kilns_headers_are_accepted),
          cmocka_unit_test(signatures_describe_each_parameter),
          cmocka_unit_test(a_late_instance_never_splits_device_variables),
          cmocka_unit_test(building_ahead_fills_the_cache))
