/* Leaves out the parts of the built-in headers that a source has no name from, since every compile
 * would pay for parsing them. A part starts with a line `#if 1` and a comment `if named: a b* *c*`,
 * where a star stands for any letters. Leaving it out turns the 1 into a 0.
 *
 * A part must hold every declaration of its names. Its absence can then cause an error, but never
 * another meaning. */
#pragma once

#include "jit/wire/result.h"

/* Headers are whole, except between these two calls. `built_in` are the worker's own. The second
 * call appends a line for each part that was left out: its header, and its names. */
void kiln_parts_begin(const kiln_jit_request *request, const kiln_header *built_in);
void kiln_parts_end(kiln_bytes *left_out);

/* The text that the compiler gets for one of those headers. It has the same size and lines. */
const char *kiln_parts_of(const kiln_header *header);

/* For code that the worker adds by itself. */
void kiln_parts_keep_all(void);
