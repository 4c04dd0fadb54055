/* The calls of kernels/cpu/primitives.h, and those that passes add, as the passes see them. */
#pragma once

#include "ir.h"

/* Queries come first, in threes by axis. In vector code a query gives lane 0's value. */
#define PRIMITIVES(X)                                                                              \
    X(THREAD_X, "__kiln_thread_x")                                                                 \
    X(THREAD_Y, "__kiln_thread_y")                                                                 \
    X(THREAD_Z, "__kiln_thread_z")                                                                 \
    X(BLOCK_X, "__kiln_block_x")                                                                   \
    X(BLOCK_Y, "__kiln_block_y")                                                                   \
    X(BLOCK_Z, "__kiln_block_z")                                                                   \
    X(BLOCK_DIM_X, "__kiln_block_dim_x")                                                           \
    X(BLOCK_DIM_Y, "__kiln_block_dim_y")                                                           \
    X(BLOCK_DIM_Z, "__kiln_block_dim_z")                                                           \
    X(GRID_DIM_X, "__kiln_grid_dim_x")                                                             \
    X(GRID_DIM_Y, "__kiln_grid_dim_y")                                                             \
    X(GRID_DIM_Z, "__kiln_grid_dim_z")                                                             \
    X(INDEX_X, "__kiln_index_x")                                                                   \
    X(INDEX_Y, "__kiln_index_y")                                                                   \
    X(INDEX_Z, "__kiln_index_z")                                                                   \
    X(LANE, "__kiln_lane")                                                                         \
    X(GANG_LANE, "__kiln_gang_lane") /* the thread's place in its gang */                          \
    X(GANG_MASK, "__kiln_gang_mask") /* the gang's lanes that exist */                             \
    X(BARRIER, "__kiln_barrier")                                                                   \
    X(END_TURN, "__kiln_end_turn") /* lets the other gangs run, without waiting for them */        \
    X(WAIT, "__kiln_wait")         /* see vector/turns.c */                                        \
    X(WARP_SYNC, "__kiln_warp_sync")                                                               \
    X(BALLOT, "__kiln_ballot")                                                                     \
    X(SHUFFLE, "__kiln_shuffle")                                                                   \
    X(ACTIVE_MASK, "__kiln_active_mask")                                                           \
    X(RSQRTF, "__kiln_rsqrtf")                                                                     \
    X(ATOMIC_INC, "__kiln_atomic_inc")                                                             \
    X(ATOMIC_DEC, "__kiln_atomic_dec")                                                             \
    X(RAISE, "__kiln_stop")                                                                        \
    X(RETURNING, "__kiln_returning") /* for the checker: a return statement follows */             \
    X(DIVIDING, "__kiln_dividing")   /* for the checker: whether the next divisor is 0 */          \
    X(NAMED_BARRIER, "kiln_cpu_named_barrier")                                                     \
    X(CLOCK, "kiln_cpu_clock")                                                                     \
    X(IS_CHECKED, "__kiln_is_checked")                                                             \
    X(IS_COOPERATIVE, "kiln_cpu_is_cooperative")                                                   \
    X(JOIN_GRID, "kiln_cpu_join_grid")                                                             \
    X(MALLOC, "kiln_cpu_heap_take")                                                                \
    X(FREE, "kiln_cpu_heap_give_back")                                                             \
    X(PRINTF, "kiln_cpu_printf")

typedef enum {
    PRIMITIVE_NONE,
#define X(id, name) PRIMITIVE_##id,
    PRIMITIVES(X)
#undef X
        PRIMITIVE_COUNT
} primitive;

/* Pure calls into the math libraries carry these prefixes until the end, so that LLVM leaves them
 * alone and they cannot collide with the dialect's own definitions. */
#define LIBM_PREFIX "__kiln_libm_"
#define LIBMVEC_PREFIX "__kiln_libmvec_"

/* The program's own functions and variables get this prefix, so that none is mistaken for
 * libc's. */
#define DEFINITION_PREFIX "kiln.user."
/* A built-in that stays a call, although it is only arithmetic. See leaves.c. */
#define LEAF_PREFIX "kiln.leaf."

/* The loads of a kernel's pointer parameters are named with these. */
#define PARAMETER_PREFIX "kiln.parameter."
#define CONST_PARAMETER_PREFIX "kiln.const_parameter."
/* Calls of the checker, whose first argument build_reference fills in. */
#define CHECK_PREFIX "kiln_check_"

/* Returns the primitive that `value` is or calls. */
primitive primitive_of(ir_value value);
const char *primitive_name(primitive p);
bool primitive_is_query(primitive p);
bool primitive_is_warp_call(primitive p);
/* Whether it is a call of the runtime through which threads can see each other's order. */
bool primitive_is_service(primitive p);
/* Builds a call of a query. */
ir_value primitive_query(ir_unit *u, primitive p);
/* Builds a RAISE that carries no values. */
void primitive_raise(ir_unit *u, const char *message);
/* Builds the call of the runtime that reports what a RAISE carries. */
ir_value report_raise(ir_unit *u, ir_value raise, const ir_value index[3]);
/* Builds RSQRTF from operations that every target has, for a scalar or a vector. */
ir_value build_rsqrt(ir_unit *u, ir_value x);

/* A __shared__ variable is a declaration in this section until place_shared gives it an address. */
#define SHARED_SECTION "kiln.shared"
#define SHARED_PREFIX "kiln.shared."
#define DYNAMIC_SHARED_PREFIX "kiln.dynamic_shared."
/* A __constant__ variable is in this section until the object file is made. */
#define CONSTANT_SECTION "kiln.constant"
/* `value` may be NULL. */
bool is_in_section(ir_value value, const char *name);
bool is_shared_variable(ir_value value);
