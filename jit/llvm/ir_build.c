/* Shorthands for building IR and running LLVM's passes. */
#include "bridge.h"
#include "ir.h"

#include <llvm-c/Error.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

enum { MAX_LANES = 1024, LONG_ODDS = 1000 };

void ir_run_passes(ir_unit *u, const char *pipeline) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    /* These two are for LLVM's own pipelines. Unrolling slows the short loops of a plain loop. */
    LLVMPassBuilderOptionsSetSLPVectorization(options, true);
    LLVMPassBuilderOptionsSetLoopUnrolling(options, false);
    LLVMErrorRef error = LLVMRunPasses(u->module, pipeline, u->machine, options);
    LLVMDisposePassBuilderOptions(options);
    if (error) ir_fatal("%s", LLVMGetErrorMessage(error));
}

static ir_value repeat(ir_type vector, ir_value element) {
    ir_value lanes[MAX_LANES];
    unsigned count = LLVMGetVectorSize(vector);
    for (unsigned i = 0; i < count; i++) lanes[i] = element;
    return LLVMConstVector(lanes, count);
}

ir_value ir_int(ir_type type, int64_t number) {
    if (ir_is_kind(type, LLVMVectorTypeKind))
        return repeat(type, ir_int(LLVMGetElementType(type), number));
    unsigned bits = LLVMGetIntTypeWidth(type);
    uint64_t kept = bits < 64 ? (uint64_t)number & ((UINT64_C(1) << bits) - 1) : (uint64_t)number;
    return LLVMConstInt(type, kept, bits > 64);
}

ir_value ir_real(ir_type type, double number) {
    if (ir_is_kind(type, LLVMVectorTypeKind))
        return repeat(type, LLVMConstReal(LLVMGetElementType(type), number));
    return LLVMConstReal(type, number);
}

ir_value ir_text(ir_unit *u, const char *text) {
    ir_value bytes = LLVMConstStringInContext2(u->context, text, strlen(text), false);
    ir_value global = LLVMAddGlobal(u->module, LLVMTypeOf(bytes), "");
    LLVMSetInitializer(global, bytes);
    LLVMSetGlobalConstant(global, true);
    LLVMSetLinkage(global, LLVMPrivateLinkage);
    return global;
}

ir_block ir_new_block(ir_unit *u, const char *name) {
    ir_block block = LLVMCreateBasicBlockInContext(u->context, name);
    LLVMInsertExistingBasicBlockAfterInsertBlock(u->b, block);
    return block;
}

ir_value ir_offset(ir_unit *u, ir_value pointer, ir_value bytes) {
    return LLVMBuildGEP2(u->b, u->i8, pointer, &bytes, 1, "");
}

ir_value ir_load_at(ir_unit *u, ir_type type, ir_value pointer, size_t offset) {
    return LLVMBuildLoad2(u->b, type, ir_offset(u, pointer, ir_int(u->i64, (int64_t)offset)), "");
}

ir_value ir_select_less(ir_unit *u, ir_value a, ir_value b) {
    return ir_intrinsic(u, "llvm.smin", IR_TYPES(LLVMTypeOf(a)), IR_VALUES(a, b));
}

ir_value ir_entry_alloca(ir_unit *u, ir_type type, const char *name) {
    ir_block entry = LLVMGetEntryBasicBlock(LLVMGetBasicBlockParent(LLVMGetInsertBlock(u->b)));
    LLVMBuilderRef b = LLVMCreateBuilderInContext(u->context);
    LLVMPositionBuilder(b, entry, LLVMGetFirstInstruction(entry));
    ir_value slot = LLVMBuildAlloca(b, type, name);
    LLVMDisposeBuilder(b);
    return slot;
}

void ir_add_incoming(ir_value phi, ir_value value, ir_block from) {
    LLVMAddIncoming(phi, &value, &from, 1);
}

void ir_replace(ir_value instruction, ir_value replacement) {
    if (LLVMGetFirstUse(instruction)) LLVMReplaceAllUsesWith(instruction, replacement);
    LLVMInstructionEraseFromParent(instruction);
}

static void set_metadata(ir_unit *u, ir_value instruction, const char *name, LLVMMetadataRef *items,
                         size_t count) {
    LLVMSetMetadata(
        instruction, LLVMGetMDKindIDInContext(u->context, name, (unsigned)strlen(name)),
        LLVMMetadataAsValue(u->context, LLVMMDNodeInContext2(u->context, items, count)));
}

void ir_mark_invariant(ir_unit *u, ir_value load) {
    set_metadata(u, load, "invariant.load", NULL, 0);
}

void ir_mark_nontemporal(ir_unit *u, ir_value store) {
    LLVMMetadataRef one = LLVMValueAsMetadata(ir_int(u->i32, 1));
    set_metadata(u, store, "nontemporal", &one, 1);
}

void ir_set_range(ir_unit *u, ir_value call, int64_t least, int64_t most) {
    LLVMMetadataRef bounds[] = {LLVMValueAsMetadata(ir_int(LLVMTypeOf(call), least)),
                                LLVMValueAsMetadata(ir_int(LLVMTypeOf(call), most + 1))};
    set_metadata(u, call, "range", bounds, 2);
}

static unsigned weights_kind(ir_unit *u) {
    return LLVMGetMDKindIDInContext(u->context, "prof", strlen("prof"));
}

void ir_mark_unlikely(ir_unit *u, ir_value branch, unsigned edge) {
    LLVMMetadataRef node[3] = {
        LLVMMDStringInContext2(u->context, "branch_weights", strlen("branch_weights"))};
    for (unsigned k = 0; k < 2; k++)
        node[1 + k] = LLVMValueAsMetadata(ir_int(u->i32, k == edge ? 1 : 2 * LONG_ODDS));
    set_metadata(u, branch, "prof", node, 3);
}

bool ir_is_unlikely(ir_unit *u, ir_value branch, unsigned edge) {
    ir_value node = LLVMGetMetadata(branch, weights_kind(u));
    if (!node) return false;
    unsigned first = (unsigned)LLVMGetNumOperands(node) - 2;
    return LLVMConstIntGetZExtValue(LLVMGetOperand(node, first + edge)) * LONG_ODDS <
           LLVMConstIntGetZExtValue(LLVMGetOperand(node, first + 1 - edge));
}

void ir_make_rare(ir_unit *u, ir_value instruction, ir_value condition) {
    ir_block before = LLVMGetInstructionParent(instruction);
    ir_block rest = bridge_split_block(LLVMGetNextInstruction(instruction));
    ir_block rare = bridge_split_block(instruction);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(before));
    LLVMPositionBuilderAtEnd(u->b, before);
    ir_mark_unlikely(u, LLVMBuildCondBr(u->b, condition, rare, rest), 0);
}

void ir_before(ir_unit *u, ir_value instruction) {
    LLVMPositionBuilderBefore(u->b, instruction);
    LLVMSetCurrentDebugLocation2(u->b, NULL);
}

ir_value ir_clone(ir_unit *u, ir_value instruction, const ir_value *operands) {
    ir_value copy = LLVMInstructionClone(instruction);
    for (unsigned k = 0; k < ir_operand_count(copy); k++) LLVMSetOperand(copy, k, operands[k]);
    /* Drop the metadata: what it says of one thread's code need not hold across threads. */
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMInstructionGetAllMetadataOtherThanDebugLoc(copy, &count);
    for (unsigned k = 0; k < count; k++)
        LLVMSetMetadata(copy, LLVMValueMetadataEntriesGetKind(entries, k), NULL);
    LLVMDisposeValueMetadataEntries(entries);
    LLVMInsertIntoBuilder(u->b, copy);
    return copy;
}

ir_value ir_call(ir_unit *u, ir_value function, ir_value *args, unsigned count) {
    return LLVMBuildCall2(u->b, LLVMGlobalGetValueType(function), function, args, count, "");
}

ir_value ir_call_import(ir_unit *u, const char *name, ir_type result, ir_value *args,
                        unsigned count) {
    ir_value function = LLVMGetNamedFunction(u->module, name);
    if (!function) {
        ir_type *types = IR_NEW(u, ir_type, count);
        for (unsigned i = 0; i < count; i++) types[i] = LLVMTypeOf(args[i]);
        function = LLVMAddFunction(u->module, name, LLVMFunctionType(result, types, count, false));
        ir_add_attribute(u, function, LLVMAttributeFunctionIndex, "nounwind", 0);
    }
    return ir_call(u, function, args, count);
}

ir_value ir_intrinsic(ir_unit *u, const char *name, ir_type *overloads, unsigned overload_count,
                      ir_value *args, unsigned count) {
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    return ir_call(u, LLVMGetIntrinsicDeclaration(u->module, id, overloads, overload_count), args,
                   count);
}

ir_loop ir_loop_begin(ir_unit *u, ir_value first) {
    ir_block before = LLVMGetInsertBlock(u->b);
    ir_loop loop = {.head = ir_new_block(u, "loop")};
    LLVMBuildBr(u->b, loop.head);
    LLVMPositionBuilderAtEnd(u->b, loop.head);
    loop.index = LLVMBuildPhi(u->b, LLVMTypeOf(first), "");
    ir_add_incoming(loop.index, first, before);
    return loop;
}

void ir_loop_end(ir_unit *u, ir_loop loop, ir_value step, ir_value end) {
    ir_value next = LLVMBuildNSWAdd(u->b, loop.index, step, "");
    ir_add_incoming(loop.index, next, LLVMGetInsertBlock(u->b));
    ir_block after = ir_new_block(u, "after");
    LLVMBuildCondBr(u->b, LLVMBuildICmp(u->b, LLVMIntSLT, next, end, ""), loop.head, after);
    LLVMPositionBuilderAtEnd(u->b, after);
}
