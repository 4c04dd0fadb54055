/* PTX gives a struct parameter no members, and a register no pointer type. So this marks the
 * registers that are used as pointers, and those that shape the code, and follows each mark back to
 * the loads of parameters. A mark too many costs speed alone, since ptx_reach.c trusts none. */
#include "jit/rtc/cuda/ptx_fields.h"

#include <stdlib.h>
#include <string.h>

enum {
    POINTS = 1,
    SHAPES = 2,
    /* NVRTC drops code that shifts by the width or divides by zero, if it can see that it does. */
    COUNTS_BITS = 4,
    DIVIDES = 8,
    ENDS_LOOP = 16,
    MOST_COPIES = 8,
};

/* The entry's parameters are called SYMBOL_param_N. */
bool ptx_parameter_named(const kiln_jit_kernel *kernel, const ptx_name *name, size_t *param) {
    if (!ptx_name_starts(name, kernel->symbol)) return false;
    const char *rest = name->text + strlen(kernel->symbol);
    if (strncmp(rest, "_param_", strlen("_param_")) != 0) return false;
    *param = strtoul(rest + strlen("_param_"), NULL, 10);
    return true;
}

bool ptx_field_loaded(const ptx_code *code, const kiln_jit_kernel *kernel, const ptx_instruction *i,
                      size_t k, kiln_jit_field *out) {
    if (!ptx_is(i, "ld") || !ptx_has(i, ".param")) return false;
    const ptx_operand *base = &i->operands[1];
    uint64_t size = ptx_item_size(i), offset = (uint64_t)base->number + k * size;
    /* The address may be a copy of the parameter's, with constants added. */
    for (int copies = 0; base->count == 1 && copies < MOST_COPIES; copies++) {
        const ptx_name *name = code->names[ptx_use(code, base, 0)];
        const ptx_instruction *from = name->assigner;
        size_t param;
        if (ptx_parameter_named(kernel, name, &param)) {
            *out = (kiln_jit_field){(uint16_t)param, (uint16_t)offset, (uint16_t)size};
            return param < kernel->param_count &&
                   kiln_jit_field_fits(&kernel->params[param], (int64_t)offset, size);
        }
        if (name->assignments != 1) return false;
        if (!ptx_is(from, "mov") && (!ptx_is(from, "add") || from->operands[2].count)) return false;
        offset += (uint64_t)from->operands[2].number;
        base = &from->operands[1];
    }
    return false;
}

static bool mark(const ptx_code *code, const ptx_operand *operand, unsigned what,
                 unsigned char *marks) {
    bool has_changed = false;
    for (size_t k = 0; k < operand->count; k++) {
        unsigned char *to = &marks[ptx_use(code, operand, k)];
        has_changed |= what & ~*to;
        *to |= what;
    }
    return has_changed;
}

static bool is_floating(const ptx_instruction *i) {
    return ptx_has(i, ".f16") || ptx_has(i, ".bf16") || ptx_has(i, ".f32") || ptx_has(i, ".f64");
}

/* What the instruction itself makes of its operand `k`. */
static unsigned use_of(const ptx_code *code, const ptx_instruction *i, unsigned k) {
    if (i->operands[k].is_address) return ptx_has(i, ".global") ? SHAPES : POINTS | SHAPES;
    if (ptx_is(i, "cvta") && k == 1) return POINTS;
    if (is_floating(i) || !k) return 0;
    if (ptx_is(i, "setp")) return code->jumps_back || !i->operands[2].count ? SHAPES : 0;
    if (k == 2 && (ptx_is(i, "shl") || ptx_is(i, "shr"))) return COUNTS_BITS;
    return k == 2 && (ptx_is(i, "div") || ptx_is(i, "rem")) ? SHAPES | DIVIDES : 0;
}

/* Which marks of its result the instruction passes back to its operand `k`. */
static unsigned passed_back(const ptx_instruction *i, unsigned k) {
    if (!k || i->operands[1].is_address || is_floating(i)) return 0;
    bool keeps_pointer = ptx_is(i, "mov") || ptx_is(i, "selp") || ptx_is(i, "add") ||
                         (ptx_is(i, "sub") && k == 1) || (ptx_is(i, "mad") && k == 3);
    bool is_small = ptx_is(i, "setp") || (ptx_is(i, "and") && !i->operands[2].count &&
                                          (uint64_t)i->operands[2].number < 64);
    return SHAPES | DIVIDES | ENDS_LOOP | (keeps_pointer ? POINTS : 0) |
           (is_small ? 0 : COUNTS_BITS);
}

/* The test that ends a loop is the last one before the jump back. */
static void mark_loop_tests(const ptx_code *code, unsigned char *marks) {
    const ptx_instruction *test = NULL;
    for (size_t k = 0; k < code->instruction_count; k++) {
        const ptx_instruction *i = &code->instructions[k];
        if (ptx_is(i, "setp") && !is_floating(i)) test = i;
        if (test && ptx_is(i, "bra") && i->operands->count &&
            code->names[ptx_use(code, i->operands, 0)]->starts_loop)
            mark(code, test->operands, ENDS_LOOP, marks);
    }
}

static bool spread_back(const ptx_code *code, unsigned char *marks) {
    bool has_changed = false;
    for (size_t n = code->instruction_count; n--;) {
        const ptx_instruction *i = &code->instructions[n];
        unsigned result = 0;
        for (size_t k = 0; ptx_has_result(i) && k < i->operands[0].count; k++)
            result |= marks[ptx_use(code, i->operands, k)];
        for (unsigned k = 0; k < i->operand_count; k++)
            has_changed |= mark(code, &i->operands[k],
                                use_of(code, i, k) | (result & passed_back(i, k)), marks);
    }
    return has_changed;
}

static void list_field(kiln_jit_kernel *kernel, kiln_jit_field field, unsigned marks) {
    kiln_kind kind = kernel->params[field.param].kind;
    bool is_word = field.size == sizeof(void *) && field.offset % sizeof(void *) == 0;
    if (kind == KILN_KIND_POINTER || (kind == KILN_KIND_STRUCT && marks & POINTS && is_word)) {
        if (is_word) kiln_jit_field_add(&kernel->reach.pointers, field);
    } else if (marks & SHAPES && kind != KILN_KIND_FLOAT && !(marks & POINTS && is_word)) {
        kiln_jit_field_add(&kernel->outline.integers, field);
    }
}

static void note_roles(kiln_jit_kernel *kernel, kiln_jit_field field, unsigned marks) {
    kiln_jit_outline *outline = &kernel->outline;
    int place = kiln_jit_field_find(&outline->integers, field);
    if (place >= 0 && marks & COUNTS_BITS) outline->shift_counts |= UINT64_C(1) << place;
    if (place >= 0 && marks & DIVIDES) outline->divisors |= UINT64_C(1) << place;
    if (place >= 0 && marks & ENDS_LOOP) outline->loop_bounds |= UINT64_C(1) << place;
}

/* A field may be loaded in several places, each with marks of its own. */
static void visit_fields(const ptx_code *code, kiln_jit_kernel *kernel, const unsigned char *marks,
                         void (*visit)(kiln_jit_kernel *, kiln_jit_field, unsigned)) {
    for (size_t n = 0; n < code->instruction_count; n++) {
        const ptx_instruction *i = &code->instructions[n];
        kiln_jit_field field;
        for (size_t k = 0; k < i->operands[0].count; k++)
            if (ptx_field_loaded(code, kernel, i, k, &field))
                visit(kernel, field, marks[ptx_use(code, i->operands, k)]);
    }
}

/* The assembler may move a load of read-only data above the wait for the earlier kernel. */
static bool may_start_early(const ptx_code *code) {
    bool waits = false;
    for (size_t n = 0; n < code->instruction_count; n++) {
        const ptx_instruction *i = &code->instructions[n];
        bool is_access = i->operands[0].is_address || i->operands[1].is_address;
        if (ptx_has(i, ".nc") || ptx_is(i, "ldu") || ptx_is(i, "tex") ||
            (is_access && !waits && !ptx_has(i, ".param") && !ptx_has(i, ".local")))
            return false;
        waits |= ptx_is(i, "griddepcontrol.wait");
    }
    return waits;
}

/* NVRTC either loads such a struct's items through a computed address, or first copies most of it
 * into local memory. */
static uint64_t find_tables(const ptx_code *code, const kiln_jit_kernel *kernel) {
    uint64_t addressed = 0, copied = 0;
    size_t copied_bytes[64] = {0}, param;
    bool has_computed_load = false;
    for (size_t n = 0; n < code->instruction_count; n++) {
        const ptx_instruction *i = &code->instructions[n];
        const ptx_operand *from = &i->operands[1];
        const ptx_name *name = from->count ? code->names[ptx_use(code, from, 0)] : NULL;
        kiln_jit_field field;
        if (!name) continue;
        if (ptx_is(i, "ld.param") && name->assigner)
            has_computed_load |= !ptx_field_loaded(code, kernel, i, 0, &field);
        if (!from->is_address && ptx_parameter_named(kernel, name, &param))
            addressed |= kiln_bit_of(param);
        if (!ptx_is(i, "st.local") || !name->assigner ||
            !ptx_field_loaded(code, kernel, name->assigner, 0, &field))
            continue;
        size_t bytes = copied_bytes[field.param % 64] += ptx_item_size(i) * from->count;
        if (bytes > sizeof(void *) && 2 * bytes > kernel->params[field.param].size)
            copied |= kiln_bit_of(field.param);
    }
    return copied | (has_computed_load ? addressed : 0);
}

void ptx_find_fields(const ptx_code *code, kiln_jit_kernel *kernel) {
    unsigned char *marks = calloc(code->name_count + 1, 1);
    if (!marks) abort();
    mark_loop_tests(code, marks);
    while (spread_back(code, marks)) continue;
    kiln_jit_outline *outline = &kernel->outline;
    outline->length = (uint32_t)code->instruction_count;
    outline->tables = find_tables(code, kernel);
    outline->has_loop = code->jumps_back;
    outline->may_start_early = kernel->is_index && may_start_early(code);
    for (size_t k = 0; k < code->name_count; k++)
        outline->reads_grid |= marks[k] & SHAPES && ptx_name_starts(code->names[k], "%nctaid");
    visit_fields(code, kernel, marks, list_field);
    visit_fields(code, kernel, marks, note_roles);
    free(marks);
}
