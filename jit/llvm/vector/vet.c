/* Finds what a gang in lockstep cannot run, or would run differently from a GPU. */
#include "../passes.h"
#include "../primitive.h"
#include "passes.h"
#include "widen.h"

const char *vet_refusal(ir_unit *u, ir_value at, const char *why) {
    return ir_format(u, "%s: %s", ir_location(u, at), why);
}

static bool is_lane_type(ir_type type) {
    switch (LLVMGetTypeKind(type)) {
    case LLVMIntegerTypeKind: return LLVMGetIntTypeWidth(type) <= 128;
    case LLVMHalfTypeKind:
    case LLVMFloatTypeKind:
    case LLVMDoubleTypeKind:
    case LLVMPointerTypeKind:
    case LLVMVoidTypeKind:
    case LLVMLabelTypeKind: return true;
    default: return false;
    }
}

/* The only structs allowed are pairs, which come from compare-and-swap and from arithmetic that
 * reports overflow. */
static bool is_supported(ir_value value) {
    ir_type type = LLVMTypeOf(value);
    if (!ir_is_kind(type, LLVMStructTypeKind)) return is_lane_type(type);
    return LLVMCountStructElementTypes(type) == 2 && !LLVMIsALoadInst(value) &&
           is_lane_type(LLVMStructGetTypeAtIndex(type, 0)) &&
           is_lane_type(LLVMStructGetTypeAtIndex(type, 1));
}

static const char *objection_to(ir_value i) {
    if (LLVMIsACallInst(i)) {
        ir_value callee = ir_callee(i);
        if (!callee) return "a call through a function pointer";
        if (primitive_of(i) == PRIMITIVE_NAMED_BARRIER)
            return "a barrier for only some of the block's warps";
        if (ir_name_starts(callee, DEFINITION_PREFIX))
            return "a call that is recursive, or too large to inline";
    }
    if (LLVMIsAAllocaInst(i) && LLVMGetOperand(i, 0) != ir_int(LLVMTypeOf(LLVMGetOperand(i, 0)), 1))
        return "a private array whose size is not fixed";
    if (LLVMIsAIndirectBrInst(i)) return "a computed goto";
    if (LLVMIsASwitchInst(i)) return NULL;
    bool fits = is_supported(i) && (LLVMIsAPHINode(i) || ir_operand_count(i) <= MAX_OPERANDS) &&
                (!LLVMIsAStoreInst(i) || is_lane_type(ir_accessed_type(i)));
    for (unsigned k = 0; fits && k < ir_operand_count(i); k++)
        fits = is_supported(LLVMGetOperand(i, k));
    return fits ? NULL : "a value of a type that has no vector form";
}

const char *vet_instructions(ir_unit *u, ir_value function) {
    IR_EACH_BLOCK (block, function)
        IR_EACH_IN_BLOCK (i, block) {
            const char *why = ir_calls(i, "llvm.experimental.noalias") ? NULL : objection_to(i);
            if (why) return vet_refusal(u, i, why);
        }
    return NULL;
}

static ir_value first_sync(const cfg_node *node, bool barrier) {
    IR_EACH_IN_BLOCK (i, node->block) {
        primitive p = primitive_of(i);
        if (barrier ? p == PRIMITIVE_BARRIER
                    : primitive_is_warp_call(p) && p != PRIMITIVE_ACTIVE_MASK)
            return i;
    }
    return NULL;
}

/* Whether lanes that wait at other blocks can reach a call of this kind before they rejoin the
 * lanes at `node`. */
static bool has_rival(const cfg *g, const cfg_node *node, bool barrier, char *marks) {
    enum { OURS = 1, THEIRS = 2 };
    int open = (int)node->pending.count, last = node->position;
    bool found = false;
    marks[last] = OURS;
    for (unsigned k = 0; k < node->pending.count; k++) {
        last = node->pending.items[k].node->position;
        marks[last] = THEIRS;
    }
    for (int at = node->position; at <= last; at++) {
        const cfg_node *here = g->nodes[at];
        char mark = marks[at];
        marks[at] = 0;
        if (!mark || !open) continue;
        open -= (mark & THEIRS) != 0;
        if (mark & OURS)
            mark = OURS;
        else
            found |= first_sync(here, barrier) != NULL;
        for (unsigned k = 0; k < here->successor_count; k++) {
            int to = here->successors[k]->position;
            /* On a back edge: our lanes can also take the exits from earlier blocks of the loop. */
            if (to <= at) {
                for (unsigned n = 0; mark == OURS && n < here->successors[k]->pending.count; n++) {
                    const struct cfg_waiter *exit = &here->successors[k]->pending.items[n];
                    if (exit->since == 2 * to - 1 && exit->node->position <= last)
                        marks[exit->node->position] |= OURS;
                }
                continue;
            }
            open += mark == THEIRS && !(marks[to] & THEIRS);
            marks[to] = (char)(marks[to] | mark);
            if (to > last) last = to;
        }
    }
    return found;
}

/* Since Volta, barriers or warp functions on the two sides of a branch can meet each other. A gang
 * in lockstep cannot do that. */
const char *vet_synchronisation(const shapes *all) {
    const cfg *g = &all->cfg;
    char *marks = IR_NEW(all->u, char, (size_t)g->count);
    for (int k = 0; k < g->count; k++)
        for (int barrier = 0; barrier < 2 && g->nodes[k]->pending.count; barrier++) {
            ir_value call = first_sync(g->nodes[k], barrier);
            if (call && has_rival(g, g->nodes[k], barrier, marks))
                return vet_refusal(
                    all->u, call,
                    barrier ? "threads of one warp may wait at different barriers"
                            : "lanes may meet from warp functions in different branches");
        }
    return NULL;
}
