/* The macros that a file finds under nvcc on x86-64 Linux, and that no header of Kiln's defines. */
#pragma once

#include <stdbool.h>

/* Words that each end with a space: NAME=VALUE for what nvcc defines, and NAME for what it does
 * not. The compiler never hears of these, since they would mislead the toolkit's headers. */
extern const char WHOLE_PLATFORM[];

/* The macros of a system header that are of use to kernels: a line for each, as after #define. */
const char *whole_macros_of(const char *header);

/* Whether the header is the system's, and the macro is one of the system's that Kiln leaves out. */
bool whole_is_system_macro(const char *header, const char *macro);

/* For a macro that Kiln leaves out and nvcc has with no include, a header of it. Otherwise NULL. */
const char *whole_implicit_header_of(const char *macro);
