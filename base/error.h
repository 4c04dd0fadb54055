/* The calling thread's last error, and the log. */
#pragma once

#include <kiln/kiln.h>

void kiln_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Inside Kiln the last error is the bare message, so that one which is built into another does not
 * bring the host's name and a backtrace along. */
const char *kiln_bare_error(void);
#define kiln_last_error() kiln_bare_error()

/* Sets the message and yields `status`. kiln_last_error() may be among the arguments, to add
 * context to an earlier failure. */
#define kiln_fail(status, ...) (kiln_set_error(__VA_ARGS__), (kiln_status)(status))
#define kiln_out_of_memory() kiln_fail(KILN_ERROR_MEMORY, "out of host memory")

/* Refuses a public function's NULL parameter by name. */
#define kiln_null(parameter) kiln_fail(KILN_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #parameter)

/* For several steps that all run, whether or not one fails. It starts as {0}. */
typedef struct kiln_first_error {
    kiln_status status;
    char *message;
} kiln_first_error;
void kiln_keep_first_error(kiln_first_error *first, kiln_status status);
kiln_status kiln_restore_first_error(kiln_first_error *first);

/* Around a step that a call can do without, so that its failure does not become the last error. */
typedef struct kiln_saved_error {
    char *message;
    bool has_failed;
} kiln_saved_error;
kiln_saved_error kiln_set_error_aside(void);
void kiln_put_error_back(kiln_saved_error saved);
/* For a step that may get past failures of its own. Yields `status`. */
kiln_status kiln_put_error_back_if_ok(kiln_saved_error saved, kiln_status status);

/* For clean-up. Callers print the last error after it, so its own failure becomes a warning. */
void kiln_warn_if_failing(const char *what, kiln_status (*step)(void *object), void *object);

/* log.c */
void kiln_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
void kiln_log(const char *format, ...) __attribute__((format(printf, 1, 2)));
