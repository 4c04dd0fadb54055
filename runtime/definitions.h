/* The single-source kernels that are loaded in this process. */
#pragma once

#include <kiln/kiln.h>

/* Calls `visit` for each, until one fails. No library with kernels may be unloaded meanwhile. */
kiln_status kiln_definitions_visit(kiln_status (*visit)(const kiln_definition_ *, void *state),
                                   void *state);
