/* Building a binary, loading it, and readying its kernels. */
#include "base/clock.h"
#include "base/error.h"
#include "runtime/kernel/kernel.h"

#include <stdlib.h>
#include <sys/param.h>

void kiln_module_attach(kiln_module *module, kiln_attachment *attachment) {
    attachment->next = module->attachments;
    module->attachments = attachment;
}

void kiln_module_destroy(kiln_module *module) {
    for (kiln_attachment *each = module->attachments, *next; each; each = next) {
        next = each->next;
        each->destroy(each);
    }
    kiln_holding_end(module->context, &module->loaded);
    for (size_t i = 0; i < module->kernel_count; i++) {
        free(module->kernels[i].offsets);
        free(module->kernels[i].elements);
    }
    free(module->kernels);
    kiln_jit_result_free(&module->built);
    kiln_recipe_free(&module->recipe);
    free(module);
}

static void destroy_retired(kiln_retired *object) { kiln_module_destroy((kiln_module *)object); }

static void unload(kiln_context *context, void *native) {
    context->backend->modules->unload(native);
}

typedef struct order {
    const kiln_jit_request *request;
    const char *name;
    const kiln_kernel *reshaped; /* NULL, or the kernel that gets `shape` */
    void *function;
    const kiln_shape *shape;
} order;

/* `rebuild` ignores a cached binary. */
static kiln_status build(kiln_module *module, const order *what, bool rebuild) {
    kiln_context *context = module->context;
    kiln_jit_result_free(&module->built);
    kiln_status status = kiln_context_check(context);
    if (status) return status;
    const kiln_compiler *compiler = kiln_compiler_if_any(context->backend);
    double start = kiln_seconds();
    status = kiln_jit_build(&context->jit, compiler, what->request, rebuild, &module->built);
    double seconds = kiln_seconds() - start;
    bool is_hit = !status && module->built.is_from_cache;
    if (!is_hit) module->compile_seconds = seconds;
    KILN_REPORT(KILN_BUILD_ENDED, .device = context->device, .name = what->name, .status = status,
                .is_hit = is_hit, .seconds = seconds);
    return status;
}

static kiln_status load(kiln_module *module, const order *what) {
    kiln_context *context = module->context;
    const kiln_backend *backend = context->backend;
    kiln_status status =
        what->reshaped
            ? backend->shapes->load(what->function, what->shape, &module->built, &module->native)
            : backend->modules->load(context->native, &module->built, &module->native);
    if (!status) {
        kiln_holding_start(context, &module->loaded, unload, module->native);
        return KILN_OK;
    }
    kiln_set_error("cannot load %s: %s", what->name, kiln_last_error());
    /* The driver may be too old for the compiler. The error has the driver's version, so add the
     * compiler. */
    kiln_saved_error cause = kiln_set_error_aside();
    const kiln_compiler *compiler =
        status == KILN_ERROR_DEVICE ? kiln_compiler_if_any(backend) : NULL;
    kiln_put_error_back(cause);
    if (!compiler) return status;
    return kiln_fail(status, "%s, and the compiler is %s", kiln_last_error(), compiler->argument);
}

static kiln_status build_and_load(kiln_module *module, const order *what) {
    kiln_status status = build(module, what, false);
    if (status) return status;
    status = load(module, what);
    if (!status || status == KILN_ERROR_MEMORY || !module->built.is_from_cache) return status;
    status = build(module, what, true);
    return status ? status : load(module, what);
}

static kiln_status list_kernels(kiln_module *module, const order *what) {
    size_t count = what->reshaped ? 1 : module->built.kernel_count;
    module->kernels = calloc(count + 1, sizeof *module->kernels);
    if (!module->kernels) return kiln_out_of_memory();
    module->kernel_count = count;
    for (size_t i = 0; i < count; i++) {
        const kiln_jit_kernel *signature =
            what->reshaped ? what->reshaped->signature : &module->built.kernels[i];
        module->kernels[i] =
            (kiln_kernel){module->context, module, signature, signature->name, .index_count = 3};
    }
    return KILN_OK;
}

static kiln_status create(kiln_context *context, const order *what, kiln_module **out) {
    kiln_module *module = calloc(1, sizeof *module);
    if (!module) return kiln_out_of_memory();
    module->retired.destroy = destroy_retired;
    module->context = context;
    module->replicas.lock = (kiln_lock)KILN_LOCK(KILN_LOCK_REPLICAS);
    kiln_saved_error earlier = kiln_set_error_aside();
    kiln_status status = kiln_put_error_back_if_ok(earlier, build_and_load(module, what));
    if (!status && !what->reshaped) status = kiln_recipe_copy(what->request, &module->recipe);
    if (!status) status = list_kernels(module, what);
    if (status)
        kiln_module_destroy(module);
    else
        *out = module;
    return status;
}

kiln_status kiln_module_create(kiln_context *context, const kiln_jit_request *request,
                               kiln_module **out) {
    return create(context, &(order){.request = request, .name = request->name}, out);
}

kiln_status kiln_module_create_for_shape(const kiln_kernel *kernel, void *function,
                                         const kiln_shape *shape, kiln_module **out) {
    kiln_context *context = kernel->context;
    char text[64];
    kiln_jit_request request =
        context->backend->shapes->request(function, shape, text, sizeof text);
    const char *name = "a variant for a block shape, or for another way to run";
    return create(context, &(order){&request, name, kernel, function, shape}, out);
}

const char *kiln_module_changed_file(const kiln_module *earlier, const kiln_module *later) {
    const kiln_jit_result *before = &earlier->built, *now = &later->built;
    for (const kiln_jit_file *a = before->files; a < before->files + before->file_count; a++)
        for (const kiln_jit_file *b = now->files; b < now->files + now->file_count; b++)
            if (!strcmp(a->path, b->path) &&
                ((a->state == KILN_FILE_READ) != (b->state == KILN_FILE_READ) ||
                 (a->state == KILN_FILE_READ &&
                  memcmp(&a->contents, &b->contents, sizeof a->contents) != 0)))
                return a->path;
    return NULL;
}

const char *kiln_module_mutable_variable(const kiln_module *module) {
    const kiln_jit_result *built = &module->built;
    for (size_t i = 0; i < built->variable_count; i++)
        if (!built->variables[i].is_const) return built->variables[i].name;
    return NULL;
}

static kiln_status lay_out_arguments(kiln_kernel *kernel) {
    const kiln_jit_kernel *signature = kernel->signature;
    if (!kernel->offsets) kernel->offsets = calloc(signature->param_count + 1, sizeof(size_t));
    if (!kernel->elements)
        kernel->elements = calloc(signature->param_count + 1, sizeof(kiln_element));
    if (!kernel->offsets || !kernel->elements) return kiln_out_of_memory();
    kiln_bytes why = {0};
    bool fits = kiln_jit_params_fit(signature, KILN_MAX_ARGUMENT_BYTES, &why);
    if (!fits) kiln_set_error("%s", kiln_bytes_text(&why));
    kiln_bytes_free(&why);
    if (!fits) return KILN_ERROR_COMPILE;
    size_t end = 0;
    for (size_t i = 0; i < signature->param_count; i++) {
        const kiln_param *param = &signature->params[i];
        kernel->elements[i] = kiln_param_element(param);
        kernel->offsets[i] = roundup(end, param->alignment);
        end = kernel->offsets[i] + param->size;
    }
    kernel->argument_bytes = end;
    return KILN_OK;
}

kiln_status kiln_kernel_ready(kiln_kernel *kernel) {
    if (kernel->is_ready) return KILN_OK;
    const kiln_device *device = kernel->context->device;
    kiln_status status = kiln_context_check(kernel->context);
    if (!status) status = lay_out_arguments(kernel);
    if (!status)
        status = device->backend->modules->find_function(kernel->module->native, kernel->signature,
                                                         &kernel->function);
    if (status) return status;
    if (!kernel->function.max_block_threads)
        kernel->function.max_block_threads = device->info.max_block_threads;
    kernel->is_ready = true;
    return KILN_OK;
}

const char *kiln_kernel_name(const kiln_kernel *kernel) { return kernel ? kernel->name : ""; }

const kiln_param *kiln_kernel_param(const kiln_kernel *kernel, size_t index) {
    if (!kernel || index >= kernel->signature->param_count) return NULL;
    return &kernel->signature->params[index];
}
