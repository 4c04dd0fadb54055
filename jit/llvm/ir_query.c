/* Questions about IR that the C API does not answer in one call. */
#include "ir.h"

#include <llvm-c/DebugInfo.h>
#include <string.h>

enum { SUBPROGRAM_NAME_OPERAND = 2 };

static const char *file_of(LLVMMetadataRef location, unsigned *length) {
    LLVMMetadataRef file = LLVMDIScopeGetFile(LLVMDILocationGetScope(location));
    *length = 0;
    return file ? LLVMDIFileGetFilename(file, length) : "";
}

static bool lies_in_dialect(LLVMMetadataRef location) {
    unsigned length;
    const char *file = file_of(location, &length);
    return length && memmem(file, length, "<kiln>", strlen("<kiln>"));
}

ir_place ir_place_of(ir_unit *u, ir_value instruction) {
    LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction);
    if (!at) return (ir_place){ir_format(u, "%s", ir_name(ir_function_of(instruction))), 0, 0};
    while (lies_in_dialect(at) && LLVMDILocationGetInlinedAt(at))
        at = LLVMDILocationGetInlinedAt(at);
    unsigned length;
    const char *file = file_of(at, &length);
    return (ir_place){ir_format(u, "%.*s", (int)length, file), LLVMDILocationGetLine(at),
                      LLVMDILocationGetColumn(at)};
}

bool ir_is_in_dialect(ir_value instruction) {
    LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction);
    return at && lies_in_dialect(at);
}

bool ir_is_from_built_in(ir_unit *u, ir_value instruction, const char *part) {
    LLVMMetadataRef at = LLVMInstructionGetDebugLoc(instruction);
    for (; at && lies_in_dialect(at); at = LLVMDILocationGetInlinedAt(at)) {
        LLVMMetadataRef scope = LLVMDILocationGetScope(at);
        if (LLVMGetMetadataKind(scope) != LLVMDISubprogramMetadataKind) continue;
        unsigned length;
        const char *name = LLVMGetMDString(
            LLVMGetOperand(LLVMMetadataAsValue(u->context, scope), SUBPROGRAM_NAME_OPERAND),
            &length);
        const char *arguments = name ? memchr(name, '<', length) : NULL; /* of a template */
        if (arguments) length = (unsigned)(arguments - name);
        if (name && memmem(name, length, part, strlen(part))) return true;
    }
    return false;
}

LLVMMetadataRef ir_start_of(ir_unit *u, ir_value function) {
    LLVMMetadataRef scope = LLVMGetSubprogram(function);
    return scope ? LLVMDIBuilderCreateDebugLocation(u->context, LLVMDISubprogramGetLine(scope), 0,
                                                    scope, NULL)
                 : NULL;
}

const char *ir_location(ir_unit *u, ir_value instruction) {
    ir_place place = ir_place_of(u, instruction);
    return ir_format(u, "%s:%u", place.file, place.line);
}

ir_list ir_instructions(ir_unit *u, ir_value function) {
    ir_list list = {0};
    IR_EACH_BLOCK (block, function)
        IR_EACH_IN_BLOCK (i, block) ir_push(u, &list, i);
    return list;
}

ir_list ir_definitions(ir_unit *u) {
    ir_list list = {0};
    IR_EACH_FUNCTION (f, u->module)
        if (!LLVMIsDeclaration(f)) ir_push(u, &list, f);
    return list;
}

ir_list ir_globals(ir_unit *u) {
    ir_list list = {0};
    for (ir_value g = LLVMGetFirstGlobal(u->module); g; g = LLVMGetNextGlobal(g))
        ir_push(u, &list, g);
    return list;
}

ir_list ir_users(ir_unit *u, ir_value value) {
    ir_list list = {0};
    IR_EACH_USE (use, value) ir_push(u, &list, LLVMGetUser(use));
    return list;
}

const char *ir_name(ir_value value) {
    size_t length;
    const char *name = LLVMGetValueName2(value, &length);
    return length ? name : "";
}

bool ir_name_starts(ir_value value, const char *prefix) {
    return !strncmp(ir_name(value), prefix, strlen(prefix));
}

LLVMOpcode ir_opcode(ir_value value) {
    if (LLVMIsAConstantExpr(value)) return LLVMGetConstOpcode(value);
    return LLVMGetInstructionOpcode(value);
}

ir_value ir_callee(ir_value value) {
    return LLVMIsACallInst(value) ? LLVMIsAFunction(LLVMGetCalledValue(value)) : NULL;
}

bool ir_calls(ir_value value, const char *prefix) {
    ir_value callee = ir_callee(value);
    return callee && ir_name_starts(callee, prefix);
}

unsigned ir_operand_count(ir_value instruction) {
    return LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction)
                                        : (unsigned)LLVMGetNumOperands(instruction);
}

ir_value ir_function_of(ir_value instruction) {
    return LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction));
}

ir_value ir_first_after_phis(ir_block block) {
    ir_value i = LLVMGetFirstInstruction(block);
    while (LLVMIsAPHINode(i)) i = LLVMGetNextInstruction(i);
    return i;
}

ir_value ir_incoming(ir_value phi, ir_block from) {
    unsigned k = 0;
    while (LLVMGetIncomingBlock(phi, k) != from) k++;
    return LLVMGetIncomingValue(phi, k);
}

bool ir_constant(ir_value value, int64_t *number) {
    ir_type type = LLVMTypeOf(value);
    if (!LLVMIsAConstantInt(value) || !ir_is_kind(type, LLVMIntegerTypeKind) ||
        LLVMGetIntTypeWidth(type) > 64)
        return false;
    *number = LLVMConstIntGetSExtValue(value);
    return true;
}

bool ir_is_kind(ir_type type, LLVMTypeKind kind) { return LLVMGetTypeKind(type) == kind; }

uint64_t ir_size(const ir_unit *u, ir_type type) { return LLVMABISizeOfType(u->layout, type); }

ir_value ir_address(ir_value instruction) {
    switch (ir_opcode(instruction)) {
    case LLVMLoad:
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg: return LLVMGetOperand(instruction, 0);
    case LLVMStore: return LLVMGetOperand(instruction, 1);
    default: return NULL;
    }
}

ir_type ir_accessed_type(ir_value instruction) {
    if (LLVMIsALoadInst(instruction)) return LLVMTypeOf(instruction);
    return LLVMTypeOf(LLVMGetOperand(instruction, LLVMIsAStoreInst(instruction) ? 0 : 1));
}

bool ir_is_atomic(ir_value instruction) {
    if (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction))
        return LLVMGetOrdering(instruction) != LLVMAtomicOrderingNotAtomic;
    return ir_address(instruction);
}

bool ir_is_division(ir_value instruction) {
    LLVMOpcode op = ir_opcode(instruction);
    return op == LLVMUDiv || op == LLVMSDiv || op == LLVMURem || op == LLVMSRem;
}

static unsigned attribute_kind(const char *name) {
    return LLVMGetEnumAttributeKindForName(name, strlen(name));
}

bool ir_is_marker(ir_value instruction) {
    return ir_calls(instruction, "llvm.lifetime") || ir_calls(instruction, "llvm.assume") ||
           ir_calls(instruction, "llvm.experimental.noalias");
}

bool ir_is_pure(ir_value instruction) {
    if (LLVMIsACallInst(instruction)) {
        ir_value callee = ir_callee(instruction);
        LLVMAttributeRef memory =
            callee ? LLVMGetEnumAttributeAtIndex(callee, (unsigned)LLVMAttributeFunctionIndex,
                                                 attribute_kind("memory"))
                   : NULL;
        return memory && !LLVMGetEnumAttributeValue(memory);
    }
    LLVMOpcode op = ir_opcode(instruction);
    return !ir_address(instruction) && op != LLVMFence && op != LLVMAlloca && op != LLVMPHI &&
           !LLVMIsATerminatorInst(instruction);
}

ir_value ir_object(ir_unit *u, ir_value pointer) {
    while (ir_opcode(pointer) == LLVMGetElementPtr) pointer = LLVMGetOperand(pointer, 0);
    if (!LLVMIsAPHINode(pointer) && !LLVMIsASelectInst(pointer)) return pointer;

    enum { SEARCH_LIMIT = 64 };
    ir_list open = {0};
    ir_map seen = {0};
    ir_value object = NULL;
    ir_push(u, &open, pointer);
    while (open.count) {
        ir_value v = open.items[--open.count];
        if (ir_get(&seen, v) || LLVMIsUndef(v)) continue;
        if (seen.count == SEARCH_LIMIT) return NULL;
        ir_put(u, &seen, v, v);
        LLVMOpcode op = ir_opcode(v);
        if (op == LLVMGetElementPtr) {
            ir_push(u, &open, LLVMGetOperand(v, 0));
        } else if (op == LLVMPHI || op == LLVMSelect) {
            for (unsigned k = op == LLVMSelect; k < ir_operand_count(v); k++)
                ir_push(u, &open, LLVMGetOperand(v, k));
        } else if (object) {
            return NULL;
        } else {
            object = v;
        }
    }
    return object;
}

void ir_walk_gep(const ir_unit *u, ir_value gep, ir_index_visitor *visit, void *state) {
    ir_type type = LLVMGetGEPSourceElementType(gep);
    for (unsigned k = 1; k < ir_operand_count(gep); k++) {
        ir_value index = LLVMGetOperand(gep, k);
        if (k > 1 && ir_is_kind(type, LLVMStructTypeKind)) {
            unsigned field = (unsigned)LLVMConstIntGetZExtValue(index);
            visit(state, ir_int(u->i64, (int64_t)LLVMOffsetOfElement(u->layout, type, field)), 1);
            type = LLVMStructGetTypeAtIndex(type, field);
        } else {
            if (k > 1) type = LLVMGetElementType(type);
            visit(state, index, (int64_t)ir_size(u, type));
        }
    }
}

void ir_add_attribute(ir_unit *u, ir_value function, int index, const char *name, uint64_t value) {
    LLVMAttributeRef attribute = LLVMCreateEnumAttribute(u->context, attribute_kind(name), value);
    if (LLVMIsACallInst(function))
        LLVMAddCallSiteAttribute(function, (unsigned)index, attribute);
    else
        LLVMAddAttributeAtIndex(function, (unsigned)index, attribute);
}

void ir_remove_attribute(ir_value function_or_call, int index, const char *name) {
    if (LLVMIsACallInst(function_or_call))
        LLVMRemoveCallSiteEnumAttribute(function_or_call, (unsigned)index, attribute_kind(name));
    else
        LLVMRemoveEnumAttributeAtIndex(function_or_call, (unsigned)index, attribute_kind(name));
}

static LLVMAttributeRef find_attribute(ir_value function_or_call, int index, const char *name) {
    return (LLVMIsACallInst(function_or_call) ? LLVMGetCallSiteEnumAttribute
                                              : LLVMGetEnumAttributeAtIndex)(
        function_or_call, (unsigned)index, attribute_kind(name));
}

bool ir_has_attribute(ir_value function_or_call, int index, const char *name) {
    return find_attribute(function_or_call, index, name);
}

uint64_t ir_attribute_value(ir_value function_or_call, int index, const char *name) {
    LLVMAttributeRef found = find_attribute(function_or_call, index, name);
    return found ? LLVMGetEnumAttributeValue(found) : 0;
}

ir_type ir_by_value_type(ir_value function_or_call, unsigned parameter) {
    LLVMAttributeRef found = find_attribute(function_or_call, (int)parameter + 1, "byval");
    return found ? LLVMGetTypeAttributeValue(found) : NULL;
}

unsigned ir_argument_alignment(ir_value call, unsigned argument) {
    uint64_t alignment = ir_attribute_value(call, (int)argument + 1, "align");
    return alignment ? (unsigned)alignment : 1;
}

void ir_set_text_attribute(ir_unit *u, ir_value function, const char *name, const char *text) {
    LLVMAddAttributeAtIndex(function, (unsigned)LLVMAttributeFunctionIndex,
                            LLVMCreateStringAttribute(u->context, name, (unsigned)strlen(name),
                                                      text, (unsigned)strlen(text)));
}

const char *ir_text_attribute(ir_value function, const char *name) {
    unsigned length;
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(
        function, (unsigned)LLVMAttributeFunctionIndex, name, (unsigned)strlen(name));
    if (!attribute) return NULL;
    const char *text = LLVMGetStringAttributeValue(attribute, &length);
    return length ? text : "";
}

static void add_offset(void *state, ir_value index, int64_t scale) {
    int64_t *offset = state, n;
    *offset = *offset >= 0 && ir_constant(index, &n) && n >= 0 && n <= INT32_MAX
                  ? *offset + n * scale
                  : -1;
}

int64_t ir_strip_offset(const ir_unit *u, ir_value *pointer) {
    int64_t offset = 0;
    for (; LLVMIsAGetElementPtrInst(*pointer); *pointer = LLVMGetOperand(*pointer, 0))
        ir_walk_gep(u, *pointer, add_offset, &offset);
    return offset;
}
