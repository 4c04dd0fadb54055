/* Runs each scenario once for each allocation that it makes, with that one failing. It must give
 * an error or do without; then it must run again, and leave no more behind than a clean run does.
 *
 *   test-allocation [SCENARIO [NUMBER]]       with NUMBER it runs in this process, for a debugger
 */
#include "tests/allocation/failing.h"
#include "tests/allocation/scenarios.h"
#include "tests/allocation/verdicts.h"

#include <err.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS_FOR_A_RUN = 60 };

typedef struct outcome {
    long allocations;
    leftovers left;
    bool gave_error;
} outcome;

static kiln_status run_once(const scenario *which, long doomed, long *allocations) {
    kiln_context *context = NULL;
    kiln_queue *queue = NULL;
    if (!which->is_without_context &&
        (kiln_context_create(NULL, &context) || kiln_queue_create(context, NULL, &queue)))
        errx(EXIT_FAILURE, "%s", kiln_last_error());
    failing_start(doomed);
    kiln_status status = which->run(context, queue);
    kiln_queue_release(queue);
    kiln_context_release(context);
    *allocations = failing_stop();
    return status;
}

static void run_twice(const scenario *which, long doomed, const outcome *clean, outcome *out) {
    long again;
    alarm(SECONDS_FOR_A_RUN);
    silence_log();
    kiln_status status = run_once(which, doomed, &out->allocations);
    out->gave_error = status != KILN_OK;
    require_memory_as_cause(status, doomed);
    if (run_once(which, 0, &again)) errx(EXIT_FAILURE, "the next run fails: %s", kiln_last_error());

    count_leftovers(clean ? &clean->left : NULL, &out->left);
}

static void print_place_on_failure(int status, void *unused) {
    (void)unused;
    if (status) failing_print_place();
}

static void print_place_and_die(int number) {
    failing_print_place();
    raise(number);
}

/* A process for each run, so that what the library does only once fails too. */
static bool run_apart(const scenario *which, long doomed, const outcome *clean, outcome *out) {
    int status;
    fflush(stdout);
    pid_t child = fork();
    if (!child) {
        struct sigaction once = {.sa_handler = print_place_and_die, .sa_flags = SA_RESETHAND};
        sigaction(SIGALRM, &once, NULL);
        sigaction(SIGABRT, &once, NULL);
        on_exit(print_place_on_failure, NULL);
        run_twice(which, doomed, clean, out);
        exit(EXIT_SUCCESS);
    }
    if (child < 0 || waitpid(child, &status, 0) < 0) err(EXIT_FAILURE, "fork");
    if (which->left_sound_files && !which->left_sound_files()) status = W_EXITCODE(1, 0);
    if (status)
        warnx("FAILED: %s %ld%s%s", which->name, doomed, WIFSIGNALED(status) ? ": " : "",
              WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");
    return !status;
}

static bool fail_each(const scenario *which, outcome *shared) {
    /* The first run fills the cache, and the second shows what a clean one leaves behind. */
    unsetenv("KILN_NO_COMPILE");
    if (!run_apart(which, 0, NULL, shared)) return false;
    if (!which->compiles) setenv("KILN_NO_COMPILE", "1", true);
    if (!run_apart(which, 0, NULL, shared)) return false;
    outcome clean = *shared;
    bool ok = true;
    long doomed = 0, errors = 0;
    do {
        *shared = (outcome){.allocations = LONG_MAX};
        ok &= run_apart(which, ++doomed, &clean, shared);
        errors += shared->gave_error;
    } while (shared->allocations >= doomed && (ok || doomed < clean.allocations));
    printf("%s: %ld allocations failed, of which %ld gave an error\n", which->name, doomed - 1,
           errors);
    return ok && errors > 0;
}

static bool suits_the_device(const scenario *which) {
    const char *device = getenv("KILN_DEVICE");
    if (!device || !strcmp(device, "cpu")) return which->devices != ON_GPU;
    return which->devices == ON_ANY || (which->devices == ON_GPU && strcmp(device, "check") != 0);
}

int main(int argc, char **argv) {
    outcome *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) err(EXIT_FAILURE, "mmap");
    bool ok = true;
    const scenario *lists[] = {host_scenarios, kernel_scenarios};
    for (size_t i = 0; i < sizeof lists / sizeof(const scenario *); i++) {
        for (const scenario *each = lists[i]; each->name; each++) {
            if (argc > 1 ? strcmp(argv[1], each->name) != 0 : !suits_the_device(each)) continue;
            if (argc > 2)
                run_twice(each, strtol(argv[2], NULL, 10), NULL, shared);
            else
                ok &= fail_each(each, shared);
        }
    }
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
