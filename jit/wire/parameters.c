#include "jit/wire/result.h"

#include <sys/param.h>

bool kiln_jit_params_fit(const kiln_jit_kernel *kernel, size_t most_bytes, kiln_bytes *why) {
    size_t end = 0;
    for (size_t i = 0; i < kernel->param_count; i++) {
        const kiln_param *param = &kernel->params[i];
        if (param->alignment > KILN_MAX_ARGUMENT_ALIGNMENT) {
            kiln_bytes_printf(
                why, "kernel \"%s\": parameter %zu is aligned to %zu bytes; the limit is %d\n",
                kernel->name, i + 1, param->alignment, KILN_MAX_ARGUMENT_ALIGNMENT);
            return false;
        }
        end = roundup(end, MAX(param->alignment, 1)) + param->size;
    }
    if (end > most_bytes)
        kiln_bytes_printf(why,
                          "kernel \"%s\": its parameters take %zu bytes and the limit is %zu; pass "
                          "a pointer instead\n",
                          kernel->name, end, most_bytes);
    return end <= most_bytes;
}
