/* A macro kernel reaches the compiler as one line. This finds its statements in the real file. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The line of `file`, a text, where the statement starts, spaces apart: of several the nearest to
 * `near`, and of none `near` itself. */
uint64_t kiln_statement_line(const char *file, const char *statement, size_t length, uint64_t near);
