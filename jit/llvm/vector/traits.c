/* Describes a kernel to the runtime, which picks the other ways to run it that are worth a try. */
#include "../passes.h"
#include "../primitive.h"
#include "passes.h"
#include "widen.h"

#include <limits.h>
#include <stdlib.h>
#include <sys/param.h>

/* The guess at a loop's iterations, where they are not constant, and the most for a nest. */
enum { USUAL_TRIPS = 64, MOST_TRIPS = 1 << 20 };
enum { WIDEST_RECORD = 8 };

static bool commutes(ir_value atomic) {
    if (!LLVMIsAAtomicRMWInst(atomic) || LLVMGetFirstUse(atomic)) return false;
    switch (LLVMGetAtomicRMWBinOp(atomic)) {
    case LLVMAtomicRMWBinOpAdd:
    case LLVMAtomicRMWBinOpSub:
    case LLVMAtomicRMWBinOpAnd:
    case LLVMAtomicRMWBinOpOr:
    case LLVMAtomicRMWBinOpXor:
    case LLVMAtomicRMWBinOpMax:
    case LLVMAtomicRMWBinOpMin:
    case LLVMAtomicRMWBinOpUMax:
    case LLVMAtomicRMWBinOpUMin: return true;
    default: return false;
    }
}

/* Whether the result may depend on which threads run together, or in which order. On Arm, libmvec
 * may be missing, so its functions cannot serve single threads too. */
static bool shows_order(ir_unit *u, ir_value i) {
    if (u->isa->is_arm && (ir_calls(i, LIBMVEC_PREFIX) || ir_calls(i, LEAF_PREFIX))) return true;
    return is_yield_point(i) || (ir_is_atomic(i) && !commutes(i)) ||
           primitive_is_service(primitive_of(i));
}

static uint64_t traits_of_access(const shapes *all, ir_value i) {
    if (shape_is_flat(shape_of(all, ir_address(i)))) return 0;
    widener w = {.u = all->u, .shapes = all, .gang = all->gang};
    address_sum address = address_split(&w, ir_address(i));
    int64_t stride, size = (int64_t)ir_size(all->u, ir_accessed_type(i));
    bool is_certain;
    if (!address_stride(&w, &address, &stride, &is_certain) || stride > WIDEST_RECORD * size ||
        stride < -WIDEST_RECORD * size)
        return LLVMIsALoadInst(i) ? KILN_CPU_GATHERS : KILN_CPU_SCATTERS;
    return stride > size || stride < -size ? KILN_CPU_STRIDES : 0;
}

/* A scatter costs about twice as much as a gather. An axis along which nothing is contiguous is no
 * use at all. */
static unsigned cost_of_accesses(const shapes *all) {
    unsigned cost = 0, contiguous = 0;
    for (int k = 0; k < all->cfg.count; k++)
        IR_EACH_IN_BLOCK (i, all->cfg.nodes[k]->block) {
            if (!ir_address(i) || shape_is_flat(shape_of(all, ir_address(i)))) continue;
            if (traits_of_access(all, i))
                cost += LLVMIsALoadInst(i) ? 1 : 2;
            else
                contiguous += !LLVMIsAAllocaInst(ir_object(all->u, ir_address(i)));
        }
    return contiguous ? cost : UINT_MAX;
}

static uint64_t trips_of(const cfg_node *header) {
    ir_value end = LLVMGetBasicBlockTerminator(header->latch->block);
    ir_value test = header->latch->successor_count == 2 ? LLVMGetCondition(end) : NULL;
    int64_t bound;
    if (!LLVMIsAICmpInst(test) || !ir_constant(LLVMGetOperand(test, 1), &bound) || bound <= 1)
        return USUAL_TRIPS;
    return (uint64_t)MIN(bound, MOST_TRIPS);
}

static uint64_t repeats_of(const cfg_node *node) {
    uint64_t repeats = 1;
    for (const cfg_node *loop = node->loop; loop; loop = loop->parent->loop)
        repeats = MIN(repeats * trips_of(loop), MOST_TRIPS);
    return repeats;
}

/* Each array counts once, at its first access. */
static void note_access(const shapes *all, ir_value i, ir_map *arrays, kiln_cpu_traits *traits) {
    uint64_t flags = traits_of_access(all, i);
    int64_t stride = shape_of(all, ir_address(i)).stride;
    ir_value array = ir_object(all->u, ir_address(i));
    traits->flags |= flags;
    if (flags & ~(uint64_t)KILN_CPU_STRIDES || !stride || !LLVMIsALoadInst(array) ||
        ir_get(arrays, array))
        return;
    ir_put(all->u, arrays, array, array);
    traits->bytes += (uint64_t)llabs(stride);
    if (fills_output(all->u, i)) traits->flags |= KILN_CPU_FILLS;
}

kiln_cpu_traits find_traits(const shapes *all) {
    kiln_cpu_traits traits = {0};
    ir_map arrays = {0};
    for (int k = 0; k < all->cfg.count; k++) {
        const cfg_node *node = all->cfg.nodes[k];
        uint64_t repeats = repeats_of(node);
        if (node->loop) traits.flags |= KILN_CPU_LOOPS;
        if (node->loop && can_run_empty(node)) traits.flags |= KILN_CPU_SKIPS;
        if (node->loop && node->diverges) traits.flags |= KILN_CPU_DIVERGES;
        IR_EACH_IN_BLOCK (i, node->block) {
            traits.size++;
            traits.work += repeats;
            if (shows_order(all->u, i)) traits.flags |= KILN_CPU_SHOWS_ORDER;
            if (LLVMTypeOf(i) == all->u->f64) traits.flags |= KILN_CPU_DOUBLES;
            if (ir_address(i)) note_access(all, i, &arrays, &traits);
        }
    }
    if (can_split_warps(all)) traits.flags |= KILN_CPU_SPLITS_WARPS;
    return traits;
}

unsigned find_best_axis(const shapes *all, ir_value function) {
    ir_unit *u = all->u;
    unsigned best = 0, least = cost_of_accesses(all);
    for (unsigned axis = 1; least && axis < 3; axis++) {
        if (swap_axes(u, function, axis)) {
            shapes swapped = shapes_find(u, function, all->gang);
            unsigned cost = cost_of_accesses(&swapped);
            if (cost < least) least = cost, best = axis;
        }
        swap_axes(u, function, axis);
    }
    return best;
}
