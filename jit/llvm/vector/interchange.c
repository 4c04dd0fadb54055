/* In `for (i = first; i < n; i += blockDim.x * gridDim.x)` a gang touches two cache lines and jumps
 * far away. With a barrier in the loop all gangs take each step together, which walks memory in
 * order. A barrier only orders regions, so it is harmless wherever it is put. */
#include "../primitive.h"
#include "passes.h"

/* Longer bodies are bound by arithmetic, and would pay more to save their state. */
enum { MAX_BODY = 96, MAX_CARRIED = 6, MAX_DEPTH = 4 };

static bool depends_on(ir_value v, primitive query, int depth) {
    if (primitive_of(v) == query) return true;
    if (!depth || !(LLVMIsABinaryOperator(v) || LLVMIsACastInst(v))) return false;
    for (unsigned k = 0; k < ir_operand_count(v); k++)
        if (depends_on(LLVMGetOperand(v, k), query, depth - 1)) return true;
    return false;
}

static bool steps_by(const shapes *all, const cfg_node *header, primitive query) {
    IR_EACH_PHI (phi, header->block) {
        shape s = shape_of(all, phi);
        ir_value next = ir_incoming(phi, header->latch->block);
        if (s.kind != SHAPE_VARYING && s.stride && depends_on(next, query, MAX_DEPTH)) return true;
    }
    return false;
}

static bool is_streaming_loop(const shapes *all, const cfg_node *header) {
    unsigned size = 0, carried = 0;
    bool streams = false;
    if (header->parent->loop) return false;
    IR_EACH_PHI (phi, header->block) carried++;
    for (int at = header->position; at <= header->latch->position; at++) {
        if (all->cfg.nodes[at]->loop != header) return false;
        IR_EACH_IN_BLOCK (i, all->cfg.nodes[at]->block) {
            if (primitive_of(i) == PRIMITIVE_BARRIER) return false;
            size++;
            if (ir_address(i) && shape_of(all, ir_address(i)).stride)
                streams |= !is_shared_variable(ir_object(all->u, ir_address(i)));
        }
    }
    return streams && size <= MAX_BODY && carried <= MAX_CARRIED;
}

bool interchange_strided_loops(const shapes *all) {
    bool any = false;
    for (int k = 0; k < all->cfg.count; k++) {
        const cfg_node *node = all->cfg.nodes[k];
        if (!node->latch || !steps_by(all, node, PRIMITIVE_GRID_DIM_X) ||
            !is_streaming_loop(all, node))
            continue;
        ir_before(all->u, ir_first_after_phis(node->block));
        ir_call_import(all->u, primitive_name(PRIMITIVE_BARRIER), all->u->nothing, NULL, 0);
        any = true;
    }
    return any;
}
