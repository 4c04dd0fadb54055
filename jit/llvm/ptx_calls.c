/* Replaces inline PTX with calls. Each distinct statement becomes a C++ function (ptx/ptx.h), and
 * a second run of Clang compiles those into the dialect's own operations. */
#include "bridge.h"
#include "jit/whole/parts.h"
#include "passes.h"
#include "ptx/ptx.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <stdlib.h>
#include <string.h>

#define FUNCTION_PREFIX "__kiln_ptx_"
#define HEADER(name) "#include \"/<kiln>/cpu/ptx/" name "\"\n"

/* An asm call's operands, in the order of their numbers in its text. */
typedef struct {
    ptx_statement statement;
    ptx_operand *operands;
    ir_type *types;
    ir_value *values; /* an input, or the input that is tied to an output */
    const char *fault;
} asm_call;

static const char *text_of(ir_unit *u, const char *(*get)(ir_value, size_t *), ir_value call) {
    size_t length;
    const char *text = get(LLVMGetCalledValue(call), &length);
    return ir_format(u, "%.*s", (int)length, text);
}

/* The integer or pointer in which an operand is passed; NULL if there is none. */
static ir_type carrier_of(ir_unit *u, ir_type type) {
    if (type == u->ptr) return type;
    if (LLVMGetNumContainedTypes(type) || ir_is_kind(type, LLVMPointerTypeKind)) return NULL;
    uint64_t bytes = ir_size(u, type);
    return bytes <= 8 ? LLVMIntTypeInContext(u->context, 8 * (unsigned)bytes) : NULL;
}

static void add_operand(ir_unit *u, asm_call *a, const char *constraint, ir_value call,
                        unsigned *inputs) {
    unsigned k = a->statement.operand_count++;
    ptx_operand *operand = &a->operands[k];
    ir_type result = LLVMTypeOf(call);
    if (strchr(constraint, '*')) {
        a->types[k] = NULL;
    } else if (*constraint == '=') {
        operand->kind = PTX_OUTPUT;
        a->types[k] =
            ir_is_kind(result, LLVMStructTypeKind) ? LLVMStructGetTypeAtIndex(result, k) : result;
    } else {
        a->values[k] = LLVMGetOperand(call, (*inputs)++);
        a->types[k] = LLVMTypeOf(a->values[k]);
        if (strpbrk(constraint, "ni") && ir_constant(a->values[k], &operand->number))
            operand->kind = PTX_NUMBER;
        if (a->types[k] == u->i1) operand->number &= 1;
        if (strspn(constraint, "0123456789"))
            a->values[strtoul(constraint, NULL, 10)] = a->values[k];
    }
    ir_type carrier = a->types[k] ? carrier_of(u, a->types[k]) : NULL;
    if (!carrier)
        a->fault = ir_format(u,
                             "the CPU does not support operand %u of this inline PTX: it must "
                             "be a pointer or a number of up to 64 bits",
                             k);
    else if (carrier != u->ptr)
        operand->bits = LLVMGetIntTypeWidth(carrier);
}

static asm_call read_call(ir_unit *u, ir_value call) {
    char *constraints = (char *)text_of(u, LLVMGetInlineAsmConstraintString, call);
    size_t most = strlen(constraints);
    asm_call a = {.statement = {.text = text_of(u, LLVMGetInlineAsmAsmString, call),
                                .clobbers_memory = strstr(constraints, "~{memory}")},
                  .operands = IR_NEW(u, ptx_operand, most),
                  .types = IR_NEW(u, ir_type, most),
                  .values = IR_NEW(u, ir_value, most)};
    a.statement.operands = a.operands;
    unsigned inputs = 0;
    for (const char *constraint; !a.fault && (constraint = strsep(&constraints, ","));)
        if (*constraint && *constraint != '~') add_operand(u, &a, constraint, call, &inputs);
    return a;
}

/* Gives the function's text, or else the reason. */
static bool translate(ir_unit *u, ptx_source *source, const asm_call *a, const char **text) {
    *text = a->fault;
    if (a->fault) return false;
    kiln_bytes out = {0};
    bool ok = ptx_translate(source, &a->statement, &out);
    if (out.failed) ir_fatal("out of memory");
    *text = ir_format(u, "%s", kiln_bytes_text(&out));
    kiln_bytes_free(&out);
    return ok;
}

static ir_value to_carrier(ir_unit *u, ir_value v) {
    return LLVMBuildZExtOrBitCast(u->b, v, carrier_of(u, LLVMTypeOf(v)), "");
}

static ir_value pass_operand(ir_unit *u, const asm_call *a, unsigned k) {
    if (a->operands[k].kind == PTX_INPUT) return to_carrier(u, a->values[k]);
    ir_type carrier = carrier_of(u, a->types[k]);
    ir_value place = ir_entry_alloca(u, carrier, ".addr");
    LLVMBuildStore(u->b, a->values[k] ? to_carrier(u, a->values[k]) : LLVMConstNull(carrier),
                   place);
    return place;
}

static void call_instead(ir_unit *u, ir_value call, const asm_call *a, const char *name) {
    ir_before(u, call);
    LLVMSetCurrentDebugLocation2(u->b, LLVMInstructionGetDebugLoc(call));
    ir_value *args = IR_NEW(u, ir_value, a->statement.operand_count);
    unsigned count = 0;
    for (unsigned k = 0; k < a->statement.operand_count; k++)
        if (a->operands[k].kind != PTX_NUMBER) args[count++] = pass_operand(u, a, k);
    LLVMInstructionSetDebugLoc(ir_call_import(u, name, u->nothing, args, count),
                               LLVMInstructionGetDebugLoc(call));
    bool has_several = ir_is_kind(LLVMTypeOf(call), LLVMStructTypeKind);
    ir_value result = has_several ? LLVMGetPoison(LLVMTypeOf(call)) : NULL;
    for (unsigned k = 0; k < count && a->operands[k].kind == PTX_OUTPUT; k++) {
        ir_value output = LLVMBuildLoad2(u->b, carrier_of(u, a->types[k]), args[k], "");
        output = LLVMBuildTruncOrBitCast(u->b, output, a->types[k], "");
        result = has_several ? LLVMBuildInsertValue(u->b, result, output, k, "") : output;
        ir_list users = has_several ? ir_users(u, call) : (ir_list){0};
        IR_EACH (user, users)
            if (LLVMIsAExtractValueInst(user) && *LLVMGetIndices(user) == k)
                ir_replace(user, output);
    }
    ir_replace(call, result);
    LLVMSetCurrentDebugLocation2(u->b, NULL);
}

/* The statement stays, with the reason as its text, until it is clear that a kernel reaches it. */
static void note_fault(ir_value call, const char *fault) {
    ir_value old = LLVMGetCalledValue(call);
    size_t length;
    const char *constraints = LLVMGetInlineAsmConstraintString(old, &length);
    LLVMSetOperand(call, ir_operand_count(call),
                   LLVMGetInlineAsm(LLVMGetCalledFunctionType(call), fault, strlen(fault),
                                    constraints, length, LLVMGetInlineAsmHasSideEffects(old), false,
                                    LLVMInlineAsmDialectATT, false));
}

const char *ptx_fault(ir_unit *u, ir_value call) {
    return text_of(u, LLVMGetInlineAsmAsmString, call);
}

static void link_functions(ir_unit *u, const ptx_source *source, const char *functions) {
    static const char *const none[] = {NULL};
    const char *text =
        ir_format(u,
                  "#pragma clang diagnostic ignored \"-Weverything\"\n%s%s"
                  "namespace __kiln::ptx {\nextern \"C\" {\n%s}\n}\n",
                  HEADER("arithmetic.h") HEADER("threads.h") HEADER("matrices.h"),
                  source->has_short_floats ? HEADER("short_floats.h") : "", functions);
    kiln_jit_request request = {.name = "/<kiln>/inline PTX",
                                .folder = "",
                                .source = text,
                                .source_size = strlen(text),
                                .defines = none,
                                .include_dirs = none,
                                .options = none,
                                .instances = none,
                                .headers = &(kiln_header){0},
                                .warp_size = u->warp_size};
    kiln_jit_reply unused = {0};
    kiln_parts_keep_all();
    bool discards_names = LLVMContextShouldDiscardValueNames(u->context);
    LLVMModuleRef module = bridge_compile(u->context, &request, false, &(kiln_clang_options){0},
                                          &(bridge_listener){0}, &unused, u->log);
    LLVMContextSetDiscardValueNames(u->context, discards_names);
    kiln_bytes_free(&unused.records);
    if (!module || LLVMLinkModules2(u->module, module))
        ir_error(u, NULL, "the CPU cannot translate this source's inline PTX");
}

static ir_list find_asm_calls(ir_unit *u) {
    ir_list calls = {0};
    IR_EACH_FUNCTION (f, u->module)
        IR_EACH_BLOCK (block, f)
            IR_EACH_IN_BLOCK (i, block)
                if (LLVMIsACallInst(i) && LLVMIsAInlineAsm(LLVMGetCalledValue(i)))
                    ir_push(u, &calls, i);
    return calls;
}

void lower_inline_ptx(ir_unit *u) {
    ir_list calls = find_asm_calls(u);
    ptx_source source = {.warp_size = u->warp_size};
    const char *text;
    IR_EACH (call, calls) {
        asm_call a = read_call(u, call);
        if (strstr(a.statement.text, ".reg")) translate(u, &source, &a, &text);
    }
    kiln_bytes functions = {0};
    ir_map names = {0}; /* by text, which LLVM keeps one copy of */
    IR_EACH (call, calls) {
        asm_call a = read_call(u, call);
        if (!translate(u, &source, &a, &text)) {
            note_fault(call, text);
            continue;
        }
        ir_value key = LLVMConstStringInContext2(u->context, text, strlen(text), false);
        if (!ir_get(&names, key)) {
            ir_put(u, &names, key, ir_format(u, FUNCTION_PREFIX "%zu", names.count));
            kiln_bytes_printf(&functions, "void %s%s", (char *)ir_get(&names, key), text);
        }
        call_instead(u, call, &a, ir_get(&names, key));
    }
    if (functions.failed) ir_fatal("out of memory");
    if (functions.size) link_functions(u, &source, functions.data);
    kiln_bytes_free(&functions);
    kiln_bytes_free(&source.registers);
}

static void localize(ir_unit *u, ir_value global) {
    bridge_expand_constant_users(global);
    ir_list users = ir_users(u, global);
    ir_map copies = {0};
    IR_EACH (user, users) {
        ir_value function = ir_function_of(user), copy = ir_get(&copies, function);
        if (!copy) {
            ir_before(u, after_prologue(function));
            copy = ir_entry_alloca(u, LLVMGlobalGetValueType(global), "");
            LLVMBuildStore(u->b, LLVMConstNull(LLVMGlobalGetValueType(global)), copy);
            ir_put(u, &copies, function, copy);
        }
        for (unsigned k = 0; k < ir_operand_count(user); k++)
            if (LLVMGetOperand(user, k) == global) LLVMSetOperand(user, k, copy);
    }
    LLVMDeleteGlobal(global);
}

static bool is_ptx_register(ir_value global) { return ir_name_starts(global, PTX_REGISTER_PREFIX); }

bool has_ptx_registers(ir_unit *u) {
    ir_list globals = ir_globals(u);
    IR_EACH (global, globals)
        if (is_ptx_register(global)) return true;
    return false;
}

void localize_ptx_registers(ir_unit *u) {
    if (!has_ptx_registers(u)) return;
    ir_list globals = ir_globals(u);
    IR_EACH (global, globals)
        if (is_ptx_register(global)) localize(u, global);
    ir_run_passes(u, "function(mem2reg)");
}
