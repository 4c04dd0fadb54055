/* The CPU's compiler process.
 *
 * A source goes through Clang and the optimiser once. That module's bitcode is then compiled to two
 * objects in parallel: the code for the reference executor, and the vector code for the usual block
 * shapes. The binary also carries the bitcode, from which the runtime can ask for variants for
 * other shapes. */
#include "base/machine.h"
#include "bridge.h"
#include "passes.h"
#include "primitive.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <pthread.h>
#include <stdlib.h>

enum { THREAD_STACK_BYTES = 256 << 20 };
static const char DEBUG_ARGUMENTS[] = "-debug-info-kind=standalone\0-dwarf-version=5\0-O0";

typedef struct {
    ir_unit *u;
    kiln_jit_reply *reply;
    ir_list kernels, variables;
    ir_map records; /* of the kernels, by thread function */
} definitions;

static void hear_kernel(void *state, ir_value function, const kiln_jit_kernel *kernel,
                        uint64_t most_threads) {
    definitions *found = state;
    unsigned number = 0;
    while (number < found->kernels.count && found->kernels.items[number] != function) number++;
    if (number == found->kernels.count) {
        ir_push(found->u, &found->kernels, function);
        found->u->module = LLVMGetGlobalParent(function);
        add_thread_function(found->u, function, kernel->params, number, kernel->is_index);
        if (!most_threads || most_threads > KILN_CPU_MAX_BLOCK_THREADS)
            most_threads = KILN_CPU_MAX_BLOCK_THREADS;
        ir_set_text_attribute(found->u, thread_function(found->u, number), MOST_THREADS_ATTRIBUTE,
                              ir_format(found->u, "%u", (unsigned)most_threads));
        ir_set_text_attribute(found->u, thread_function(found->u, number), SYMBOL_ATTRIBUTE,
                              ir_name(function));
    }
    kiln_jit_kernel *record = IR_NEW(found->u, kiln_jit_kernel, 1);
    kiln_param *params = IR_NEW(found->u, kiln_param, kernel->param_count);
    for (size_t k = 0; k < kernel->param_count; k++) params[k] = kernel->params[k];
    *record = *kernel;
    record->params = params;
    record->symbol = ir_format(found->u, "%s", ir_name(function));
    ir_put(found->u, &found->records, thread_function(found->u, number), record);
    kiln_jit_reply_kernel(found->reply, record);
    if (!kiln_jit_params_fit(record, KILN_MAX_ARGUMENT_BYTES, &found->reply->log))
        found->u->failed = true;
}

static void hear_variable(void *state, ir_value global, const kiln_jit_variable *variable) {
    definitions *found = state;
    ir_push(found->u, &found->variables, global);
    LLVMSetGlobalConstant(global, variable->is_const);
    kiln_jit_variable record = *variable;
    record.is_read_only = LLVMGetPointerAddressSpace(LLVMTypeOf(global)) == NVPTX_CONSTANT_SPACE;
    record.symbol = ir_format(found->u, DEFINITION_PREFIX "%s", ir_name(global));
    kiln_jit_reply_variable(found->reply, &record);
}

static bool compile_threads(ir_unit *u, const kiln_jit_request *request, kiln_jit_reply *reply) {
    kiln_clang_options options = {0};
    kiln_options_for_clang(request, &options);
    bool no_contraction = request->no_contraction || options.no_contraction;
    if (u->purpose == FOR_DEBUGGING)
        kiln_bytes_add(&options.arguments, DEBUG_ARGUMENTS, sizeof DEBUG_ARGUMENTS);
    if (options.arguments.failed || options.includes.failed) ir_fatal("out of memory");
    definitions found = {.u = u, .reply = reply};
    bridge_listener listener = {&found, hear_kernel, hear_variable};
    u->module = bridge_compile(u->context, request, u->purpose == FOR_CHECKING, &options, &listener,
                               reply, u->log);
    kiln_clang_options_free(&options);
    if (!u->module) return false;

    lower_inline_ptx(u);
    if (u->failed) return false;
    drop_helpers_returns(u, &found.kernels);
    retarget(u, &found.variables);
    localize_shared_tables(u);
    apply_gpu_semantics(u, no_contraction);
    define_operations(u);
    unit_dump(u, "retarget");
    if (u->purpose == FOR_SPEED)
        optimize_threads(u);
    else if (u->purpose == FOR_CHECKING)
        instrument_threads(u);
    else if (has_ptx_registers(u))
        inline_as_written(u);
    else
        ir_run_passes(u, "globaldce,function(lower-expect,lower-constant-intrinsics)");
    refuse_unsupported(u);
    unit_dump(u, "optimize");
    ir_value thread;
    for (unsigned k = 0; (thread = thread_function(u, k)); k++) {
        kiln_jit_kernel *record = ir_get(&found.records, thread);
        find_reach(u, thread, &found.variables, record);
        kiln_jit_reply_reach(reply, record);
    }
    return !u->failed;
}

typedef struct {
    const kiln_jit_request *request;
    FILE *log;
    LLVMMemoryBufferRef bitcode, object;
    kiln_jit_reply listings; /* separate from the reply, which the other thread writes */
} vector_job;

static void *compile_vector_code(void *state) {
    vector_job *job = state;
    ir_unit u;
    if (!unit_open(&u, job->request, job->log)) return NULL;
    if (!LLVMParseBitcodeInContext2(u.context, job->bitcode, &u.module)) {
        if (*job->request->variant) configure_llvm(&u);
        build_vector_code(&u, job->request->variant);
        if (!u.failed)
            job->object =
                unit_emit(&u, "vector", job->request->wants_listings ? &job->listings : NULL);
    }
    unit_close(&u);
    return NULL;
}

static pthread_t start_vector_code(ir_unit *u, vector_job *job) {
    job->bitcode = LLVMWriteBitcodeToMemoryBuffer(u->module);
    configure_llvm(u);
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    if (pthread_create(&thread, &attributes, compile_vector_code, job))
        ir_fatal("cannot start a thread%s", kiln_address_space_hint());
    pthread_attr_destroy(&attributes);
    return thread;
}

/* Returns the reference object, if all went well. */
static LLVMMemoryBufferRef compile_source(vector_job *job, kiln_jit_reply *reply) {
    ir_unit u;
    LLVMMemoryBufferRef reference = NULL;
    if (!unit_open(&u, job->request, job->log)) return NULL;
    if (compile_threads(&u, job->request, reply)) {
        pthread_t thread = u.purpose == FOR_SPEED ? start_vector_code(&u, job) : 0;
        wrap_signed_divisions(&u);
        ir_list reads = find_acquiring_reads(&u);
        build_reference(&u, job->bitcode);
        acquire_after(&u, &reads);
        if (!u.failed)
            reference = unit_emit(&u, "reference", job->request->wants_listings ? reply : NULL);
        if (u.purpose == FOR_SPEED) pthread_join(thread, NULL);
    }
    if (u.purpose == FOR_SPEED && !job->object) {
        LLVMDisposeMemoryBuffer(reference);
        reference = NULL;
    }
    unit_close(&u);
    return reference;
}

static bool compile(const kiln_jit_request *request, kiln_jit_reply *reply) {
    char *messages = NULL;
    size_t message_bytes = 0;
    vector_job job = {.request = request, .log = open_memstream(&messages, &message_bytes)};
    if (!job.log) ir_fatal("cannot keep a log");
    const ir_isa *isa = target_named(request->target);
    if (isa) target_register(isa);
    configure_llvm(NULL);

    LLVMMemoryBufferRef reference = NULL;
    if (*request->variant) {
        job.bitcode =
            LLVMCreateMemoryBufferWithMemoryRange(request->source, request->source_size, "", false);
        compile_vector_code(&job);
    } else {
        reference = compile_source(&job, reply);
    }
    kiln_bytes binary = {0};
    bool ok =
        (*request->variant ? job.object : reference) &&
        link_objects(isa, (LLVMMemoryBufferRef[]){job.object, reference}, 2, &binary, job.log);
    if (ok) kiln_jit_reply_binary(reply, binary.data, binary.size);
    kiln_bytes_add(&reply->records, job.listings.records.data, job.listings.records.size);
    kiln_bytes_free(&job.listings.records);

    fclose(job.log);
    kiln_bytes_add(&reply->log, messages, message_bytes);
    free(messages);
    kiln_bytes_free(&binary);
    LLVMDisposeMemoryBuffer(reference);
    LLVMDisposeMemoryBuffer(job.object);
    LLVMDisposeMemoryBuffer(job.bitcode);
    return ok;
}

int main(int argc, char **argv) {
    if (argc > 1) bridge_toolkit = argv[1];
    return kiln_jit_serve(compile);
}
