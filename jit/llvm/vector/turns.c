/* A gang runs a loop to its end, and only then the lanes that left it early. That could take for
 * ever if the loop waits for another thread. So in a kernel with a loop that may wait (waits.c),
 * gangs *take turns*: each runs on a fiber, and such a loop calls WAIT every few iterations, as
 * does each barrier.
 *
 * WAIT lets other gangs and blocks run. If lanes of the gang itself have been kept from their work
 * for long, it also *splits* the gang: the runtime copies the fiber, and each copy goes on with
 * some of the lanes. WAIT is true for the others, which return. runtime/cpu/turns.c is the other
 * half. */
#include "../bridge.h"
#include "../passes.h"
#include "../primitive.h"
#include "passes.h"

#define TURNS_ATTRIBUTE "kiln-takes-turns"

/* A turn is about this many instructions, if each inner loop runs USUAL_TRIPS times. */
enum { TURN_WORK = 2048, USUAL_TRIPS = 8, LONGEST_TURN = 64 };

static bool is_barrier(ir_value i) {
    return primitive_of(i) == PRIMITIVE_BARRIER ||
           (primitive_of(i) == PRIMITIVE_WAIT && LLVMIsAConstant(LLVMGetOperand(i, 0)));
}

/* Whether another thread could be waiting for this instruction. */
static bool has_effect(ir_value i) {
    return !ir_is_pure(i) && !LLVMIsALoadInst(i) && !LLVMIsAPHINode(i) &&
           !LLVMIsATerminatorInst(i) && primitive_of(i) != PRIMITIVE_WAIT;
}

static bool has_work(const cfg_node *node, const bool *busy) {
    IR_EACH_IN_BLOCK (i, node->block) {
        if (is_barrier(i)) return false;
        if (has_effect(i)) return true;
    }
    for (unsigned k = 0; k < node->successor_count; k++)
        if (busy[node->successors[k]->position]) return true;
    return false;
}

const bool *find_busy_blocks(ir_unit *u, const cfg *g) {
    bool *busy = IR_NEW(u, bool, (size_t)g->count);
    for (bool changed = true; changed;) {
        changed = false;
        for (int k = g->count; k--;)
            if (!busy[k] && has_work(g->nodes[k], busy)) changed = busy[k] = true;
    }
    return busy;
}

/* Whether lanes that have work to do, and have waited since `since`, may be held up here. */
static bool holds_up_lanes(const cfg_node *node, const bool *busy, int since) {
    for (unsigned k = 0; k < node->pending.count; k++)
        if (node->pending.items[k].since >= since && busy[node->pending.items[k].node->position])
            return true;
    return false;
}

/* Whether the block lies behind a test such as `threadIdx.x == 0`. */
static bool has_one_lane(const shapes *all, const cfg_node *node) {
    for (; node->parent; node = node->parent) {
        const cfg_node *from = node->predecessors[0];
        if (node->predecessor_count > 1 || from->successor_count < 2) continue;
        ir_value test = LLVMGetCondition(LLVMGetBasicBlockTerminator(from->block));
        LLVMIntPredicate wanted = from->successors[0] == node ? LLVMIntEQ : LLVMIntNE;
        if (!LLVMIsAICmpInst(test) || LLVMGetICmpPredicate(test) != wanted) continue;
        shape a = shape_of(all, LLVMGetOperand(test, 0)),
              b = shape_of(all, LLVMGetOperand(test, 1));
        if (a.kind == SHAPE_AFFINE && b.kind == SHAPE_AFFINE && a.stride != b.stride) return true;
    }
    return false;
}

/* Lanes that spin for each other, as for a lock, would split their gang until each ran alone. The
 * reference executor does that faster. So this choice affects only the speed. */
static const char *vet_spins(const shapes *all, const ir_map *waits, const bool *busy) {
    for (int k = 0; k < all->cfg.count; k++) {
        const cfg_node *node = all->cfg.nodes[k];
        const waiting_loop *loop = ir_get(waits, node->block);
        if (loop && loop->only_spins && holds_up_lanes(node, busy, 2 * k - 1) &&
            !has_one_lane(all, node))
            return vet_refusal(all->u, loop->poll, "lanes of a warp may spin for each other");
    }
    return NULL;
}

static ir_value build_wait(ir_unit *u, ir_value iterations, unsigned turn) {
    return ir_call_import(u, primitive_name(PRIMITIVE_WAIT), u->i1,
                          IR_VALUES(iterations, ir_int(u->i64, turn)));
}

static void return_if(ir_unit *u, ir_value wait) {
    ir_block block = LLVMGetInstructionParent(wait);
    ir_block rest = bridge_split_block(LLVMGetNextInstruction(wait));
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block));
    LLVMPositionBuilderAtEnd(u->b, block);
    ir_block leave = ir_new_block(u, "dropped");
    ir_mark_unlikely(u, LLVMBuildCondBr(u->b, wait, leave, rest), 0);
    LLVMPositionBuilderAtEnd(u->b, leave);
    LLVMBuildRetVoid(u->b);
}

/* Returns the loop's number of iterations so far. */
static ir_value count_iterations(ir_unit *u, const cfg_node *header) {
    ir_before(u, ir_first_after_phis(header->block));
    ir_value before = LLVMBuildPhi(u->b, u->i64, "");
    ir_value count = LLVMBuildAdd(u->b, before, ir_int(u->i64, 1), "");
    for (unsigned k = 0; k < header->predecessor_count; k++) {
        const cfg_node *from = header->predecessors[k];
        ir_add_incoming(before, from == header->latch ? count : ir_int(u->i64, 0), from->block);
    }
    return count;
}

/* A power of two. */
static unsigned iterations_per_turn(const cfg *g, const cfg_node *header) {
    double work = 0;
    for (int k = header->position; k <= header->latch->position; k++) {
        double repeats = 1;
        for (const cfg_node *loop = g->nodes[k]->loop; loop != header; loop = loop->parent->loop)
            repeats *= USUAL_TRIPS;
        IR_EACH_IN_BLOCK (i, g->nodes[k]->block) work += repeats;
    }
    unsigned turn = LONGEST_TURN;
    while (turn > 1 && turn * work > TURN_WORK) turn /= 2;
    return turn;
}

/* Returns the WAIT, which follows the test of whether it is due. */
static ir_value wait_in_loop(ir_unit *u, const cfg *g, const cfg_node *header) {
    unsigned turn = iterations_per_turn(g, header);
    ir_value count = count_iterations(u, header);
    LLVMBuildIsNull(u->b, LLVMBuildAnd(u->b, count, ir_int(u->i64, turn - 1), ""), "");
    return build_wait(u, count, turn);
}

/* The graph describes the blocks only until one is split, so that comes last. */
static void add_waits(const shapes *all, const ir_map *waits, const bool *busy) {
    ir_unit *u = all->u;
    ir_list in_loops = {0}, splitting = {0}, barriers = {0};
    for (int k = 0; k < all->cfg.count; k++) {
        const cfg_node *node = all->cfg.nodes[k];
        if (ir_get(waits, node->block)) ir_push(u, &in_loops, wait_in_loop(u, &all->cfg, node));
        IR_EACH_IN_BLOCK (i, node->block) {
            if (primitive_of(i) != PRIMITIVE_BARRIER) continue;
            ir_push(u, &barriers, i);
            ir_before(u, i);
            ir_value wait = build_wait(u, ir_int(u->i64, 0), 0);
            if (holds_up_lanes(node, busy, 0)) ir_push(u, &splitting, wait);
        }
    }
    IR_EACH (barrier, barriers) LLVMInstructionEraseFromParent(barrier);
    IR_EACH (wait, in_loops) {
        ir_make_rare(u, wait, LLVMGetPreviousInstruction(wait));
        return_if(u, wait);
    }
    IR_EACH (wait, splitting) return_if(u, wait);
}

/* A block waits for the grid at a barrier, so that barrier must let the other blocks run. */
static bool joins_grid(ir_unit *u, ir_value function) {
    ir_value join = LLVMGetNamedFunction(u->module, primitive_name(PRIMITIVE_JOIN_GRID));
    ir_list calls = join ? ir_users(u, join) : (ir_list){0};
    IR_EACH (call, calls)
        if (ir_function_of(call) == function) return true;
    return false;
}

const char *arrange_turns(ir_unit *u, ir_value function, gang_layout gang) {
    ir_map waits = find_waits(u, function);
    if (!waits.count && !joins_grid(u, function)) return NULL;
    shapes all = shapes_find(u, function, gang);
    const bool *busy = find_busy_blocks(u, &all.cfg);
    const char *refusal = vet_synchronisation(&all);
    if (!refusal) refusal = vet_spins(&all, &waits, busy);
    if (refusal) return refusal;
    add_waits(&all, &waits, busy);
    ir_set_text_attribute(u, function, TURNS_ATTRIBUTE, "");
    return NULL;
}

bool takes_turns(ir_value function) { return ir_text_attribute(function, TURNS_ATTRIBUTE); }
