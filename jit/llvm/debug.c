/* Shows a debugger what is not an ordinary variable on the CPU: threadIdx and its kin. */
#include "passes.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { DWARF_UNSIGNED = 7, WORD_BITS = 32, NAME_OPERAND = 1, TYPE_OPERAND = 3 };

static void declare_at(ir_unit *u, LLVMDIBuilderRef info, ir_value function, const char *name,
                       size_t length, LLVMMetadataRef type, ir_value address) {
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    LLVMMetadataRef variable = LLVMDIBuilderCreateAutoVariable(
        info, scope, name, length, LLVMDIScopeGetFile(scope), 0, type, false, LLVMDIFlagZero, 0);
    /* A slot on the stack lasts through the function, as a register would not. */
    ir_value slot = ir_entry_alloca(u, u->ptr, ""), store = LLVMBuildStore(u->b, address, slot);
    uint64_t dereference = 0x06;
    LLVMDIBuilderInsertDeclareRecordBefore(
        info, slot, variable, LLVMDIBuilderCreateExpression(info, &dereference, 1),
        LLVMDIBuilderCreateDebugLocation(u->context, 0, 0, scope, NULL), store);
}

void describe_indices(ir_unit *u, ir_value function, ir_value self) {
    static const char *const names[] = {"threadIdx", "blockIdx", "blockDim", "gridDim"};
    if (!LLVMGetSubprogram(function)) return;
    LLVMDIBuilderRef info = LLVMCreateDIBuilderDisallowUnresolved(u->module);
    LLVMMetadataRef word = LLVMDIBuilderCreateBasicType(info, "unsigned", strlen("unsigned"),
                                                        WORD_BITS, DWARF_UNSIGNED, LLVMDIFlagZero),
                    axes[3];
    for (unsigned k = 0; k < 3; k++)
        axes[k] = LLVMDIBuilderCreateMemberType(info, NULL, &"xyz"[k], 1, NULL, 0, WORD_BITS, 0,
                                                (uint64_t)k * WORD_BITS, LLVMDIFlagZero, word);
    LLVMMetadataRef triple =
        LLVMDIBuilderCreateStructType(info, NULL, "", 0, NULL, 0, (uint64_t)3 * WORD_BITS, 0,
                                      LLVMDIFlagZero, NULL, axes, 3, 0, NULL, "", 0);
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        declare_at(u, info, function, names[k], strlen(names[k]), triple,
                   ir_offset(u, self, ir_int(u->i64, (int64_t)(k * 3 * sizeof(uint32_t)))));
    LLVMDisposeDIBuilder(info);
}

void describe_shared(ir_unit *u, ir_value function, ir_value variable, ir_value address) {
    if (!LLVMGetSubprogram(function)) return;
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(variable, &count);
    LLVMDIBuilderRef info = LLVMCreateDIBuilderDisallowUnresolved(u->module);
    for (unsigned k = 0; k < count; k++) {
        LLVMMetadataRef entry = LLVMValueMetadataEntriesGetMetadata(entries, k);
        if (LLVMGetMetadataKind(entry) != LLVMDIGlobalVariableExpressionMetadataKind) continue;
        ir_value node =
            LLVMMetadataAsValue(u->context, LLVMDIGlobalVariableExpressionGetVariable(entry));
        unsigned length;
        const char *name = LLVMGetMDString(LLVMGetOperand(node, NAME_OPERAND), &length);
        declare_at(u, info, function, name, length,
                   LLVMValueAsMetadata(LLVMGetOperand(node, TYPE_OPERAND)), address);
    }
    LLVMDisposeDIBuilder(info);
    LLVMDisposeValueMetadataEntries(entries);
}
