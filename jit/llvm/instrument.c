/* Makes a module report to the `check` device. Accesses are marked while they are as the user wrote
 * them. Then structs are split, and each mark learns where its pointer came from. */
#include "bridge.h"
#include "check_abi.h"
#include "passes.h"
#include "primitive.h"

#include <string.h>

#define ACCESS_NAME "kiln_check_access"
enum { SELF, SITE, ADDRESS, BYTES, BASE, ORIGIN };
enum { LONGEST_SHOWN_LINE = 120 };

typedef struct {
    ir_value file, text, statement;
    unsigned line, alignment;
    kiln_check_action action;
} site;

typedef struct {
    ir_unit *u;
    ir_list sites;
    ir_map origins;
} instrumenter;

static ir_value trimmed_text(ir_unit *u, const char *start, const char *end) {
    while (start < end && (*start == ' ' || *start == '\t')) start++;
    return ir_text(u, ir_format(u, "%.*s", (int)(end - start), start));
}

static ir_value add_site(instrumenter *in, ir_value i, kiln_check_action action,
                         unsigned alignment) {
    ir_unit *u = in->u;
    ir_place place = ir_place_of(u, i);
    const char *line = bridge_source_line(place.file, place.line), *end = line + strlen(line);
    const char *from = place.column && place.column <= end - line ? line + place.column - 1 : line;
    const char *to = from + strcspn(from, ";{}");
    while (from > line && !strchr(";{}", from[-1])) from--;

    site *s = IR_NEW(u, site, 1);
    *s = (site){.file = ir_text(u, place.file),
                .statement = trimmed_text(u, from, to + (*to == ';')),
                .line = place.line,
                .alignment = alignment,
                .action = action};
    s->text = end - line > LONGEST_SHOWN_LINE ? s->statement : trimmed_text(u, line, end);
    ir_push(u, &in->sites, (ir_value)s);
    return ir_int(u->i32, in->sites.count - 1);
}

static uint64_t fixed_size(ir_unit *u, ir_value object) {
    if (LLVMIsAAllocaInst(object)) return ir_size(u, LLVMGetAllocatedType(object));
    if (LLVMIsAGlobalVariable(object)) return ir_size(u, LLVMGlobalGetValueType(object));
    if (!LLVMIsAArgument(object) || !ir_name_starts(LLVMGetParamParent(object), THREAD_PREFIX))
        return 0;
    return ir_attribute_value(LLVMGetParamParent(object), 1, "dereferenceable");
}

static bool is_plainly_private(ir_unit *u, ir_value pointer, ir_value bytes, unsigned alignment) {
    int64_t length, offset = ir_strip_offset(u, &pointer);
    return !LLVMIsAGlobalVariable(pointer) && offset >= 0 && offset % alignment == 0 &&
           ir_constant(bytes, &length) && length > 0 &&
           (uint64_t)(offset + length) <= fixed_size(u, pointer);
}

static void mark_operand(instrumenter *in, ir_value i, unsigned k, ir_value bytes,
                         kiln_check_action action, unsigned alignment) {
    ir_unit *u = in->u;
    ir_value pointer = LLVMGetOperand(i, k), none = LLVMConstNull(u->ptr);
    if (is_plainly_private(u, pointer, bytes, alignment)) return;
    bytes = LLVMBuildZExtOrBitCast(u->b, bytes, u->i64, "");
    LLVMSetOperand(i, k,
                   ir_call_import(u, ACCESS_NAME, u->ptr,
                                  IR_VALUES(none, add_site(in, i, action, alignment), pointer,
                                            bytes, none, none)));
}

static kiln_check_action action_of(ir_value i) {
    if (LLVMIsALoadInst(i))
        return ir_is_atomic(i)      ? KILN_CHECK_ATOMIC_READ
               : LLVMGetVolatile(i) ? KILN_CHECK_VOLATILE_READ
                                    : KILN_CHECK_READ;
    if (LLVMIsAStoreInst(i))
        return ir_is_atomic(i)      ? KILN_CHECK_ATOMIC_WRITE
               : LLVMGetVolatile(i) ? KILN_CHECK_VOLATILE_WRITE
                                    : KILN_CHECK_WRITE;
    bool exchanges = LLVMIsAAtomicRMWInst(i) && LLVMGetAtomicRMWBinOp(i) == LLVMAtomicRMWBinOpXchg;
    return exchanges && !LLVMGetFirstUse(i) ? KILN_CHECK_ATOMIC_WRITE : KILN_CHECK_ATOMIC_UPDATE;
}

static void mark_step(instrumenter *in, ir_value i, kiln_check_action action) {
    ir_unit *u = in->u;
    bool has_mask = action == KILN_CHECK_WARP_CALL || action == KILN_CHECK_SHUFFLE;
    ir_call_import(
        u, "kiln_check_step", u->nothing,
        IR_VALUES(LLVMConstNull(u->ptr), add_site(in, i, action, 1),
                  has_mask ? LLVMGetOperand(i, 0) : ir_int(u->i64, 0),
                  action == KILN_CHECK_SHUFFLE ? LLVMGetOperand(i, 2) : ir_int(u->i32, 0)));
}

static void mark_call(instrumenter *in, ir_value i) {
    primitive p = primitive_of(i);
    if (p == PRIMITIVE_BARRIER)
        mark_step(in, i, KILN_CHECK_BARRIER);
    else if (p == PRIMITIVE_SHUFFLE)
        mark_step(in, i, KILN_CHECK_SHUFFLE);
    else if (p == PRIMITIVE_WARP_SYNC || p == PRIMITIVE_BALLOT)
        mark_step(in, i, KILN_CHECK_WARP_CALL);
    if (p == PRIMITIVE_RETURNING) {
        mark_step(in, i, KILN_CHECK_RETURN);
        LLVMInstructionEraseFromParent(i);
    } else if (ir_calls(i, "llvm.mem")) {
        if (!ir_calls(i, "llvm.memset"))
            mark_operand(in, i, 1, LLVMGetOperand(i, 2), KILN_CHECK_COPY_FROM,
                         ir_argument_alignment(i, 1));
        mark_operand(in, i, 0, LLVMGetOperand(i, 2), KILN_CHECK_WRITE, ir_argument_alignment(i, 0));
    } else {
        for (unsigned k = 0; k < ir_operand_count(i); k++) {
            LLVMAttributeRef by_value = LLVMGetCallSiteEnumAttribute(
                i, k + 1, LLVMGetEnumAttributeKindForName("byval", strlen("byval")));
            if (by_value)
                mark_operand(in, i, k,
                             ir_int(in->u->i64,
                                    (int64_t)ir_size(in->u, LLVMGetTypeAttributeValue(by_value))),
                             KILN_CHECK_COPY_FROM, 1);
        }
    }
}

static void mark_function(instrumenter *in, ir_value f) {
    ir_unit *u = in->u;
    ir_list all = ir_instructions(u, f);
    IR_EACH (i, all) {
        ir_before(u, i);
        if (ir_address(i))
            mark_operand(
                in, i, LLVMIsAStoreInst(i) ? 1 : 0,
                ir_int(u->i64, (int64_t)LLVMStoreSizeOfType(u->layout, ir_accessed_type(i))),
                action_of(i), LLVMGetAlignment(i));
        else if (LLVMIsAFenceInst(i))
            mark_step(in, i,
                      LLVMIsAtomicSingleThread(i) ? KILN_CHECK_BLOCK_FENCE
                                                  : KILN_CHECK_DEVICE_FENCE);
        else if (LLVMIsACallInst(i))
            mark_call(in, i);
        else if (LLVMIsAUnreachableInst(i))
            primitive_raise(
                u, ir_format(u, "%s: a function ended without a result, or unreachable code ran",
                             ir_location(u, i)));
    }
}

/* "kiln.shared._ZZ3runE4tile.1" gives "tile". */
static const char *plain_name(ir_unit *u, ir_value object, const char *prefix) {
    const char *name = ir_name(object) + (ir_name_starts(object, prefix) ? strlen(prefix) : 0);
    name = bridge_demangle(ir_format(u, "%.*s", (int)strcspn(name, "."), name));
    return strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
}

static ir_value describe_origin(instrumenter *in, ir_value object) {
    ir_unit *u = in->u;
    kiln_check_origin_kind kind = KILN_CHECK_PRIVATE;
    const char *prefix = "";
    if (ir_name_starts(object, PARAMETER_PREFIX))
        kind = KILN_CHECK_PARAMETER, prefix = PARAMETER_PREFIX;
    else if (ir_name_starts(object, CONST_PARAMETER_PREFIX))
        kind = KILN_CHECK_CONST_PARAMETER, prefix = CONST_PARAMETER_PREFIX;
    else if (!strcmp(ir_name(object), DYNAMIC_SHARED_NAME))
        kind = KILN_CHECK_DYNAMIC_SHARED;
    else if (is_shared_variable(object))
        kind = KILN_CHECK_SHARED, prefix = SHARED_PREFIX;
    else if (LLVMIsAGlobalVariable(object)) {
        bool is_constant = LLVMIsGlobalConstant(object) || is_in_section(object, CONSTANT_SECTION);
        kind = is_constant ? KILN_CHECK_CONSTANT : KILN_CHECK_VARIABLE, prefix = DEFINITION_PREFIX;
    } else if (!fixed_size(u, object))
        return LLVMConstNull(u->ptr);
    return unit_constant(
        u, "",
        unit_record(u, IR_VALUES(ir_text(u, plain_name(u, object, prefix)), ir_int(u->i64, kind),
                                 ir_int(u->i64, (int64_t)fixed_size(u, object)))));
}

typedef struct {
    ir_value base, description;
} origin;

/* Where pointers of different origins meet, so do their origins. */
static origin origin_of(instrumenter *in, ir_value pointer) {
    ir_unit *u = in->u;
    while (ir_opcode(pointer) == LLVMGetElementPtr) pointer = LLVMGetOperand(pointer, 0);
    origin *found = ir_get(&in->origins, pointer);
    if (found) return *found;
    ir_put(u, &in->origins, pointer, found = IR_NEW(u, origin, 1));
    if (LLVMIsAPHINode(pointer)) {
        ir_before(u, pointer);
        *found = (origin){LLVMBuildPhi(u->b, u->ptr, ""), LLVMBuildPhi(u->b, u->ptr, "")};
        for (unsigned k = 0; k < LLVMCountIncoming(pointer); k++) {
            origin from = origin_of(in, LLVMGetIncomingValue(pointer, k));
            ir_add_incoming(found->base, from.base, LLVMGetIncomingBlock(pointer, k));
            ir_add_incoming(found->description, from.description, LLVMGetIncomingBlock(pointer, k));
        }
    } else if (LLVMIsASelectInst(pointer)) {
        ir_before(u, pointer);
        ir_value operands[] = {LLVMGetOperand(pointer, 0), pointer, pointer};
        *found = (origin){ir_clone(u, pointer, operands), ir_clone(u, pointer, operands)};
        for (unsigned k = 1; k <= 2; k++) {
            origin from = origin_of(in, LLVMGetOperand(pointer, k));
            LLVMSetOperand(found->base, k, from.base);
            LLVMSetOperand(found->description, k, from.description);
        }
    } else {
        *found = (origin){pointer, describe_origin(in, pointer)};
    }
    return *found;
}

ir_value checked_address(ir_value value) {
    return ir_calls(value, ACCESS_NAME) ? LLVMGetOperand(value, ADDRESS) : NULL;
}

static uint64_t site_number(ir_value mark) {
    return LLVMConstIntGetZExtValue(LLVMGetOperand(mark, SITE));
}

static site *site_of(const instrumenter *in, ir_value mark) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): each mark has a site
    return (site *)in->sites.items[site_number(mark)];
}

/* CUDA's own guide reads the address plainly before a compare-and-swap loop. */
static bool precedes_retry(ir_unit *u, ir_value mark) {
    ir_list users = ir_users(u, LLVMGetOperand(mark, ADDRESS));
    IR_EACH (other, users) {
        if (!ir_calls(other, ACCESS_NAME) || !LLVMGetFirstUse(other)) continue;
        ir_value access = LLVMGetUser(LLVMGetFirstUse(other));
        bool bounds = LLVMIsAAtomicRMWInst(access) &&
                      LLVMGetAtomicRMWBinOp(access) >= LLVMAtomicRMWBinOpMax &&
                      LLVMGetAtomicRMWBinOp(access) <= LLVMAtomicRMWBinOpUMin;
        if ((LLVMIsAAtomicCmpXchgInst(access) || bounds) && site_number(other) > site_number(mark))
            return true;
    }
    return false;
}

/* A mark keeps its struct in memory. Splitting one struct may show that an access through its
 * pointers needs no mark, which frees the next. Returns the marks that remain. */
static ir_list split_structs(instrumenter *in) {
    ir_unit *u = in->u;
    ir_value access = LLVMGetNamedFunction(u->module, ACCESS_NAME);
    ir_list marks = {0};
    for (bool again = true; again;) {
        ir_run_passes(u, "function(sroa<preserve-cfg>,early-cse)");
        if (access) marks = ir_users(u, access);
        again = false;
        IR_EACH (mark, marks) {
            ir_value pointer = LLVMGetOperand(mark, ADDRESS);
            if (!is_plainly_private(u, pointer, LLVMGetOperand(mark, BYTES),
                                    site_of(in, mark)->alignment))
                continue;
            ir_replace(mark, pointer);
            again = true;
        }
    }
    return marks;
}

static void add_site_table(instrumenter *in) {
    ir_unit *u = in->u;
    ir_value *records = IR_NEW(u, ir_value, in->sites.count);
    for (unsigned k = 0; k < in->sites.count; k++) {
        const site *s = (site *)in->sites.items[k];
        records[k] =
            unit_record(u, IR_VALUES(s->file, s->text, s->statement, ir_int(u->i64, s->line),
                                     ir_int(u->i64, s->action), ir_int(u->i64, s->alignment)));
    }
    unit_constant(
        u, KILN_CHECK_SITES_SYMBOL,
        unit_record(u, IR_VALUES(ir_int(u->i64, in->sites.count),
                                 unit_constant(u, "", unit_record(u, records, in->sites.count)))));
}

/* A helper's return tells nothing of where the thread goes. */
void drop_helpers_returns(ir_unit *u, const ir_list *kernels) {
    ir_value marker = LLVMGetNamedFunction(u->module, primitive_name(PRIMITIVE_RETURNING));
    ir_list calls = marker ? ir_users(u, marker) : (ir_list){0};
    IR_EACH (call, calls) {
        bool is_in_kernel = false;
        IR_EACH (kernel, *kernels) is_in_kernel |= ir_function_of(call) == kernel;
        if (!is_in_kernel) LLVMInstructionEraseFromParent(call);
    }
}

void instrument_threads(ir_unit *u) {
    instrumenter in = {.u = u};
    inline_as_written(u);
    ir_list functions = ir_definitions(u);
    IR_EACH (f, functions) mark_function(&in, f);
    ir_list marks = split_structs(&in);
    IR_EACH (mark, marks)
        if (site_of(&in, mark)->action == KILN_CHECK_READ && precedes_retry(u, mark))
            site_of(&in, mark)->action = KILN_CHECK_RETRY_READ;
    IR_EACH (mark, marks) {
        origin from = origin_of(&in, LLVMGetOperand(mark, ADDRESS));
        LLVMSetOperand(mark, BASE, from.base);
        LLVMSetOperand(mark, ORIGIN, from.description);
    }
    /* An index out of bounds must still give the address that it names. */
    IR_EACH (f, functions) {
        ir_list all = ir_instructions(u, f);
        IR_EACH (i, all)
            if (LLVMIsAGetElementPtrInst(i)) LLVMSetIsInBounds(i, false);
    }
    add_site_table(&in);
    ir_run_passes(u, "function(simplifycfg,adce)");
}
