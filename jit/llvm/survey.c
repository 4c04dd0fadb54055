/* Finds out what kernels do: what their executors must provide, and what the CPU cannot. */
#include "bridge.h"
#include "passes.h"
#include "primitive.h"

#include <string.h>
#include <sys/param.h>

uint64_t private_bytes(ir_unit *u, ir_value function) {
    uint64_t total = 0;
    IR_EACH_BLOCK (block, function)
        IR_EACH_IN_BLOCK (i, block)
            if (LLVMIsAAllocaInst(i))
                total = roundup(total, LLVMGetAlignment(i)) + ir_size(u, LLVMGetAllocatedType(i));
    return total;
}

/* Any cycle has an edge to an earlier block. */
bool may_loop(ir_unit *u, ir_value function) {
    ir_map seen = {0};
    IR_EACH_BLOCK (block, function) {
        ir_put(u, &seen, block, block);
        ir_value end = LLVMGetBasicBlockTerminator(block);
        for (unsigned k = 0; k < LLVMGetNumSuccessors(end); k++)
            if (ir_get(&seen, LLVMGetSuccessor(end, k))) return true;
    }
    return false;
}

bool calls_own_code(ir_value i) {
    return LLVMIsACallInst(i) && (!ir_callee(i) || ir_calls(i, DEFINITION_PREFIX));
}

bool is_yield_point(ir_value i) {
    if (LLVMIsAFenceInst(i)) return true;
    return ir_address(i) && (LLVMGetVolatile(i) || (ir_is_atomic(i) && LLVMGetFirstUse(i)));
}

#define RESHAPEABLE_ATTRIBUTE "kiln-reshapeable"

static ir_value unextended(ir_value v) { return LLVMIsAZExtInst(v) ? LLVMGetOperand(v, 0) : v; }

static bool is_product(ir_value v, primitive factor) {
    if (ir_opcode(v) != LLVMMul) return false;
    primitive a = primitive_of(unextended(LLVMGetOperand(v, 0)));
    primitive b = primitive_of(unextended(LLVMGetOperand(v, 1)));
    return (a == factor && b == PRIMITIVE_BLOCK_DIM_X) ||
           (b == factor && a == PRIMITIVE_BLOCK_DIM_X);
}

bool is_global_index(ir_value v) {
    for (unsigned k = 0; ir_opcode(v) == LLVMAdd && k < 2; k++)
        if (is_product(LLVMGetOperand(v, k), PRIMITIVE_BLOCK_X) &&
            primitive_of(unextended(LLVMGetOperand(v, 1 - k))) == PRIMITIVE_THREAD_X)
            return true;
    return false;
}

static bool depends_on_block_width(ir_value v) {
    primitive p = primitive_of(unextended(v));
    return p == PRIMITIVE_THREAD_X || p == PRIMITIVE_BLOCK_X || p == PRIMITIVE_BLOCK_DIM_X ||
           p == PRIMITIVE_GRID_DIM_X || is_product(v, PRIMITIVE_BLOCK_X);
}

static bool can_tell_blocks_apart(ir_value i) {
    if (is_global_index(i) || is_product(i, PRIMITIVE_GRID_DIM_X) || depends_on_block_width(i))
        return false;
    for (unsigned k = 0; k < ir_operand_count(i); k++)
        if (depends_on_block_width(LLVMGetOperand(i, k)) ||
            is_shared_variable(LLVMGetOperand(i, k)))
            return true;
    return calls_own_code(i);
}

void mark_reshapeable(ir_unit *u) {
    expose_shared_uses(u);
    ir_value f;
    for (unsigned k = 0; (f = thread_function(u, k)); k++) {
        bool can_tell = false;
        IR_EACH_BLOCK (block, f)
            IR_EACH_IN_BLOCK (i, block) can_tell = can_tell || can_tell_blocks_apart(i);
        if (!can_tell) ir_set_text_attribute(u, f, RESHAPEABLE_ATTRIBUTE, "");
    }
}

static uint64_t survey_function(ir_unit *u, ir_value function, bool repeats) {
    uint64_t flags = repeats ? 0 : KILN_CPU_BOUNDED;
    IR_EACH_BLOCK (block, function)
        IR_EACH_IN_BLOCK (i, block) {
            primitive p = primitive_of(i);
            if (p == PRIMITIVE_BARRIER || primitive_is_warp_call(p)) flags |= KILN_CPU_SUSPENDS;
            if (p == PRIMITIVE_LANE || primitive_is_warp_call(p)) flags |= KILN_CPU_WARP_AWARE;
            if (calls_own_code(i)) flags |= KILN_CPU_HAS_CALLS | KILN_CPU_SUSPENDS;
            if (repeats && is_yield_point(i)) flags |= KILN_CPU_MAY_WAIT | KILN_CPU_SUSPENDS;
            if (p == PRIMITIVE_JOIN_GRID) flags |= KILN_CPU_MAY_WAIT;
            if (needs_lockstep(u, i)) flags |= KILN_CPU_WARP_AWARE | KILN_CPU_SUSPENDS;
        }
    return flags;
}

uint64_t survey_thread(ir_unit *u, ir_value function) {
    uint64_t flags = survey_function(u, function, may_loop(u, function));
    if (u->purpose == FOR_CHECKING) flags |= KILN_CPU_SUSPENDS;
    if (flags & KILN_CPU_HAS_CALLS) {
        flags &= ~(uint64_t)KILN_CPU_BOUNDED;
        IR_EACH_FUNCTION (f, u->module)
            if (ir_name_starts(f, DEFINITION_PREFIX)) flags |= survey_function(u, f, true);
    }
    if (ir_text_attribute(function, INDEXED_ATTRIBUTE))
        flags = (flags | KILN_CPU_INDEXED) & ~(uint64_t)KILN_CPU_WARP_AWARE;
    else if (ir_text_attribute(function, RESHAPEABLE_ATTRIBUTE) &&
             !(flags & (KILN_CPU_SUSPENDS | KILN_CPU_WARP_AWARE)))
        flags |= KILN_CPU_RESHAPEABLE;
    return flags;
}

static bool is_provided(ir_value declared) {
    if (LLVMGetIntrinsicID(declared)) return !ir_name_starts(declared, "llvm.nvvm");
    return primitive_of(declared) || ir_name_starts(declared, CHECK_PREFIX) ||
           ir_name_starts(declared, LIBM_PREFIX) || ir_name_starts(declared, LIBMVEC_PREFIX);
}

static const char *missing_definition(ir_unit *u, ir_value declared) {
    static const char *const heap[] = {"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv"};
    for (size_t k = 0; k < sizeof heap / sizeof *heap; k++)
        if (ir_name_starts(declared, heap[k]))
            return "new and delete of a type that is aligned to more than 16 bytes are not "
                   "supported";
    if (ir_name_starts(declared, "llvm.nvvm"))
        return ir_format(u, "the NVVM built-in %s is not supported on the CPU", ir_name(declared));
    return ir_format(u, "\"%s\" is used, but never defined", bridge_demangle(ir_name(declared)));
}

static const char *objection_to(ir_unit *u, ir_value i, bool indexed) {
    if (LLVMIsAAllocaInst(i) && (!LLVMIsAConstantInt(LLVMGetOperand(i, 0)) ||
                                 LLVMGetPreviousBasicBlock(LLVMGetInstructionParent(i))))
        return "alloca is not supported on the CPU";
    primitive p = primitive_of(i);
    if (indexed && ((p >= PRIMITIVE_THREAD_X && p <= PRIMITIVE_GRID_DIM_Z) || p == PRIMITIVE_LANE ||
                    p == PRIMITIVE_BARRIER || primitive_is_warp_call(p)))
        return "an index kernel has no blocks or warps; for threadIdx, barriers and warp functions "
               "use KILN_KERNEL";
    for (int k = 0; k < LLVMGetNumOperands(i); k++) {
        ir_value operand = LLVMGetOperand(i, (unsigned)k);
        while (LLVMIsAConstantExpr(operand)) operand = LLVMGetOperand(operand, 0);
        if (LLVMIsAInlineAsm(operand)) return ptx_fault(u, i);
        if (is_shared_variable(operand)) {
            if (indexed) return "an index kernel has no blocks; for __shared__ use KILN_KERNEL";
        } else if (LLVMIsAGlobalValue(operand) && LLVMIsDeclaration(operand) &&
                   !(LLVMIsAFunction(operand) && is_provided(operand))) {
            return missing_definition(u, operand);
        }
    }
    return NULL;
}

void refuse_unsupported(ir_unit *u) {
    ir_list functions = ir_definitions(u);
    IR_EACH (f, functions) {
        const char *last = "";
        ir_list all = ir_instructions(u, f);
        IR_EACH (i, all) {
            const char *why = objection_to(u, i, ir_text_attribute(f, INDEXED_ATTRIBUTE));
            if (why && strcmp(why, last) != 0) ir_error(u, i, last = why);
        }
        uint64_t bytes = private_bytes(u, f);
        if (bytes > KILN_CPU_MAX_PRIVATE)
            ir_error(u, all.items[all.count - 1],
                     ir_format(u, "a thread needs %llu bytes of private memory; the limit is %d",
                               (unsigned long long)bytes, KILN_CPU_MAX_PRIVATE));
    }
}
