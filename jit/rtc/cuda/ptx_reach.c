/* Works out which memory a kernel can reach. PTX has no pointer types, so each register gets the
 * set of pointers that its value may come from, regardless of the order of the instructions. */
#include "jit/rtc/cuda/ptx.h"
#include "jit/rtc/cuda/ptx_fields.h"
#include "kernels/glue/kiln_gpu_abi.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct origin {
    uint64_t roots;  /* as kiln_jit_reach's `written` */
    bool is_number;  /* it may be something other than a known pointer plus an offset */
    bool is_tainted; /* it may be an unknown value minus a pointer, which a later sum could undo */
    bool is_report;  /* it may come from kiln_raise's link, which leads to the report */
} origin;

static const origin number = {.is_number = true}, report = {.is_report = true};

typedef struct analysis {
    const kiln_jit_kernel *kernel;
    ptx_code code;
    origin *of; /* by name */
} analysis;

static origin either(origin a, origin b) {
    return (origin){a.roots | b.roots, a.is_number || b.is_number, a.is_tainted || b.is_tainted,
                    a.is_report || b.is_report};
}

static origin origin_of(const analysis *a, const ptx_operand *operand) {
    origin all = {.is_number = operand->count != 1};
    for (size_t k = 0; k < operand->count; k++)
        all = either(all, a->of[a->code.uses[operand->first + k]]);
    return all;
}

static bool is_thread_or_block_space(const ptx_instruction *i) {
    return !ptx_has(i, ".global") && (ptx_has(i, ".local") || ptx_has(i, ".shared") ||
                                      ptx_has(i, ".const") || ptx_has(i, ".param"));
}

static origin address_of(const analysis *a, const ptx_instruction *access) {
    return origin_of(a, &access->operands[!access->operands[0].is_address]);
}

static bool touches_report(const analysis *a, const ptx_instruction *i) {
    origin from = address_of(a, i);
    return from.is_report && !from.roots && !from.is_number;
}

static origin loaded(const analysis *a, const ptx_instruction *i, size_t item) {
    kiln_jit_field field;
    if (ptx_field_loaded(&a->code, a->kernel, i, item, &field)) {
        int place = kiln_jit_field_find(&a->kernel->reach.pointers, field);
        return place < 0 ? number : (origin){.roots = UINT64_C(1) << place};
    }
    return touches_report(a, i) ? report : number;
}

static origin result_of(const analysis *a, const ptx_instruction *i, size_t item) {
    if (i->operands[1].is_address) return loaded(a, i, item);
    if (ptx_is(i, "cvta") && is_thread_or_block_space(i)) return (origin){0};
    if (ptx_is(i, "setp")) return number;
    origin in[PTX_MAX_OPERANDS] = {number, number, number, number}, all = {0};
    for (unsigned k = 1; k < i->operand_count; k++)
        all = either(all, in[k] = origin_of(a, &i->operands[k]));
    if (ptx_is(i, "mov") || ptx_is(i, "cvta")) return in[1];
    if (ptx_is(i, "selp")) return either(in[1], in[2]);
    all.is_number = true;
    if (ptx_is(i, "add") || ptx_is(i, "or")) all.is_number = in[1].is_number && in[2].is_number;
    if (ptx_is(i, "mad")) all.is_number = in[3].is_number;
    if (ptx_is(i, "and") && i->operands[2].is_negative) all.is_number = in[1].is_number;
    if (ptx_is(i, "sub")) all.is_number = in[1].is_number || !in[2].is_number;
    all.is_tainted |= ptx_is(i, "sub") ? in[1].is_number && in[2].roots
                                       : (ptx_is(i, "neg") || ptx_is(i, "not")) && all.roots;
    return all;
}

/* A name that nothing assigns is a special register, or an address in the module. */
static void set_up(analysis *a) {
    for (size_t k = 0; k < a->code.name_count; k++) {
        const ptx_name *name = a->code.names[k];
        if (name->assignments) continue;
        a->of[k] = *name->text == '%' ? number
                   : ptx_name_starts(name, __KILN_LINK_SYMBOL)
                       ? report
                       : (origin){.roots = KILN_REACH_VARIABLES};
    }
}

static bool spread(analysis *a) {
    bool has_changed = false;
    for (size_t n = 0; n < a->code.instruction_count; n++) {
        const ptx_instruction *i = &a->code.instructions[n];
        if (!ptx_has_result(i)) continue;
        for (size_t k = 0; k < i->operands[0].count; k++) {
            origin *to = &a->of[a->code.uses[i->operands[0].first + k]], was = *to;
            *to = either(was, result_of(a, i, k));
            has_changed |= to->roots != was.roots || to->is_number != was.is_number ||
                           to->is_tainted != was.is_tainted || to->is_report != was.is_report;
        }
    }
    return has_changed;
}

/* printf and the math library's slow paths use only their own memory. */
static bool is_harmless_call(const analysis *a, const ptx_instruction *i) {
    for (unsigned k = 0; k < 2 && k < i->operand_count; k++) {
        if (i->operands[k].count != 1) continue;
        const ptx_name *name = a->code.names[a->code.uses[i->operands[k].first]];
        if (ptx_name_starts(name, "__internal_") ||
            (ptx_name_starts(name, "vprintf") && name->length == 7))
            return true;
    }
    return false;
}

static bool is_fence(const ptx_instruction *i) { return ptx_is(i, "membar") || ptx_is(i, "fence"); }

static bool is_access(const ptx_instruction *i) {
    return i->operands[0].is_address || i->operands[1].is_address;
}

/* kiln_raise has a fence too, right before its last store to the report. */
static bool is_part_of_raise(const analysis *a, size_t n) {
    const ptx_instruction *i = &a->code.instructions[n];
    while (!is_access(i) && !ptx_is(i, "bra") && ++n < a->code.instruction_count) i++;
    return is_access(i) && touches_report(a, i);
}

static void judge_order(const analysis *a, size_t n, kiln_jit_reach *reach) {
    const ptx_instruction *i = &a->code.instructions[n];
    bool is_ordered = is_fence(i) || ptx_has(i, ".volatile") || ptx_has(i, ".acq") ||
                      (!ptx_is(i, "atom") && !ptx_is(i, "red") && ptx_has(i, ".relaxed")) ||
                      ptx_has(i, ".release") || ptx_has(i, ".cv") || ptx_has(i, ".cg");
    bool is_atomic = ptx_is(i, "atom") || ptx_is(i, "red");
    if ((is_ordered || is_atomic) && is_part_of_raise(a, n)) return;
    bool may_poll = ptx_is(i, "atom") && a->code.jumps_back && i->operands[0].count &&
                    a->code.names[ptx_use(&a->code, i->operands, 0)]->mentions > 1;
    reach->synchronizes |= is_ordered || is_atomic || ptx_has(i, "bar") || ptx_has(i, ".sync");
    reach->may_wait |= (is_ordered || may_poll) && !ptx_has(i, ".shared");
}

static bool only_reads(const ptx_instruction *i) {
    return ptx_is(i, "ld") || ptx_is(i, "ldu") || ptx_is(i, "prefetch") || ptx_is(i, "tex") ||
           ptx_is(i, "tld4") || ptx_is(i, "suld");
}

static void judge(const analysis *a, kiln_jit_reach *reach) {
    uint64_t stored = 0; /* pointers that a load might bring back */
    reach->is_known = true;
    for (size_t n = 0; n < a->code.instruction_count; n++) {
        const ptx_instruction *i = &a->code.instructions[n];
        if (ptx_is(i, "call") && !is_harmless_call(a, i)) kiln_jit_reach_anything(reach);
        judge_order(a, n, reach);
        bool writes = !only_reads(i);
        bool is_after_address = false;
        for (unsigned k = 0; k < i->operand_count; k++) {
            origin from = origin_of(a, &i->operands[k]);
            if (is_after_address && writes) stored |= from.roots;
            if (is_after_address && writes && !is_thread_or_block_space(i))
                reach->written |= from.roots & KILN_REACH_VARIABLES;
            is_after_address |= i->operands[k].is_address;
            if (!i->operands[k].is_address || is_thread_or_block_space(i)) continue;
            bool is_unknown = from.is_number || from.is_tainted;
            reach->is_indirect |= is_unknown;
            reach->writes_indirectly |= is_unknown && writes;
            if (writes) reach->written |= from.roots;
        }
    }
    if (reach->writes_indirectly) reach->written |= stored;
}

/* The pointers through which a thread loads both halves of an aligned pair of items. */
static uint64_t find_records(const analysis *a) {
    unsigned char *zeros = ptx_low_zeros(&a->code, a->kernel);
    uint64_t *loaded_items = calloc(a->code.name_count + 1, sizeof *loaded_items), records = 0;
    if (!loaded_items) abort();
    for (size_t n = 0; n < a->code.instruction_count; n++) {
        const ptx_instruction *i = &a->code.instructions[n];
        const ptx_operand *address = &i->operands[1];
        uint64_t size = ptx_item_size(i);
        if (!ptx_is(i, "ld.global") || address->count != 1 || !size || size > 8) continue;
        size_t base = ptx_use(&a->code, address, 0), item = (uint64_t)address->number / size % 64;
        loaded_items[base] |= UINT64_C(1) << item;
        if (loaded_items[base] >> (item ^ 1) & 1 && UINT64_C(1) << zeros[base] >= 2 * size)
            records |= a->of[base].roots;
    }
    free(loaded_items);
    free(zeros);
    return records;
}

/* The pointers whose accesses are all loads through the read-only cache, as under `restrict`. */
static uint64_t find_promised(const analysis *a) {
    uint64_t unchanging = 0, others = 0;
    for (size_t n = 0; n < a->code.instruction_count; n++) {
        const ptx_instruction *i = &a->code.instructions[n];
        if (is_access(i)) *(ptx_has(i, ".nc") ? &unchanging : &others) |= address_of(a, i).roots;
    }
    return a->kernel->reach.is_indirect ? 0 : unchanging & ~others;
}

static uint32_t sum_items(const analysis *a) {
    uint32_t largest[KILN_MAX_FIELDS] = {0}, sum = 0;
    for (size_t n = 0; n < a->code.instruction_count; n++) {
        const ptx_instruction *i = &a->code.instructions[n];
        uint64_t roots = is_access(i) ? address_of(a, i).roots : 0;
        uint32_t size = ptx_item_size(i) * (ptx_has(i, ".v4") ? 4 : ptx_has(i, ".v2") ? 2 : 1);
        for (unsigned k = 0; k < a->kernel->reach.pointers.count; k++)
            if (roots >> k & 1 && size > largest[k]) largest[k] = size;
    }
    for (unsigned k = 0; k < KILN_MAX_FIELDS; k++) sum += largest[k];
    return sum;
}

static const char *find_body(const char *ptx, const char *symbol) {
    size_t length = strlen(symbol);
    for (const char *at = ptx; (at = strstr(at, ".entry "));) {
        at += strlen(".entry ");
        if (strncmp(at, symbol, length) != 0 || strcspn(at, "( \n") != length) continue;
        at += strcspn(at, "{;");
        if (*at == '{') return at;
    }
    return NULL;
}

void rtc_find_reach(const char *ptx, const rtc_contents *contents, kiln_jit_kernel *kernel) {
    const char *body = find_body(ptx, kernel->symbol);
    if (!body) return;
    analysis a = {.kernel = kernel};
    ptx_code_read(body, &a.code);
    a.of = calloc(a.code.name_count + 1, sizeof *a.of);
    if (!a.of) abort();
    ptx_find_fields(&a.code, kernel);
    set_up(&a);
    while (spread(&a)) continue;
    judge(&a, &kernel->reach);
    kernel->reach.records = find_records(&a);
    kernel->reach.promised = find_promised(&a);
    kernel->outline.item_bytes = sum_items(&a);
    ptx_find_sweeps(&a.code, kernel);
    for (size_t k = 0; k < contents->variable_count; k++)
        if (ptx_mentions(&a.code, contents->variables[k].symbol))
            kernel->reach.variables |= kiln_bit_of(k);
    /* An initialiser that holds an address may lead any code to that variable. */
    bool may_follow = kernel->reach.variables || kernel->reach.is_indirect;
    if (may_follow && contents->variable_count && strstr(ptx, "generic(")) {
        kernel->reach.written |= KILN_REACH_VARIABLES;
        kernel->reach.variables = UINT64_MAX;
    }
    free(a.of);
    ptx_code_free(&a.code);
}
