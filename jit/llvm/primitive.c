#include "primitive.h"

#include "kernels/glue/kiln_gpu_abi.h"

#include <string.h>

static const char *const names[PRIMITIVE_COUNT] = {
#define X(id, name) [PRIMITIVE_##id] = (name),
    PRIMITIVES(X)
#undef X
};

primitive primitive_of(ir_value value) {
    ir_value function = LLVMIsAFunction(value) ? value : ir_callee(value);
    if (!function || LLVMGetIntrinsicID(function)) return PRIMITIVE_NONE;
    const char *name = ir_name(function);
    for (primitive p = PRIMITIVE_NONE + 1; p < PRIMITIVE_COUNT; p++)
        if (!strcmp(name, names[p])) return p;
    return PRIMITIVE_NONE;
}

const char *primitive_name(primitive p) { return names[p]; }

bool primitive_is_query(primitive p) { return p >= PRIMITIVE_THREAD_X && p <= PRIMITIVE_GANG_MASK; }

bool primitive_is_warp_call(primitive p) {
    return p >= PRIMITIVE_WARP_SYNC && p <= PRIMITIVE_ACTIVE_MASK;
}

bool primitive_is_service(primitive p) {
    return p == PRIMITIVE_PRINTF || p == PRIMITIVE_JOIN_GRID || p == PRIMITIVE_MALLOC ||
           p == PRIMITIVE_FREE;
}

ir_value primitive_query(ir_unit *u, primitive p) {
    bool is_long = p == PRIMITIVE_GANG_MASK || (p >= PRIMITIVE_INDEX_X && p <= PRIMITIVE_INDEX_Z);
    ir_value call = ir_call_import(u, names[p], is_long ? u->i64 : u->i32, NULL, 0);
    ir_add_attribute(u, ir_callee(call), LLVMAttributeFunctionIndex, "memory", 0);
    ir_add_attribute(u, ir_callee(call), LLVMAttributeFunctionIndex, "willreturn", 0);
    return call;
}

enum { RAISE_OPERANDS = 2 + __KILN_MAX_VALUES };

void primitive_raise(ir_unit *u, const char *message) {
    ir_value args[RAISE_OPERANDS] = {ir_text(u, message), ir_int(u->i32, 0)};
    for (unsigned k = 2; k < RAISE_OPERANDS; k++) args[k] = ir_int(u->i64, 0);
    ir_call_import(u, names[PRIMITIVE_RAISE], u->nothing, args, RAISE_OPERANDS);
}

ir_value report_raise(ir_unit *u, ir_value raise, const ir_value index[3]) {
    ir_value args[3 + RAISE_OPERANDS] = {index[0], index[1], index[2]};
    for (unsigned k = 0; k < RAISE_OPERANDS; k++) args[3 + k] = LLVMGetOperand(raise, k);
    ir_value call = ir_call_import(u, "kiln_cpu_raise", u->nothing, args, 3 + RAISE_OPERANDS);
    ir_add_attribute(u, call, LLVMAttributeFunctionIndex, "cold", 0);
    return call;
}

ir_value build_rsqrt(ir_unit *u, ir_value x) {
    ir_value root = ir_intrinsic(u, "llvm.sqrt", IR_TYPES(LLVMTypeOf(x)), IR_VALUES(x));
    return LLVMBuildFDiv(u->b, ir_real(LLVMTypeOf(x), 1), root, "");
}

bool is_in_section(ir_value value, const char *name) {
    const char *section = value && LLVMIsAGlobalVariable(value) ? LLVMGetSection(value) : NULL;
    return section && !strcmp(section, name);
}

bool is_shared_variable(ir_value value) { return is_in_section(value, SHARED_SECTION); }
