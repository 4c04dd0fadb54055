/* A pass with NVRTC. */
#include "base/names.h"
#include "jit/rtc/cuda/nvrtc.h"
#include "jit/rtc/cuda/ptx.h"
#include "jit/rtc/files.h"
#include "jit/wire/nvrtc_options.h"

#include <stdlib.h>

#define CLOSING_COUNT "detected in the compilation of"

static int wanted_architecture(const kiln_jit_request *request) {
    return (int)strtol(request->target + strlen("sm_"), NULL, 10);
}

bool rtc_start(const char *library, const kiln_jit_request *request, kiln_bytes *log) {
    static bool is_open;
    if (!is_open) is_open = rtc_open(library, log);
    if (!is_open) return false;
    if (request->warp_size != 32) {
        kiln_bytes_printf(log, "warp_size is %u, but NVIDIA's warps have 32 lanes",
                          request->warp_size);
        return false;
    }
    int architecture = rtc_nearest_architecture(wanted_architecture(request));
    if (architecture == wanted_architecture(request)) return true;
    kiln_bytes_printf(log, "NVRTC %d.%d does not know %s: ", rtc.major, rtc.minor, request->target);
    if (architecture)
        kiln_bytes_printf(log, "the result is PTX for compute_%d\n", architecture);
    else
        kiln_bytes_printf(log, "name an older NVRTC in KILN_NVRTC_LIBRARY\n");
    return architecture != 0;
}

static bool names_a_standard(const kiln_jit_request *request) {
    for (const char *const *option = request->options; *option; option++)
        if (kiln_option_is(*option, "std")) return true;
    return false;
}

static bool is_architecture_option(const char *option) {
    return kiln_option_is(option, "arch") || kiln_option_is(option, "gpu-architecture");
}

/* Returns "90" or "90a". The device decides the number, so that one list of options serves every
 * device. An option with the same number can add a letter, to allow that GPU's own instructions. */
static const char *architecture_name(const kiln_jit_request *request) {
    const char *name = request->target + strlen("sm_");
    for (const char *const *at = request->options; *at; at++) {
        const char *value = is_architecture_option(*at) ? kiln_option_take_value(&at) : NULL;
        const char *given = value ? strchr(value, '_') : NULL;
        if (given && !strncmp(given + 1, name, strlen(name)) &&
            strtol(given + 1, NULL, 10) == wanted_architecture(request))
            name = given + 1;
    }
    return name;
}

static void add_options(const kiln_jit_request *request, const rtc_pass *pass, rtc_strings *out) {
    /* For a GPU newer than NVRTC, the driver compiles the newest PTX. */
    int architecture = rtc_nearest_architecture(wanted_architecture(request));
    if (architecture != wanted_architecture(request))
        rtc_strings_add(out, "--gpu-architecture=compute_%d", architecture);
    else
        rtc_strings_add(out, "--gpu-architecture=%s_%s", pass->only_names ? "compute" : "sm",
                        architecture_name(request));
    if (!names_a_standard(request))
        rtc_strings_add(out, "--std=c++%d", rtc_rewriting == RTC_REWRITTEN_AS_CPP20 ? 20 : 17);
    rtc_strings_add(out, "--device-as-default-execution-space");
    rtc_strings_add(out, "--device-int128");
    if (rtc.major > 12 || rtc.minor >= 9) {
        if (pass->is_minimal) rtc_strings_add(out, "--minimal");
        /* NVRTC's own cache would start the driver, which takes longer than a small compile. */
        rtc_strings_add(out, "--no-cache");
        if (pass->only_names) rtc_strings_add(out, "--fdevice-syntax-only");
    }
    rtc_strings_add(out, "-D__KILN_WARP_SIZE=%u", request->warp_size);

    rtc_add_folders(request, "cuda", "-I", out);
    for (size_t i = 0; i < rtc.include_dirs.count; i++)
        rtc_strings_add(out, "-I%s", rtc.include_dirs.items[i]);
#ifdef __CHAR_UNSIGNED__
    /* NVRTC would use this host's sign of char, but a kernel file must mean the same on every
     * host. */
    rtc_strings_add(out, "-Xcudafe=--signed_chars");
#endif
    for (const char *const *option = request->options; *option; option++) {
        const char *standard =
            kiln_option_is(*option, "std") ? kiln_option_take_standard(request, &option) : NULL;
        /* This option is undocumented, so the kernel's source asserts that it took effect. */
        if (!strcmp(*option, KILN_UNSIGNED_CHAR_OPTION))
            rtc_strings_add(out, "-Xcudafe=--unsigned_chars");
        else if (standard)
            rtc_strings_add(out, "--std=%s", standard);
        else if (is_architecture_option(*option))
            kiln_option_take_value(&option);
        else
            rtc_strings_add(out, "%s", *option);
    }
    if (request->no_contraction) rtc_strings_add(out, "--fmad=false");
}

/* Writes "file(12): error" as "file:12: error", as Clang does and editors expect. */
static void add_log_line(const char *line, size_t length, kiln_bytes *log) {
    /* Drop the closing count of errors, which names the stand-in file and not the source. */
    if (memmem(line, length, CLOSING_COUNT, strlen(CLOSING_COUNT))) return;
    const char *close = *line == ' ' ? NULL : memmem(line, length, "): ", 3), *digits = close;
    while (digits && digits > line && digits[-1] >= '0' && digits[-1] <= '9') digits--;
    if (digits == close || digits == line || digits[-1] != '(') {
        kiln_bytes_add(log, line, length);
        return;
    }
    kiln_bytes_printf(log, "%.*s:%.*s%.*s", (int)(digits - 1 - line), line, (int)(close - digits),
                      digits, (int)(line + length - close - 1), close + 1);
}

static rtc_result create(const kiln_jit_request *request, const rtc_pass *pass, rtc_program *out) {
    kiln_bytes text = {0}, path = {0};
    rtc_write_source(request, pass, "cuda", "", &text);
    if (rtc_rewriting) {
        kiln_bytes plain = text;
        text = (kiln_bytes){0};
        rtc_rewrite_gnu(plain.data, &text);
        kiln_bytes_free(&plain);
    }
    /* NVRTC looks for quoted includes in the folder of this name. */
    kiln_bytes_printf(&path, "%s/<source>", *request->folder ? request->folder : RTC_EMPTY_FOLDER);
    if (text.failed || path.failed) abort();
    rtc_result result = rtc.create(out, text.data, path.data, 0, NULL, NULL);
    kiln_bytes_free(&text);
    kiln_bytes_free(&path);
    return result;
}

static bool collect(rtc_program program, const rtc_pass *pass, rtc_output *out, kiln_bytes *log) {
    for (const char *const *name = pass->names; name && *name; name++) {
        const char *symbol;
        rtc_strings_add(&out->symbols, "%s",
                        rtc.lowered_name(program, *name, &symbol) ? "" : symbol);
    }
    if (pass->only_names) return true;
    bool ok = rtc_fetch(program, rtc.ptx_size, rtc.ptx, &out->ptx);
    if (ok) {
        rtc_read_ptx(out->ptx.data, &out->contents);
        if (!rtc_fetch(program, rtc.cubin_size, rtc.cubin, &out->binary))
            kiln_bytes_printf(&out->binary, "%s", out->ptx.data);
    } else {
        kiln_bytes_printf(log, "with these options NVRTC gives nothing to load\n");
    }
    return ok && !out->binary.failed;
}

/* pip and conda install NVRTC without its headers, or with only some of them. */
static void advise_on_headers(kiln_bytes *log) {
    static const char lack[] = "cannot open source file \"";
    static const char *const starts[] = {"nv/",   "crt/",    "cub/",   "cuda/",
                                         "cuda_", "thrust/", "curand", "cooperative_groups",
                                         "mma.h"};
    const char *name = strstr(kiln_bytes_text(log), lack);
    for (size_t i = 0; name && i < sizeof starts / sizeof *starts; i++) {
        if (strncmp(name + strlen(lack), starts[i], strlen(starts[i])) != 0) continue;
        kiln_bytes_printf(
            log, "If that header is CUDA's, install it beside this NVRTC %d.%d. %s\n", rtc.major,
            rtc.minor,
            rtc.major == 12
                ? "pip has them in nvidia-cuda-runtime-cu12, nvidia-cuda-cccl-cu12, "
                  "nvidia-cuda-nvcc-cu12 and nvidia-curand-cu12."
                : "pip has them in nvidia-cuda-runtime, nvidia-cuda-cccl, nvidia-cuda-crt and "
                  "nvidia-curand.");
        return;
    }
}

static bool compile_once(const kiln_jit_request *request, const rtc_pass *pass, rtc_output *out,
                         kiln_bytes *log) {
    rtc_program program = NULL;
    rtc_strings options = {0};
    add_options(request, pass, &options);
    rtc_result result = create(request, pass, &program);
    for (const char *const *name = pass->names; !result && name && *name; name++)
        result = rtc.add_name(program, *name);
    if (!result)
        result = rtc.compile(program, (int)options.count, (const char *const *)options.items);
    rtc_strings_free(&options);

    rtc_add_log(program, rtc.log_size, rtc.log, add_log_line,
                result ? rtc.error_string(result) : NULL, log);
    if (result) advise_on_headers(log);
    bool ok = !result && collect(program, pass, out, log);
    if (program) rtc.destroy(&program);
    return ok;
}

/* NVRTC says this of each GNU extension that rtc_rewrite_gnu knows. A single-source kernel has its
 * own rewriting. */
static bool may_use_gnu(const kiln_jit_request *request, const char *log) {
    return !request->host && strstr(log, "error: expected an expression");
}

/* Only a source that has failed is rewritten. C++20 is the last resort: it has designated
 * initialisers, and allows a lambda in a typeof. */
bool rtc_compile(const kiln_jit_request *request, const rtc_pass *pass, rtc_output *out,
                 kiln_bytes *log) {
    size_t logged = log->size;
    bool ok = compile_once(request, pass, out, log);
    if (ok || !may_use_gnu(request, kiln_bytes_text(log) + logged)) return ok;
    while (!ok && rtc_rewriting != RTC_REWRITTEN_AS_CPP20) {
        rtc_rewriting++;
        log->size = logged;
        kiln_bytes_add(log, "", 0);
        ok = compile_once(request, pass, out, log);
    }
    rtc_rewriting = RTC_AS_WRITTEN;
    return ok;
}

/* NVRTC keeps a variable that no code uses. Its name then appears in the PTX only once. */
static bool is_used(const char *ptx, const char *symbol) {
    int count = 0;
    for (const char *at = ptx; (at = strstr(at + 1, symbol));)
        count += strchr(" \t[(", at[-1]) && !kiln_is_word_character(at[strlen(symbol)]);
    return count > 1;
}

void rtc_inspect(const kiln_jit_request *request, rtc_output *output) {
    (void)request;
    for (size_t i = 0; i < output->contents.variable_count; i++) {
        kiln_jit_variable *variable = &output->contents.variables[i];
        variable->is_mutable = variable->is_mutable && is_used(output->ptx.data, variable->symbol);
    }
    for (size_t i = 0; i < output->contents.kernel_count; i++)
        rtc_find_reach(output->ptx.data, &output->contents, &output->contents.kernels[i]);
}
