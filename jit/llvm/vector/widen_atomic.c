/* Widens atomics, with as few locked instructions as it can. */
#include "../passes.h"
#include "../primitive.h"
#include "widen.h"

enum { MAX_RUN_SUMS = 16 }; /* in a kernel, as each takes long to compile */

/* Combines the lanes' operands of an atomic into one with the same effect; NULL if there is none.
 */
static ir_value combine_operands(widener *w, ir_value i) {
    ir_type type = LLVMTypeOf(i);
    const char *name;
    int64_t identity = 0, top = INT64_MIN >> (64 - 8 * ir_size(w->u, type));
    switch (LLVMGetAtomicRMWBinOp(i)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub: name = "llvm.vector.reduce.add"; break;
    case LLVMAtomicRMWBinOpOr: name = "llvm.vector.reduce.or"; break;
    case LLVMAtomicRMWBinOpXor: name = "llvm.vector.reduce.xor"; break;
    case LLVMAtomicRMWBinOpUMax: name = "llvm.vector.reduce.umax"; break;
    case LLVMAtomicRMWBinOpAnd: name = "llvm.vector.reduce.and", identity = -1; break;
    case LLVMAtomicRMWBinOpUMin: name = "llvm.vector.reduce.umin", identity = -1; break;
    case LLVMAtomicRMWBinOpMax: name = "llvm.vector.reduce.smax", identity = top; break;
    case LLVMAtomicRMWBinOpMin: name = "llvm.vector.reduce.smin", identity = ~top; break;
    case LLVMAtomicRMWBinOpFAdd: {
        /* Float additions are combined only if the result is unused. Otherwise rounding would make
         * the old values that the lanes see disagree with what is stored. */
        if (LLVMGetFirstUse(i) || ir_size(w->u, type) < 4) return NULL;
        ir_value all = vector_of(w, LLVMGetOperand(i, 1));
        all = blend(w, w->mask, all, ir_real(LLVMTypeOf(all), -0.0));
        ir_value sum = ir_intrinsic(w->u, "llvm.vector.reduce.fadd", IR_TYPES(LLVMTypeOf(all)),
                                    IR_VALUES(ir_real(type, -0.0), all));
        LLVMSetFastMathFlags(sum, LLVMFastMathAllowReassoc);
        return sum;
    }
    default: return NULL;
    }
    ir_value all = vector_of(w, LLVMGetOperand(i, 1));
    all = blend(w, w->mask, all, ir_int(LLVMTypeOf(all), identity));
    return ir_intrinsic(w->u, name, IR_TYPES(LLVMTypeOf(all)), IR_VALUES(all));
}

static bool uses_global_memory(ir_unit *u, ir_value i) {
    if (!ir_address(i)) return primitive_is_service(primitive_of(i)) || ir_calls(i, "llvm.mem");
    ir_value object = ir_object(u, ir_address(i));
    return !is_shared_variable(object) && !LLVMIsAAllocaInst(object) && !LLVMIsAArgument(object);
}

static bool only_adds(ir_unit *u, ir_value i) {
    return LLVMIsAAtomicRMWInst(i) && !LLVMGetFirstUse(i) && ir_size(u, LLVMTypeOf(i)) >= 4 &&
           ir_size(u, LLVMTypeOf(i)) <= 8 &&
           (LLVMGetAtomicRMWBinOp(i) == LLVMAtomicRMWBinOpAdd ||
            LLVMGetAtomicRMWBinOp(i) == LLVMAtomicRMWBinOpFAdd);
}

/* Finds the atomic additions that can be deferred to the end of the launch. Most kernels that add
 * to a total do so last of all. Nothing can then observe when it happens, unless the kernel
 * synchronises through memory. */
void find_deferrable_sums(widener *w) {
    const cfg *g = &w->shapes->cfg;
    ir_list found = {0};
    int open_from = 0; /* additions before this block are in a loop that uses global memory */
    for (int k = 0; k < g->count; k++)
        IR_EACH_IN_BLOCK (i, g->nodes[k]->block) {
            if (is_yield_point(i)) return;
            if (!uses_global_memory(w->u, i)) continue;
            if (only_adds(w->u, i)) {
                if (k >= open_from) ir_push(w->u, &found, i);
                continue;
            }
            found.count = 0;
            for (const cfg_node *loop = g->nodes[k]->loop; loop; loop = loop->parent->loop)
                open_from = loop->latch->position + 1;
        }
    IR_EACH (i, found) ir_put(w->u, &w->deferrable, i, i);
}

static void defer_sums(widener *w, ir_value address, ir_value values, ir_type type,
                       unsigned count) {
    ir_unit *u = w->u;
    kiln_cpu_sum kind = type == u->f32   ? KILN_CPU_SUM_FLOAT
                        : type == u->f64 ? KILN_CPU_SUM_DOUBLE
                        : type == u->i32 ? KILN_CPU_SUM_32
                                         : KILN_CPU_SUM_64;
    LLVMSetAlignment(LLVMBuildStore(w->b, values, spill_slot(w, 0)), 8);
    ir_call_import(
        u, "kiln_cpu_add_later", u->nothing,
        IR_VALUES(address, spill_slot(w, 0), ir_int(u->i32, kind), ir_int(u->i32, count)));
}

static bool defer_row_of_sums(widener *w, ir_value i) {
    address_sum address = address_split(w, ir_address(i));
    ir_type type = LLVMTypeOf(i);
    int64_t stride;
    bool is_certain;
    if (!address_stride(w, &address, &stride, &is_certain) || !is_certain ||
        stride != (int64_t)ir_size(w->u, type))
        return false;
    ir_value rows[MAX_ROWS], values = vector_of(w, LLVMGetOperand(i, 1));
    ir_value nothing = type == w->u->f32 || type == w->u->f64 ? ir_real(LLVMTypeOf(values), -0.0)
                                                              : LLVMConstNull(LLVMTypeOf(values));
    values = blend(w, w->mask, values, nothing);
    address_rows(w, &address, rows);
    for (unsigned r = 0; r < w->gang.rows; r++)
        defer_sums(w, LLVMBuildFreeze(w->b, rows[r], ""), row_slice(w, values, r), type,
                   w->gang.columns);
    return true;
}

/* Moves each lane `by` places up. The lowest lanes come from `filler`. */
static ir_value shifted(widener *w, ir_value vector, ir_value filler, int by) {
    int picks[MAX_WIDTH], width = (int)w->gang.width;
    for (int k = 0; k < width; k++) picks[k] = k - by >= 0 && k - by < width ? k - by : width;
    return pick_lanes(w, vector, filler, picks, w->gang.width);
}

/* Each lane gets the sum of its run up to itself. `continues` has the lanes that do not start one.
 */
static ir_value sum_runs(widener *w, ir_value values, ir_value continues) {
    LLVMOpcode add = ir_is_kind(LLVMGetElementType(LLVMTypeOf(values)), LLVMIntegerTypeKind)
                         ? LLVMAdd
                         : LLVMFAdd;
    ir_value none = LLVMConstNull(LLVMTypeOf(continues));
    for (int by = 1; by < (int)w->gang.width; by *= 2) {
        ir_value sums = LLVMBuildBinOp(w->b, add, shifted(w, values, values, by), values, "");
        values = blend(w, continues, sums, values);
        continues = LLVMBuildAnd(w->b, continues, shifted(w, continues, none, by), "");
    }
    return values;
}

/* Neighbouring lanes often add to one address, as the particles of a cell do. Each run of them then
 * makes one atomic. */
static void add_by_runs(widener *w, ir_value i) {
    address_sum sum = address_split(w, ir_address(i));
    ir_value index = LLVMBuildFreeze(w->b, address_scattered(w, &sum).index, "");
    ir_value mask = w->mask, none = LLVMConstNull(LLVMTypeOf(mask));
    ir_value is_same = LLVMBuildICmp(w->b, LLVMIntEQ, index, shifted(w, index, index, 1), "");
    ir_value continues = mask_and(w, mask, mask_and(w, shifted(w, mask, none, 1), is_same));
    ir_value count = ir_intrinsic(
        w->u, "llvm.ctpop", IR_TYPES(w->u->i64),
        IR_VALUES(LLVMBuildZExtOrBitCast(w->b, mask_bits(w, continues), w->u->i64, "")));
    ir_value pays =
        LLVMBuildICmp(w->b, LLVMIntUGE, count, ir_int(w->u->i64, w->gang.width / 4), "");
    fork_state fork = fork_begin(w, pays, false);
    w->mask = mask_and(w, mask, LLVMBuildNot(w->b, shifted(w, continues, none, -1), ""));
    update_serially(w, i, sum_runs(w, vector_of(w, LLVMGetOperand(i, 1)), continues));
    w->mask = mask;
    fork_else(w, &fork, NULL);
    widen_serially(w, i, NULL);
    fork_end(w, &fork, NULL);
}

/* Lanes that share an address make one combined atomic. Each then repeats its own operation on a
 * private copy of the old value, to get its result. */
void widen_atomic(widener *w, ir_value i) {
    ir_value combined = NULL, copy = NULL;
    bool may_defer = ir_get(&w->deferrable, i);
    if (LLVMIsAAtomicRMWInst(i) && shape_is_uniform(shape_of(w->shapes, ir_address(i))))
        combined = combine_operands(w, i);
    if (!combined && may_defer && defer_row_of_sums(w, i)) return;
    if (combined && may_defer) {
        defer_sums(w, row_of(w, ir_address(i), 0), combined, LLVMTypeOf(i), 1);
        return;
    }
    if (!combined && only_adds(w->u, i) && uses_global_memory(w->u, i) &&
        w->run_sums++ < MAX_RUN_SUMS) {
        add_by_runs(w, i);
        return;
    }
    if (combined) {
        ir_value old = ir_clone(w->u, i, (ir_value[]){row_of(w, ir_address(i), 0), combined});
        if (!LLVMGetFirstUse(i)) return;
        copy = ir_entry_alloca(w->u, LLVMTypeOf(i), SPILL_NAME);
        LLVMBuildStore(w->b, old, copy);
    }
    lanes_of(w, i)->vector = widen_serially(w, i, copy);
}
