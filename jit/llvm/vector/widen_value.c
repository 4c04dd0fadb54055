/* Widens arithmetic, and hands other instructions to their own files. */
#include "widen.h"

/* The same operation on other operands, less the flags that promise no overflow: those speak only
 * for active lanes. */
static ir_value build_like(widener *w, ir_value i, ir_value *operands, ir_type type) {
    LLVMOpcode op = ir_opcode(i);
    ir_value result;
    if (LLVMIsABinaryOperator(i)) {
        result = LLVMBuildBinOp(w->b, is_addition(i) ? LLVMAdd : op, operands[0], operands[1], "");
    } else if (LLVMIsACastInst(i)) {
        /* x86 converts signed values faster. */
        if (op == LLVMUIToFP && LLVMGetNNeg(i)) op = LLVMSIToFP;
        result = LLVMBuildCast(w->b, op, operands[0], type, "");
    } else if (op == LLVMICmp) {
        result = LLVMBuildICmp(w->b, LLVMGetICmpPredicate(i), operands[0], operands[1], "");
    } else if (op == LLVMFCmp) {
        result = LLVMBuildFCmp(w->b, LLVMGetFCmpPredicate(i), operands[0], operands[1], "");
    } else if (op == LLVMFNeg) {
        result = LLVMBuildFNeg(w->b, operands[0], "");
    } else if (op == LLVMSelect) {
        result = blend(w, operands[0], operands[1], operands[2]);
    } else if (op == LLVMFreeze) {
        result = LLVMBuildFreeze(w->b, operands[0], "");
    } else if (op == LLVMGetElementPtr) {
        result = LLVMBuildGEP2(w->b, LLVMGetGEPSourceElementType(i), operands[0], operands + 1,
                               ir_operand_count(i) - 1, "");
    } else if (op == LLVMExtractValue) {
        return LLVMBuildExtractValue(w->b, operands[0], LLVMGetIndices(i)[0], "");
    } else {
        return LLVMBuildInsertValue(w->b, operands[0], operands[1], LLVMGetIndices(i)[0], "");
    }
    if (LLVMIsAInstruction(result) && LLVMCanValueUseFastMathFlags(result) &&
        LLVMCanValueUseFastMathFlags(i))
        LLVMSetFastMathFlags(result, LLVMGetFastMathFlags(i));
    return result;
}

static void widen_affine(widener *w, ir_value i, shape s) {
    for (unsigned r = 0; r < (s.by_row ? w->gang.rows : 1); r++) {
        ir_value operands[MAX_OPERANDS] = {0};
        bool uniform = true;
        for (unsigned k = 0; k < ir_operand_count(i); k++) {
            operands[k] = row_of(w, LLVMGetOperand(i, k), r);
            uniform &= shape_is_uniform(shape_of(w->shapes, LLVMGetOperand(i, k)));
        }
        lanes_of(w, i)->row[r] =
            uniform ? ir_clone(w->u, i, operands) : build_like(w, i, operands, LLVMTypeOf(i));
    }
}

/* No vector unit divides integers, but doubles hold 32-bit quotients exactly. `uniform` is the
 * divisor if all lanes share it. */
static ir_value divide_words(widener *w, ir_value a, ir_value b, ir_value uniform, bool is_signed) {
    ir_unit *u = w->u;
    ir_type reals = wide_type(w, u->f64);
    LLVMOpcode to_real = is_signed ? LLVMSIToFP : LLVMUIToFP;
    ir_value x = LLVMBuildCast(w->b, to_real, a, reals, ""), quotient;
    if (uniform) {
        /* Half a unit away from zero outweighs the reciprocal's rounding. */
        ir_value half = ir_real(reals, 0.5);
        if (is_signed) half = ir_intrinsic(u, "llvm.copysign", IR_TYPES(reals), IR_VALUES(half, x));
        ir_value inverse = LLVMBuildFDiv(w->b, ir_real(u->f64, 1),
                                         LLVMBuildCast(w->b, to_real, uniform, u->f64, ""), "");
        quotient = LLVMBuildFMul(w->b, LLVMBuildFAdd(w->b, x, half, ""),
                                 splat(w, inverse, w->gang.width), "");
    } else {
        quotient = LLVMBuildFDiv(w->b, x, LLVMBuildCast(w->b, to_real, b, reals, ""), "");
    }
    return LLVMBuildCast(w->b, is_signed ? LLVMFPToSI : LLVMFPToUI, quotient, LLVMTypeOf(a), "");
}

static ir_value divide_as_words(widener *w, ir_value i, ir_value a, ir_value b, bool is_signed) {
    ir_value divisor = LLVMGetOperand(i, 1), uniform = NULL;
    ir_type words = wide_type(w, w->u->i32), type = LLVMTypeOf(a);
    a = LLVMBuildIntCast2(w->b, a, words, is_signed, "");
    b = LLVMBuildIntCast2(w->b, b, words, is_signed, "");
    if (shape_is_uniform(shape_of(w->shapes, divisor)))
        uniform = LLVMBuildIntCast2(w->b, row_of(w, divisor, 0), w->u->i32, is_signed, "");
    ir_value result = divide_words(w, a, b, uniform, is_signed);
    if (ir_opcode(i) == LLVMURem || ir_opcode(i) == LLVMSRem)
        result = LLVMBuildSub(w->b, a, LLVMBuildMul(w->b, result, b, ""), "");
    return LLVMBuildIntCast2(w->b, result, type, is_signed, "");
}

static ir_value widen_division(widener *w, ir_value i) {
    unsigned bits = LLVMGetIntTypeWidth(LLVMTypeOf(i));
    ir_value a = vector_of(w, LLVMGetOperand(i, 0)), b = vector_of(w, LLVMGetOperand(i, 1));
    int64_t n;
    /* A constant divisor becomes a product or a shift, which cannot trap. */
    if (ir_constant(LLVMGetOperand(i, 1), &n) && n > 0 && (bits <= 32 || !(n & (n - 1))))
        return LLVMBuildBinOp(w->b, ir_opcode(i), a, b, "");
    if (bits <= 32)
        return divide_as_words(w, i, a, b, ir_opcode(i) == LLVMSDiv || ir_opcode(i) == LLVMSRem);

    ir_value small = LLVMBuildICmp(w->b, LLVMIntULE, LLVMBuildOr(w->b, a, b, ""),
                                   ir_int(LLVMTypeOf(a), INT32_MAX), "");
    fork_state fork = fork_begin(w, holds_in_all(w, small), true);
    fork_else(w, &fork, divide_as_words(w, i, a, b, true));
    return fork_end(w, &fork, widen_serially(w, i, NULL));
}

static ir_value widen_varying(widener *w, ir_value i) {
    if (ir_is_division(i)) return widen_division(w, i);
    if (ir_opcode(i) == LLVMFRem) return widen_serially(w, i, NULL);
    ir_value operands[MAX_OPERANDS] = {0};
    bool any_vector = false;
    for (unsigned k = 0; k < ir_operand_count(i); k++) {
        ir_value operand = LLVMGetOperand(i, k);
        bool may_stay = LLVMIsAGetElementPtrInst(i) || (LLVMIsASelectInst(i) && !k);
        bool stays = may_stay && shape_is_uniform(shape_of(w->shapes, operand));
        operands[k] = stays ? row_of(w, operand, 0) : vector_of(w, operand);
        any_vector |= !stays;
    }
    if (!any_vector) operands[0] = vector_of(w, LLVMGetOperand(i, 0));
    return build_like(w, i, operands, wide_type(w, LLVMTypeOf(i)));
}

void widen_instruction(widener *w, ir_value i) {
    LLVMOpcode op = ir_opcode(i);
    shape s = shape_of(w->shapes, i);
    if (op == LLVMCall)
        widen_call(w, i);
    else if (op == LLVMLoad || op == LLVMStore)
        widen_access(w, i);
    else if (op == LLVMAtomicRMW || op == LLVMAtomicCmpXchg)
        widen_atomic(w, i);
    else if (op == LLVMFence)
        ir_clone(w->u, i, NULL);
    else if (s.kind == SHAPE_AFFINE)
        widen_affine(w, i, s);
    else
        lanes_of(w, i)->vector = widen_varying(w, i);
}
