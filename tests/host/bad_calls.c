/* Mistakes that are refused before any device is needed. */
#include "tests/support/support.h"

#include <stdlib.h>

KILN_FOR(nothing, (i), (void), {})

#define assert_null_refused(call) assert_fails(call, KILN_ERROR_ARGUMENT, " is NULL")

static void null_objects_are_errors(void **state) {
    (void)state;
    kiln_queue *queue;
    kiln_event *event;
    kiln_program *program;
    kiln_kernel *kernel;
    void *block = NULL;
    assert_null_refused(kiln_context_create(NULL, NULL));
    assert_null_refused(kiln_backend_check(NULL));
    assert_null_refused(kiln_queue_create(NULL, NULL, &queue));
    assert_null_refused(kiln_queue_wait(NULL));
    assert_null_refused(kiln_queue_poll(NULL, &(bool){0}));
    assert_null_refused(kiln_queue_selftest(NULL));
    assert_null_refused(kiln_event_record(NULL, &event));
    assert_null_refused(kiln_event_wait(NULL));
    assert_null_refused(kiln_event_poll(NULL, &(bool){0}));
    assert_null_refused(kiln_event_elapsed(NULL, NULL, &(double){0}));
    assert_null_refused(kiln_alloc(NULL, KILN_MEMORY_DEVICE, 1, &block));
    assert_null_refused(kiln_free(NULL, block));
    assert_null_refused(kiln_copy(NULL, block, block, 1));
    assert_null_refused(kiln_zero(NULL, block, 1));
    assert_null_refused(kiln_program_create(NULL, &(kiln_source){0}, &program));
    assert_null_refused(kiln_program_kernel(NULL, "run", &kernel));
    assert_null_refused(kiln_variable_read(NULL, NULL, "x", block, 1));
    assert_null_refused(kiln_variable_write(NULL, NULL, "x", block, 1));
    assert_null_refused(kiln_build(NULL, NULL, NULL));
    assert_null_refused(kiln_launch(NULL, NULL, kiln_over(1), NULL, 0));
    assert_null_refused(kiln_kernel_executor(NULL, kiln_over(1), &(kiln_executor){0}));
    assert_null_refused(KILN_LAUNCH(NULL, nothing, kiln_over(1)));
    assert_null_refused(KILN_GET(NULL, nothing, &kernel));
}

static void getters_and_releases_accept_null(void **state) {
    (void)state;
    kiln_context_release(NULL);
    kiln_queue_release(NULL);
    kiln_program_release(NULL);
    kiln_event_release(NULL);
    assert_null(kiln_device_describe(kiln_context_device(kiln_queue_context(NULL))));
    assert_null(kiln_device_at(kiln_device_count()));
    assert_null(kiln_kernel_param(NULL, 0));
    assert_int_equal(kiln_context_stats(NULL).compiles, 0);
    assert_string_equal(kiln_status_name(KILN_ERROR_KERNEL), "KILN_ERROR_KERNEL");
}

static void an_unknown_device_is_refused_with_the_choices(void **state) {
    (void)state;
    const char *selectors[] = {"tpu", "cpu:1", "cpu:", "cuda:x", "cuda:-1", "cp", "hip"};
    kiln_context *context = NULL;
    for (size_t i = 0; i < sizeof selectors / sizeof *selectors; i++) {
        assert_fails(kiln_context_create(&(kiln_context_options){.device = selectors[i]}, &context),
                     KILN_ERROR_DEVICE, selectors[i]);
        assert_contains(kiln_last_error(), "\n  cpu");
        assert_contains(kiln_last_error(), "\n  cuda");
    }
    assert_null(context);
}

static void a_malformed_setting_is_named(void **state) {
    (void)state;
    const char *settings[][2] = {{"KILN_COMPILE_TIMEOUT", "soon"},
                                 {"KILN_COMPILE_TIMEOUT", "0"},
                                 {"KILN_COMPILE_MAX_BYTES", "4G"},
                                 {"KILN_CACHE_MAX_BYTES", "-1"},
                                 {"KILN_DEVICE", "tpu"}};
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++) {
        kiln_context *context;
        setenv(settings[i][0], settings[i][1], 1);
        assert_int_not_equal(kiln_context_create(NULL, &context), KILN_OK);
        unsetenv(settings[i][0]);
        assert_contains(kiln_last_error(), settings[i][0]);
        assert_contains(kiln_last_error(), settings[i][1]);
    }
}

TEST_MAIN(cmocka_unit_test(null_objects_are_errors),
          cmocka_unit_test(getters_and_releases_accept_null),
          cmocka_unit_test(an_unknown_device_is_refused_with_the_choices),
          cmocka_unit_test(a_malformed_setting_is_named))
