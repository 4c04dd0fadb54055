#include "jit/serve/refusals.h"

#include <string.h>

static const struct {
    const char *sign, *feature;
} refusals[] = {
    {"reference to __global__ function", "a launch from a kernel"},
    /* Clang says these of a launch in a template. */
    {"undeclared identifier cudaConfigureCall", "a launch from a kernel"},
    {"undeclared identifier __hipPushCallConfiguration", "a launch from a kernel"},
    /* libcu++ declares these only for sm_90 and later. */
    {"no member named 'cp_async_bulk", "bulk and tensor copies (TMA)"},
    {"__cuda_ptx_cp_async_bulk", "bulk and tensor copies (TMA)"},
};

void kiln_name_refusals(kiln_bytes *log) {
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++)
        if (strstr(kiln_bytes_text(log), refusals[i].sign))
            kiln_bytes_printf(log, "note: this device does not support %s\n", refusals[i].feature);
}
