/* Queues, events, and the lives of objects. */
#include "tests/device/busy.h"
#include "tests/support/support.h"

#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void the_device_passes_its_self_test(void **state) {
    (void)state;
    uint64_t live = kiln_context_stats(test_context).live_blocks;
    assert_ok(kiln_queue_selftest(test_queue));
    assert_int_equal(kiln_context_stats(test_context).live_blocks, live);
}

static void polling_ends_when_the_work_is_done(void **state) {
    (void)state;
    int *out;
    kiln_event *event;
    assert_ok(KILN_ALLOC(test_queue, KILN_MEMORY_HOST, BUSY_THREADS, &out));
    assert_ok(STORE_LATE(test_queue, out, 1));
    for (bool done = false; !done;) assert_ok(kiln_queue_poll(test_queue, &done));
    assert_int_equal(out[BUSY_THREADS - 1], 1);

    assert_ok(STORE_LATE(test_queue, out, 2));
    assert_ok(kiln_event_record(test_queue, &event));
    for (bool done = false; !done;) assert_ok(kiln_event_poll(event, &done));
    assert_int_equal(out[BUSY_THREADS - 1], 2);
    kiln_event_release(event);
}

static void event_times_add_up(void **state) {
    (void)state;
    int *out = test_zeros(BUSY_THREADS * sizeof *out);
    kiln_event *events[3];
    for (int i = 0; i < 3; i++) {
        assert_ok(STORE_LATE(test_queue, out, i));
        assert_ok(kiln_event_record(test_queue, &events[i]));
    }
    double first, second, both;
    assert_ok(kiln_event_elapsed(events[0], events[2], &both));
    assert_ok(kiln_event_elapsed(events[0], events[1], &first));
    assert_ok(kiln_event_elapsed(events[1], events[2], &second));
    assert_true(first > 0 && second > 0);
    assert_float_equal((first + second) / both, 1, 1e-3);
    assert_int_equal(out[0], 2);
    for (int i = 0; i < 3; i++) kiln_event_release(events[i]);
}

static void objects_can_be_released_in_any_order(void **state) {
    (void)state;
    for (int first = 0; first < 4; first++) {
        kiln_context *context;
        kiln_queue *queue;
        kiln_program *program;
        kiln_event *event;
        int *out;
        kiln_source source = {.text = "__global__ void run(int *out) { *out += 1; }"};
        assert_ok(kiln_context_create(&(kiln_context_options){.device = test_device}, &context));
        assert_ok(kiln_queue_create(context, NULL, &queue));
        assert_ok(kiln_program_create(context, &source, &program));
        assert_ok(KILN_ALLOC(queue, KILN_MEMORY_HOST, BUSY_THREADS, &out));
        assert_ok(STORE_LATE(queue, out, 1));
        assert_ok(kiln_launch(queue, test_kernel(program, "run"), kiln_over(1),
                              (kiln_arg[]){KILN_ARG(out)}, 1));
        assert_ok(kiln_event_record(queue, &event));
        for (int turn = first; turn < first + 4; turn++) {
            if (turn % 4 == 0) kiln_context_release(context);
            if (turn % 4 == 1) kiln_program_release(program);
            if (turn % 4 == 2) kiln_queue_release(queue);
            if (turn % 4 != 3) continue;
            assert_ok(kiln_event_wait(event));
            assert_int_equal(*out, 2);
            kiln_event_release(event);
        }
    }
}

static void a_retained_object_outlasts_one_release(void **state) {
    (void)state;
    kiln_queue *queue = test_new_queue((kiln_context_options){0}), *second = NULL;
    kiln_context *context = kiln_queue_context(queue);
    kiln_program *program = NULL;
    kiln_source source = {.text = "__global__ void run(int *out) { *out = 7; }"};
    int *out = NULL;
    kiln_context_retain(context);
    kiln_queue_release(queue);
    assert_ok(kiln_queue_create(context, NULL, &second));
    assert_ok(kiln_program_create(context, &source, &program));
    kiln_context_release(context);
    kiln_queue_retain(second);
    kiln_program_retain(program);
    kiln_queue_release(second);
    kiln_program_release(program);

    assert_ok(KILN_ALLOC(second, KILN_MEMORY_HOST, 1, &out));
    assert_ok(kiln_launch(second, test_kernel(program, "run"), kiln_over(1),
                          (kiln_arg[]){KILN_ARG(out)}, 1));
    assert_ok(kiln_queue_wait(second));
    assert_int_equal(*out, 7);
    assert_ok(kiln_free(second, out));
    kiln_program_release(program);
    kiln_queue_release(second);
}

static void queues_have_names(void **state) {
    (void)state;
    char name[] = "halo";
    kiln_queue *queue;
    assert_ok(kiln_queue_create(test_context, &(kiln_queue_options){name, true}, &queue));
    name[0] = 'x';
    assert_string_equal(kiln_queue_name(queue), "halo");
    assert_string_equal(kiln_queue_name(test_queue), "queue 0");
    assert_ptr_equal(kiln_queue_context(queue), test_context);
    kiln_queue_release(queue);
}

static int leave_with_work_running(const char *device) {
    static kiln_context *context;
    static kiln_queue *queue;
    int *out;
    return kiln_context_create(&(kiln_context_options){.device = device}, &context) ||
           kiln_queue_create(context, NULL, &queue) ||
           KILN_ALLOC(queue, KILN_MEMORY_DEVICE, BUSY_THREADS, &out) || STORE_LATE(queue, out, 1) ||
           STORE_LATE(queue, out, 2);
}

static void exit_with_live_objects_is_clean(void **state) {
    (void)state;
    char *argv[] = {"/proc/self/exe", (char *)test_device, "leave", NULL};
    pid_t child;
    int status;
    assert_int_equal(posix_spawn(&child, argv[0], NULL, NULL, argv, environ), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

int main(int argc, char **argv) {
    if (argc > 2 && !strcmp(argv[2], "leave")) return leave_with_work_running(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_device_passes_its_self_test),
        cmocka_unit_test(polling_ends_when_the_work_is_done),
        cmocka_unit_test(event_times_add_up),
        cmocka_unit_test(objects_can_be_released_in_any_order),
        cmocka_unit_test(a_retained_object_outlasts_one_release),
        cmocka_unit_test(queues_have_names),
        cmocka_unit_test(exit_with_live_objects_is_clean),
    };
    test_start(argc, argv);
    return test_finish(cmocka_run_group_tests(tests, NULL, NULL));
}
