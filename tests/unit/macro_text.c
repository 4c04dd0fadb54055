/* The reading of KILN_COMMON's text. */
#include "runtime/macro_text.h"
#include "tests/support/support.h"

#include <string.h>

static void mutable_variables_are_found_by_name(void **state) {
    (void)state;
    const char *texts[] = {
        "int bad;",
        "static float bad[4] = {1, 2};",
        "typedef int t; static t bad = 1;",
        "static const char *bad = \"x\";",
        "const int *const a = 0, *bad = 0;",
        "struct s { int a; } bad;",
        "struct s { int a; }; static struct s bad = {1};",
        "static int f(void) { return 1; } int bad;",
        "static int f(void) { if (1) { static int bad; return bad++; } }",
        "static int (*bad)(int);",
        "__attribute__((aligned(8))) int bad __attribute__((unused));",
        "extern int bad;",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        kiln_token found = kiln_text_find_mutable(texts[i]);
        if (found.length != 3 || memcmp(found.start, "bad", 3) != 0) fail_msg("%s", texts[i]);
    }
}

static void types_constants_and_functions_pass(void **state) {
    (void)state;
    const char *texts[] = {
        "",
        "typedef struct { float a, b; int c[2]; } t, *p;",
        "struct s; struct s { int a; }; union u { int a; }; enum e { A = 1, B }; enum { C };",
        "struct __attribute__((packed)) s { char a; int b; };",
        "static const float a[] = {1, 2}, b = 3; float const c = 1;",
        "static const struct { int a; } table[2] = {{1}, {2}};",
        "static const char *const names[] = {\"a; int b;\", \"}\"};",
        "static inline float *f(float *p, int n); static int g(int a[static 4]) { int x = ';'; }",
        "static int f(void) { static const int a[] = {1}; const static int b = 2; int c; }",
        "static int f(void) { static __attribute((, unused)) int shared[4]; }",
        "_Static_assert(sizeof(int) == 4, \"\");",
        "template <class T> T twice(T x) { return x + x; } constexpr int n = 1'000;",
        "struct a : b { static int f() { return 1; } }; using real = float;",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        if (kiln_text_find_mutable(texts[i]).length) fail_msg("%s", texts[i]);
}

static void null_is_respelt_except_in_literals(void **state) {
    (void)state;
    kiln_bytes out = {0};
    kiln_text_translate("f(((void*)0), ((void *)0), '\"', \"\\\" ((void *)0)\", a+ +b)", 1, "",
                        &out);
    assert_string_equal(out.data, "f((nullptr), (nullptr), '\"', \"\\\" ((void *)0)\", a+ +b)");
    kiln_bytes_free(&out);
}

static void statements_get_their_lines_in_the_file(void **state) {
    (void)state;
    static const char file[] = "f();\nK(k, {\n  if (a) {\n    f();\n  }\n  g(N);\n  f();\n})\n";
    kiln_bytes out = {0};
    kiln_text_translate("{ if (a) { f(); } g(4); f(); }", 2, file, &out);
    assert_string_equal(out.data, "{\n#line 3\n if (a) {\n#line 4\n f();\n#line 5\n }\n#line 5\n"
                                  " g(4);\n#line 7\n f();\n#line 8\n }\n#line 8\n");
    kiln_bytes_free(&out);
}

TEST_MAIN(cmocka_unit_test(statements_get_their_lines_in_the_file),
          cmocka_unit_test(mutable_variables_are_found_by_name),
          cmocka_unit_test(types_constants_and_functions_pass),
          cmocka_unit_test(null_is_respelt_except_in_literals))
