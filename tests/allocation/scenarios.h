/* Small uses of the public API. Each stops at its first error, and releases all that it made. */
#pragma once

#include <kiln/kiln.h>

typedef struct scenario {
    const char *name;
    kiln_status (*run)(kiln_context *context, kiln_queue *queue);
    bool (*left_sound_files)(void); /* asked once its process has ended; may be NULL */
    bool is_without_context;        /* then both arguments are NULL */
    bool compiles;          /* others must find their kernels in the cache, which is faster */
    bool is_for_any_device; /* others run only on the CPU, as no back end has a part in them */
} scenario;

/* Each list ends with a NULL name. */
extern const scenario host_scenarios[], kernel_scenarios[];

#define TRY(call) (status = status ? status : (call))

/* Where nothing has failed so far, the condition must hold. */
#define REQUIRE(condition) require(status || (condition), #condition, __LINE__)
#define REQUIRE_OF_KERNEL(condition) REQUIRE(getenv("KERNELS_DO_NOT_RUN") || (condition))
void require(bool holds, const char *condition, int line);

/* For a call that must fail: turns the `wanted` error into success, and passes others on. */
kiln_status failing_with(kiln_status wanted, kiln_status status);
