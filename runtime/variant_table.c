#include "runtime/variant_table.h"

#include "base/error.h"
#include "base/hash.h"
#include "runtime/launch.h"
#include "runtime/sibling.h"

#include <stdlib.h>
#include <string.h>

typedef struct kiln_variant {
    kiln_kernel *kernel; /* NULL if its build failed, which is then not tried again */
    uint64_t values[];
} variant;

static const variant *find(const kiln_variant_table *table, const uint64_t *values, size_t bytes) {
    for (size_t i = 0, count = table->count; i < count; i++)
        if (!memcmp(table->items[i]->values, values, bytes)) return table->items[i];
    return NULL;
}

/* Values that never come back, such as a time, cost one compile in all. */
static bool is_worth_building(kiln_variant_table *table, const uint64_t *values, size_t bytes) {
    if (!table->count) return true;
    uint64_t hash = kiln_hash_bytes(values, bytes).low64;
    for (size_t i = 0; i < KILN_REMEMBERED_MISSES; i++)
        if (table->misses[i] == hash) return true;
    table->misses[table->miss_count++ % KILN_REMEMBERED_MISSES] = hash;
    if (!table->failure) table->reason = "the constants had values that had not come before";
    return false;
}

static const variant *build(kiln_variant_table *table, const kiln_constants *constants,
                            const kiln_kernel *general, const uint64_t *values, size_t bytes) {
    variant *fresh = calloc(1, sizeof *fresh + bytes);
    if (!fresh) return NULL;
    memcpy(fresh->values, values, bytes);
    kiln_saved_error earlier = kiln_set_error_aside();
    if (kiln_constants_build(constants, general, values, &fresh->kernel) && !table->failure) {
        table->reason = table->failure = strdup(kiln_last_error());
        kiln_sibling_warn(general, "its constants");
    }
    kiln_put_error_back(earlier);
    table->items[table->count] = fresh;
    table->count++;
    return fresh;
}

static const variant *miss(kiln_variant_table *table, const kiln_constants *constants,
                           const kiln_kernel *general, const uint64_t *values, size_t bytes) {
    pthread_mutex_lock(&table->lock);
    const variant *found = find(table, values, bytes);
    if (!found && table->count == KILN_MAX_VARIANTS) {
        if (!table->failure) table->reason = "the kernel has as many variants as it may";
    } else if (!found && is_worth_building(table, values, bytes)) {
        found = build(table, constants, general, values, bytes);
    }
    pthread_mutex_unlock(&table->lock);
    return found;
}

const kiln_kernel *kiln_variant_table_choose(kiln_variant_table *table,
                                             const kiln_constants *constants,
                                             const kiln_kernel *general, kiln_range *range,
                                             const void *arguments) {
    kiln_range resolved = *range;
    if (kiln_range_resolve(general, &resolved)) return general;
    *range = resolved;
    uint64_t values[KILN_MAX_CONSTANTS];
    for (size_t i = 0; i < constants->count; i++) {
        size_t place = constants->params[i];
        values[i] = 0;
        memcpy(&values[i], (const char *)arguments + general->offsets[place],
               general->signature->params[place].size);
    }
    size_t bytes = constants->count * sizeof *values;
    const variant *found = find(table, values, bytes);
    if (!found) found = miss(table, constants, general, values, bytes);
    return found && found->kernel && kiln_kernel_fits(found->kernel, range) ? found->kernel
                                                                            : general;
}

void kiln_variant_table_describe(const kiln_variant_table *table, kiln_variants *total) {
    for (size_t i = 0, count = table->count; i < count; i++)
        total->count += table->items[i]->kernel != NULL;
    const char *reason = table->reason;
    if (reason) total->reason = reason;
}

void kiln_variant_table_free(kiln_variant_table *table) {
    for (size_t i = 0; i < table->count; i++) {
        kiln_sibling_destroy(table->items[i]->kernel);
        free(table->items[i]);
    }
    free(table->failure);
}
