#include "runtime/cpu/module.h"

#include "base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* A shape gets vector code of its own once a kernel has run this many threads without. */
    VARIANT_WORTH_THREADS = 8192,
    NARROWEST_ROW = 4,
    STREAMING_ROW = 1024,
    LEAST_BLOCKS = 256, /* to share among the cores */
};

typedef struct kiln_cpu_program {
    const kiln_cpu_context *context;
    kiln_image image;
    const kiln_cpu_module *module;
    pthread_mutex_t variant_lock;
    kiln_cpu_function functions[];
} kiln_cpu_program;

kiln_status kiln_cpu_module_load(void *context, const kiln_jit_result *built, void **module) {
    kiln_image image;
    kiln_status status =
        ((kiln_cpu_context *)context)->debugging == KILN_DEBUG_GDB
            ? kiln_image_open_for_debugger(built->binary, built->binary_size, &image)
            : kiln_image_load(built->binary, built->binary_size, NULL, &image);
    if (status) return status;
    const kiln_cpu_module *loaded = kiln_image_find(&image, KILN_CPU_MODULE_SYMBOL);
    const kiln_cpu_vector_form *forms = kiln_image_find(&image, KILN_CPU_FORMS_SYMBOL);
    if (!loaded || loaded->version != KILN_CPU_ABI_VERSION) {
        kiln_image_unload(&image);
        return kiln_fail(KILN_ERROR_COMPILE, "a kernel binary is for another version of Kiln");
    }
    kiln_cpu_program *program =
        calloc(1, sizeof *program + loaded->kernel_count * sizeof *program->functions);
    if (!program) {
        kiln_image_unload(&image);
        return kiln_out_of_memory();
    }
    *program = (kiln_cpu_program){context, image, loaded, PTHREAD_MUTEX_INITIALIZER};
    for (size_t k = 0; k < loaded->kernel_count; k++) {
        program->functions[k].program = program;
        program->functions[k].kernel = &loaded->kernels[k];
        kiln_cpu_vector_form code =
            forms ? forms[k] : (kiln_cpu_vector_form){.refusal = "KILN_DEBUG asks for it"};
        program->functions[k].usual = (kiln_cpu_variant){
            .form = KILN_CPU_FORM_WIDE, .columns = (unsigned)code.width, .rows = 1, .code = code};
    }
    *module = program;
    return KILN_OK;
}

void kiln_cpu_module_unload(void *module) {
    kiln_cpu_program *program = module;
    for (size_t k = 0; k < program->module->kernel_count; k++)
        for (kiln_cpu_variant *variant = program->functions[k].variants, *next; variant;
             variant = next) {
            next = variant->next;
            kiln_image_unload(&variant->image);
            free(variant->failure);
            free(variant);
        }
    kiln_image_unload(&program->image);
    free(program);
}

kiln_status kiln_cpu_function_find(void *module, const kiln_jit_kernel *kernel,
                                   kiln_function *out) {
    kiln_cpu_program *program = module;
    size_t number = strtoul(kernel->symbol, NULL, 10);
    if (number >= program->module->kernel_count)
        return kiln_fail(KILN_ERROR_COMPILE, "kernel \"%s\" is missing from its binary",
                         kernel->name);
    kiln_cpu_function *function = &program->functions[number];
    function->name = kernel->name;
    if (program->context->debugging) {
        kiln_image_name_for_perf(&program->image, (uintptr_t)function->kernel->entry, kernel->name,
                                 "reference");
        kiln_image_name_for_perf(&program->image, (uintptr_t)function->usual.code.entry,
                                 kernel->name, "vector");
    }
    *out = (kiln_function){.native = function,
                           .max_block_threads = (int64_t)function->kernel->max_block_threads,
                           .static_shared_bytes = function->kernel->declared_shared_bytes};
    /* Lanes need no proof of independence, so only a loop within one index has anything to gain. */
    bool loops = kernel->is_index && !(function->kernel->flags & KILN_CPU_BOUNDED);
    if (loops && function->usual.code.entry) out->restrict_from = 1 << 18;
    return KILN_OK;
}

kiln_status kiln_cpu_variable_find(void *module, const kiln_jit_variable *variable,
                                   void **address) {
    void *found = kiln_image_find(&((kiln_cpu_program *)module)->image, variable->symbol);
    if (!found)
        return kiln_fail(KILN_ERROR_COMPILE, "variable \"%s\" is missing from its binary",
                         variable->name);
    *address = found;
    return KILN_OK;
}

const kiln_image *kiln_cpu_image(const void *module) {
    return &((const kiln_cpu_program *)module)->image;
}

unsigned kiln_cpu_warp_size(const kiln_cpu_function *function) {
    return (unsigned)function->program->module->warp_size;
}

/* For a block whose rows are not multiples of the usual width. */
static kiln_cpu_variant layout_for(const kiln_cpu_function *function, const int64_t block[3]) {
    unsigned width = function->usual.columns, x = (unsigned)block[0], rows = width / x;
    bool one_row = block[1] * block[2] == 1;
    if (x * rows == width && rows <= KILN_CPU_MAX_ROWS && block[1] % rows == 0)
        return (kiln_cpu_variant){.form = KILN_CPU_FORM_ROWS, .columns = x, .rows = rows};
    /* Where a kernel can tell, a gang must be exactly a warp. */
    bool keeps_warps = function->kernel->flags & KILN_CPU_WARP_AWARE;
    if (!one_row && (keeps_warps || x <= NARROWEST_ROW))
        return (kiln_cpu_variant){.form = KILN_CPU_FORM_FLAT, .columns = width, .rows = 1};
    while (!keeps_warps && width / 2 >= x && width / 2 > NARROWEST_ROW) width /= 2;
    return (kiln_cpu_variant){.form = KILN_CPU_FORM_RAGGED, .columns = width, .rows = 1};
}

static const kiln_cpu_variant *find_variant(const kiln_cpu_function *function,
                                            const kiln_cpu_variant *layout) {
    const kiln_cpu_variant *variant = function->variants;
    while (variant && (variant->form != layout->form || variant->columns != layout->columns))
        variant = variant->next;
    return variant;
}

static kiln_status load_variant(const kiln_cpu_function *function, kiln_cpu_variant *variant) {
    const kiln_cpu_program *program = function->program;
    char text[sizeof KILN_CPU_VARIANT_FORMAT + 40];
    snprintf(text, sizeof text, KILN_CPU_VARIANT_FORMAT, (unsigned)(function - program->functions),
             (unsigned)variant->form, variant->columns, variant->rows);
    kiln_jit_request request = {.source = program->module->bitcode,
                                .source_size = program->module->bitcode_bytes,
                                .target = program->module->target,
                                .variant = text,
                                .warp_size = kiln_cpu_warp_size(function)};
    kiln_status status = KILN_OK;
    for (bool rebuild = false, may_retry = true; may_retry; rebuild = true) {
        kiln_jit_result built;
        status = kiln_context_build(program->context->owner, &request, rebuild, &built);
        if (status) return status;
        status = kiln_image_load(built.binary, built.binary_size, &program->image, &variant->image);
        may_retry = !rebuild && kiln_is_worth_rebuilding(status, &built);
        kiln_jit_result_free(&built);
    }
    return status;
}

/* A variant that fails to build is remembered, and the general form runs in its place. */
static const kiln_cpu_variant *build_variant(kiln_cpu_function *function,
                                             const kiln_cpu_variant *layout) {
    pthread_mutex_lock(&function->program->variant_lock);
    const kiln_cpu_variant *found = find_variant(function, layout);
    kiln_cpu_variant *variant = found ? NULL : malloc(sizeof *variant);
    if (variant) {
        *variant = *layout;
        kiln_saved_error earlier = kiln_set_error_aside();
        if (load_variant(function, variant)) {
            variant->failure = strdup(kiln_last_error());
            variant->code.refusal = variant->failure ? variant->failure : "out of host memory";
        } else {
            variant->code = *(const kiln_cpu_vector_form *)kiln_image_find(&variant->image,
                                                                           KILN_CPU_FORMS_SYMBOL);
            if (function->program->context->debugging)
                kiln_image_name_for_perf(&variant->image, (uintptr_t)variant->code.entry,
                                         function->name, "vector");
        }
        kiln_put_error_back(earlier);
        variant->next = function->variants;
        found = function->variants = variant;
    }
    pthread_mutex_unlock(&function->program->variant_lock);
    return found;
}

/* Finds a block width that fills the usual gangs. Without loops a kernel streams, and gains from
 * long rows; with loops it keeps its tiles small. */
static void reshape(const kiln_cpu_function *function, kiln_range *range) {
    int64_t total = range->grid[0] * range->block[0], width = function->usual.columns;
    int64_t height = range->block[1] * range->block[2], others = range->grid[1] * range->grid[2];
    bool streams = function->kernel->flags & KILN_CPU_BOUNDED && height > 1;
    if (total % width || total / width > INT32_MAX || (!streams && range->block[0] % width == 0))
        return;
    int64_t most = streams ? STREAMING_ROW : range->block[0];
    while (2 * width <= most && total % (2 * width) == 0 &&
           2 * width * height <= (int64_t)KILN_CPU_MAX_GANGS * function->usual.columns &&
           total / (2 * width) >= LEAST_BLOCKS / others)
        width *= 2;
    range->block[0] = width;
    range->grid[0] = total / width;
}

static const kiln_cpu_variant *choose(kiln_cpu_function *function, kiln_range *range,
                                      bool is_launch, const char **reason) {
    const kiln_cpu_context *context = function->program->context;
    const kiln_cpu_variant *variant = &function->usual;
    *reason = "KILN_CPU_EXECUTOR asks for it";
    if (context->executor == KILN_EXECUTOR_REFERENCE) return NULL;

    if (variant->code.entry && function->kernel->flags & KILN_CPU_RESHAPEABLE)
        reshape(function, range);
    bool is_indexed = function->kernel->flags & KILN_CPU_INDEXED;
    if (variant->code.entry && !is_indexed && range->block[0] & (variant->columns - 1)) {
        kiln_cpu_variant layout = layout_for(function, range->block);
        variant = find_variant(function, &layout);
        double threads = (double)(range->block[0] * range->block[1] * range->block[2]);
        if (!variant && context->executor == KILN_EXECUTOR_BY_SIZE) {
            *reason = "the block has too few threads to fill a vector";
            if (threads < NARROWEST_ROW) return NULL;
            threads *= (double)range->grid[0] * (double)range->grid[1] * (double)range->grid[2];
            *reason = "too few threads have run to be worth compiling for this block shape";
            if (threads + (double)function->threads_without_variant < VARIANT_WORTH_THREADS) {
                if (is_launch) function->threads_without_variant += (uint64_t)threads;
                return NULL;
            }
        }
        if (!variant) variant = build_variant(function, &layout);
    }
    *reason = !variant ? "out of host memory" : variant->code.entry ? "" : variant->code.refusal;
    return **reason ? NULL : variant;
}

const kiln_cpu_variant *kiln_cpu_choose(kiln_cpu_function *function, kiln_range *range) {
    const char *reason;
    return choose(function, range, true, &reason);
}

kiln_status kiln_cpu_executor(const kiln_dispatch *dispatch, kiln_executor *out) {
    kiln_range range = dispatch->range;
    out->name = choose(dispatch->function, &range, false, &out->reason) ? "vector" : "reference";
    return KILN_OK;
}
