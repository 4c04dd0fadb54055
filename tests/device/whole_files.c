/* Sources that have host code beside their kernels. On a fake driver nothing runs, and only the
 * builds are tested. */
#include "tests/support/support.h"

#include <stdio.h>
#include <string.h>

#define MAIN "\nint main() { answer<<<1, 1>>>(nullptr); }\n"
#define ANSWER(value) "\n__global__ void answer(int *out) { *out = " value "; }"

static bool is_fake(void) {
    return strstr(kiln_device_describe(kiln_context_device(test_context))->name, "Fake");
}

static void expect_answer(kiln_program *program, const char *name, int expected) {
    kiln_kernel *kernel = test_kernel(program, name);
    if (is_fake()) return;
    int *out = test_zeros(sizeof *out);
    assert_ok(kiln_launch(test_queue, kernel, kiln_blocks(1, 1), (kiln_arg[]){KILN_ARG(out)}, 1));
    assert_ok(kiln_queue_wait(test_queue));
    assert_int_equal(*out, expected);
}

static void expect_source(const kiln_source *source, int expected) {
    kiln_program *program;
    assert_ok(kiln_program_create(test_context, source, &program));
    expect_answer(program, "answer", expected);
    kiln_program_release(program);
}

static void expect(const char *text, int expected) {
    expect_source(&(kiln_source){.text = text}, expected);
}

static void expect_error(const char *text, const char *part) {
    kiln_program *program;
    assert_fails(kiln_program_create(test_context, &(kiln_source){.text = text}, &program),
                 KILN_ERROR_COMPILE, part);
}

static void skip_on_hip(void) {
    if (test_is_on("hip"))
        test_skip("hipRTC is slow, and its preprocessor and messages are the CPU's");
}

static uint64_t compiles(void) { return kiln_context_stats(test_context).compiles; }

static void an_application_gives_its_kernels_and_instances(void **state) {
    (void)state;
    kiln_program *program;
    assert_ok(kiln_program_create(
        test_context, &(kiln_source){.path = TEST_SOURCE_DIR "/whole/app.cu"}, &program));
    assert_string_equal(kiln_program_log(program), "");
    expect_answer(program, "answer", 6 + 100 + 14 + 30 + 6 + 5 + 5 + 32 + 1 + 1);
    expect_answer(program, "add", 14);
    expect_answer(program, "subtract", 6);

    /* The device variables would bar any instance that was not built with the program. */
    expect_answer(program, "physics::fill<unsigned, 16>", 21);
    assert_non_null(test_kernel(program, "physics::fill<float, 8>"));
    assert_non_null(test_kernel(program, "physics::stated<char>"));
    assert_ptr_equal(test_kernel(program, "physics::copy_one<double, int>"),
                     test_kernel(program, "physics::copy_one"));
    kiln_kernel *kernel;
    assert_fails(kiln_program_kernel(program, "physics::fill", &kernel), KILN_ERROR_ARGUMENT,
                 "fill<float, 8>");

    int value = 1;
    assert_fails(kiln_variable_write(test_queue, program, "n", &value, sizeof value),
                 KILN_ERROR_ARGUMENT, "only_the_host_names_this");
    kiln_program_release(program);
}

static void an_instance_that_the_file_lacks_is_built_on_demand(void **state) {
    (void)state;
    skip_on_hip();
    kiln_program *program =
        test_program("#include <iostream>\n"
                     "struct wide { char bytes[12]; };\n"
                     "#define WIDE wide\n"
                     "template <class T> __global__ void size(int *out) { *out = sizeof(T); }\n"
                     "int main() { size<short><<<1, 1>>>(0); }");
    uint64_t before = compiles();
    expect_answer(program, "size<short>", 2);
    assert_int_equal(compiles(), before);
    expect_answer(program, "size<WIDE>", 12);
    kiln_program_release(program);
}

#define SIZE                                                                                       \
    "template <class T, int N = 0> __global__ void answer(int *out) { *out = sizeof(T) + N; }\n"

static void a_launchs_arguments_mean_what_they_do_where_it_stands(void **state) {
    (void)state;
    skip_on_hip();
    expect("const int M = 1;" SIZE
           "int main() { const int L = 2, M = 20; answer<char, M><<<1, 1>>>(0); }",
           21);
    expect("typedef char real;" SIZE "namespace fine { typedef double real;\n"
           "void go() { answer<real><<<1, 1>>>(0); } }",
           8);
    expect("const int TILE = 1;" SIZE "struct solver { static const int TILE = 30; void go(); };\n"
           "void solver::go() { answer<char, TILE><<<1, 1>>>(0); }",
           31);
    expect(SIZE "template <int B> void go() { answer<char, B * B><<<1, 1>>>(0); }\n"
                "int main() { go<2 + 3>(); }",
           26);
}

/* A launch that deduces its type from `x`, with code before and after it. */
#define DEDUCED(before, after)                                                                     \
    "template <class T> __global__ void answer(int *out, T) { *out = sizeof(T); }\n"               \
    "int main() { char x = 0; " before " answer<<<1, 1>>>(0, x); " after " }"

static void a_bare_name_never_gives_an_instance_that_is_in_doubt(void **state) {
    (void)state;
    skip_on_hip();
    static const char *const sources[] = {
        "typedef char T;" SIZE
        "template <class T> struct s { void go() { answer<T><<<1, 1>>>(0); } };",
        "const int N = 1;" SIZE "int main() { enum { N = 2 }; answer<char, N><<<1, 1>>>(0); }",
        "struct a { char c; };" SIZE "int main() { struct a { int i; }; answer<a><<<1, 1>>>(0); }",
        SIZE "int main() { constexpr float x = 3; answer<char, int(x / 2 * 4)><<<1, 1>>>(0); }",
        SIZE "template <class T> void go() { answer<T><<<1, 1>>>(0); }\n"
             "template <> void go<int>() {}\n"
             "int main() { go<int>(); }",
        "template <class T = char> __global__ void answer(T *) {}\n"
        "double *make();\n"
        "int main() { answer<<<1, 1>>>(make()); }",
        SIZE "template <class T> void go(T) { answer<T><<<1, 1>>>(0); }\n"
             "int main() { go(1); go(sqrt(2.0)); }",
        "const int N = 1;" SIZE
        "int main() { if (const int N = 4; N) {} answer<char, N><<<1, 1>>>(0); }",
        DEDUCED("for (int x = 0; x < 3; x++) {}", ""),
        DEDUCED("auto f = [](int x) { return x; };", ""),
        DEDUCED("auto f = [x = 2.0] {", "};"),
        DEDUCED("{ auto &[x, y] = p;", "}"),
        DEDUCED("{ decltype(1.0) x = 1;", "}"),
        DEDUCED("{ double a{1}, x;", "}"),
        DEDUCED("{ double(x);", "}"),
        DEDUCED("{ struct { int i; } x;", "}"),
        DEDUCED("{ v<v<int>> x;", "}"),
    };
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++) {
        kiln_program *program = test_program(sources[i]);
        kiln_kernel *kernel;
        assert_fails(kiln_program_kernel(program, "answer", &kernel), KILN_ERROR_ARGUMENT,
                     "A template needs its arguments");
        kiln_program_release(program);
    }
    kiln_program *program =
        test_program(DEDUCED("f(x, x); for (short x = 0; x < 3; x++) { g(1, x);", "}"));
    assert_string_equal(kiln_kernel_name(test_kernel(program, "answer")), "answer<short>");
    kiln_program_release(program);
    program = test_program(DEDUCED("for (char x = 0; x < 3; x++)", ""));
    assert_string_equal(kiln_kernel_name(test_kernel(program, "answer")), "answer<char>");
    assert_string_equal(kiln_program_log(program), "");
    kiln_program_release(program);
    program = test_program(sources[0]);
    assert_non_null(strstr(kiln_program_log(program), "which instances of \"answer\""));
    kiln_program_release(program);
}

static void a_file_may_declare_the_c_librarys_functions_itself(void **state) {
    (void)state;
#define PROTOTYPES                                                                                 \
    "extern \"C\" double sqrt(double);\nextern \"C\" __device__ float floorf(float);\n"            \
    "extern \"C\" { double fabs(double) throw(); double pow(double, double); }\n"                  \
    "__device__ int sqrt(int *) { return 100; }" ANSWER(                                           \
        "sqrt(*out + 16.0) + floorf(2.5f) + fabs(-8.0) + (int)(pow(2.0, 4.0) + 0.5) + sqrt(out)")
    expect(PROTOTYPES MAIN, 4 + 2 + 8 + 16 + 100);
    expect(PROTOTYPES, 4 + 2 + 8 + 16 + 100);
    expect_error(
        "__device__ int f(int);\nextern \"C\" __device__ int f(int) { return 1; }" ANSWER("f(1)"),
        "linkage");
}

static void restrict_may_be_a_name(void **state) {
    (void)state;
#define RESTRICT "__device__ int restrict(int a) { return a / 2; }" ANSWER("restrict(8)")
    expect(RESTRICT, 4);
    expect(RESTRICT MAIN, 4);
    kiln_program *program = test_program("__global__ void restrict(int *out) { *out = 3; }\n"
                                         "int main() { restrict<<<1, 1>>>(0); }");
    expect_answer(program, "restrict", 3);
    kiln_program_release(program);
    expect("__device__ int first(const int *restrict p) { return *p; }" ANSWER("first(out) + 1")
               MAIN,
           1);
}

static void a_fallback_serves_only_where_it_does_under_nvcc(void **state) {
    (void)state;
    skip_on_hip();
#define FALLBACK(name) "\n#ifndef " name "\n#define " name " 7\n#endif"
    expect("#include <stdio.h>\n#include <vector>" FALLBACK("FLT_DIG") ANSWER("FLT_DIG") MAIN, 7);
    expect("#include <cfloat>" FALLBACK("FLT_DIG") ANSWER("FLT_DIG") MAIN, 6);
    expect("#include <values.h>" FALLBACK("MAXSHORT") ANSWER("MAXSHORT") MAIN, 32767);
    expect("#include <stdint.h>" FALLBACK("INT_LEAST8_MAX") ANSWER("INT_LEAST8_MAX") MAIN, 127);
    expect("#if __GLIBC_PREREQ(2, 17) && !__GNUC_PREREQ(99, 0) && !__has_include(<gsl/absent.h>)\n"
           "#define N 1\n#endif\n__BEGIN_DECLS" FALLBACK("N") ANSWER("N") "__END_DECLS" MAIN,
           1);
    expect("#ifdef __HIPCC__\n#error\n#elif defined __GNUC__\n#define N 1\n#endif" FALLBACK("N")
               ANSWER("N"),
           1);
}

static void the_systems_macros_are_known_or_reported(void **state) {
    (void)state;
    skip_on_hip();
    expect(ANSWER("1\n#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ || __SIZEOF_LONG__ != 8\n"
                  "+ 1\n#endif\n"),
           1);
    expect("#include <endian.h>\n#include <sys/param.h>\n#include <errno.h>\n"
           "#if BYTE_ORDER == BIG_ENDIAN || __WORDSIZE != 64 || !defined MAX\n#error\n#endif\n"
           "#ifndef PATH_MAX\n#define PATH_MAX 1\n#endif" ANSWER("MAX(PATH_MAX, 2) + EINVAL") MAIN,
           4096 + 22);
    expect("#ifndef LINE_MAX\n#define LINE_MAX 80\n#endif" ANSWER(
               "LINE_MAX\n#if defined linux && defined cudaHostAllocMapped && "
               "!defined __clang_major__\n+ cudaSurfaceType2D\n#endif\n") MAIN,
           2048 + 2);
    expect_error(ANSWER("1\n#if __LDBL_MANT_DIG__ == 64\n+ 1\n#endif\n") MAIN,
                 "whether <float.h> defines __LDBL_MANT_DIG__");
    expect("#ifdef CLOCK_MONOTONIC\nint only_for_the_host;\n#endif" ANSWER("1") MAIN, 1);
    expect_error("#include <sys/mman.h>" ANSWER("1\n#ifdef MAP_HUGETLB\n+ 1\n#endif\n") MAIN,
                 "whether <sys/mman.h> defines MAP_HUGETLB");
    expect_error("#include <absent.h>\n"
                 "struct cell { char a; int b; } PACKED;" ANSWER("sizeof(cell)") MAIN,
                 "whether <absent.h> defines PACKED");
    expect_error("#include <absent.h>\nPACK_BEGIN\nstruct other {};" ANSWER("1") MAIN,
                 "PACK_BEGIN");
}

static void a_file_sees_what_nvcc_shows_it(void **state) {
    (void)state;
    expect("#include <bits/stdc++.h>\nusing namespace std;\n"
           "__global__ void answer(int *out) { *out = gcd(array{4, 6}[1], get<0>(tuple(9))); }",
           3);
    skip_on_hip();
    expect("#include <iostream>\n#include <cuda_fp16.h>\nusing namespace std;\n"
           "#if !__has_include(<optional>) || !defined __CUDA_FP16_H__\n#error\n#endif\n"
           "int first() { return __COUNTER__; }\n"
           "__device__ float clamp(float, float, float) { return 100; }" ANSWER(
               "clamp(5, 0, 9) + __COUNTER__ + __GNUC__") MAIN,
           100 + 1 + 12);
    expect("template <class T> struct cast {\n"
           "    template <int N> __device__ static int run(int x) { return N + x; } };\n"
           "template <class T> __device__ int call() { return cast<T>::run<20>(1); }" ANSWER(
               "call<int>()") MAIN,
           21);
    test_write("gnu/atom.h", "#ifdef __GNUC__\n#define ALIGNED __attribute__((aligned(16)))\n"
                             "#else\n#define ALIGNED\n#endif\n"
                             "struct ALIGNED atom { float x, y, z; };");
    expect_source(&(kiln_source){.path = test_write("gnu/k.cu",
                                                    "#include \"atom.h\"" ANSWER("sizeof(atom)"))},
                  16);
}

static void host_members_leave_a_class_usable(void **state) {
    (void)state;
    skip_on_hip();
    expect(
        "#include <iostream>\n#include <stdexcept>\n"
        "struct filter { __device__ virtual int apply() { return 1; }\n"
        "                virtual std::string name() { return \"one\"; }\n"
        "                void save(std::ostream &); };\n"
        "struct sizes { static constexpr int WIDTH = 20; std::string name; };\n"
        "template <class T> __device__ auto saves(int) -> decltype(&T::save, 1) { return 300; }\n"
        "template <class T> __device__ int saves(long) { return 0; }\n"
        "constexpr int checked(int n) { return n ? n : throw std::logic_error(\"0\"); }\n"
        "constexpr int COUNT = checked(4000);" ANSWER(
            "filter().apply() + sizes::WIDTH + saves<filter>(0) + COUNT") MAIN,
        4321);
}

static void a_class_keeps_its_layout_and_its_constants(void **state) {
    (void)state;
    skip_on_hip();
    expect(
        "#include <string>\n"
        "class solver;\n"
        "class solver { std::string name;\n"
        "  public: static constexpr int TILE = 100;\n"
        "          struct view {\n int n;\n view() = default;\n view(const solver &) {}\n }; };\n"
        "struct base { double d; int i;\n base(std::string) {} };\n"
        "struct derived : base { int in_the_padding; };" ANSWER(
            "solver::TILE + sizeof(solver::view) + sizeof(derived)") MAIN,
        120);
    expect_error("#include <absent.h>\n"
                 "struct cell { FIELD(int, a); int b; };" ANSWER("sizeof(cell)") MAIN,
                 "<absent.h>");
}

static void a_comparison_in_a_templates_head_hides_no_overload(void **state) {
    (void)state;
    skip_on_hip();
    expect(
        "template <int N, class = std::enable_if_t<N < 8>> __device__ int pick(int) { return 1; }\n"
        "template <int N> __device__ int pick(double) { return 2; }\n"
        "const int LOW = 1, IS_LOW = LOW < 2, HIGH = LOW > 0 ? 10 : 0;" ANSWER("pick<2>(0) + HIGH")
            MAIN,
        11);
}

static void helpers_need_no_device_beside_host_code(void **state) {
    (void)state;
    expect("#include <iostream>\n"
           "#ifdef __KILN_HIP__\n__device__\n#endif\n"
           "int table[] = {1, 2};\n"
           "static int inner(float) { return table[1]; }\n"
           "__device__ int inner(double) { return 100; }\n"
           "struct shape { virtual int sides() { return 3; } virtual void print() { std::cout << "
           "1; }\n"
           "               int operator+(int x) { return inner(1.f) + x; } };\n"
           "void report(int) { std::cout << 1; }\n"
           "int outer(int report) { shape s; return s + report + s.sides(); }" ANSWER("outer(10)")
               MAIN,
           15);
    expect("#include <stdio.h>\n"
           "void save() { fclose(fopen(\"x\", \"w\")); }" ANSWER("4"),
           4);
}

static void errors_are_at_their_lines(void **state) {
    (void)state;
    skip_on_hip();
    const char *path =
        test_write("odd \"name\"(1).cu", "\xef\xbb\xbf#include <vector>\r\n"
                                         "void host() { this is passed over; }\r\n"
                                         "#include \"helper.h\"" ANSWER("helper()") MAIN);
    test_write("helper.h", "\xef\xbb\xbf/* one\r\n two */\r\n#define TWO \\\r\n 2\r\n"
                           "__device__ int helper() { return TWO + nonsense; }\r\n");
    kiln_program *program;
    assert_fails(kiln_program_create(test_context, &(kiln_source){.path = path}, &program),
                 KILN_ERROR_COMPILE, "helper.h:5");
    assert_contains(kiln_last_error(), "nonsense");
    assert_null(strstr(kiln_last_error(), "passed over"));

    expect_error("template <class T> __global__ void k(T x) {\n x.missing; }\n"
                 "int main() { k<int><<<1, 1>>>(1); }",
                 "kernel.cu:2");
    expect_error("static_assert(sizeof(int) == 3, \"too wide\");" ANSWER("1") MAIN, "too wide");
    expect_error("void host() {" ANSWER("1") MAIN, "kernel.cu:");
    expect_error("#if 1" ANSWER("1") MAIN, "#endif");
}

static void no_other_declaration_replaces_one_that_needs_the_host(void **state) {
    (void)state;
    skip_on_hip();
    expect_error("#include <vector>\n"
                 "int pick(float) { return std::vector<int>(3).size(); }\n"
                 "__device__ int pick(double) { return 2; }" ANSWER("pick(1.f)") MAIN,
                 "<vector>");
    assert_contains(kiln_last_error(), "kernel.cu:2");
    expect_error("#include <absent/types.h>\n"
                 "typedef absent_real real;\n"
                 "__device__ int pick(real) { return 1; }\n"
                 "__device__ int pick(double) { return 2; }" ANSWER("pick(1.f)") MAIN,
                 "<absent/types.h>");
    expect_error("#include \"absent.h\"\n"
                 "template <class T> struct size { enum { value = 1 }; };\n"
                 "template <> struct size<absent_real> { enum { value = 2 }; };" ANSWER(
                     "size<float>::value") MAIN,
                 "absent.h");
    expect_error("#include <unistd.h>\n"
                 "const int width = 1;\n"
                 "namespace inner { const int width = getpid();" ANSWER("width") "}" MAIN,
                 "getpid");
    expect_error("#include <string>\n"
                 "struct record { std::string name; int id; };" ANSWER("sizeof(record)") MAIN,
                 "<string>");
}

static void branches_are_the_compilers_own(void **state) {
    (void)state;
    skip_on_hip();
    expect("#include <float.h>\n"
           "#if FLT_DIG == 6 && 'a' == 97\n"
           "__device__ int pick(int) { return 1; }\n"
           "#else\n"
           "__device__ int pick(int) { return 2; }\n"
           "#endif" ANSWER("pick(0)") MAIN,
           1);
    expect(
        "#ifdef __CUDACC_RTC__\ntypedef unsigned long long uint64_t;\n#endif\n"
        "#if __has_include(<cuda_pipeline_helpers.h>)\n#include <cuda_pipeline.h>\n#endif" ANSWER(
            "sizeof(uint64_t)") MAIN,
        8);
}

static void macros_expand_as_in_the_compiler(void **state) {
    (void)state;
    skip_on_hip();
    const kiln_header headers[] = {{"lib/twice.h", "#include \"../lib/name.h\"\n"},
                                   {"lib/name.h", "__device__ int NAME() { return VALUE; }\n"
                                                  "#undef NAME\n#undef VALUE\n"},
                                   {0}};
    const char *text = "#define JOIN(a, ...) a##__VA_ARGS__\n"
                       "#define CALL(f, ...) f(0, ##__VA_ARGS__)\n"
                       "#define QUOTE(x) #x\n"
                       "#define NAME one\n#define VALUE 1\n#include QUOTE(lib/twice.h)\n"
                       "#define NAME two\n#define VALUE GIVEN\n#include <lib/twice.h>\n"
                       "#pragma push_macro(\"JOIN\")\n#undef JOIN\n#pragma pop_macro(\"JOIN\")\n"
                       "const int self = 100;\n#define self (self + 200)\n"
                       "#define BOTH(name) __device__ int name(int) { return self + JOIN(o, ne)() "
                       "+ JOIN(two)(); } "
                       "void host() { throw 1; }\n"
                       "#if -1 < 0u || (2 + 3 * 4) % 5 != 4 || !defined JOIN || (GIVEN > 1 ? 0 : "
                       "1)\n#error\n#endif\n"
                       "BOTH(\n#ifdef GIVEN\nsum\n#endif\n)" ANSWER("CALL(sum)") MAIN;
    expect_source(&(kiln_source){.text = text,
                                 .headers = headers,
                                 .defines = (const char *[]){"GIVEN=20", NULL}},
                  321);
}

static void a_missing_header_is_reported_and_noticed_when_it_appears(void **state) {
    (void)state;
    kiln_source source = {
        .path = test_write("appear/k.cu",
                           "#include \"later.h\"\n"
                           "#ifdef VERBOSE\nvoid say() { log_it(); }\n#endif\n"
                           "__device__ int pick(double) { return 1; }" ANSWER("pick(1.f)") MAIN)};
    kiln_program *program;
    assert_ok(kiln_program_create(test_context, &source, &program));
    assert_contains(kiln_program_log(program), "k.cu:1: warning: cannot find \"later.h\"");
    kiln_program_release(program);
    uint64_t before = compiles();
    expect_source(&source, 1);
    assert_int_equal(compiles(), before);

    test_write("appear/later.h", "__device__ int pick(float) { return 2; }");
    expect_source(&source, 2);
    test_write("appear/later.h", "__device__ int pick(float) { return 3; }");
    expect_source(&source, 3);
    assert_int_equal(compiles(), before + 2);
}

static void a_branch_must_not_depend_on_a_missing_header(void **state) {
    (void)state;
    skip_on_hip();
    const char *text = "#include \"config.h\"\n"
                       "#ifndef WIDTH\n#define WIDTH 8\n#endif" ANSWER("WIDTH") MAIN;
    expect_error(text,
                 "kernel.cu:2: error: the kernels depend on whether \"config.h\" defines WIDTH");
    expect_source(&(kiln_source){.text = text, .options = (const char *[]){"-UWIDTH", NULL}}, 8);
    expect_error("#include <cublas_v2.h>" ANSWER("1\n#if CUBLAS_VER_MAJOR > 10\n+ 1\n#endif\n")
                     MAIN,
                 "<cublas_v2.h>");
    expect_error("#include \"config.h\"\n"
                 "struct cell { int a;\n#ifdef WIDE\nint b;\n#endif\n};" ANSWER("sizeof(cell)")
                     MAIN,
                 "WIDE");
}

static void a_constant_gets_its_variant(void **state) {
    (void)state;
    kiln_program *program = test_program("#include <iostream>\n"
                                         "__global__ void put(int *out, int n) { *out = n; }\n"
                                         "int main() { std::cout << 1; put<<<1, 1>>>(0, 1); }");
    kiln_kernel *kernel = test_kernel(program, "put");
    assert_ok(kiln_kernel_specialize(kernel, (const char *[]){"n", NULL}));
    int *out = test_zeros(sizeof *out);
    test_capture_log();
    uint64_t before = compiles();
    assert_ok(kiln_launch(test_queue, kernel, kiln_blocks(1, 1),
                          (kiln_arg[]){KILN_ARG(out), KILN_ARG(7)}, 2));
    assert_ok(kiln_queue_wait(test_queue));
    assert_true(compiles() > before);
    assert_string_equal(test_log, "");
    assert_true(is_fake() || *out == 7);
    kiln_program_release(program);
}

TEST_MAIN(cmocka_unit_test(an_application_gives_its_kernels_and_instances),
          cmocka_unit_test(an_instance_that_the_file_lacks_is_built_on_demand),
          cmocka_unit_test(a_launchs_arguments_mean_what_they_do_where_it_stands),
          cmocka_unit_test(a_bare_name_never_gives_an_instance_that_is_in_doubt),
          cmocka_unit_test(a_file_may_declare_the_c_librarys_functions_itself),
          cmocka_unit_test(restrict_may_be_a_name),
          cmocka_unit_test(a_fallback_serves_only_where_it_does_under_nvcc),
          cmocka_unit_test(the_systems_macros_are_known_or_reported),
          cmocka_unit_test(a_file_sees_what_nvcc_shows_it),
          cmocka_unit_test(host_members_leave_a_class_usable),
          cmocka_unit_test(a_class_keeps_its_layout_and_its_constants),
          cmocka_unit_test(a_comparison_in_a_templates_head_hides_no_overload),
          cmocka_unit_test(helpers_need_no_device_beside_host_code),
          cmocka_unit_test(errors_are_at_their_lines),
          cmocka_unit_test(no_other_declaration_replaces_one_that_needs_the_host),
          cmocka_unit_test(branches_are_the_compilers_own),
          cmocka_unit_test(macros_expand_as_in_the_compiler),
          cmocka_unit_test(a_missing_header_is_reported_and_noticed_when_it_appears),
          cmocka_unit_test(a_branch_must_not_depend_on_a_missing_header),
          cmocka_unit_test(a_constant_gets_its_variant))
