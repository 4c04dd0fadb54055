/* Works out which memory a thread function can reach, and which of its integer arguments shape its
 * code. Calls must be inlined first. It changes nothing. */
#include "passes.h"
#include "primitive.h"

#include <sys/param.h>

typedef struct {
    ir_unit *u;
    ir_value arguments;
    kiln_jit_kernel *kernel;
} analysis;

typedef struct {
    uint64_t roots; /* as kiln_jit_reach's `written` */
    bool is_unknown;
} origin;

/* If `load` reads the arguments at a fixed place, gives that field. */
static bool field_loaded(const analysis *a, ir_value load, kiln_jit_field *out) {
    ir_value address = LLVMIsALoadInst(load) ? ir_address(load) : NULL;
    int64_t offset = address ? ir_strip_offset(a->u, &address) : -1, at = 0;
    for (size_t k = 0; address == a->arguments && k < a->kernel->param_count; k++) {
        const kiln_param *param = &a->kernel->params[k];
        uint64_t size = ir_size(a->u, LLVMTypeOf(load));
        at = roundup(at, (int64_t)param->alignment);
        *out = (kiln_jit_field){(uint16_t)k, (uint16_t)(offset - at), (uint16_t)size};
        if (kiln_jit_field_fits(param, offset - at, size)) return true;
        at += (int64_t)param->size;
    }
    return false;
}

/* The bit of the pointer that `v` loads from the arguments, or 0. */
static uint64_t pointer_loaded(const analysis *a, ir_value v) {
    kiln_jit_field field;
    if (!field_loaded(a, v, &field) || field.offset % sizeof(void *)) return 0;
    kiln_kind kind = a->kernel->params[field.param].kind;
    if (kind != KILN_KIND_POINTER && kind != KILN_KIND_STRUCT) return 0;
    int place = kiln_jit_field_add(&a->kernel->reach.pointers, field);
    return place < 0 ? 0 : UINT64_C(1) << place;
}

/* The checker keeps a private variable's masks at a distance from it, which it adds as a number. */
static bool adds_mirror(ir_value v) {
    if (ir_opcode(v) == LLVMIntToPtr) return adds_mirror(LLVMGetOperand(v, 0));
    if (ir_opcode(v) != LLVMAdd) return ir_calls(v, CHECK_PREFIX "mirror");
    return adds_mirror(LLVMGetOperand(v, 0)) || adds_mirror(LLVMGetOperand(v, 1));
}

static origin origin_of(const analysis *a, ir_value pointer) {
    origin found = {0};
    ir_list open = {0};
    ir_map seen = {0};
    ir_push(a->u, &open, pointer);
    while (open.count) {
        ir_value v = open.items[--open.count];
        if (ir_get(&seen, v)) continue;
        ir_put(a->u, &seen, v, v);
        LLVMOpcode op = ir_opcode(v);
        if (op == LLVMGetElementPtr || op == LLVMFreeze || ir_calls(v, "llvm.ptrmask")) {
            ir_push(a->u, &open, LLVMGetOperand(v, 0));
        } else if (op == LLVMPHI || op == LLVMSelect) {
            for (unsigned k = op == LLVMSelect; k < ir_operand_count(v); k++)
                ir_push(a->u, &open, LLVMGetOperand(v, k));
        } else if (checked_address(v)) {
            ir_push(a->u, &open, checked_address(v));
        } else if (LLVMIsAGlobalVariable(v)) {
            if (!is_shared_variable(v)) found.roots |= KILN_REACH_VARIABLES;
        } else if (op != LLVMAlloca && v != a->arguments && !LLVMIsUndef(v) && !LLVMIsNull(v) &&
                   !adds_mirror(v)) {
            uint64_t bit = pointer_loaded(a, v);
            found.roots |= bit;
            found.is_unknown |= !bit;
        }
    }
    return found;
}

typedef enum { PASSES_ON, READS, WRITES, ESCAPES } role;

static role role_in_call(ir_value call, unsigned k) {
    primitive p = primitive_of(call);
    if (LLVMIsAMemIntrinsic(call)) return k ? READS : WRITES;
    if (p == PRIMITIVE_PRINTF || p == PRIMITIVE_RAISE || ir_calls(call, CHECK_PREFIX) ||
        ir_is_marker(call) || ir_calls(call, "llvm.ptrmask"))
        return PASSES_ON;
    return WRITES;
}

/* What an instruction does with a pointer among its operands. */
static role role_of(ir_value i, unsigned k) {
    switch (ir_opcode(i)) {
    case LLVMLoad: return READS;
    case LLVMStore: return k ? WRITES : ESCAPES;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return k ? ESCAPES : WRITES;
    case LLVMCall: return role_in_call(i, k);
    case LLVMGetElementPtr:
    case LLVMPHI:
    case LLVMSelect:
    case LLVMFreeze:
    case LLVMICmp: return PASSES_ON;
    default: return ESCAPES;
    }
}

static void judge_order(const analysis *a, ir_value i) {
    kiln_jit_reach *reach = &a->kernel->reach;
    primitive p = primitive_of(i);
    bool is_plain = LLVMIsALoadInst(i) || LLVMIsAStoreInst(i);
    bool is_ordered = LLVMIsAFenceInst(i) || (is_plain && (ir_is_atomic(i) || LLVMGetVolatile(i)));
    bool is_exchange = ir_address(i) && !is_plain;
    bool may_poll = is_exchange && a->kernel->outline.has_loop && LLVMGetFirstUse(i);
    reach->synchronizes |= is_ordered || is_exchange || primitive_is_service(p) ||
                           p == PRIMITIVE_BARRIER || primitive_is_warp_call(p);
    reach->may_wait |= p == PRIMITIVE_JOIN_GRID;
    if (!is_ordered && !may_poll) return;
    ir_value object = ir_address(i) ? ir_object(a->u, ir_address(i)) : NULL;
    reach->may_wait |= !object || !is_shared_variable(object);
}

static void judge_pointers(const analysis *a, ir_value i, uint64_t *escaped) {
    kiln_jit_reach *reach = &a->kernel->reach;
    for (unsigned k = 0; k < ir_operand_count(i); k++) {
        ir_value operand = LLVMGetOperand(i, k);
        role use = LLVMTypeOf(operand) == a->u->ptr ? role_of(i, k) : PASSES_ON;
        if (use == PASSES_ON) continue;
        origin from = origin_of(a, operand);
        if (use == ESCAPES) *escaped |= from.roots;
        if (use == WRITES) reach->written |= from.roots;
        reach->is_indirect |= from.is_unknown && use != ESCAPES;
        reach->writes_indirectly |= from.is_unknown && use == WRITES;
    }
}

static bool shapes_code(const analysis *a, ir_value i, unsigned operand) {
    if (LLVMIsAICmpInst(i))
        return a->kernel->outline.has_loop || LLVMIsConstant(LLVMGetOperand(i, 1));
    if (ir_is_division(i)) return operand == 1;
    return LLVMIsAGetElementPtrInst(i) || LLVMIsASwitchInst(i);
}

/* Follows the integers that shape the code back to the arguments. */
static void find_integers(const analysis *a, const ir_list *all) {
    ir_list open = {0};
    ir_map seen = {0};
    IR_EACH (i, *all)
        for (unsigned k = 0; k < ir_operand_count(i); k++)
            if (shapes_code(a, i, k)) ir_push(a->u, &open, LLVMGetOperand(i, k));
    while (open.count) {
        ir_value v = open.items[--open.count];
        if (!LLVMIsAInstruction(v) || !ir_is_kind(LLVMTypeOf(v), LLVMIntegerTypeKind) ||
            ir_get(&seen, v))
            continue;
        ir_put(a->u, &seen, v, v);
        kiln_jit_field field;
        if (field_loaded(a, v, &field) && a->kernel->params[field.param].kind != KILN_KIND_FLOAT &&
            a->kernel->params[field.param].kind != KILN_KIND_POINTER)
            kiln_jit_field_add(&a->kernel->outline.integers, field);
        for (unsigned k = 0; k < ir_operand_count(v); k++)
            ir_push(a->u, &open, LLVMGetOperand(v, k));
    }
}

static void note_offset(void *state, ir_value index, int64_t scale) {
    int64_t *offset = state, number; /* the constant part, and whether there is another */
    if (ir_constant(index, &number))
        offset[0] += number * scale;
    else
        offset[1] = true;
}

/* If `i` computes a varying address in the arguments, marks the parameter that it starts from. */
static void find_table(const analysis *a, ir_value i) {
    int64_t offset[2] = {0}, at = 0;
    for (; LLVMIsAGetElementPtrInst(i); i = LLVMGetOperand(i, 0))
        ir_walk_gep(a->u, i, note_offset, offset);
    for (size_t k = 0; i == a->arguments && offset[1] && k < a->kernel->param_count; k++) {
        const kiln_param *param = &a->kernel->params[k];
        at = roundup(at, (int64_t)param->alignment);
        if (kiln_jit_field_fits(param, offset[0] - at, 1))
            a->kernel->outline.tables |= kiln_bit_of(k);
        at += (int64_t)param->size;
    }
}

/* Whether `function` has `value` among its operands, also inside a constant. */
static bool mentions(ir_value function, ir_value value) {
    IR_EACH_USE (use, value) {
        ir_value user = LLVMGetUser(use);
        if (LLVMIsAInstruction(user) ? ir_function_of(user) == function
                                     : !LLVMIsAGlobalValue(user) && mentions(function, user))
            return true;
    }
    return false;
}

/* Whether a constant makes a number of the variable's address, or keeps it in another variable. */
static bool is_given_away(ir_value value) {
    IR_EACH_USE (use, value) {
        ir_value user = LLVMGetUser(use);
        if (!LLVMIsAInstruction(user) &&
            (ir_opcode(user) != LLVMGetElementPtr || is_given_away(user)))
            return true;
    }
    return false;
}

void find_reach(ir_unit *u, ir_value function, const ir_list *variables, kiln_jit_kernel *kernel) {
    analysis a = {u, LLVMGetParam(function, 0), kernel};
    ir_list all = ir_instructions(u, function);
    uint64_t escaped = 0;
    kernel->reach.is_known = true;
    kernel->outline.length = all.count;
    kernel->outline.has_loop = !(survey_thread(u, function) & KILN_CPU_BOUNDED);
    IR_EACH (i, all) {
        if (calls_own_code(i)) kiln_jit_reach_anything(&kernel->reach);
        judge_order(&a, i);
        find_table(&a, i);
        judge_pointers(&a, i, &escaped);
    }
    kernel->reach.written |=
        kernel->reach.writes_indirectly ? escaped : escaped & KILN_REACH_VARIABLES;
    find_integers(&a, &all);
    for (unsigned k = 0; k < variables->count; k++)
        if (mentions(function, variables->items[k])) kernel->reach.variables |= kiln_bit_of(k);
    bool may_follow = kernel->reach.variables || kernel->reach.is_indirect;
    for (unsigned k = 0; may_follow && k < variables->count; k++) {
        if (!is_given_away(variables->items[k])) continue;
        kernel->reach.written |= KILN_REACH_VARIABLES;
        kernel->reach.variables = UINT64_MAX;
    }
}
