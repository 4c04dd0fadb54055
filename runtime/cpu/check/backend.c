/* The `check` device's slots. It shares the CPU's compiler and loader. */
#include "base/clock.h"
#include "base/error.h"
#include "runtime/cpu/check/order.h"
#include "runtime/cpu/host.h"
#include "runtime/macro_source.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static kiln_status discover(kiln_device **devices, size_t *count, bool *present) {
    static kiln_device device;
    static char target[32];
    kiln_status status = kiln_cpu_describe(&device.info);
    if (status) return status;
    snprintf(target, sizeof target, "%s" KILN_CPU_CHECK_SUFFIX, device.info.target);
    device.info.target = target;
    device.info.name = "the CPU, with every access checked";
    device.info.compute_units = 1;
    *present = true;
    *devices = &device;
    *count = 1;
    return KILN_OK;
}

static kiln_status find_compiler(kiln_compiler *out) { return kiln_cpu_backend.find_compiler(out); }

static const char *resolve_target(const char *name) {
    kiln_device *device;
    return strcmp(name, "check") != 0 || discover(&device, &(size_t){0}, &(bool){0})
               ? NULL
               : device->info.target;
}

static kiln_status context_create(const kiln_device *device, kiln_context *owner, void **out) {
    (void)device;
    kiln_check_context *context = calloc(1, sizeof *context);
    if (!context) return kiln_out_of_memory();
    context->cpu = (kiln_cpu_context){.owner = owner};
    *out = context;
    return KILN_OK;
}

static void context_destroy(void *state) {
    kiln_check_context *context = state;
    kiln_bytes already_logged = {0};
    pthread_mutex_lock(&kiln_check_lock);
    kiln_arena_disown(context);
    kiln_findings_take(&context->findings, &already_logged);
    pthread_mutex_unlock(&kiln_check_lock);
    kiln_bytes_free(&already_logged);
    if (context->held_blocks)
        kiln_warn("a context was released with %zu bytes still held, in %zu block%s",
                  context->held_bytes, context->held_blocks, context->held_blocks == 1 ? "" : "s");
    free(context);
}

static kiln_status queue_create(void *context, void **out) {
    static _Atomic uint64_t queues;
    kiln_check_queue *queue = malloc(sizeof *queue);
    if (!queue) return kiln_out_of_memory();
    *queue = (kiln_check_queue){.context = context, .number = ++queues};
    kiln_status status = kiln_cpu_queue_create(NULL, (void **)&queue->cpu);
    if (!status) status = kiln_thread_start(&queue->thread, kiln_ops_serve, queue);
    if (status && queue->cpu) kiln_cpu_queue_destroy(queue->cpu);
    if (status)
        free(queue);
    else
        *out = queue;
    return status;
}

static void queue_destroy(void *state) {
    kiln_check_queue *queue = state;
    kiln_ops_close(queue);
    kiln_cpu_queue_destroy(queue->cpu);
    free(queue);
}

static kiln_check_point end_of(const kiln_check_queue *queue) {
    return (kiln_check_point){queue->number, queue->submitted};
}

static kiln_status take_findings(kiln_check_queue *queue) {
    kiln_status status = kiln_cpu_queue_wait(queue->cpu);
    kiln_bytes text = {0};
    pthread_mutex_lock(&kiln_check_lock);
    bool any = kiln_findings_take(&queue->findings, &text);
    any |= kiln_findings_take(&queue->context->findings, &text);
    pthread_mutex_unlock(&kiln_check_lock);
    if (any)
        status = kiln_fail(KILN_ERROR_KERNEL, "%.*s%s", (int)text.size - (text.size && !status),
                           kiln_bytes_text(&text), status ? kiln_last_error() : "");
    kiln_bytes_free(&text);
    return status;
}

static kiln_status queue_wait(void *queue) {
    kiln_ops_settle(end_of(queue), KILN_SETTLE_WAIT | KILN_SETTLE_OBSERVE);
    return take_findings(queue);
}

static kiln_status queue_poll(void *queue, bool *done) {
    *done = kiln_ops_settle(end_of(queue), KILN_SETTLE_OBSERVE);
    return *done ? take_findings(queue) : KILN_OK;
}

/* Kiln's own events neither hurry the work on, nor count as the program's waits. */
typedef struct {
    kiln_check_point point;
    bool is_users;
    _Atomic int references;
    double time;
} event;

static void event_destroy(void *state) {
    if (!--((event *)state)->references) free(state);
}

static void note_time(kiln_op *op) {
    event *e = *(event **)op->payload;
    e->time = kiln_seconds();
    event_destroy(e);
}

static kiln_status event_record(void *queue, bool timed, void **out) {
    event *e = malloc(sizeof *e);
    kiln_op *op = e && timed
                      ? kiln_op_create(queue, "an event", note_time, (void *)&e, sizeof(event *))
                      : NULL;
    if (!e || (timed && !op)) {
        free(e);
        return kiln_out_of_memory();
    }
    *e = (event){.is_users = timed, .references = 1 + timed};
    if (op) op->is_unwatched = true;
    kiln_check_point point = op ? kiln_op_submit(op, false) : end_of(queue);
    e->point = point;
    *out = e;
    return KILN_OK;
}

static kiln_status event_wait(void *state) {
    const event *e = state;
    kiln_ops_settle(e->point, KILN_SETTLE_WAIT | (e->is_users ? KILN_SETTLE_OBSERVE : 0));
    return KILN_OK;
}

static kiln_status event_poll(void *state, bool *done) {
    const event *e = state;
    *done = kiln_ops_settle(e->point, e->is_users ? KILN_SETTLE_OBSERVE : 0);
    return KILN_OK;
}

static kiln_status event_elapsed(void *start, void *end, double *seconds) {
    *seconds = ((event *)end)->time - ((event *)start)->time;
    return KILN_OK;
}

typedef struct {
    char *to;
    const char *from;
    size_t bytes;
} transfer;

static void run_transfer(kiln_op *op) {
    const transfer *t = op->payload;
    kiln_check_transfer(t->to, t->from, t->bytes, "", 1);
}

static kiln_status copy(void *queue, void *to, const void *from, size_t bytes, bool finish) {
    kiln_op *op = kiln_op_create(queue, from ? "a copy" : "a fill", run_transfer,
                                 &(transfer){to, from, bytes}, sizeof(transfer));
    if (!op) return kiln_out_of_memory();
    kiln_op_use(op, to, true);
    kiln_op_use(op, from, false);
    kiln_op_submit(op, finish);
    return KILN_OK;
}

static kiln_status zero(void *queue, void *to, size_t bytes, bool finish) {
    return copy(queue, to, NULL, bytes, finish);
}

static void module_unload(void *module) {
    kiln_check_program *program = module;
    pthread_mutex_lock(&kiln_check_lock);
    kiln_ops_forget_program(program);
    kiln_region_unlist(&program->image);
    pthread_mutex_unlock(&kiln_check_lock);
    kiln_shadow_close(&program->image.shadow);
    if (program->cpu) kiln_cpu_module_unload(program->cpu);
    free(program->has_warned);
    free(program->functions);
    free(program);
}

static kiln_status watch_program(kiln_check_context *context, kiln_check_program *program) {
    const kiln_image *image = kiln_cpu_image(program->cpu);
    program->sites = kiln_image_find(image, KILN_CHECK_SITES_SYMBOL);
    program->has_warned = calloc(program->sites->count + 1, sizeof *program->has_warned);
    program->functions = calloc(program->built->kernel_count + 1, sizeof *program->functions);
    program->image = (kiln_region){.address = image->base,
                                   .backing = image->base,
                                   .bytes = image->size,
                                   .kind = KILN_MEMORY_SHARED,
                                   .is_image = true,
                                   .context = context};
    pthread_mutex_lock(&kiln_check_lock);
    bool ok = program->has_warned && program->functions &&
              kiln_shadow_open(&program->image.shadow, image->size, false) &&
              kiln_region_list(&program->image);
    pthread_mutex_unlock(&kiln_check_lock);
    return ok ? KILN_OK : kiln_out_of_memory();
}

static kiln_status module_load(void *context, const kiln_jit_result *built, void **module) {
    kiln_check_program *program = calloc(1, sizeof *program);
    if (!program) return kiln_out_of_memory();
    program->built = built;
    kiln_status status =
        kiln_cpu_module_load(&((kiln_check_context *)context)->cpu, built, &program->cpu);
    if (!status) status = watch_program(context, program);
    if (status)
        module_unload(program);
    else
        *module = program;
    return status;
}

static kiln_status function_find(void *module, const kiln_jit_kernel *kernel, kiln_function *out) {
    kiln_check_program *program = module;
    kiln_status status = kiln_cpu_function_find(program->cpu, kernel, out);
    if (status) return status;
    struct kiln_check_function *function = &program->functions[kernel - program->built->kernels];
    *function = (struct kiln_check_function){program, out->native, kernel};
    out->native = function;
    return KILN_OK;
}

static kiln_status variable_find(void *module, const kiln_jit_variable *variable, void **address) {
    return kiln_cpu_variable_find(((kiln_check_program *)module)->cpu, variable, address);
}

/* Any word of a struct may be a pointer, and may be written through. */
static void note_pointers(kiln_op *op, const kiln_jit_kernel *signature, const size_t *offsets) {
    for (size_t k = 0; k < signature->param_count; k++) {
        const kiln_param *param = &signature->params[k];
        if (param->kind != KILN_KIND_POINTER && param->kind != KILN_KIND_STRUCT) continue;
        for (size_t at = 0; at + sizeof(void *) <= param->size; at += sizeof(void *)) {
            void *pointer;
            memcpy((void *)&pointer, (char *)op->payload + offsets[k] + at, sizeof pointer);
            kiln_op_use(op, pointer, !param->pointee_const);
        }
    }
}

static kiln_status launch(void *queue, const kiln_dispatch *dispatch) {
    const struct kiln_check_function *function = dispatch->function;
    kiln_op *op =
        kiln_op_create(queue, "", kiln_watch_launch, dispatch->arguments, dispatch->argument_bytes);
    if (!op) return kiln_out_of_memory();
    snprintf(op->name, sizeof op->name, "kernel \"%s\"", dispatch->name);
    op->program = function->program;
    op->is_macro = !strncmp(function->signature->name, KILN_MACRO_KERNEL_PREFIX,
                            strlen(KILN_MACRO_KERNEL_PREFIX));
    op->launch = (kiln_cpu_run){.function = function->cpu,
                                .name = dispatch->name,
                                .arguments = op->payload,
                                .range = dispatch->range};
    kiln_cpu_count_units(&op->launch);
    note_pointers(op, function->signature, dispatch->offsets);
    kiln_op_submit(op, false);
    return KILN_OK;
}

static kiln_status executor(const kiln_dispatch *dispatch, kiln_executor *out) {
    (void)dispatch;
    *out = (kiln_executor){"reference", "the check device watches each thread"};
    return KILN_OK;
}

const kiln_backend kiln_check_backend = {
    .name = "check",
    .discover = discover,
    .find_compiler = find_compiler,
    .resolve_target = resolve_target,
    .context_create = context_create,
    .context_destroy = context_destroy,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .queue_wait = queue_wait,
    .queue_poll = queue_poll,
    .event_record = event_record,
    .event_wait = event_wait,
    .event_poll = event_poll,
    .event_elapsed = event_elapsed,
    .event_destroy = event_destroy,
    .alloc = kiln_check_alloc,
    .freed = kiln_check_freed,
    .free = kiln_check_free,
    .copy = copy,
    .zero = zero,
    .module_load = module_load,
    .module_unload = module_unload,
    .function_find = function_find,
    .variable_find = variable_find,
    .launch = launch,
    .executor = executor,
};
