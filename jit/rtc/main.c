/* kiln-rtc LIBRARY: the worker that compiles for NVIDIA GPUs. */
#include "jit/rtc/files.h"
#include "jit/rtc/signature.h"

#include <stdio.h>
#include <stdlib.h>

static const char *library_path;

/* Names each listed instance as the request does. Two spellings of one instance both stay. */
static bool name_instances(rtc_program program, const kiln_jit_request *request,
                           rtc_contents *contents, kiln_bytes *log) {
    for (const char *const *instance = request->instances; *instance; instance++) {
        const char *symbol = "";
        rtc.lowered_name(program, *instance, &symbol);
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

/* The first attempt is the quick one. Only a plain one tells whether an error is the user's. */
static rtc_program compile_with_guess(const kiln_jit_request *request, const char *architecture,
                                      rtc_probes *probes, kiln_bytes *log) {
    rtc_pass plain = {.architecture = architecture, .names = request->instances}, probed = plain;
    rtc_probes_guess(request, probes);
    if (probes->subjects.count) {
        for (const char *const *instance = request->instances; *instance; instance++)
            rtc_strings_add(&probes->expressions, "%s", *instance);
        rtc_probes_attach(probes, &probed);
        probed.is_minimal = true;
        size_t logged = log->size;
        rtc_program program = rtc_compile(request, &probed, log);
        if (program) return program;
        log->size = logged;
        kiln_bytes_add(log, "", 0);
        rtc_probes_free(probes);
    }
    return rtc_compile(request, &plain, log);
}

static bool answer(rtc_program program, const rtc_probes *probes, const kiln_jit_request *request,
                   int architecture, kiln_jit_reply *reply) {
    kiln_bytes ptx = {0}, cubin = {0};
    rtc_contents contents = {0};
    bool ok = rtc_fetch(program, rtc.ptx_size, rtc.ptx, &ptx);
    if (ok) rtc_contents_read(ptx.data, &contents);
    if (!ok) kiln_bytes_printf(&reply->log, "with these options NVRTC gives nothing to load\n");
    ok =
        ok && name_instances(program, request, &contents, &reply->log) &&
        (rtc_probes_read(probes, program, &contents) ||
         rtc_find_types(request, architecture, probes->subjects.count > 0, &contents, &reply->log));
    if (ok) {
        bool has_cubin = rtc_fetch(program, rtc.cubin_size, rtc.cubin, &cubin);
        kiln_jit_reply_binary(reply, has_cubin ? cubin.data : ptx.data,
                              has_cubin ? cubin.size : strlen(ptx.data));
        for (size_t i = 0; i < contents.kernel_count; i++)
            kiln_jit_reply_kernel(reply, &contents.kernels[i]);
        for (size_t i = 0; i < contents.variable_count; i++)
            kiln_jit_reply_variable(reply, &contents.variables[i]);
    }
    rtc_contents_free(&contents);
    kiln_bytes_free(&ptx);
    kiln_bytes_free(&cubin);
    return ok;
}

static bool compile(const kiln_jit_request *request, kiln_jit_reply *reply) {
    static bool is_open;
    if (!is_open) is_open = rtc_open(library_path, &reply->log);
    if (!is_open) return false;
    if (request->warp_size != 32) {
        kiln_bytes_printf(&reply->log, "warp_size is %u, but NVIDIA's warps have 32 lanes",
                          request->warp_size);
        return false;
    }

    /* For a GPU newer than NVRTC, the driver compiles the newest PTX. */
    int wanted = (int)strtol(request->target + strlen("sm_"), NULL, 10);
    int architecture = rtc_nearest_architecture(wanted);
    char virtual_target[32];
    snprintf(virtual_target, sizeof virtual_target, "compute_%d", architecture);
    if (architecture != wanted)
        kiln_bytes_printf(&reply->log, "NVRTC %d.%d does not know %s: %s%s\n", rtc.major, rtc.minor,
                          request->target,
                          architecture ? "the result is PTX for " : "name an older NVRTC in ",
                          architecture ? virtual_target : "KILN_NVRTC_LIBRARY");
    if (!architecture) return false;

    const char *target = architecture == wanted ? request->target : virtual_target;
    rtc_probes probes = {0};
    rtc_files_begin(request, reply);
    rtc_program program = compile_with_guess(request, target, &probes, &reply->log);
    bool ok = program && answer(program, &probes, request, architecture, reply);
    if (program) rtc.destroy(&program);
    rtc_probes_free(&probes);
    rtc_files_end();
    return ok;
}

int main(int argc, char **argv) {
    if (argc != 2 || *argv[1] != '/') {
        fputs("kiln-rtc is started by libkiln, with the full path of NVRTC\n", stderr);
        return EXIT_FAILURE;
    }
    library_path = argv[1];
    return kiln_jit_serve(compile);
}
