/* Runs each scenario once for each allocation that it makes, with that one failing. It must give
 * an error or do without; then it must run again, and leave no more behind than a clean run does.
 *
 *   test-allocation [SCENARIO [NUMBER]]       with NUMBER it runs in this process, for a debugger
 */
#include "tests/allocation/failing.h"
#include "tests/allocation/scenarios.h"

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SECONDS_FOR_A_RUN = 60, MAX_FILES = 128 };

typedef struct outcome {
    long allocations, blocks, files;
    bool gave_error;
} outcome;

void require(bool holds, const char *condition, int line) {
    if (!holds) errx(EXIT_FAILURE, "no error, but line %d does not hold: %s", line, condition);
}

kiln_status failing_with(kiln_status wanted, kiln_status status) {
    require(status != KILN_OK, "the call fails", __LINE__);
    return status == wanted ? KILN_OK : status;
}

static void ignore(const char *message, void *user) { (void)message, (void)user; }

/* Sockets lead to compilers, which are kept for later. */
static long count_files(void) {
    long count = 0;
    struct stat status;
    for (int file = 0; file < MAX_FILES; file++)
        count += !fstat(file, &status) && !S_ISSOCK(status.st_mode);
    return count;
}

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

/* A look-up that runs out of memory is a miss, as with any other fault of the cache. */
static bool names_the_cause(kiln_status status, const char *text) {
    return (status == KILN_ERROR_MEMORY && *text) || strstr(text, "memory") ||
           strstr(text, strerror(EAGAIN)) || strstr(text, "The cache missed");
}

static void run_twice(const scenario *which, long doomed, const outcome *clean, outcome *out) {
    long again;
    alarm(SECONDS_FOR_A_RUN);
    kiln_set_log_callback(ignore, NULL);
    kiln_status status = run_once(which, doomed, &out->allocations);
    out->gave_error = status != KILN_OK;
    const char *text = kiln_last_error();
    if (status && (!doomed || !names_the_cause(status, text)))
        errx(EXIT_FAILURE, "%s does not name the cause: %s", kiln_status_name(status), text);
    if (run_once(which, 0, &again)) errx(EXIT_FAILURE, "the next run fails: %s", kiln_last_error());

    /* Every run ends with a message, and other threads may still be letting go. */
    kiln_queue_wait(NULL);
    for (int waits = 0;; waits++) {
        out->blocks = failing_live_blocks();
        out->files = count_files();
        if (!clean || (out->blocks <= clean->blocks && out->files <= clean->files)) return;
        if (waits == 2000)
            errx(EXIT_FAILURE, "%ld blocks and %ld files leak", out->blocks - clean->blocks,
                 out->files - clean->files);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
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

int main(int argc, char **argv) {
    outcome *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) err(EXIT_FAILURE, "mmap");
    const char *device = getenv("KILN_DEVICE");
    bool is_cpu = !device || !strcmp(device, "cpu"), ok = true;
    const scenario *lists[] = {host_scenarios, kernel_scenarios};
    for (size_t i = 0; i < sizeof lists / sizeof(const scenario *); i++) {
        for (const scenario *each = lists[i]; each->name; each++) {
            if (argc > 1 ? strcmp(argv[1], each->name) != 0 : !is_cpu && !each->is_for_any_device)
                continue;
            if (argc > 2)
                run_twice(each, strtol(argv[2], NULL, 10), NULL, shared);
            else
                ok &= fail_each(each, shared);
        }
    }
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
