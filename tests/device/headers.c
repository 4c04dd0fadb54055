/* Where headers come from, and that the cache follows them. A header defines NAME, so the name of
 * the program's kernel tells which text was compiled. No kernel runs here. */
#include "tests/support/support.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define KERNEL "\n__global__ void NAME() {}\n"

enum origin { FROM_CACHE, COMPILED };

static void expect(const kiln_source *source, const char *name, enum origin origin) {
    uint64_t before = kiln_context_stats(test_context).compiles;
    kiln_program *program;
    assert_ok(kiln_program_create(test_context, source, &program));
    assert_string_equal(kiln_kernel_name(test_kernel(program, name)), name);
    assert_int_equal(kiln_context_stats(test_context).compiles - before, origin == COMPILED);
    kiln_program_release(program);
}

static void an_edit_counts_with_size_and_time_unchanged(void **state) {
    (void)state;
    const char *inner = test_write("edit/deep/inner.h", "#define NAME one\n");
    test_write("edit/deep/outer.h", "#include \"inner.h\"\n");
    kiln_source source = {.path = test_write("edit/k.cu", "#include \"deep/outer.h\"" KERNEL)};
    expect(&source, "one", COMPILED);
    expect(&source, "one", FROM_CACHE);

    struct stat before;
    assert_int_equal(stat(inner, &before), 0);
    test_write("edit/deep/inner.h", "#define NAME two\n");
    struct timespec times[] = {before.st_atim, before.st_mtim};
    assert_int_equal(utimensat(AT_FDCWD, inner, times, 0), 0);
    expect(&source, "two", COMPILED);
    expect(&source, "two", FROM_CACHE);

    kiln_program *program;
    assert_int_equal(unlink(inner), 0);
    assert_fails(kiln_program_create(test_context, &source, &program), KILN_ERROR_COMPILE,
                 "inner.h");
}

static void a_new_header_shadows_the_old_one(void **state) {
    (void)state;
    test_write("shadow/last/sub/config.h", "#define NAME last\n");
    test_write("shadow/middle/other.h", "");
    const char *dirs[] = {test_path("shadow/first"), test_path("shadow/middle"),
                          test_path("shadow/last"), NULL};
    kiln_source source = {.path = test_write("shadow/k.cu", "#include \"sub/config.h\"" KERNEL),
                          .include_dirs = dirs};
    expect(&source, "last", COMPILED);
    expect(&source, "last", FROM_CACHE);
    test_write("shadow/middle/sub/config.h", "#define NAME middle\n");
    expect(&source, "middle", COMPILED);
    test_write("shadow/first/sub/config.h", "#define NAME first\n");
    expect(&source, "first", COMPILED);
    test_write("shadow/sub/config.h", "#define NAME beside\n");
    expect(&source, "beside", COMPILED);
}

static void a_header_that_was_only_asked_about_counts(void **state) {
    (void)state;
    kiln_source source = {.path = test_write("ask/k.cu", "#if __has_include(\"extra.h\")\n"
                                                         "#define NAME with\n#else\n"
                                                         "#define NAME without\n#endif" KERNEL)};
    expect(&source, "without", COMPILED);
    const char *extra = test_write("ask/extra.h", "");
    expect(&source, "with", COMPILED);
    assert_int_equal(unlink(extra), 0);
    expect(&source, "without", FROM_CACHE);
}

static void a_link_that_is_pointed_elsewhere_counts(void **state) {
    (void)state;
    test_write("link/a/config.h", "#define NAME a\n");
    test_write("link/b/config.h", "#define NAME b\n");
    const char *dirs[] = {test_path("link/current"), NULL};
    kiln_source source = {.text = "#include <config.h>" KERNEL, .include_dirs = dirs};
    assert_int_equal(symlink("a", dirs[0]), 0);
    expect(&source, "a", COMPILED);
    assert_int_equal(unlink(dirs[0]) || symlink("b", dirs[0]), 0);
    expect(&source, "b", COMPILED);
}

static void headers_in_memory_come_first_and_may_nest(void **state) {
    (void)state;
    test_write("memory/lib/name.h", "#define NAME on_disk\n");
    const char *dirs[] = {test_path("memory"), NULL};
    kiln_header headers[] = {{"lib/api.h", "#pragma once\n#include \"name.h\"\nstruct once {};\n"},
                             {"lib/name.h", "#define NAME in_memory\n"},
                             {NULL, NULL}};
    kiln_source source = {.text = "#include <lib/api.h>\n#include \"lib/api.h\"\n"
                                  "#include <lib/name.h>" KERNEL,
                          .include_dirs = dirs,
                          .headers = headers};
    expect(&source, "in_memory", COMPILED);
    headers[1].text = "#define NAME changed\n";
    expect(&source, "changed", COMPILED);
}

static void the_working_directory_is_searched_only_on_request(void **state) {
    (void)state;
    test_write("here/local.h", "#define NAME local\n");
    test_write("here/prelude.h", "#error this is not Kiln's prelude\n");
    test_write("there/local.h", "#define NAME elsewhere\n");
    kiln_source source = {.text = "#include \"local.h\"" KERNEL};
    kiln_program *program;
    assert_int_equal(chdir(test_path("here")), 0);
    assert_fails(kiln_program_create(test_context, &source, &program), KILN_ERROR_COMPILE,
                 "local.h");
    source.include_dirs = (const char *[]){".", NULL};
    expect(&source, "local", COMPILED);
    assert_int_equal(chdir(test_path("there")), 0);
    expect(&source, "elsewhere", COMPILED);

    source.include_dirs = NULL;
    source.options = (const char *[]){"-I../here", "-I", test_path("there"), NULL};
    expect(&source, "local", COMPILED);
    source.options = (const char *[]){"-I", test_path("there"), "--include-path=../here", NULL};
    expect(&source, "elsewhere", COMPILED);
    assert_int_equal(chdir("/"), 0);
}

static void every_input_is_part_of_the_key(void **state) {
    (void)state;
    kiln_source source = {.text = KERNEL, .defines = (const char *[]){"NAME=a", NULL}};
    expect(&source, "a", COMPILED);
    source.defines = (const char *[]){"NAME=b", NULL};
    expect(&source, "b", COMPILED);
    source.no_contraction = true;
    expect(&source, "b", COMPILED);
    source.options = (const char *[]){"--use_fast_math", NULL};
    expect(&source, "b", COMPILED);
    expect(&source, "b", FROM_CACHE);
}

/* Writes a small project into `folder`, and names it as a build script would: through "..". */
static kiln_source project(const char *folder, const char *text, const char *name) {
    static char path[256], line[64];
    static const char *dirs[2];
    const char *files[][2] = {{"build/stamp", ""},
                              {"src/k.cu", text},
                              {"lib/name.h", line},
                              {"include/api.h", "#include \"../lib/name.h\"\n"}};
    snprintf(line, sizeof line, "#define NAME %s\n", name);
    for (size_t i = 0; i < sizeof files / sizeof *files; i++) {
        snprintf(path, sizeof path, "%s/%s", folder, files[i][0]);
        test_write(path, files[i][1]);
    }
    snprintf(path, sizeof path, "%s/build/.././include/", folder);
    dirs[0] = test_path(path);
    snprintf(path, sizeof path, "%s/build/../src/k.cu", folder);
    return (kiln_source){.path = test_path(path), .include_dirs = dirs};
}

static void a_project_that_moves_still_hits(void **state) {
    (void)state;
    const char *text = "#include <api.h>\n#include <stdint.h>" KERNEL;
    kiln_source source = project("first", text, "one");
    expect(&source, "one", COMPILED);
    assert_int_equal(rename(test_path("first"), test_path("second place")), 0);
    source = project("second place", text, "one");
    /* The checker's binaries hold their files' names. */
    expect(&source, "one", test_is_on("check") ? COMPILED : FROM_CACHE);
    test_write("second place/include/stdint.h", "#undef NAME\n#define NAME shadow\n");
    expect(&source, "shadow", COMPILED);
}

static void copies_of_a_project_each_get_their_own_headers(void **state) {
    (void)state;
    const char *text = "#include \"../lib/name.h\"\n#include <api.h>" KERNEL;
    for (int round = 0; round < 2; round++) {
        kiln_source source = project("original", text, "original");
        expect(&source, "original", round ? FROM_CACHE : COMPILED);
        source = project("copy", text, "copy");
        expect(&source, "copy", round ? FROM_CACHE : COMPILED);
    }
}

static void a_header_named_in_full_does_not_move_with_a_copy(void **state) {
    (void)state;
    const char *header = test_write("full/a/config.h", "#define NAME before\n");
    test_write("full/b/config.h", "#define NAME before\n");
    char text[256];
    snprintf(text, sizeof text, "#define CONFIG \"%s\"\n#include CONFIG" KERNEL, header);
    expect(&(kiln_source){.path = test_write("full/a/k.cu", text)}, "before", COMPILED);
    test_write("full/a/config.h", "#define NAME after\n");
    expect(&(kiln_source){.path = test_write("full/b/k.cu", text)}, "after", COMPILED);
}

static void a_kernel_that_names_its_file_is_built_for_each_place(void **state) {
    (void)state;
    const char *text = "__global__ void run(int *p) { *p = sizeof __FILE__; }\n";
    expect(&(kiln_source){.path = test_write("named/k.cu", text)}, "run", COMPILED);
    expect(&(kiln_source){.path = test_write("named/longer/k.cu", text)}, "run", COMPILED);
}

TEST_MAIN(cmocka_unit_test(a_project_that_moves_still_hits),
          cmocka_unit_test(copies_of_a_project_each_get_their_own_headers),
          cmocka_unit_test(a_header_named_in_full_does_not_move_with_a_copy),
          cmocka_unit_test(a_kernel_that_names_its_file_is_built_for_each_place),
          cmocka_unit_test(an_edit_counts_with_size_and_time_unchanged),
          cmocka_unit_test(a_new_header_shadows_the_old_one),
          cmocka_unit_test(a_header_that_was_only_asked_about_counts),
          cmocka_unit_test(a_link_that_is_pointed_elsewhere_counts),
          cmocka_unit_test(headers_in_memory_come_first_and_may_nest),
          cmocka_unit_test(the_working_directory_is_searched_only_on_request),
          cmocka_unit_test(every_input_is_part_of_the_key))
