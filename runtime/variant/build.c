/* Builds a variant from its parent's source, and makes sure that it can take the parent's place. */
#include "base/error.h"
#include "runtime/variant/internal.h"

#include <string.h>
#include <sys/param.h>

static bool is_replaced(const char *define, const char *const *by) {
    size_t length = strcspn(define, "=(");
    for (; *by; by++)
        if (strcspn(*by, "=(") == length && !memcmp(*by, define, length)) return true;
    return false;
}

static bool takes_same_arguments(const kiln_jit_kernel *a, const kiln_jit_kernel *b, size_t extra) {
    if (a->param_count != b->param_count + extra || a->is_index != b->is_index) return false;
    for (size_t i = 0; i < b->param_count; i++) {
        const kiln_param *left = &a->params[i], *right = &b->params[i];
        if (left->kind != right->kind || left->size != right->size ||
            left->alignment != right->alignment || left->pointee_kind != right->pointee_kind ||
            left->pointee_size != right->pointee_size)
            return false;
    }
    return true;
}

/* A kernel reads a struct parameter in place. When a wrapper calls it as a function, it gets a copy
 * instead. That copy stays in slow local memory if an array in it has a varying index. */
static bool copies_a_struct(const kiln_kernel *kernel, const kiln_kernel *wrapper) {
    for (size_t i = 0; i < kernel->signature->param_count; i++) {
        const kiln_param *param = &kernel->signature->params[i];
        if (param->kind == KILN_KIND_STRUCT &&
            wrapper->function.private_bytes >= kernel->function.private_bytes + param->size)
            return true;
    }
    return false;
}

const char *kiln_variant_lacks_variables(const kiln_kernel *kernel) {
    return kiln_kernel_uses_written_variables(kernel)
               ? "a variant would get its own copy of device variables that kernels may write"
               : NULL;
}

static kiln_status find(const kiln_kernel *parent, kiln_module *module, const char *name,
                        size_t extra, kiln_kernel **out) {
    bool is_wrapper = name;
    if (!is_wrapper) name = parent->signature->name;
    const char *changed = kiln_module_changed_file(parent->module, module);
    if (changed) return kiln_fail(KILN_ERROR_COMPILE, "%s has changed since it was built", changed);
    kiln_kernel *found = NULL;
    for (kiln_kernel *each = module->kernels; each < module->kernels + module->kernel_count; each++)
        if (!strcmp(each->signature->name, name) &&
            takes_same_arguments(each->signature, parent->signature, extra) &&
            (!found || !strcmp(each->signature->symbol, parent->signature->symbol)))
            found = each;
    if (!found) return kiln_fail(KILN_ERROR_COMPILE, "its parameters differ from the kernel's");
    /* Other defines might give a variable another size or meaning. */
    if (!is_wrapper && kiln_kernel_uses_variables(found))
        return kiln_fail(KILN_ERROR_COMPILE, "it uses the program's device variables");
    found->name = parent->name;
    kiln_status status = kiln_kernel_ready(found);
    if (!status && is_wrapper && copies_a_struct(parent, found))
        return kiln_fail(KILN_ERROR_COMPILE,
                         "each thread would copy a struct parameter; pass a pointer to it instead");
    if (!status) *out = found;
    return status;
}

kiln_status kiln_variant_build_from(const kiln_kernel *parent, const kiln_jit_request *request,
                                    const char *name, size_t extra, kiln_kernel **out) {
    kiln_module *module;
    kiln_status status = kiln_module_create(parent->context, request, &module);
    if (status) return status;
    status = find(parent, module, name, extra, out);
    if (status) kiln_module_destroy(module);
    return status;
}

kiln_status kiln_variant_build_with(const kiln_kernel *parent, const char *const *defines,
                                    kiln_kernel **out) {
    kiln_jit_request request = parent->module->recipe.request;
    kiln_bytes list = {0};
    for (const char *const *own = request.defines; *own; own++)
        if (!is_replaced(*own, defines)) kiln_bytes_add(&list, (const void *)own, sizeof *own);
    do kiln_bytes_add(&list, (const void *)defines, sizeof *defines);
    while (*defines++);
    request.defines = (const char *const *)list.data;
    kiln_status status = list.failed ? kiln_out_of_memory()
                                     : kiln_variant_build_from(parent, &request, NULL, 0, out);
    kiln_bytes_free(&list);
    return status;
}

/* How many threads' registers one compute unit holds. */
static int count_resident(const kiln_kernel *kernel, int block) {
    const kiln_device_info *device = &kernel->context->device->info;
    int registers = roundup(kernel->function.registers, 8);
    if (!registers) return device->unit_threads;
    return MIN(device->unit_threads, device->unit_registers / registers) / block * block;
}

kiln_status kiln_variant_refuse_if_worse(const kiln_kernel *parent, kiln_kernel *variant,
                                         int threads) {
    const char *fault = NULL;
    int block = threads ? threads : parent->context->device->info.warp_size;
    if (!variant->function.pace)
        fault = "it would run on a slower executor";
    else if (variant->function.private_bytes > parent->function.private_bytes)
        fault = "it would keep more of each thread's values in memory";
    else if (3 * count_resident(variant, block) < count_resident(parent, block))
        fault = "it would need so many registers that few threads could run at once";
    if (!fault) return KILN_OK;
    kiln_module_destroy(variant->module);
    return kiln_fail(KILN_ERROR_COMPILE, "a variant was dropped, because %s", fault);
}
