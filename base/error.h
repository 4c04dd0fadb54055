/* The calling thread's last error, and warnings. */
#pragma once

#include <kiln/kiln.h>

void kiln_set_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Sets the message and yields `status`. kiln_last_error() may be among the arguments, to add
 * context to an earlier failure. */
#define kiln_fail(status, ...) (kiln_set_error(__VA_ARGS__), (kiln_status)(status))
#define kiln_out_of_memory() kiln_fail(KILN_ERROR_MEMORY, "out of host memory")

/* Refuses a public function's NULL parameter by name. */
#define kiln_null(parameter) kiln_fail(KILN_ERROR_ARGUMENT, "%s: %s is NULL", __func__, #parameter)

void kiln_warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
