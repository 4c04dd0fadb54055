/* The optimiser for one thread's code. LLVM's usual pipeline is slower, and undoes what the
 * vectoriser needs: it widens indices, does jump threading and turns loops into library calls. */
#include "bridge.h"
#include "passes.h"
#include "primitive.h"

#include <llvm-c/Support.h>
#include <string.h>

enum {
    MAX_INLINE_GROWTH = 40000, /* instructions that one function's copies may add */
    MAX_CALL_TARGETS = 16,
    MANY_BARRIERS = 100,
    MANY_BLOCKS = 1000,
};

/* Marks the functions to inline. Returns the size of `f` in instructions, with all its calls
 * inlined. */
static uint64_t mark_for_inlining(ir_unit *u, ir_value f, ir_map *sizes) {
    uint64_t *size = ir_get(sizes, f);
    if (size) return *size;
    ir_put(u, sizes, f, size = IR_NEW(u, uint64_t, 1));
    uint64_t total = 0;
    IR_EACH_BLOCK (block, f)
        IR_EACH_IN_BLOCK (i, block) {
            ir_value callee = ir_callee(i);
            total += callee && !LLVMIsDeclaration(callee) ? mark_for_inlining(u, callee, sizes) : 1;
        }
    if (ir_name_starts(f, THREAD_PREFIX)) return total;

    /* Small helpers are always inlined, since their copies grow only in proportion to the
     * source. */
    bool fits = total < 500 || total * (ir_users(u, f).count - 1) <= MAX_INLINE_GROWTH;
    fits &= !ir_name_starts(f, LEAF_PREFIX);
    ir_remove_attribute(f, LLVMAttributeFunctionIndex, "optnone");
    ir_remove_attribute(f, LLVMAttributeFunctionIndex, fits ? "noinline" : "alwaysinline");
    ir_add_attribute(u, f, LLVMAttributeFunctionIndex, fits ? "alwaysinline" : "noinline", 0);
    return *size = fits ? total : 1;
}

static void inline_calls(ir_unit *u, const char *promotion) {
    ir_map sizes = {0};
    ir_list functions = ir_definitions(u);
    IR_EACH (f, functions) mark_for_inlining(u, f, &sizes);
    ir_run_passes(u, ir_format(u, "always-inline,globaldce,function(%s)", promotion));
    localize_ptx_registers(u);
}

static void inline_and_tidy(ir_unit *u) {
    inline_calls(u, "no-op-function");
    read_arguments_in_place(u); /* before a copy of a copy is split up */
    ir_run_passes(u, "function(sroa)");
    zero_unset_values(u);
    wrap_loop_counters(u);
    ir_run_passes(u, "function(early-cse)");
}

bool has_address_taken(ir_value f) {
    IR_EACH_USE (use, f)
        if (!LLVMIsACallInst(LLVMGetUser(use)) || ir_callee(LLVMGetUser(use)) != f) return true;
    return false;
}

/* A function pointer can only come from this module, so a call through one is a choice among the
 * functions of its type. */
static bool expand_indirect_call(ir_unit *u, ir_value call, const ir_list *candidates) {
    ir_list targets = {0};
    IR_EACH (f, *candidates)
        if (LLVMGlobalGetValueType(f) == LLVMGetCalledFunctionType(call)) ir_push(u, &targets, f);
    if (!targets.count || targets.count > MAX_CALL_TARGETS) return false;

    ir_block block = LLVMGetInstructionParent(call), join = bridge_split_block(call);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(block));
    ir_before(u, call);
    ir_value result = LLVMGetFirstUse(call) ? LLVMBuildPhi(u->b, LLVMTypeOf(call), "") : NULL;
    LLVMPositionBuilderAtEnd(u->b, block);
    IR_EACH (f, targets) {
        ir_block next = ir_new_block(u, ""), taken = ir_new_block(u, "");
        LLVMBuildCondBr(u->b, LLVMBuildICmp(u->b, LLVMIntEQ, LLVMGetCalledValue(call), f, ""),
                        taken, next);
        LLVMPositionBuilderAtEnd(u->b, taken);
        ir_value direct = LLVMInstructionClone(call);
        LLVMSetOperand(direct, (unsigned)LLVMGetNumOperands(direct) - 1, f);
        LLVMInsertIntoBuilder(u->b, direct);
        if (result) ir_add_incoming(result, direct, taken);
        LLVMBuildBr(u->b, join);
        LLVMPositionBuilderAtEnd(u->b, next);
    }
    primitive_raise(u, "a call through a pointer to no function of its type");
    LLVMBuildUnreachable(u->b);
    ir_replace(call, result);
    return true;
}

/* Returns whether there is something new to inline. */
static bool resolve_calls(ir_unit *u) {
    ir_list functions = ir_definitions(u), candidates = {0};
    IR_EACH (f, functions)
        if (has_address_taken(f)) ir_push(u, &candidates, f);
    bool any = false;
    IR_EACH (f, functions) {
        ir_list all = ir_instructions(u, f);
        IR_EACH (i, all) {
            if (!LLVMIsACallInst(i) || LLVMIsAInlineAsm(LLVMGetCalledValue(i))) continue;
            any |= ir_callee(i) ? ir_calls(i, DEFINITION_PREFIX)
                                : expand_indirect_call(u, i, &candidates);
        }
    }
    return any;
}

/* No kernel writes __constant__ memory, so loads of it can leave loops. */
static void mark_constant_loads(ir_unit *u) {
    ir_list functions = ir_definitions(u);
    IR_EACH (f, functions) {
        ir_list all = ir_instructions(u, f);
        IR_EACH (i, all)
            if (LLVMIsALoadInst(i) && is_in_section(ir_object(u, ir_address(i)), CONSTANT_SECTION))
                ir_mark_invariant(u, i);
    }
}

bool has_many_loops(ir_unit *u) {
    ir_value barrier = LLVMGetNamedFunction(u->module, primitive_name(PRIMITIVE_BARRIER));
    return barrier && ir_users(u, barrier).count > MANY_BARRIERS;
}

static bool has_many_blocks(ir_unit *u) {
    IR_EACH_FUNCTION (f, u->module)
        if (LLVMCountBasicBlocks(f) > MANY_BLOCKS) return true;
    return false;
}

void configure_llvm(ir_unit *u) {
    bool many_loops = u && has_many_loops(u), is_large = many_loops || (u && has_many_blocks(u));
    const char *options[] = {
        "kiln",
        "-unroll-threshold=400", /* private arrays stay in registers only if their loops unroll */
        "-indvars-widen-indvars=false",
        /* In a smaller function, CodeGenPrepare starts over after each change. */
        "-cgpp-huge-func=64",
        many_loops ? "-disable-lsr=true" : "-disable-lsr=false",
        /* What leaves the outermost loop would be live through all the blocks. */
        is_large ? "-disable-machine-licm=true" : "-disable-machine-licm=false",
        /* For each index that it widens, this visits all the users of the thread's index. */
        is_large ? "-disable-cgp-ext-ld-promotion=true" : "-disable-cgp-ext-ld-promotion=false",
    };
    LLVMParseCommandLineOptions(sizeof options / sizeof *options, options, "");
}

void simplify_threads(ir_unit *u) {
    ir_run_passes(u, "function(loop-mssa(loop-rotate,licm<allowspeculation>),simplifycfg,"
                     "instcombine<no-verify-fixpoint>,loop(indvars,loop-deletion,"
                     "loop-unroll-full),sroa)");
    zero_unset_values(u);
    ir_run_passes(u, "function(early-cse<memssa>,memcpyopt,instcombine<no-verify-fixpoint>,"
                     "simplifycfg,dse,loop-mssa(licm<allowspeculation>),adce,simplifycfg),"
                     "globaldce");
}

void inline_as_written(ir_unit *u) {
    return_large_structs_in_memory(u);
    ir_run_passes(
        u, "globaldce,function(lower-expect,lower-constant-intrinsics,mem2reg,tailcallelim)");
    inline_calls(u, "mem2reg");
    if (resolve_calls(u)) inline_calls(u, "mem2reg");
    wrap_loop_counters(u);
}

void optimize_threads(ir_unit *u) {
    return_large_structs_in_memory(u);
    ir_run_passes(u, "globaldce,function(lower-expect,lower-constant-intrinsics,sroa)");
    zero_unset_values(u);
    wrap_loop_counters(u);
    ir_run_passes(u, "function(early-cse,simplifycfg,tailcallelim),cgscc(function-attrs)");
    bool has_leaves = propose_leaves(u);
    inline_and_tidy(u);
    read_arguments_in_place(u);
    apply_assumed_arguments(u);
    mark_reshapeable(u);
    ir_run_passes(u, "function(instcombine<no-verify-fixpoint>,simplifycfg)");
    if (resolve_calls(u)) inline_and_tidy(u);
    mark_constant_loads(u);
    simplify_threads(u);
    if (has_leaves) {
        settle_leaves(u);
        inline_calls(u, "simplifycfg,instcombine<no-verify-fixpoint>");
        simplify_threads(u);
    }
    settle_rounding(u);
    mark_lockstep(u);
}
