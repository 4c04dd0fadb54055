/* A function's control flow, and how a group of threads that part ways gets through it.
 *
 * The group visits blocks in a fixed order, each block with the threads that wait for it. The order
 * is topological, and keeps together each loop and the blocks that each block dominates. The blocks
 * that may have threads waiting are known at compile time, so a branch that all threads take alike
 * stays a branch, and only the others cost masks. */
#pragma once

#include "ir.h"

typedef struct cfg_node cfg_node;

/* Blocks that may have threads waiting for them, in order. */
typedef struct {
    struct cfg_waiter {
        cfg_node *node;
        int since; /* twice the position of the last block that sent threads there */
    } *items;
    unsigned count;
} cfg_pending;

struct cfg_node {
    ir_block block;
    int position;
    unsigned successor_count, predecessor_count;
    cfg_node *successors[2], **predecessors;
    /* The closest dominator that is in no loop but this block's, and those it is that for. */
    cfg_node *parent, *first_child, *next_sibling;
    cfg_node *loop;  /* the header of the innermost loop; of a header, itself */
    cfg_node *latch; /* headers only: the loop is the blocks from the header to here */

    /* From cfg_flow. */
    cfg_pending pending; /* while this block runs */
    bool diverges;       /* threads may leave by different edges */
    bool joins;          /* threads may have come by different edges, or in different iterations */
    bool has_all;        /* it runs with all the threads of its parent */
    bool may_be_empty;   /* it may come up with no thread waiting, and is then skipped */
};

typedef struct {
    cfg_node **nodes; /* in order */
    int count;
    ir_map by_block;
} cfg;

/* Requires reducible control flow in loop-simplify form, with no switch and no unreachable block.
 */
cfg cfg_build(ir_unit *u, ir_value function);
cfg_node *cfg_node_of(const cfg *g, ir_value instruction);

/* Classifies a block's values, given node->joins, and sets node->diverges. Returns whether it
 * changed its mind on anything; it may only move towards divergence. */
typedef bool cfg_visitor(void *state, cfg_node *node);
/* Requires one return, and that values leave loops through phis (LCSSA). */
void cfg_flow(ir_unit *u, cfg *g, cfg_visitor *visit, void *state);

bool cfg_is_pending(const cfg_node *at, const cfg_node *node);
/* The block that comes up after `from` has sent threads to `a` and `b`, which may be NULL. */
cfg_node *cfg_next(const cfg_node *from, cfg_node *a, cfg_node *b);
