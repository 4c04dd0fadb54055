/* kiln-rtc LIBRARY and kiln-hiprtc LIBRARY: the workers that compile for NVIDIA's and AMD's GPUs.
 */
#include "jit/rtc/files.h"
#include "jit/rtc/names.h"
#include "jit/rtc/signature.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *library_path;

/* Gives each listed instance the name that the request used. If it was listed under two spellings,
 * both are kept. */
static bool name_instances(const kiln_jit_request *request, const rtc_probes *probes,
                           rtc_output *output, kiln_bytes *log) {
    rtc_contents *contents = &output->contents;
    size_t next = probes->subjects.count;
    for (const char *const *instance = request->instances; *instance; instance++) {
        const char *symbol = output->symbols.items[next++];
        size_t i = 0;
        while (i < contents->kernel_count && strcmp(contents->kernels[i].symbol, symbol) != 0) i++;
        if (i == contents->kernel_count) {
            kiln_bytes_printf(log, "the instance \"%s\" is not a kernel\n", *instance);
            return false;
        }
        for (const char *const *earlier = request->instances; earlier < instance; earlier++)
            if (contents->kernels[i].name == *earlier)
                rtc_contents_add_kernel(contents, contents->kernels[i]);
        contents->kernels[i].name = *instance;
    }
    return true;
}

/* CUB and textures need what --minimal leaves out, and a compile with CUB takes seconds to fail. */
static bool may_be_minimal(const kiln_jit_request *request) {
    static const char *const signs[] = {"<cub/", "cudaTextureObject_t", "cudaSurfaceObject_t"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (strstr(request->source, signs[i])) return false;
    return true;
}

/* The first attempt is the fast one, with guessed probes and --minimal. If it fails, a plain
 * compile follows, since only that shows whether the error is the user's. */
static bool compile_with_guess(const kiln_jit_request *request, rtc_probes *probes,
                               rtc_output *output, kiln_bytes *log) {
    rtc_pass plain = {.names = request->instances}, probed = plain;
    rtc_probes_guess(request, probes);
    if (probes->subjects.count) {
        for (const char *const *instance = request->instances; *instance; instance++)
            rtc_strings_add(&probes->expressions, "%s", *instance);
        rtc_probes_attach(probes, &probed);
        probed.is_minimal = may_be_minimal(request);
        size_t logged = log->size;
        if (rtc_compile(request, &probed, output, log)) return true;
        log->size = logged;
        kiln_bytes_add(log, "", 0);
        rtc_probes_free(probes);
        rtc_output_free(output);
    }
    return rtc_compile(request, &plain, output, log);
}

static bool compile_general(const kiln_jit_request *request, rtc_output *output, kiln_bytes *log) {
    rtc_probes probes = {0};
    bool ok = compile_with_guess(request, &probes, output, log) &&
              name_instances(request, &probes, output, log) &&
              (rtc_probes_read(&probes, output) ||
               rtc_find_types(request, probes.subjects.count && may_be_minimal(request),
                              &output->contents, log));
    rtc_probes_free(&probes);
    bool is_amd = !strncmp(request->target, "gfx", 3);
    for (size_t i = 0; ok && i < output->contents.kernel_count; i++)
        ok = kiln_jit_params_fit(&output->contents.kernels[i],
                                 is_amd ? KILN_MAX_AMD_ARGUMENT_BYTES : KILN_MAX_ARGUMENT_BYTES,
                                 log);
    if (ok) rtc_inspect(request, output);
    return ok;
}

/* An instance that the request spells through a typedef or a constant is also listed as the
 * compiler spells it. */
static void list_kernels(rtc_contents *contents, kiln_jit_reply *reply) {
    for (size_t i = 0; i < contents->kernel_count; i++)
        kiln_jit_reply_kernel(reply, &contents->kernels[i]);
    for (size_t i = 0; i < contents->kernel_count; i++) {
        const char *parameters;
        kiln_jit_kernel kernel = contents->kernels[i];
        kernel.name = rtc_function_name(&contents->strings, kernel.symbol, &parameters);
        if (strchr(kernel.name, '<') && strcmp(kernel.name, contents->kernels[i].name) != 0)
            kiln_jit_reply_kernel(reply, &kernel);
    }
}

static bool compile(const kiln_jit_request *request, kiln_jit_reply *reply) {
    if (!rtc_start(library_path, request, &reply->log)) return false;
    rtc_output output = {0};
    rtc_files_begin(request, reply);
    bool ok = compile_general(request, &output, &reply->log);
    if (ok && request->wants_listings) rtc_add_listings(library_path, request, &output, reply);
    rtc_files_end();
    if (ok) {
        kiln_jit_reply_binary(reply, output.binary.data, output.binary.size);
        list_kernels(&output.contents, reply);
        for (size_t i = 0; i < output.contents.variable_count; i++)
            kiln_jit_reply_variable(reply, &output.contents.variables[i]);
    }
    rtc_output_free(&output);
    return ok;
}

int main(int argc, char **argv) {
    if (argc != 2 || *argv[1] != '/') {
        fputs("this worker is started by libkiln, with the full path of its compiler\n", stderr);
        return EXIT_FAILURE;
    }
    library_path = argv[1];
    return kiln_jit_serve(compile);
}
