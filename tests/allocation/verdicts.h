/* What must hold during and after a run in which an allocation fails. A breach ends the process. */
#pragma once

#include <kiln/kiln.h>

#define TRY(call) (status = status ? status : (call))

/* Where nothing has failed so far, the condition must hold. */
#define REQUIRE(condition) require(status || (condition), #condition, __LINE__)
#define REQUIRE_OF_KERNEL(condition) REQUIRE(getenv("KERNELS_DO_NOT_RUN") || (condition))
void require(bool holds, const char *condition, int line);

/* For a call that must fail: turns the `wanted` error into success, and passes others on. */
kiln_status failing_with(kiln_status wanted, kiln_status status);

/* Only a run with a `doomed` allocation may fail, and its error must say why. */
void require_memory_as_cause(kiln_status status, long doomed);

typedef struct leftovers {
    long blocks, files;
} leftovers;

/* What the library still holds, which may be no more than `most`, unless that is NULL. */
void count_leftovers(const leftovers *most, leftovers *out);

void silence_log(void);
