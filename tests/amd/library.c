/* Kiln's table of HIP against the real library, which ROCM_PATH leads to. */
#include "runtime/gpu/hip_api.h"
#include "tests/support/support.h"

#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void *library;

static void every_call_and_constant_has_one_row(void **state) {
    (void)state;
#define NAME(field, symbol) .field = #symbol,
#define IS_SET(field, name, value) .field = 1,
    static const gpu_api hip = {.names = {HIP_FUNCTIONS(NAME) HIP_ADAPTERS(NAME)},
                                .code = {HIP_CONSTANTS(IS_SET)}};
#define HAS_CALL(result, field, symbol, parameters) assert_non_null(hip.names.field);
#define HAS_CONSTANT(field, name, value) assert_true(hip.code.field);
    GPU_FUNCTIONS(HAS_CALL)
    GPU_CONSTANTS(HAS_CONSTANT)
}

static void every_symbol_resolves(void **state) {
    (void)state;
#define SYMBOL(field, symbol) #symbol,
#define OWN_SYMBOL(result, field, symbol, parameters) #symbol,
    static const char *const symbols[] = {HIP_FUNCTIONS(SYMBOL) HIP_ADAPTERS(SYMBOL)
                                              HIP_OWN_FUNCTIONS(OWN_SYMBOL)};
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++)
        if (!dlsym(library, symbols[i])) fail_msg("HIP lacks %s", symbols[i]);
}

static void error_codes_have_the_librarys_names(void **state) {
    (void)state;
    const char *(*name_of)(unsigned), *missing = NULL;
    kiln_symbol_load(library, "hipGetErrorName", (void *)&name_of, &missing);
    assert_null(missing);
#define ROW(field, name, value) {#name, value},
    static const struct {
        const char *name;
        unsigned value;
    } constants[] = {HIP_CONSTANTS(ROW)};
    for (size_t i = 0; i < sizeof constants / sizeof *constants; i++)
        if (strstr(constants[i].name, "hipError"))
            assert_string_equal(name_of(constants[i].value), constants[i].name);
}

static void the_back_end_gets_as_far_as_the_devices(void **state) {
    (void)state;
    if (kiln_backend_check("hip")) assert_contains(kiln_last_error(), "no device");
}

int main(void) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib/libamdhip64.so", getenv("ROCM_PATH"));
    if (access(path, F_OK)) errx(TEST_SKIPPED, "skipped: no HIP at %s", path);
    library = dlopen(path, RTLD_NOW);
    if (!library) errx(EXIT_FAILURE, "%s", dlerror());
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_call_and_constant_has_one_row),
                                       cmocka_unit_test(every_symbol_resolves),
                                       cmocka_unit_test(error_codes_have_the_librarys_names),
                                       cmocka_unit_test(the_back_end_gets_as_far_as_the_devices)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
