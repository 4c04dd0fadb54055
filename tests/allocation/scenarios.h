/* Small uses of the public API. Each stops at its first error, and releases all that it made. */
#pragma once

#include "tests/allocation/verdicts.h"

typedef struct scenario {
    const char *name;
    kiln_status (*run)(kiln_context *context, kiln_queue *queue);
    bool (*left_sound_files)(void); /* asked once its process has ended; may be NULL */
    bool is_without_context;        /* then both arguments are NULL */
    bool compiles; /* others must find their kernels in the cache, which is faster */
    enum { ON_CPU, ON_GPU, ON_ANY } devices; /* the first where no back end has a part in it */
} scenario;

/* Each list ends with a NULL name. */
extern const scenario host_scenarios[], kernel_scenarios[];
