/* Finds, builds and keeps the variants of a kernel, whatever their facts are. */
#include "base/error.h"
#include "runtime/variant/internal.h"

#include <stdlib.h>
#include <string.h>

static void destroy(kiln_attachment *attachment) {
    kiln_variant_table *table = (kiln_variant_table *)attachment;
    for (kiln_variant *each = table->newest, *next; each; each = next) {
        next = each->next;
        if (each->kernel) kiln_module_destroy(each->kernel->module);
        free(each->failure);
        free(each);
    }
    for (kiln_tuning_entry *each = table->tunings, *next; each; each = next) {
        next = each->next;
        free(each);
    }
    free(table->constants);
    free(table->description);
    free(table);
}

kiln_status kiln_variant_table_create(kiln_kernel *kernel, const kiln_kernel *parent,
                                      const kiln_fact_kind *kind) {
    if (parent) {
        kernel->name = parent->name;
        kernel->definition = parent->definition;
        kernel->index_count = parent->index_count;
        kernel->is_algorithm = parent->is_algorithm;
    }
    kiln_status status = kiln_kernel_ready(kernel);
    if (status) return status;
    static _Atomic uint64_t last_serial;
    kiln_variant_table *table = malloc(sizeof *table);
    if (!table) return kiln_out_of_memory();
    *table = (kiln_variant_table){.attachment.destroy = destroy,
                                  .parent = parent,
                                  .kind = kind,
                                  .root = parent ? parent->variants->root : table,
                                  .serial = ++last_serial,
                                  .lock = KILN_LOCK(KILN_LOCK_VARIANTS)};
    kiln_automatic_prepare(kernel, table);
    kiln_module_attach(kernel->module, &table->attachment);
    kernel->variants = table;
    return KILN_OK;
}

const kiln_kernel *kiln_variant_general(const kiln_kernel *kernel) {
    while (kernel->variants->parent) kernel = kernel->variants->parent;
    return kernel;
}

const char *kiln_variant_description(const kiln_kernel *kernel) {
    return kernel->variants->description;
}

bool kiln_variant_fits(const kiln_kernel *variant, const kiln_range *range) {
    const int64_t *block = range->block;
    size_t shared_bytes = range->shared_bytes + variant->function.static_shared_bytes;
    return (double)block[0] * (double)block[1] * (double)block[2] <=
               (double)variant->function.max_block_threads &&
           shared_bytes <= variant->context->device->info.max_shared_bytes &&
           (!range->is_cooperative || kiln_range_is_resident(variant, range));
}

/* Without a match, `*count` is the number of variants of that kind. */
static const kiln_variant *find(const kiln_variant_table *table, const kiln_facts *facts,
                                size_t *count) {
    *count = 0;
    for (const kiln_variant *each = table->newest; each; each = each->next) {
        if (each->kind != facts->kind) continue;
        if (each->size == facts->size && !memcmp(each->facts, facts->bytes, facts->size))
            return each;
        ++*count;
    }
    return NULL;
}

bool kiln_variant_is_known(const kiln_kernel *parent, const kiln_facts *facts) {
    return find(parent->variants, facts, &(size_t){0});
}

static bool has_failed_before(const kiln_variant_table *table, const kiln_fact_kind *kind) {
    const kiln_variant *each = table->newest;
    while (each && (each->kind != kind || each->kernel)) each = each->next;
    return each;
}

static void report(const kiln_kernel *parent, const kiln_facts *facts, const kiln_kernel *variant,
                   kiln_status status) {
    const kiln_fact_kind *kind = facts->kind;
    if (status && kind->asked_for && !has_failed_before(parent->variants, kind))
        kiln_warn("kernel \"%s\" runs without %s: %s", parent->name, kind->asked_for,
                  kiln_last_error());
    if (!kiln_listening || !kind->describe) return;
    kiln_bytes text = {0};
    if (!status) kind->describe(parent, facts, &text);
    if (!status) variant->variants->description = text.data;
    KILN_REPORT(KILN_VARIANT_BUILT, .device = parent->context->device, .name = parent->name,
                .detail = status ? kiln_last_error() : kiln_bytes_text(&text), .status = status);
}

kiln_status kiln_variant_build(const kiln_kernel *parent, const kiln_facts *facts,
                               kiln_kernel **out) {
    kiln_kernel *kernel;
    kiln_status status = facts->kind->build(parent, facts, &kernel);
    if (status) return status;
    status = kiln_variant_table_create(kernel, parent, facts->kind);
    if (!status && kiln_module_mutable_variable(kernel->module) &&
        kiln_kernel_uses_variables(kernel))
        status = kiln_replica_add(kiln_variant_general(parent)->module, kernel->module);
    if (status)
        kiln_module_destroy(kernel->module);
    else
        *out = kernel;
    return status;
}

static const kiln_variant *add(const kiln_kernel *parent, const kiln_facts *facts) {
    kiln_variant_table *table = parent->variants;
    KILN_ASSERT_HELD(&table->lock);
    kiln_variant *fresh = malloc(sizeof *fresh + facts->size);
    if (!fresh) return NULL;
    *fresh = (kiln_variant){.kind = facts->kind, .next = table->newest, .size = facts->size};
    memcpy(fresh->facts, facts->bytes, facts->size);

    kiln_saved_error earlier = kiln_set_error_aside();
    kiln_status status = kiln_variant_build(parent, facts, &fresh->kernel);
    if (status) fresh->failure = strdup(kiln_last_error());
    if (!status && facts->kind->has_values)
        fresh->kernel->variants->values = (const kiln_values *)fresh->facts;
    report(parent, facts, fresh->kernel, status);
    kiln_put_error_back(earlier);

    while (parent->variants->kind && !parent->variants->kind->asked_for)
        parent = parent->variants->parent;
    kiln_module *module = parent->module;
    if (!status && !facts->kind->asked_for)
        module->compile_seconds = module->compile_seconds + fresh->kernel->module->compile_seconds;
    return table->newest = fresh;
}

const kiln_kernel *kiln_variant_get(const kiln_kernel *parent, const kiln_facts *facts,
                                    const char **why_not) {
    kiln_variant_table *table = parent->variants;
    const kiln_fact_kind *kind = facts->kind;
    const char *objection = NULL;
    size_t count;
    const kiln_variant *found = find(table, facts, &count);
    if (!found && count < kind->limit) {
        kiln_lock_take(&table->lock);
        found = find(table, facts, &count);
        if (!found && count < kind->limit) {
            if (kind->objection) objection = kind->objection(table, facts, count);
            if (!objection) found = add(parent, facts);
        }
        kiln_lock_release(&table->lock);
    }
    if (found && found->kernel) return found->kernel;
    if (!found && count >= kind->limit) objection = "the kernel has as many variants as it may";
    if (found) objection = found->failure;
    if (why_not) *why_not = objection ? objection : "out of host memory";
    return NULL;
}
