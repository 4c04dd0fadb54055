#include "tools/kiln/call.h"

#include "base/names.h"
#include "tools/kiln/commands.h"

#include <err.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int exit_status_of(kiln_status status) {
    if (!status) return EXIT_SUCCESS;
    fflush(stdout);
    warnx("%s", kiln_last_error());
    return status == KILN_ERROR_ARGUMENT ? EXIT_USAGE : EXIT_FAILURE;
}

int call_refuse(const call *c, const char *format, ...) {
    va_list values;
    va_start(values, format);
    vwarnx(format, values);
    va_end(values);
    fprintf(stderr, "  %s(", kiln_kernel_name(c->kernel));
    const kiln_param *param;
    for (size_t i = 0; (param = kiln_kernel_param(c->kernel, i)); i++) {
        bool needs_space = *param->name && param->type[strlen(param->type) - 1] != '*';
        fprintf(stderr, "%s%s%s%s", i ? ", " : "", param->type, needs_space ? " " : "",
                param->name);
    }
    fputs(")\n", stderr);
    return EXIT_USAGE;
}

void call_print_label(const call *c, size_t index, FILE *to) {
    const char *name = kiln_kernel_param(c->kernel, index)->name;
    fprintf(to, "argument %zu", index + 1);
    if (*name) fprintf(to, " (%s)", name);
}

void print_tuned_choices(const kiln_tuned *tuned) {
    if (*tuned->defines) printf(" %s", tuned->defines);
    if (tuned->block[0])
        printf(" block %ld,%ld,%ld", tuned->block[0], tuned->block[1], tuned->block[2]);
}

static kiln_status upload(const call *c, size_t index) {
    const array *contents = &c->values[index].contents;
    return kiln_copy(c->queue, c->buffers[index], contents->data, array_bytes(contents));
}

static int bind_argument(const call_options *options, call *c, size_t index) {
    const kiln_param *param = kiln_kernel_param(c->kernel, index);
    value *given = &c->values[index];
    const char *text = options->arguments[index];
    const char *problem = value_parse(text, param, options->seed << 32 | index, given);
    if (problem) return call_refuse(c, "argument %zu is \"%s\": %s", index + 1, text, problem);

    const void *bytes = given->is_buffer ? (const void *)&c->buffers[index] : given->contents.data;
    kiln_status status = KILN_OK;
    if (given->is_buffer)
        status = kiln_alloc(c->queue, KILN_MEMORY_DEVICE, array_bytes(&given->contents),
                            &c->buffers[index]);
    if (given->is_buffer && !status) status = upload(c, index);
    kiln_arg *arg = &c->args[index];
    *arg = (kiln_arg){.kind = param->kind, .size = param->size, .large = bytes};
    if (param->size <= sizeof arg->bytes) memcpy(arg->bytes, bytes, param->size);
    return exit_status_of(status);
}

static kiln_status find_kernel(const call_options *options, const char *device, call *c) {
    kiln_source source = options->build.source;
    /* List the instance now, since a program with device variables cannot add one later. */
    const char *instances[] = {options->kernel, NULL};
    if (kiln_is_instance_name(options->kernel) && !*source.instances) source.instances = instances;
    kiln_status status =
        kiln_context_create(&(kiln_context_options){.device = device}, &c->context);
    if (!status)
        status = kiln_queue_create(c->context, &(kiln_queue_options){.name = "run"}, &c->queue);
    if (!status) status = kiln_program_create(c->context, &source, &c->program);
    if (!status) fputs(kiln_program_log(c->program), stderr);
    return status ? status : kiln_program_kernel(c->program, options->kernel, &c->kernel);
}

static void explain_crash(int number) {
    (void)number;
    static const char text[] =
        "kiln: a bad address ended the run; `kiln run --device check` finds a kernel's\n";
    (void)!write(STDERR_FILENO, text, sizeof text - 1);
    _exit(EXIT_FAILURE);
}

int call_open(const call_options *options, const char *device, call *out) {
    *out = (call){0};
    int status = exit_status_of(find_kernel(options, device, out));
    if (status) return status;
    if (!strcmp(kiln_device_describe(kiln_context_device(out->context))->backend, "cpu"))
        signal(SIGSEGV, explain_crash);
    size_t count = 0;
    while (kiln_kernel_param(out->kernel, count)) count++;
    if (count != options->argument_count)
        return call_refuse(out, "the kernel takes %zu argument%s, but got %zu", count,
                           count == 1 ? "" : "s", options->argument_count);
    out->args = calloc(count + 1, sizeof *out->args);
    out->values = calloc(count + 1, sizeof *out->values);
    out->buffers = (void **)calloc(count + 1, sizeof *out->buffers);
    if (!out->args || !out->values || !out->buffers) err(EXIT_FAILURE, "cannot hold the arguments");
    while (!status && out->count < count) status = bind_argument(options, out, out->count++);
    return status;
}

void call_close(call *c) {
    for (size_t i = 0; i < c->count; i++) {
        if (c->buffers[i]) kiln_free(c->queue, c->buffers[i]);
        free(c->values[i].contents.data);
    }
    free(c->args);
    free(c->values);
    free((void *)c->buffers);
    kiln_program_release(c->program);
    kiln_queue_release(c->queue);
    kiln_context_release(c->context);
}

bool call_is_output(const call *c, size_t index) {
    return c->values[index].is_buffer && !kiln_kernel_param(c->kernel, index)->pointee_const;
}

int call_restore(const call *c) {
    kiln_status status = KILN_OK;
    for (size_t i = 0; !status && i < c->count; i++)
        if (call_is_output(c, i)) status = upload(c, i);
    return exit_status_of(status);
}

int call_fetch(const call *c, size_t index, array *out) {
    *out = c->values[index].contents;
    if (!(out->data = malloc(array_bytes(out) + 1))) err(EXIT_FAILURE, "cannot hold the results");
    return exit_status_of(kiln_copy(c->queue, out->data, c->buffers[index], array_bytes(out)));
}
