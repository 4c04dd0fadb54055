/* The barrier for a whole grid. It is a block's barrier, which the block passes only once every
 * block has come to one. */
#include "runtime/cpu/fiber.h"

uint32_t kiln_cpu_is_cooperative(void) { return kiln_cpu_current_run()->range.is_cooperative; }

void kiln_cpu_join_grid(void) { ((fiber *)kiln_cpu_self())->block->grid_state = KILN_GRID_JOINING; }

bool kiln_grid_pass(kiln_block *block) {
    kiln_cpu_run *run = block->run;
    if (block->grid_state == KILN_GRID_JOINING) {
        block->grid_state = KILN_GRID_WAITING;
        block->grid_syncs++;
        run->grid_arrivals++;
    }
    /* This is read first, since another block may pass this sync and then end. */
    bool has_lost_block = run->has_lost_block;
    if (run->grid_arrivals >= block->grid_syncs * run->units[0] * run->units[1] * run->units[2]) {
        block->grid_state = KILN_GRID_APART;
        if (run->observer) run->observer->pass_grid(block->grid_syncs);
        return true;
    }
    if (has_lost_block) {
        kiln_cpu_stream_fail(run->task.stream, KILN_ERROR_KERNEL, run->name, "would hang a GPU",
                             "a block has ended, and others wait for it at a grid-wide sync");
        kiln_block_abandon(block);
    }
    return false;
}
