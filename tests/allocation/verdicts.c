#include "tests/allocation/verdicts.h"

#include "tests/allocation/failing.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_FILES = 128 };

void require(bool holds, const char *condition, int line) {
    if (!holds) errx(EXIT_FAILURE, "no error, but line %d does not hold: %s", line, condition);
}

kiln_status failing_with(kiln_status wanted, kiln_status status) {
    require(status != KILN_OK, "the call fails", __LINE__);
    return status == wanted ? KILN_OK : status;
}

static void ignore(const char *message, void *user) { (void)message, (void)user; }

void silence_log(void) { kiln_set_log_callback(ignore, NULL); }

/* A compiler has a socket and a file for its output, and is kept for later. */
static long count_files(void) {
    long count = 0;
    for (int file = 0; file < MAX_FILES; file++) {
        char link[32], target[32] = "";
        snprintf(link, sizeof link, "/proc/self/fd/%d", file);
        count += readlink(link, target, sizeof target - 1) > 0 && !strstr(target, "socket:") &&
                 !strstr(target, "memfd:kiln-worker");
    }
    return count;
}

void require_memory_as_cause(kiln_status status, long doomed) {
    const char *text = kiln_last_error();
    bool names_it = (status == KILN_ERROR_MEMORY && *text) || strstr(text, "memory") ||
                    strstr(text, strerror(EAGAIN));
    if (status && (!doomed || !names_it))
        errx(EXIT_FAILURE, "%s does not name the cause: %s", kiln_status_name(status), text);
}

void count_leftovers(const leftovers *most, leftovers *out) {
    /* Every run ends with a message, and other threads may still be letting go. */
    kiln_queue_wait(NULL);
    for (int waits = 0;; waits++) {
        *out = (leftovers){failing_live_blocks(), count_files()};
        if (!most || (out->blocks <= most->blocks && out->files <= most->files)) return;
        if (waits == 2000)
            errx(EXIT_FAILURE, "%ld blocks and %ld files leak", out->blocks - most->blocks,
                 out->files - most->files);
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
}
