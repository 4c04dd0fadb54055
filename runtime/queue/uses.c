/* Which allocations a command reads and writes. */
#include "runtime/queue/graph.h"

#include <string.h>

typedef struct search {
    kiln_context *context;
    kiln_use_visitor *visit;
    void *state;
    kiln_sight sight;
} search;

static void limit(search *s, kiln_sight sight) {
    if (s->sight < sight) s->sight = sight;
}

/* False for a pointer that belongs to no allocation. */
static bool use(search *s, const void *pointer, bool writes) {
    kiln_use found;
    found.writes = writes;
    kiln_memory_find_owners(s->context->memory, pointer, &found.owners);
    if (found.owners.count) s->visit(s->state, &found);
    return found.owners.count || !pointer;
}

/* A transfer touches the byte that it starts at, so its pointer is never one past the end. */
static void use_bytes_from(search *s, const void *pointer, bool writes) {
    kiln_use found;
    found.writes = writes;
    kiln_memory_find_owners(s->context->memory, pointer, &found.owners);
    if (!found.owners.count || !kiln_extent_holds(found.owners.of, pointer)) return;
    found.owners.count = 1;
    s->visit(s->state, &found);
}

/* Treats each word of a struct as a possible pointer. The launch still counts as using any
 * allocation, but it must also wait for the earlier work on these. */
static void search_struct(search *s, const unsigned char *value, size_t size) {
    for (size_t at = 0; at + sizeof(void *) <= size; at += sizeof(void *)) {
        const void *pointer;
        memcpy((void *)&pointer, value + at, sizeof pointer);
        use(s, pointer, true);
    }
}

/* A guess from the parameter's type, for a kernel whose compiler did not report what it reaches. */
static bool may_lead_to_pointers(const kiln_param *param, const unsigned char *value) {
    if (param->kind == KILN_KIND_POINTER)
        return param->pointee_kind < KILN_KIND_BOOL || param->pointee_kind > KILN_KIND_FLOAT ||
               param->pointee_size == 1 ||
               (param->pointee_kind == KILN_KIND_UNSIGNED && param->pointee_size == sizeof(void *));
    if (param->kind == KILN_KIND_STRUCT) return param->size >= sizeof(void *);
    uint64_t number = 0;
    if (param->kind != KILN_KIND_FLOAT && param->size == sizeof number)
        memcpy(&number, value, sizeof number);
    return number > UINT32_MAX && number <= INT64_MAX;
}

static bool may_write_variables(const kiln_kernel *kernel) {
    if (kernel->signature->reach.is_known)
        return kernel->signature->reach.written & KILN_REACH_VARIABLES;
    return kiln_module_mutable_variable(kernel->module);
}

/* A `const` can be cast away, so the compiler's word counts too. */
bool kiln_may_write_through(const kiln_jit_kernel *signature, size_t param) {
    const kiln_jit_reach *reach = &signature->reach;
    if (!signature->params[param].pointee_const || !reach->is_known) return true;
    int place =
        kiln_jit_field_find(&reach->pointers, (kiln_jit_field){(uint16_t)param, 0, sizeof(void *)});
    return place < 0 ? reach->writes_indirectly : reach->written >> place & 1;
}

/* A pointer may be foreign, or be shifted out of an allocation that the kernel's indices lead back
 * into. */
static void use_argument(search *s, const void *pointer, bool writes) {
    if (!use(s, pointer, writes)) limit(s, KILN_SEES_LITTLE);
}

static void search_members(search *s, const kiln_kernel *kernel, const void *arguments) {
    const kiln_jit_reach *reach = &kernel->signature->reach;
    for (unsigned k = 0; k < reach->pointers.count; k++)
        if (kernel->signature->params[reach->pointers.of[k].param].kind == KILN_KIND_STRUCT)
            use_argument(s, kiln_field_pointer(kernel, arguments, reach->pointers.of[k]),
                         reach->written >> k & 1);
}

static void search_launch(search *s, const kiln_kernel *kernel, const kiln_dispatch *dispatch) {
    const kiln_jit_kernel *signature = kernel->signature;
    const kiln_jit_reach *reach = &signature->reach;
    bool has_variables = may_write_variables(kernel);
    bool is_indirect = reach->is_known ? reach->is_indirect : has_variables;
    for (size_t i = 0; i < signature->param_count; i++) {
        const kiln_param *param = &signature->params[i];
        const unsigned char *value =
            (const unsigned char *)dispatch->arguments + dispatch->offsets[i];
        bool may_hide = reach->is_known ? reach->is_indirect : may_lead_to_pointers(param, value);
        is_indirect |= may_hide;
        if (may_hide && param->kind == KILN_KIND_STRUCT && !dispatch->range.accesses)
            search_struct(s, value, param->size);
        if (param->kind != KILN_KIND_POINTER) continue;
        const void *pointer;
        memcpy((void *)&pointer, value, sizeof pointer);
        use_argument(s, pointer, kiln_may_write_through(signature, i));
    }
    if (!is_indirect && !dispatch->range.accesses) search_members(s, kernel, dispatch->arguments);
    for (const kiln_access *access = dispatch->range.accesses; access && access->pointer; access++)
        if (!use(s, access->pointer, access->writes)) limit(s, KILN_SEES_ALLOCATIONS);
    if (has_variables) limit(s, KILN_SEES_ALLOCATIONS);
    /* A list of accesses cannot name an array. */
    if (is_indirect &&
        (!dispatch->range.accesses || kiln_views_find(s->context, signature, dispatch, NULL)))
        limit(s, KILN_SEES_LITTLE);
}

kiln_sight kiln_command_uses(kiln_context *context, const kiln_command *command,
                             kiln_use_visitor *visit, void *state) {
    search s = {context, visit, state, KILN_SEES_ALL};
    switch (command->type) {
    case KILN_COMMAND_LAUNCH: search_launch(&s, command->kernel, &command->dispatch); break;
    case KILN_COMMAND_TRANSFER:
        /* A transfer to or from other memory is done on return, so no later work can race with
         * it. */
        use_bytes_from(&s, command->transfer.to, true);
        use_bytes_from(&s, command->transfer.from, false);
        if (command->is_barrier) limit(&s, KILN_SEES_ALLOCATIONS);
        break;
    case KILN_COMMAND_REPLAY:
        for (size_t i = 0; i < KILN_COUNT(kiln_use, command->graph->uses); i++)
            visit(state, &KILN_ITEMS(kiln_use, command->graph->uses)[i]);
        return command->graph->sight;
    case KILN_COMMAND_CALL: return KILN_SEES_SOME;
    case KILN_COMMAND_FOLLOW:
    case KILN_COMMAND_MARK: break;
    }
    return s.sight;
}
