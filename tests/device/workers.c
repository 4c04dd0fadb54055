/* How many threads the CPU device takes, and what they do when idle. */
#include "tests/device/busy.h"

#include <sched.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int count_threads(void) {
    kiln_device *cpu;
    if (kiln_device_choose("cpu", KILN_BY_RANK, 0, &cpu)) return 0;
    int count = kiln_device_describe(cpu)->compute_units;
    return count < UINT8_MAX ? count : UINT8_MAX;
}

static int threads_of_a_process_with(char *setting) {
    char *argv[] = {"/proc/self/exe", "count", NULL};
    char *settings[] = {"A=", setting, NULL};
    for (char **own = environ; *own; own++)
        if (!strncmp(*own, "LD_LIBRARY_PATH=", strlen("LD_LIBRARY_PATH="))) settings[0] = *own;
    pid_t child;
    int status;
    assert_int_equal(posix_spawn(&child, argv[0], NULL, NULL, argv, settings), 0);
    assert_int_equal(waitpid(child, &status, 0), child);
    return WEXITSTATUS(status);
}

static void workers_leave_room_for_other_ranks_and_keep_to_the_affinity(void **state) {
    (void)state;
    if (threads_of_a_process_with(NULL) < 2) test_skip("this process has one processor");
    assert_int_equal(threads_of_a_process_with("OMPI_COMM_WORLD_LOCAL_SIZE=4096"), 1);
    assert_int_equal(threads_of_a_process_with("MPI_LOCALNRANKS=4096"), 1);
    assert_int_equal(threads_of_a_process_with("SLURM_STEP_TASKS_PER_NODE=4096(x2)"), 1);
    cpu_set_t all, one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(
        sched_getaffinity(0, sizeof all, &all) | sched_setaffinity(0, sizeof one, &one), 0);
    int pinned = threads_of_a_process_with(NULL);
    sched_setaffinity(0, sizeof all, &all);
    assert_int_equal(pinned, 1);
}

/* A thread that spins would use its whole share of the pause, however busy the machine is. */
static void idle_workers_sleep(void **state) {
    (void)state;
    const struct timespec pause = {.tv_nsec = 200000000};
    assert_ok(STORE_LATE(test_queue, test_zeros(BUSY_THREADS * sizeof(int)), 1));
    assert_ok(kiln_queue_wait(test_queue));
    nanosleep(&pause, NULL);
    clock_t before = clock();
    nanosleep(&pause, NULL);
    assert_in_range(clock() - before, 0, CLOCKS_PER_SEC / 100);
}

int main(int argc, char **argv) {
    if (argc > 1 && !strcmp(argv[1], "count")) return count_threads();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(workers_leave_room_for_other_ranks_and_keep_to_the_affinity),
        cmocka_unit_test(idle_workers_sleep),
    };
    test_start(argc, argv);
    return test_finish(cmocka_run_group_tests(tests, NULL, NULL));
}
