/* What Kiln knows of the headers that are not the user's. Names have no quotes or brackets. */
#pragma once

#include "jit/whole/unit.h"

/* Whether the header is C's, C++'s, the system's or a library's, and has nothing for kernels. */
bool whole_is_host_header(const char *name);

/* Two kinds of those: the system's, and those of libraries that are not NVIDIA's. */
bool whole_is_system_header(const char *name);
bool whole_is_other_library(const char *name);

/* For a library that kernels can use, the names that show its use, as for whole_matches. Otherwise
 * NULL. */
const char *whole_library_signs(const char *name);

/* Whether the compiler is likely to find the header in the toolkit. */
bool whole_is_toolkit_header(const char *name);

/* The header that has the device's part of a host header, or NULL. */
const char *whole_device_part(const char *name);

/* Whether the macro starts with the header's name, as CUBLAS_VERSION does with cublas_v2.h. */
bool whole_is_macro_of(const char *header, const char *macro);

/* Whether the tokens name a type that no kernel can make a value of. */
bool whole_has_host_type(const whole_unit *unit, int from, int to);

/* Appends what the kept code uses of nvcc's implicit headers and of the host headers. */
void whole_write_supplies(whole_unit *unit, kiln_bytes *out);
