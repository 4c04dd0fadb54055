/* Gives the dialect's calls and conversions the meaning that they have on a GPU. */
#include "bridge.h"
#include "passes.h"
#include "primitive.h"

#include <llvm-c/DebugInfo.h>

static void bound_query(ir_unit *u, ir_value call, primitive p) {
    if (p <= PRIMITIVE_THREAD_Z)
        ir_set_range(u, call, 0, KILN_CPU_MAX_BLOCK_THREADS - 1);
    else if (p <= PRIMITIVE_BLOCK_Z)
        ir_set_range(u, call, 0, INT32_MAX - 1);
    else if (p <= PRIMITIVE_BLOCK_DIM_Z)
        ir_set_range(u, call, 1, KILN_CPU_MAX_BLOCK_THREADS);
    else if (p <= PRIMITIVE_GRID_DIM_Z)
        ir_set_range(u, call, 1, INT32_MAX);
    else if (p == PRIMITIVE_LANE)
        ir_set_range(u, call, 0, u->warp_size - 1);
}

/* A GPU's conversion saturates at 32 or 64 bits. NaN gives 0 from a float to 32 bits, and otherwise
 * a value with only the top bit set. */
static void saturate_conversion(ir_unit *u, ir_value i, bool is_signed) {
    ir_type to = LLVMTypeOf(i);
    if (!ir_is_kind(to, LLVMIntegerTypeKind) || LLVMGetIntTypeWidth(to) > 64) return;
    ir_value x = LLVMGetOperand(i, 0);
    if (ir_size(u, LLVMTypeOf(x)) < 4) x = LLVMBuildFPExt(u->b, x, u->f32, "");
    ir_type wide = LLVMGetIntTypeWidth(to) > 32 ? u->i64 : u->i32;
    ir_value n = ir_intrinsic(u, is_signed ? "llvm.fptosi.sat" : "llvm.fptoui.sat",
                              IR_TYPES(wide, LLVMTypeOf(x)), IR_VALUES(x));
    if (wide == u->i64 || LLVMTypeOf(x) == u->f64)
        n = LLVMBuildSelect(u->b, LLVMBuildFCmp(u->b, LLVMRealUNO, x, x, ""),
                            ir_int(wide, wide == u->i64 ? INT64_MIN : INT32_MIN), n, "");
    ir_replace(i, LLVMBuildTruncOrBitCast(u->b, n, to, ""));
}

static void apply_to_call(ir_unit *u, ir_value call) {
    primitive p = primitive_of(call);
    ir_remove_attribute(call, LLVMAttributeFunctionIndex, "convergent");
    ir_remove_attribute(call, LLVMAttributeFunctionIndex, "noinline");
    if (primitive_is_query(p)) bound_query(u, call, p);
    if (p == PRIMITIVE_ATOMIC_INC || p == PRIMITIVE_ATOMIC_DEC) {
        LLVMAtomicRMWBinOp op =
            p == PRIMITIVE_ATOMIC_INC ? LLVMAtomicRMWBinOpUIncWrap : LLVMAtomicRMWBinOpUDecWrap;
        ir_value atomic =
            LLVMBuildAtomicRMW(u->b, op, LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                               LLVMAtomicOrderingMonotonic, false);
        LLVMInstructionSetDebugLoc(atomic, LLVMInstructionGetDebugLoc(call));
        ir_replace(call, atomic);
    }
}

/* Removes `noalias` from a function that synchronises, and from its callers. LLVM would keep values
 * behind a __restrict__ pointer in registers across a barrier or a fence. NVRTC does that too, so
 * the checker is told about these pointers. */
static void forget_restrict(ir_unit *u, ir_value function, ir_map *done) {
    if (ir_name_starts(function, THREAD_PREFIX) || ir_get(done, function)) return;
    ir_put(u, done, function, function);
    for (int k = 1; k <= (int)LLVMCountParams(function); k++) {
        if (u->purpose == FOR_CHECKING && ir_has_attribute(function, k, "noalias") &&
            !ir_has_attribute(function, k, "sret"))
            note_restrict(u, LLVMGetParam(function, (unsigned)k - 1));
        ir_remove_attribute(function, k, "noalias");
    }
    ir_list users = ir_users(u, function);
    IR_EACH (user, users)
        if (LLVMIsAInstruction(user)) forget_restrict(u, ir_function_of(user), done);
}

void apply_gpu_semantics(ir_unit *u, bool no_contraction) {
    ir_map synchronising = {0};
    IR_EACH_FUNCTION (f, u->module) {
        primitive p = primitive_of(f);
        if (p == PRIMITIVE_BARRIER || primitive_is_warp_call(p)) {
            forget_restrict(u, f, &synchronising);
        } else if (p || ir_name_starts(f, LIBM_PREFIX) || ir_name_starts(f, LIBMVEC_PREFIX)) {
            ir_remove_attribute(f, LLVMAttributeFunctionIndex, "convergent");
            if (primitive_is_query(p) || p == PRIMITIVE_RSQRTF)
                ir_add_attribute(u, f, LLVMAttributeFunctionIndex, "speculatable", 0);
        }
        ir_list all = ir_instructions(u, f);
        IR_EACH (i, all) {
            LLVMOpcode op = ir_opcode(i);
            if (op == LLVMFence) forget_restrict(u, f, &synchronising);
            ir_before(u, i);
            if (no_contraction) bridge_clear_fast_math(i);
            if (ir_calls(i, "llvm.fpto"))
                saturate_conversion(u, i, ir_calls(i, "llvm.fptosi"));
            else if (primitive_of(i) == PRIMITIVE_IS_CHECKED)
                ir_replace(i, ir_int(u->i1, u->purpose == FOR_CHECKING));
            else if (LLVMIsACallInst(i))
                apply_to_call(u, i);
        }
    }
}
