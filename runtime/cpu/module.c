#include "runtime/cpu/module.h"

#include "base/error.h"
#include "runtime/cpu/launch.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* That of a few cores with vector code. A result's bits must not depend on their real number. */
static const double PACE = 2e11;

static kiln_status kiln_cpu_module_load(void *context, const kiln_jit_result *built,
                                        void **module) {
    kiln_image image;
    kiln_status status =
        ((kiln_cpu_context *)context)->debugging == KILN_DEBUG_GDB
            ? kiln_image_open_for_debugger(built->binary, built->binary_size, &image)
            : kiln_image_load(built->binary, built->binary_size, NULL, &image);
    if (status) return status;
    const kiln_cpu_module *loaded = kiln_image_find(&image, KILN_CPU_MODULE_SYMBOL);
    const kiln_cpu_vector_code *codes = kiln_image_find(&image, KILN_CPU_VECTOR_SYMBOL);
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
    *program = (kiln_cpu_program){context, image, loaded, NULL};
    for (size_t k = 0; k < loaded->kernel_count; k++) {
        program->functions[k].program = program;
        program->functions[k].kernel = &loaded->kernels[k];
        kiln_cpu_vector_code code =
            codes ? codes[k] : (kiln_cpu_vector_code){.refusal = "KILN_DEBUG asks for it"};
        program->functions[k].gangs = (kiln_cpu_gangs){
            .kind = KILN_CPU_GANG_WIDE, .columns = (unsigned)code.width, .rows = 1, .code = code};
    }
    *module = program;
    return KILN_OK;
}

static void kiln_cpu_module_unload(void *module) {
    kiln_cpu_program *program = module;
    for (size_t k = 0; k < (program->general ? 1 : program->module->kernel_count); k++)
        free(program->functions[k].ways);
    kiln_image_unload(&program->image);
    free(program);
}

static kiln_status kiln_cpu_function_find(void *module, const kiln_jit_kernel *kernel,
                                          kiln_function *out) {
    kiln_cpu_program *program = module;
    size_t number = 0;
    while (!program->general && number < program->module->kernel_count &&
           strcmp(program->module->kernels[number].symbol, kernel->symbol) != 0)
        number++;
    if (number >= program->module->kernel_count)
        return kiln_fail(KILN_ERROR_COMPILE, "kernel \"%s\" is missing from its binary",
                         kernel->name);
    kiln_cpu_function *function = &program->functions[number];
    if (program->context->debugging) {
        if (!program->general)
            kiln_image_name_for_perf(&program->image, (uintptr_t)function->kernel->entry,
                                     kernel->name, "reference");
        kiln_image_name_for_perf(&program->image, (uintptr_t)function->gangs.code.entry,
                                 kernel->name, "vector");
    }
    *out = (kiln_function){.native = function,
                           .max_block_threads = (int64_t)function->kernel->max_block_threads,
                           .static_shared_bytes = function->kernel->declared_shared_bytes};
    if (function->gangs.code.entry) {
        out->private_bytes = function->kernel->private_bytes;
        out->pace = PACE;
        out->work = (double)function->gangs.code.traits.work;
    }
    return KILN_OK;
}

static kiln_status kiln_cpu_variable_find(void *module, const kiln_jit_variable *variable,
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

static kiln_status occupancy(void *function, int threads, size_t shared_bytes,
                             kiln_occupancy *out) {
    (void)function, (void)shared_bytes;
    int64_t most = KILN_MAX_RESIDENT_THREADS / threads;
    *out = (kiln_occupancy){1, MIN(most, kiln_cpu_threads_count()), most};
    return KILN_OK;
}

static kiln_executor executor(void *function, const kiln_range *range) {
    const char *refusal = kiln_cpu_refusal(function, range);
    return refusal ? (kiln_executor){"reference", refusal} : kiln_cpu_describe_way(function, range);
}

const kiln_module_table kiln_cpu_modules = {
    .load = kiln_cpu_module_load,
    .unload = kiln_cpu_module_unload,
    .find_function = kiln_cpu_function_find,
    .find_variable = kiln_cpu_variable_find,
    .occupancy = occupancy,
    .executor = executor,
};
