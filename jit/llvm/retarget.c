/* Turns Clang's NVPTX module into one for the host. The two lay out data alike. */
#include "bridge.h"
#include "passes.h"
#include "primitive.h"

#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>
#include <sys/param.h>

static void rename_to(ir_value value, const char *name) {
    LLVMSetValueName2(value, name, strlen(name));
}

/* Gives the thread function a debug scope, so that the kernel's line tables survive its
 * inlining. */
static void borrow_scope(ir_unit *u, ir_value function, ir_value kernel, ir_value call) {
    LLVMMetadataRef scope = LLVMGetSubprogram(kernel);
    if (!scope || u->purpose == FOR_DEBUGGING) return;
    LLVMSetSubprogram(function, bridge_copy_subprogram(scope));
    LLVMInstructionSetDebugLoc(call, ir_start_of(u, function));
}

void add_thread_function(ir_unit *u, ir_value kernel, const kiln_param *params, unsigned number,
                         bool indexed) {
    ir_value function = LLVMAddFunction(u->module, ir_format(u, THREAD_PREFIX "%u", number),
                                        LLVMFunctionType(u->nothing, &u->ptr, 1, false));
    if (indexed) ir_set_text_attribute(u, function, INDEXED_ATTRIBUTE, "");
    LLVMPositionBuilderAtEnd(u->b, LLVMAppendBasicBlockInContext(u->context, function, ""));
    unsigned count = LLVMCountParams(kernel);
    ir_value *args = IR_NEW(u, ir_value, count);
    uint64_t offset = 0;
    for (unsigned k = 0; k < count; k++) {
        offset = roundup(offset, params[k].alignment);
        ir_type type = LLVMTypeOf(LLVMGetParam(kernel, k));
        args[k] = ir_offset(u, LLVMGetParam(function, 0), ir_int(u->i64, (int64_t)offset));
        /* A struct goes by address, and the inliner copies it for a kernel that writes to it. */
        if (params[k].kind != KILN_KIND_STRUCT || type != u->ptr) {
            args[k] = LLVMBuildLoad2(u->b, type == u->i1 ? u->i8 : type, args[k], "");
            if (params[k].kind == KILN_KIND_POINTER)
                rename_to(args[k], ir_format(u, "%s%s.",
                                             params[k].pointee_const ? CONST_PARAMETER_PREFIX
                                                                     : PARAMETER_PREFIX,
                                             params[k].name));
            if (type == u->i1) args[k] = LLVMBuildIsNotNull(u->b, args[k], "");
        }
        offset += params[k].size;
    }
    borrow_scope(u, function, kernel, ir_call(u, kernel, args, count));
    LLVMBuildRetVoid(u->b);
    ir_add_attribute(u, function, LLVMAttributeFunctionIndex, "nounwind", 0);
    ir_add_attribute(u, function, 1, "noalias", 0);
    ir_add_attribute(u, function, 1, "readonly", 0);
    ir_add_attribute(u, function, 1, "align", KILN_CPU_ARGUMENT_ALIGNMENT);
    if (offset) ir_add_attribute(u, function, 1, "dereferenceable", offset);
}

static void retarget_function(ir_unit *u, ir_value f) {
    static const char *const dropped[] = {"target-cpu", "target-features", "frame-pointer"};
    for (size_t k = 0; k < sizeof dropped / sizeof *dropped; k++)
        LLVMRemoveStringAttributeAtIndex(f, (unsigned)LLVMAttributeFunctionIndex, dropped[k],
                                         (unsigned)strlen(dropped[k]));
    /* gdb finds the end of a prologue by its frame pointer. */
    if (u->purpose == FOR_DEBUGGING) ir_set_text_attribute(u, f, "frame-pointer", "all");
    LLVMSetFunctionCallConv(f, LLVMCCallConv);
    LLVMSetVisibility(f, LLVMDefaultVisibility);
    if (LLVMIsDeclaration(f)) {
        if (!strcmp(ir_name(f), "vprintf")) rename_to(f, primitive_name(PRIMITIVE_PRINTF));
    } else if (!ir_name_starts(f, THREAD_PREFIX)) {
        LLVMSetComdat(f, NULL);
        LLVMSetLinkage(f, LLVMInternalLinkage);
        rename_to(f, ir_format(u, DEFINITION_PREFIX "%s", ir_name(f)));
    }
}

/* Shared variables become declarations, so that LLVM assumes nothing about their contents. All
 * dynamic ones become a single declaration, since they alias. Under the checker they keep their own
 * names, which is safe because LLVM compares no accesses there. */
static ir_value shared_declaration(ir_unit *u, ir_value old) {
    bool is_dynamic = LLVMIsDeclaration(old);
    const char *name = ir_format(u, "%s%s", is_dynamic ? DYNAMIC_SHARED_PREFIX : SHARED_PREFIX,
                                 is_dynamic && u->purpose != FOR_CHECKING ? "" : ir_name(old));
    ir_value global = LLVMGetNamedGlobal(u->module, name);
    if (global) return global;
    global = LLVMAddGlobal(
        u->module, is_dynamic ? LLVMArrayType2(u->i8, 0) : LLVMGlobalGetValueType(old), name);
    LLVMSetSection(global, SHARED_SECTION);
    LLVMSetAlignment(global, is_dynamic ? KILN_CPU_ALIGNMENT : LLVMGetAlignment(old));
    return global;
}

static ir_value plain_variable(ir_unit *u, ir_value old, bool is_named) {
    bool is_defined = !LLVMIsDeclaration(old);
    const char *name = ir_format(u, "%s%s", is_defined ? DEFINITION_PREFIX : "", ir_name(old));
    rename_to(old, "");
    ir_value global = LLVMAddGlobal(u->module, LLVMGlobalGetValueType(old), name);
    LLVMSetAlignment(global, LLVMGetAlignment(old));
    if (!is_defined) return global;
    LLVMSetInitializer(global, LLVMGetInitializer(old));
    LLVMSetGlobalConstant(global, LLVMIsGlobalConstant(old));
    if (LLVMIsGlobalConstant(old) && !is_named) LLVMSetLinkage(global, LLVMInternalLinkage);
    if (LLVMGetPointerAddressSpace(LLVMTypeOf(old)) == NVPTX_CONSTANT_SPACE && is_named)
        LLVMSetSection(global, CONSTANT_SECTION);
    return global;
}

static void copy_debug_info(ir_value from, ir_value to) {
    size_t count;
    LLVMValueMetadataEntry *entries = LLVMGlobalCopyAllMetadata(from, &count);
    for (unsigned k = 0; k < count; k++)
        LLVMGlobalSetMetadata(to, LLVMValueMetadataEntriesGetKind(entries, k),
                              LLVMValueMetadataEntriesGetMetadata(entries, k));
    LLVMDisposeValueMetadataEntries(entries);
}

/* Clang passes the table of a class's virtual bases to its constructor with a bitcast between
 * address spaces, which is not valid. */
static void mend_casts(ir_unit *u) {
    IR_EACH_FUNCTION (f, u->module)
        IR_EACH_BLOCK (block, f)
            IR_EACH_IN_BLOCK (i, block)
                for (unsigned k = 0; k < (unsigned)LLVMGetNumOperands(i); k++) {
                    ir_value cast = LLVMGetOperand(i, k);
                    if (LLVMIsAConstantExpr(cast) && LLVMGetConstOpcode(cast) == LLVMBitCast &&
                        LLVMGetTypeKind(LLVMTypeOf(cast)) == LLVMPointerTypeKind)
                        LLVMSetOperand(
                            i, k, LLVMConstPointerCast(LLVMGetOperand(cast, 0), LLVMTypeOf(cast)));
                }
}

void retarget(ir_unit *u, ir_list *variables) {
    char *triple = LLVMGetTargetMachineTriple(u->machine);
    LLVMSetTarget(u->module, triple);
    LLVMDisposeMessage(triple);
    target_favour_ints(u);
    mend_casts(u);

    ir_map named = {0};
    for (unsigned k = 0; k < variables->count; k++)
        ir_put(u, &named, variables->items[k], (void *)&variables->items[k]);
    ir_list globals = ir_globals(u);
    IR_EACH (old, globals) {
        if (!strcmp(ir_name(old), "llvm.global_ctors"))
            ir_error(u, NULL, "a device variable needs a constant initialiser");
        if (!ir_name_starts(old, "llvm.") && !ir_name_starts(old, "__kiln_instance_")) {
            bool is_shared = LLVMGetPointerAddressSpace(LLVMTypeOf(old)) == NVPTX_SHARED_SPACE;
            ir_value global = is_shared ? shared_declaration(u, old)
                                        : plain_variable(u, old, ir_get(&named, old));
            if (ir_get(&named, old)) *(ir_value *)ir_get(&named, old) = global;
            copy_debug_info(old, global);
            LLVMReplaceAllUsesWith(old, LLVMConstPointerCast(global, LLVMTypeOf(old)));
        }
        LLVMDeleteGlobal(old);
    }
    IR_EACH_FUNCTION (f, u->module) retarget_function(u, f);
}
