/* A context's single-source kernels. Each definition gets a slot number, the same in every context,
 * so that a launch finds its kernel with no search and no lock. */
#include "base/error.h"
#include "runtime/program/program.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { SLOTS_PER_PAGE = 256, PAGES = 1024 };

typedef struct slot {
    _Atomic(kiln_kernel *) kernel;
    bool is_building;
} slot;

typedef struct table {
    kiln_attachment attachment;
    kiln_lock lock; /* for every write; not held while a kernel builds */
    pthread_cond_t built;
    _Atomic(slot *) pages[PAGES];
} table;

/* Slot 0 is never filled: it stands for a definition that has no number yet. */
static size_t slot_number(kiln_definition_ *definition) {
    static atomic_size_t last_number;
    size_t number = __atomic_load_n(&definition->slot, __ATOMIC_RELAXED);
    if (number) return number;
    size_t fresh = ++last_number;
    bool won = __atomic_compare_exchange_n(&definition->slot, &number, fresh, false,
                                           __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return won ? fresh : number;
}

static kiln_status check_parameters(const kiln_definition_ *definition,
                                    const kiln_jit_kernel *signature) {
    const kiln_field_ *fields = definition->fields;
    for (size_t i = 0; fields[i].text; i++)
        if (i == signature->param_count || fields[i].size != signature->params[i].size)
            return kiln_fail(KILN_ERROR_COMPILE,
                             "%s:%d: kernel \"%s\": the host and the device pass \"%s\" "
                             "differently; write it as a plain pointer or value",
                             definition->file, definition->line, definition->name, fields[i].text);
    return KILN_OK;
}

static bool is_main(const kiln_kernel *kernel, const kiln_definition_ *definition) {
    const char *name = kiln_macro_own_name(kernel->signature->name);
    return name && !strcmp(name, definition->name);
}

kiln_kernel *kiln_macro_companion(const kiln_kernel *kernel, const char *name) {
    const kiln_module *module = kernel->module;
    for (size_t i = 0; i < module->kernel_count; i++) {
        const char *each = module->kernels[i].signature->name, *scope = strrchr(each, ':');
        if (!strcmp(scope ? scope + 1 : each, name)) return &module->kernels[i];
    }
    return NULL;
}

static kiln_status open_pass(kiln_kernel *kernel) {
    kernel->is_algorithm = true;
    return kiln_variants_open(kernel, (kiln_hash){0});
}

/* Readies all the module's kernels, and gives any of them. */
static kiln_status open_built_in(kiln_module *module, kiln_kernel **out) {
    kiln_status status = KILN_OK;
    for (size_t i = 0; !status && i < module->kernel_count; i++)
        status = open_pass(&module->kernels[i]);
    if (!status) *out = module->kernels;
    return status;
}

/* Readies the definition's kernel, and its second pass if it has one. The user's headers may define
 * further kernels. */
static kiln_status find_kernel(kiln_module *module, const kiln_definition_ *definition,
                               kiln_hash macros, kiln_kernel **out) {
    kiln_kernel *kernel = module->kernels, *end = kernel + module->kernel_count;
    while (kernel < end && !is_main(kernel, definition)) kernel++;
    if (kernel == end)
        return kiln_fail(KILN_ERROR_COMPILE, "the compiler left out kernel \"%s\"",
                         definition->name);
    kernel->name = kiln_macro_own_name(kernel->signature->name);
    kernel->index_count = kiln_macro_index_count(definition);
    kernel->definition = definition;
    kernel->is_algorithm = definition->fold.type;
    kiln_status status = check_parameters(definition, kernel->signature);
    kiln_kernel *second_pass = kiln_macro_companion(kernel, KILN_MACRO_FINISHER);
    if (!status && second_pass) status = open_pass(second_pass);
    if (!status) status = kiln_variants_open(kernel, macros);
    if (!status) *out = kernel;
    return status;
}

/* Passes on the device compiler's warning of an uninitialised variable, since gcc misses those in
 * loops. */
static void warn_of_unset_variable(const kiln_module *module) {
    const char *log = module->built.log, *at = strstr(log, "is uninitialized when used");
    if (!at) at = strstr(log, "is used before its value is set");
    if (!at || module->built.is_from_cache) return;
    while (at > log && at[-1] != '\n') at--;
    kiln_warn("%s: %.*s", module->recipe.request.name, (int)strcspn(at, "\n"), at);
}

static kiln_status build(kiln_context *context, const kiln_definition_ *definition,
                         kiln_kernel **kernel) {
    kiln_recipe recipe = {0};
    kiln_hash macros = {0};
    kiln_status status = kiln_macro_recipe(definition, &context->defaults,
                                           context->device->info.target, &recipe, &macros);
    if (status) return status;
    kiln_module *module = NULL;
    status = kiln_macro_explain(&recipe, kiln_module_create(context, &recipe.request, &module));
    kiln_recipe_free(&recipe);
    /* If a header has changed, that is the likelier cause of a compile error, so report it
     * instead. */
    bool is_users = !kiln_macro_is_built_in(definition);
    if (status == KILN_ERROR_COMPILE && is_users)
        kiln_macro_check_freshness(definition, NULL, &context->jit.cache);
    if (status) return status;
    warn_of_unset_variable(module);
    /* This build has settled what the kernel's names mean, for its variants too. */
    module->recipe.request.host &= ~(unsigned)KILN_HOST_DOUBTS;
    status = is_users ? kiln_macro_check_freshness(definition, &module->built, &context->jit.cache)
                      : open_built_in(module, kernel);
    if (!status && is_users) status = find_kernel(module, definition, macros, kernel);
    if (!status && is_users && definition->constants)
        status = kiln_kernel_specialize(*kernel, definition->constants);
    if (!status && definition->fold.type)
        status = (definition->fold.form == KILN_REDUCTION_ ? kiln_reduction_create
                                                           : kiln_prefix_create)(*kernel, kernel);
    if (status) kiln_module_destroy(module);
    return status;
}

static void destroy_table(kiln_attachment *attachment) {
    table *kernels = (table *)attachment;
    for (size_t page = 0; page < PAGES; page++) {
        slot *slots = kernels->pages[page];
        for (size_t i = 0; slots && i < SLOTS_PER_PAGE; i++)
            if (slots[i].kernel) kiln_module_destroy(slots[i].kernel->module);
        free(slots);
    }
    free(kernels);
}

/* NULL if host memory has run out. */
static table *open_table(kiln_context *context) {
    table *fresh = context->macro_kernels ? NULL : calloc(1, sizeof *fresh);
    if (fresh) {
        fresh->attachment.destroy = destroy_table;
        fresh->lock = (kiln_lock)KILN_LOCK(KILN_LOCK_LAST);
        fresh->built = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
        if (!atomic_compare_exchange_strong(&context->macro_kernels, &(kiln_attachment *){NULL},
                                            &fresh->attachment))
            free(fresh);
    }
    return (table *)context->macro_kernels;
}

/* If several threads miss at once, the kernel is compiled only once. */
static kiln_status fill(kiln_context *context, const kiln_definition_ *definition, size_t number,
                        kiln_kernel **out) {
    kiln_status status = kiln_context_check(context);
    if (status) return status;
    table *kernels = open_table(context);
    if (!kernels) return kiln_out_of_memory();
    _Atomic(slot *) *page = &kernels->pages[number / SLOTS_PER_PAGE];
    kiln_lock_take(&kernels->lock);
    if (!*page) *page = calloc(SLOTS_PER_PAGE, sizeof(slot));
    slot *own = *page ? *page + number % SLOTS_PER_PAGE : NULL;
    while (own && own->is_building) kiln_lock_wait(&kernels->lock, &kernels->built);
    if (own && !own->kernel) {
        own->is_building = true;
        kiln_lock_release(&kernels->lock);
        kiln_kernel *kernel = NULL;
        status = build(context, definition, &kernel);
        kiln_lock_take(&kernels->lock);
        if (!status) own->kernel = kernel;
        own->is_building = false;
        pthread_cond_broadcast(&kernels->built);
    }
    kiln_lock_release(&kernels->lock);
    if (!own) return kiln_out_of_memory();
    if (!status) *out = own->kernel;
    return status;
}

static kiln_status get(kiln_context *context, kiln_definition_ *definition, kiln_kernel **out) {
    if (!definition)
        return kiln_fail(KILN_ERROR_ARGUMENT, "the kernel has no public definition: its own file "
                                              "must include its KILN_DECLARE before defining it");
    size_t number = slot_number(definition);
    if (number / SLOTS_PER_PAGE >= PAGES)
        return kiln_fail(KILN_ERROR_MEMORY, "a process can use %d single-source kernels",
                         PAGES * SLOTS_PER_PAGE - 1);
    const table *kernels = (table *)context->macro_kernels;
    const slot *slots = kernels ? kernels->pages[number / SLOTS_PER_PAGE] : NULL;
    kiln_kernel *kernel = slots ? slots[number % SLOTS_PER_PAGE].kernel : NULL;
    if (!kernel) return fill(context, definition, number, out);
    *out = kernel;
    return KILN_OK;
}

kiln_status kiln_get_(kiln_context *context, kiln_definition_ *definition, kiln_kernel **out) {
    if (!context) return kiln_fail(KILN_ERROR_ARGUMENT, "KILN_GET: context is NULL");
    if (!out) return kiln_fail(KILN_ERROR_ARGUMENT, "KILN_GET: out is NULL");
    return get(context, definition, out);
}

/* The arguments start at `at` in `call`. */
static kiln_status launch(kiln_queue *queue, kiln_definition_ *definition, const kiln_range *range,
                          const void *call, size_t at) {
    if (!queue) return kiln_fail(KILN_ERROR_ARGUMENT, "KILN_LAUNCH: queue is NULL");
    kiln_kernel *kernel;
    kiln_status status = get(queue->context, definition, &kernel);
    if (status) return status;

    kiln_arguments arguments;
    for (size_t i = 0; definition->fields[i].text; i++) {
        const kiln_field_ *field = &definition->fields[i];
        at = roundup(at, field->alignment);
        memcpy(arguments.bytes + kernel->offsets[i], (const char *)call + at, field->size);
        at += field->size;
    }
    return kiln_launch_packed(queue, kernel, range, &arguments);
}

kiln_status kiln_call_(kiln_queue *queue, kiln_definition_ *definition, const void *call) {
    kiln_range range;
    memcpy(&range, call, sizeof range);
    return launch(queue, definition, &range, call, sizeof range);
}

kiln_status kiln_call_over_(kiln_queue *queue, kiln_definition_ *definition,
                            const kiln_range *range, const void *arguments) {
    return launch(queue, definition, range, arguments, 0);
}

kiln_status kiln_check_result_(kiln_queue *queue, const kiln_definition_ *definition,
                               const void *arguments) {
    int form = definition->fold.form;
    size_t place = form == KILN_REDUCTION_ ? 0 : form == KILN_SELECTION_ ? 2 : 1;
    void *result;
    bool is_foreign = false;
    memcpy((void *)&result, (const char *)arguments + place * sizeof result, sizeof result);
    if (!result) return KILN_OK;
    kiln_status status =
        kiln_context_check_bytes(queue->context, "a result", result, 1, &is_foreign);
    return !status && is_foreign ? kiln_queue_wait(queue) : status;
}
