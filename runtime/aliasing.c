#include "runtime/aliasing.h"

#include "runtime/context.h"

#include <string.h>

enum { MAX_PARAMETERS = 62 }; /* those that have a bit of their own in a kiln_jit_reach */

/* The blocks that a pointer may belong to. Where one starts at the end of another, that is both. */
typedef struct owners {
    const char *at, *before;
} owners;

static const char *block_around(kiln_context *context, const char *address) {
    kiln_extent block;
    return kiln_block_extent(context, address, &block) ? block.start : NULL;
}

static bool find_owners(kiln_context *context, const char *pointer, owners *out) {
    const char *at = block_around(context, pointer);
    const char *before = at && at != pointer ? at : block_around(context, pointer - 1);
    *out = (owners){at ? at : before, before ? before : at};
    return out->at;
}

static bool may_meet(owners a, owners b) {
    return a.at == b.at || a.at == b.before || a.before == b.at;
}

uint64_t kiln_unaliased_parameters(const kiln_kernel *kernel, const void *arguments) {
    const kiln_jit_kernel *signature = kernel->signature;
    const kiln_jit_reach *reach = &signature->reach;
    /* Compilers move a restricted pointer's accesses across fences and atomics too. */
    if (!reach->is_known || reach->is_indirect || reach->synchronizes ||
        signature->param_count > MAX_PARAMETERS)
        return 0;
    owners found[MAX_PARAMETERS];
    uint64_t pointers = 0, aliased = 0;
    for (size_t i = 0; i < signature->param_count; i++) {
        if (signature->params[i].kind != KILN_KIND_POINTER) continue;
        const char *pointer;
        memcpy((void *)&pointer, (const char *)arguments + kernel->offsets[i], sizeof pointer);
        pointers |= kiln_reach_bit(i);
        found[i] = (owners){0};
        if (!pointer) continue;
        /* One that is in no block may have been moved out of any. */
        if (!find_owners(kernel->context, pointer, &found[i])) return 0;
        for (size_t k = 0; k < i; k++) {
            uint64_t pair = kiln_reach_bit(i) | kiln_reach_bit(k);
            if (pointers & kiln_reach_bit(k) && reach->written & pair &&
                may_meet(found[i], found[k]))
                aliased |= pair;
        }
    }
    return pointers & ~aliased;
}
