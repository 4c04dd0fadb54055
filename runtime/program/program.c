/* Programs: their kernels by name, and their device variables. */
#include "runtime/program/program.h"

#include "base/error.h"
#include "base/names.h"

#include <stdlib.h>
#include <string.h>

struct kiln_program {
    atomic_size_t references;
    kiln_context *context;
    kiln_recipe recipe;
    kiln_lock lock;     /* guards the modules' list and kernels; held while an instance builds */
    kiln_module *first; /* each later module holds one template instance that was built on demand */
};

kiln_status kiln_program_create(kiln_context *context, const kiln_source *source,
                                kiln_program **out) {
    if (!context) return kiln_null(context);
    if (!source) return kiln_null(source);
    if (!out) return kiln_null(out);
    kiln_status status = kiln_context_check(context);
    if (status) return status;
    kiln_program *program = malloc(sizeof *program);
    if (!program) return kiln_out_of_memory();
    *program =
        (kiln_program){.references = 1, .context = context, .lock = KILN_LOCK(KILN_LOCK_PROGRAM)};
    kiln_context_retain(context);
    kiln_retired_collect(context->memory, false);
    status = kiln_recipe_create(source, NULL, &context->defaults, context->device->info.target,
                                &program->recipe);
    if (!status) status = kiln_module_create(context, &program->recipe.request, &program->first);
    if (status) {
        kiln_program_release(program);
        return status;
    }
    *out = program;
    return KILN_OK;
}

void kiln_program_retain(kiln_program *program) {
    if (program) program->references++;
}

void kiln_program_release(kiln_program *program) {
    if (!program || program->context->refusal == KILN_REFUSAL_FORK || --program->references) return;
    for (kiln_module *module = program->first, *next; module; module = next) {
        next = module->next;
        kiln_retire(program->context->memory, &module->retired);
    }
    kiln_recipe_free(&program->recipe);
    kiln_context_release(program->context);
    free(program);
}

const char *kiln_program_log(const kiln_program *program) {
    return program ? program->first->built.log : "";
}

/* What follows `start` in the text, or NULL if the text is NULL or starts otherwise. Spaces are
 * ignored, so "sum<float, 4>" equals "sum<float,4>". */
static const char *past(const char *text, const char *start) {
    for (; text; text++, start++) {
        text += strspn(text, " ");
        start += strspn(start, " ");
        if (!*start || *text != *start) return *start ? NULL : text;
    }
    return NULL;
}

static bool is_same_name(const char *a, const char *b) {
    const char *rest = past(a, b);
    return rest && !*rest;
}

/* Such as "scale(float *, int)". */
static bool is_signature(const kiln_jit_kernel *kernel, const char *name) {
    const char *rest = past(past(name, kernel->name), "(");
    for (size_t i = 0; i < kernel->param_count; i++)
        rest = past(past(rest, i ? "," : ""), kernel->params[i].type);
    return is_same_name(rest, ")");
}

static bool is_exactly(const kiln_jit_kernel *kernel, const char *name) {
    return is_same_name(kernel->name, name) || !strcmp(kernel->symbol, name) ||
           is_signature(kernel, name);
}

static bool is_qualified_form(const char *full, const char *name) {
    size_t length = strlen(full), tail = strlen(name);
    return length > tail + 2 && full[length - tail - 1] == ':' &&
           !strcmp(full + length - tail, name);
}

/* The user may leave out a namespace. The user may also give one that the kernel's name lacks,
 * since one compiler does not report the namespace of an extern "C" kernel. */
static bool is_nearly(const kiln_jit_kernel *kernel, const char *name) {
    return is_qualified_form(kernel->name, name) ||
           (!strcmp(kernel->name, kernel->symbol) && is_qualified_form(name, kernel->name));
}

static bool is_instance_of(const kiln_jit_kernel *kernel, const char *name) {
    const char *at = kernel->name, *end = strchrnul(at, '<');
    while (!past(past(at, name), "<")) {
        at = memchr(at, ':', (size_t)(end - at));
        if (!at++) return false;
    }
    return true;
}

static bool is_any(const kiln_jit_kernel *kernel, const char *name) {
    (void)kernel, (void)name;
    return true;
}

typedef bool matcher(const kiln_jit_kernel *kernel, const char *name);

/* Names each kernel that matches once, and an overloaded one by its signature. */
static void list_kernels(const kiln_jit_result *built, const char *name, matcher *matches,
                         kiln_bytes *out) {
    const kiln_jit_kernel *end = built->kernels + built->kernel_count;
    for (const kiln_jit_kernel *kernel = built->kernels; kernel < end; kernel++) {
        bool is_repeat = false, is_overloaded = false;
        for (const kiln_jit_kernel *other = built->kernels; other < end; other++) {
            bool is_same = !strcmp(other->symbol, kernel->symbol);
            is_repeat |= is_same && other < kernel && matches(other, name);
            is_overloaded |= !is_same && !strcmp(other->name, kernel->name);
        }
        if (is_repeat || !matches(kernel, name)) continue;
        kiln_bytes_printf(out, "%s%s%s", out->size ? ", " : "", kernel->name,
                          is_overloaded ? "(" : "");
        for (size_t i = 0; is_overloaded && i < kernel->param_count; i++)
            kiln_bytes_printf(out, "%s%s", i ? ", " : "", kernel->params[i].type);
        if (is_overloaded) kiln_bytes_printf(out, ")");
    }
}

static kiln_status fail_as_ambiguous(const kiln_jit_result *built, const char *name,
                                     matcher *matches) {
    kiln_bytes names = {0};
    list_kernels(built, name, matches, &names);
    kiln_set_error("kernel \"%s\" is ambiguous; ask for one of these: %s", name,
                   kiln_bytes_text(&names));
    kiln_bytes_free(&names);
    return KILN_ERROR_ARGUMENT;
}

/* Leaves `*out` NULL if the module has no such kernel. */
static kiln_status find_in(kiln_module *module, const char *name, matcher *matches,
                           kiln_kernel **out) {
    const kiln_jit_kernel *kernels = module->built.kernels, *found = NULL;
    for (size_t i = 0; i < module->built.kernel_count; i++) {
        if (!matches(&kernels[i], name)) continue;
        if (found && strcmp(found->symbol, kernels[i].symbol) != 0)
            return fail_as_ambiguous(&module->built, name, matches);
        if (!found) found = &kernels[i];
    }
    if (found) *out = &module->kernels[found - kernels];
    return KILN_OK;
}

/* A template's name alone stands for its only instance. */
static kiln_status find_only_instance(kiln_module *module, const char *name, kiln_kernel **out) {
    kiln_status status = find_in(module, name, is_instance_of, out);
    const kiln_jit_kernel *found = *out ? &module->built.kernels[*out - module->kernels] : NULL;
    if (!found || !found->may_have_others) return status;
    return kiln_fail(KILN_ERROR_ARGUMENT,
                     "Kiln cannot tell which instances of \"%s\" the file launches. A template "
                     "needs its arguments, as in \"%s\"",
                     name, found->name);
}

static kiln_status fail_with_kernels(const kiln_program *program, const char *name) {
    kiln_bytes names = {0};
    list_kernels(&program->first->built, name, is_any, &names);
    kiln_set_error("%s has no kernel \"%s\"; it has %s. A template needs its arguments, as in "
                   "\"%s<float>\"",
                   program->recipe.request.name, name,
                   names.size ? kiln_bytes_text(&names) : "none", name);
    kiln_bytes_free(&names);
    return KILN_ERROR_ARGUMENT;
}

static kiln_status build_instance(kiln_program *program, const char *name, kiln_kernel **out) {
    const char *variable = kiln_module_mutable_variable(program->first);
    if (variable)
        return kiln_fail(KILN_ERROR_ARGUMENT,
                         "list \"%s\" in the kiln_source's instances: built now, it would get its "
                         "own copy of the device variable \"%s\"",
                         name, variable);
    kiln_jit_request request = program->recipe.request;
    request.instances = (const char *const[]){name, NULL};
    kiln_module *module;
    kiln_status status = kiln_module_create(program->context, &request, &module);
    if (status) return status;
    const char *changed = kiln_module_changed_file(program->first, module);
    if (changed) {
        kiln_set_error(
            "cannot build \"%s\": %s has changed since the program was built; make a new "
            "program, or list the kernel in its instances",
            name, changed);
        kiln_module_destroy(module);
        return KILN_ERROR_COMPILE;
    }
    kiln_module **link = &program->first->next;
    while (*link) link = &(*link)->next;
    *link = module;
    return find_in(module, name, is_exactly, out);
}

kiln_status kiln_program_kernel(kiln_program *program, const char *name, kiln_kernel **out) {
    if (!program) return kiln_null(program);
    if (!name) return kiln_null(name);
    if (!out) return kiln_null(out);
    kiln_kernel *kernel = NULL;
    kiln_status status = kiln_context_check(program->context);
    if (status) return status;
    kiln_lock_take(&program->lock);
    kiln_module *module = program->first;
    do {
        status = find_in(module, name, is_exactly, &kernel);
    } while (!status && !kernel && (module = module->next));
    if (!status && !kernel)
        status = kiln_is_instance_name(name) ? build_instance(program, name, &kernel)
                                             : find_in(program->first, name, is_nearly, &kernel);
    if (!status && !kernel) status = find_only_instance(program->first, name, &kernel);
    if (!status && !kernel) status = fail_with_kernels(program, name);
    if (!status) status = kiln_variants_open(kernel, (kiln_hash){0});
    kiln_lock_release(&program->lock);
    if (!status) *out = kernel;
    return status;
}

kiln_status kiln_program_find_variable(const kiln_program *program, const char *name,
                                       const kiln_jit_variable **out) {
    const kiln_jit_result *built = &program->first->built;
    for (size_t i = 0; i < built->variable_count; i++) {
        if (!is_same_name(built->variables[i].name, name)) continue;
        *out = &built->variables[i];
        return KILN_OK;
    }
    kiln_bytes names = {0};
    for (size_t i = 0; i < built->variable_count; i++)
        kiln_bytes_printf(&names, "%s%s", i ? ", " : "", built->variables[i].name);
    kiln_set_error("%s has no device variable \"%s\"; it has %s", program->recipe.request.name,
                   name, names.size ? kiln_bytes_text(&names) : "none");
    kiln_bytes_free(&names);
    return KILN_ERROR_ARGUMENT;
}

static kiln_status copy_variable(kiln_queue *queue, kiln_program *program, const char *name,
                                 void *other, size_t bytes, bool is_write) {
    if (!queue) return kiln_null(queue);
    if (!program) return kiln_null(program);
    if (!name) return kiln_null(name);
    if (queue->context != program->context)
        return kiln_fail(KILN_ERROR_ARGUMENT, "the program and the queue belong to two contexts");
    const kiln_jit_variable *variable;
    kiln_status status = kiln_context_check(queue->context);
    if (!status) status = kiln_program_find_variable(program, name, &variable);
    if (status) return status;
    if (is_write && variable->is_const)
        return kiln_fail(KILN_ERROR_ARGUMENT, "variable \"%s\" is const", name);
    if (bytes > variable->size)
        return kiln_fail(KILN_ERROR_ARGUMENT, "variable \"%s\" has %zu bytes, not %zu", name,
                         variable->size, bytes);
    name = variable->name;
    void *address;
    bool is_done;
    status = kiln_module_find_variable(program->first, name, &address);
    if (status || !bytes) return status;
    status = kiln_variable_copy(queue, address, other, bytes, is_write, &is_done);
    if (status || !is_write) return status;
    const kiln_module *replica = kiln_replicas_for_write(program->first, is_done);
    for (; !status && replica; replica = replica->replicas.next) {
        status = kiln_module_find_variable(replica, name, &address);
        if (!status && address)
            status = kiln_variable_copy(queue, address, other, bytes, true, &is_done);
    }
    return status;
}

kiln_status kiln_variable_write(kiln_queue *queue, kiln_program *program, const char *name,
                                const void *from, size_t bytes) {
    return copy_variable(queue, program, name, (void *)from, bytes, true);
}

kiln_status kiln_variable_read(kiln_queue *queue, kiln_program *program, const char *name, void *to,
                               size_t bytes) {
    return copy_variable(queue, program, name, to, bytes, false);
}
