/* A pass with hipRTC, which runs twice: from the source to LLVM's IR, and from that IR, with its
 * undefined operations given their answers, to a code object. */
#include "jit/rtc/files.h"
#include "jit/rtc/hip/code_object.h"
#include "jit/rtc/hip/hiprtc.h"
#include "jit/rtc/hip/hiprtc_declarations.h"
#include "jit/rtc/hip/llvm_reach.h"
#include "jit/rtc/hip/llvm_undefined.h"
#include "jit/text/toolkit.h"
#include "jit/wire/nvrtc_options.h"

#include <malloc.h>
#include <stdlib.h>
#include <sys/stat.h>

static struct {
    HIPRTC_FUNCTIONS(KILN_SYMBOL_FIELD)
} hiprtc;

typedef struct step {
    bool takes_ir, gives_ir;
} step;
static const step source_to_ir = {false, true}, ir_to_code = {true, false}, ir_to_ir = {true, true},
                  source_to_code = {false, false};

/* Fallback ways to compile. */
typedef struct manner {
    bool inlines_all, shields_kernels;
} manner;

/* These variables would change the result without changing the cache's key. */
static void clean_environment(void) {
    static const char *const names[] = {"HIPRTC_COMPILE_OPTIONS_APPEND",
                                        "HIPRTC_LINK_OPTIONS_APPEND",
                                        "AMD_COMGR_DRIVER_OPTIONS_APPEND",
                                        "AMD_COMGR_SAVE_TEMPS",
                                        "CPATH",
                                        "C_INCLUDE_PATH",
                                        "CPLUS_INCLUDE_PATH"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) unsetenv(names[i]);
    /* The cache of ROCm 6.4 and later would run the preprocessor a second time. */
    setenv("AMD_COMGR_CACHE", "0", true);
}

/* Before ROCm 6.3 hipRTC cannot leave its own header out. hiprtcVersion gives 9.0 in every release,
 * but the file's real name is like libhiprtc.so.6.1.40091. */
static bool is_too_old(const char *library, kiln_bytes *log) {
    char *real = realpath(library, NULL), *end = NULL;
    const char *version = real ? strstr(strrchr(real, '/'), ".so.") : NULL;
    long major = version ? strtol(version + strlen(".so."), &end, 10) : 0;
    long minor = major && *end == '.' ? strtol(end + 1, NULL, 10) : -1;
    bool is_old = minor >= 0 && (major < 6 || (major == 6 && minor < 3));
    if (is_old)
        kiln_bytes_printf(log, "%s is from ROCm %ld.%ld; install ROCm 6.3 or later", real, major,
                          minor);
    free(real);
    return is_old;
}

bool rtc_start(const char *library, const kiln_jit_request *request, kiln_bytes *log) {
    (void)request;
    static bool is_open;
    if (is_open) return true;
    if (is_too_old(library, log)) return false;
    clean_environment();
    void *handle = dlopen(library, RTLD_LAZY);
    if (!handle) {
        kiln_bytes_printf(log, "cannot load hipRTC: %s", dlerror());
        return false;
    }
    const char *missing = NULL;
#define LOAD(result, field, symbol, parameters)                                                    \
    kiln_symbol_load(handle, #symbol, (void *)&hiprtc.field, &missing);
    HIPRTC_FUNCTIONS(LOAD)
    if (missing) kiln_bytes_printf(log, "%s is not hipRTC: it lacks %s", library, missing);
    is_open = !missing;
    return is_open;
}

static void add_all(const char *const *options, rtc_strings *out) {
    for (; *options; options++) rtc_strings_add(out, "%s", *options);
}
#define ADD(out, ...) add_all((const char *const[]){__VA_ARGS__, NULL}, out)

static void add_source_options(const kiln_jit_request *request, manner how, rtc_strings *out) {
    ADD(out, "-nogpuinc", "-nostdinc", "-std=c++17", "-fdeclspec", "-fno-rtti",
        "-fno-threadsafe-statics", "-Wno-c++11-narrowing", "-Wno-unknown-attributes",
        "-Werror=vla");
    rtc_strings_add(out, "-fmacro-prefix-map=%s=", RTC_MEMORY_FOLDER);
    /* Otherwise the compilation unit's ID is random, and so is the output. */
    ADD(out, "-cuid=kiln");
    /* These keep kernels working that rely on NVRTC's behaviour. llvm_undefined.c does the rest. */
    ADD(out, "-fno-strict-aliasing", "-fno-strict-float-cast-overflow", "-Xclang",
        "-no-enable-noundef-analysis", "-fno-strict-return", "-fno-finite-loops",
        "-ftrivial-auto-var-init=zero");
    rtc_strings_add(out, "-D__KILN_WARP_SIZE=%u", request->warp_size);
    if (how.inlines_all) ADD(out, "-D__noinline__=");
    rtc_add_folders(request, "hip", "-isystem", out);
    ADD(out, "-isystem" RTC_BUILTIN_FOLDER "dialect");
}

/* hipRTC tells Clang to compile HIP for the host, and these later options override that. The IR
 * already has the device libraries. */
static void add_ir_options(const kiln_jit_request *request, manner how, rtc_strings *out) {
    ADD(out, "-x", "ir", "--target=amdgcn-amd-amdhsa", "-nogpulib", "-Wno-pass-failed",
        "-mllvm=-amdgpu-internalize-symbols");
    /* Otherwise a lane's read of s[t ^ 1] may move above its write of s[t], and lanes that rely on
     * lockstep would miss each other's data. */
    ADD(out, "-mllvm=-enable-aa-sched-mi=false");
    rtc_strings_add(out, "-mcpu=%s", request->target);
    if (how.inlines_all)
        ADD(out, "-mllvm=-inline-threshold=1000000", "-mllvm=-amdgpu-inline-max-bb=0");
}

static void add_options(const kiln_jit_request *request, manner how, step which, rtc_strings *out) {
    ADD(out, "--hiprtc-no-builtin-header", "-O3", "-fno-show-column", "-Qunused-arguments");
    rtc_strings_add(out, "--offload-arch=%s", request->target);
    /* -fgpu-rdc makes hipRTC stop at the IR, and -fno-gpu-rdc cancels it for Clang itself. */
    if (which.gives_ir) ADD(out, "-fgpu-rdc", "-fno-gpu-rdc", "-S");
    if (which.gives_ir && !which.takes_ir) ADD(out, "-Xclang", "-disable-llvm-passes");
    (which.takes_ir ? add_ir_options : add_source_options)(request, how, out);

    kiln_clang_options own = {0};
    kiln_options_for_clang(request, &own);
    KILN_EACH_ARGUMENT (argument, own) rtc_strings_add(out, "%s", argument);
    rtc_strings_add(out, "-ffp-contract=%s",
                    request->no_contraction || own.no_contraction ? "off" : "fast-honor-pragmas");
    kiln_clang_options_free(&own);
}

/* Adds a table of the name expressions. hipRTC's own mechanism loses the spaces in `sum<unsigned
 * int>`. */
static void add_names(const rtc_pass *pass, kiln_bytes *text) {
    if (!pass->names || !*pass->names) return;
    kiln_bytes_line_directive(text, 1, "<instances>");
    kiln_bytes_printf(text, "__attribute__((device, used)) const void *" RTC_NAMES_SYMBOL "[] = {");
    for (const char *const *name = pass->names; *name; name++)
        kiln_bytes_printf(text, "(const void *)%s%s,\n", **name == '&' ? "" : "&", *name);
    kiln_bytes_printf(text, "};\n");
}

/* Drops lines about the file that includes the source. It is not the user's, and its name is
 * random. */
static void add_log_line(const char *line, size_t length, kiln_bytes *log) {
    if (!memmem(line, length, "/input/" HIPRTC_SOURCE, strlen("/input/" HIPRTC_SOURCE)) &&
        !kiln_toolkit_explain(line, length, NULL, log))
        kiln_bytes_add(log, line, length);
}

/* An asm statement may hold AMD's own instructions, so only an error can show that it is PTX. */
static void explain_assembly(kiln_bytes *log) {
    static const char *const signs[] = {"' in asm", "inline assembly", "<inline asm>",
                                        "for constraint '"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++) {
        if (!strstr(kiln_bytes_text(log), signs[i])) continue;
        kiln_bytes_printf(log, "note: the HIP back end does not support inline PTX\n");
        return;
    }
}

static bool run(const kiln_jit_request *request, manner how, step which, const char *source,
                kiln_bytes *binary, kiln_bytes *log) {
    rtc_program program = NULL;
    rtc_strings options = {0};
    add_options(request, how, which, &options);
    rtc_result result = hiprtc.create(&program, source, HIPRTC_SOURCE, 0, NULL, NULL);
    if (!result)
        result = hiprtc.compile(program, (int)options.count, (const char *const *)options.items);
    rtc_strings_free(&options);

    rtc_add_log(program, hiprtc.log_size, hiprtc.log, add_log_line,
                result ? hiprtc.error_string(result) : NULL, log);
    bool ok =
        !result && (which.gives_ir ? rtc_fetch(program, hiprtc.bitcode_size, hiprtc.bitcode, binary)
                                   : rtc_fetch(program, hiprtc.code_size, hiprtc.code, binary));
    if (!ok && !result) kiln_bytes_printf(log, "with these options hipRTC gives nothing to load\n");
    if (program) hiprtc.destroy(&program);
    return ok;
}

static bool is_folder(const char *path) {
    struct stat status;
    return rtc_files_is_virtual(path) || (!stat(path, &status) && S_ISDIR(status.st_mode));
}

/* Clang drops a missing folder from its list before it opens the source. */
static void report_missing_folders(const kiln_jit_request *request) {
    for (const char *const *folder = request->include_dirs; *folder; folder++)
        if (!is_folder(*folder)) rtc_files_no_folder(*folder);
}

/* hipRTC puts its source in a temporary folder. So that source only includes the real one, which
 * appears in the folder where its quoted includes belong. */
static bool run_on_source(const kiln_jit_request *request, const rtc_pass *pass, manner how,
                          step which, kiln_bytes *out, kiln_bytes *log) {
    kiln_bytes text = {0};
    rtc_strings strings = {0};
    kiln_clang_options options = {0};
    kiln_options_for_clang(request, &options);
    rtc_write_source(request, pass, "hip", kiln_bytes_text(&options.includes), &text);
    kiln_clang_options_free(&options);
    add_names(pass, &text);
    kiln_bytes_printf(&text, "\n#if __has_include(\"" HIPRTC_END "\")\n#endif\n");
    if (text.failed) abort();
    bool has_folder = is_folder(request->folder);
    if (*request->folder && !has_folder) rtc_files_no_folder(request->folder);
    const char *path = rtc_strings_add(&strings, "%s/" HIPRTC_SOURCE,
                                       has_folder ? request->folder : RTC_EMPTY_FOLDER);
    report_missing_folders(request);

    hiprtc_files_begin(request, path, &text, how.shields_kernels);
    const char *include = strchr(path, '"') ? rtc_strings_add(&strings, "#include <%s>\n", path)
                                            : rtc_strings_add(&strings, "#include \"%s\"\n", path);
    bool ok = run(request, how, which, include, out, log);
    hiprtc_files_end();
    rtc_strings_free(&strings);
    kiln_bytes_free(&text);
    return ok;
}

/* If a kernel with no source lines is over a limit, Clang formats uninitialised values, and may
 * crash. So malloc is made to return zeros for this step, which Clang reads as empty strings. */
static bool make_code(const kiln_jit_request *request, manner how, rtc_output *out,
                      kiln_bytes *log) {
    mallopt(M_PERTURB, UINT8_MAX);
    bool ok = run(request, how, ir_to_code, out->ir.data, &out->binary, log);
    mallopt(M_PERTURB, 0);
    return ok;
}

/* The IR has no line numbers. So after an error in it, such as too much shared memory or bad
 * assembly, compile the source again in one step to get them. These messages replace those after
 * `logged`. */
static void locate_errors(const kiln_jit_request *request, const rtc_pass *pass, manner how,
                          kiln_bytes *log, size_t logged) {
    kiln_bytes code = {0}, located = {0};
    if (!run_on_source(request, pass, how, source_to_code, &code, &located)) {
        log->size = logged;
        kiln_bytes_add(log, kiln_bytes_text(&located), located.size);
    }
    kiln_bytes_free(&located);
    kiln_bytes_free(&code);
}

static bool compile(const kiln_jit_request *request, const rtc_pass *pass, manner how,
                    rtc_output *out, kiln_bytes *log) {
    size_t logged = log->size;
    kiln_bytes plain = {0};
    bool ok = run_on_source(request, pass, how, source_to_ir, &plain, log);
    if (ok) rtc_define_operations(plain.data, &out->ir);
    kiln_bytes_free(&plain);
    if (out->ir.failed) abort();
    if (!ok) return false;
    if (!make_code(request, how, out, log)) {
        locate_errors(request, pass, how, log, logged);
        return false;
    }
    size_t name_count = 0;
    while (pass->names && pass->names[name_count]) name_count++;
    if (rtc_read_code_object(out, name_count)) return true;
    kiln_bytes_printf(log, "hipRTC's output is not a code object\n");
    return false;
}

static void start_again(rtc_output *out, kiln_bytes *log, size_t logged) {
    rtc_output_free(out);
    log->size = logged;
    kiln_bytes_add(log, "", 0);
}

static bool compile_any_declarations(const kiln_jit_request *request, const rtc_pass *pass,
                                     manner *how, rtc_output *out, kiln_bytes *log) {
    size_t logged = log->size;
    if (compile(request, pass, *how, out, log)) return true;
    if (!strstr(kiln_bytes_text(log) + logged, HIPRTC_REDECLARATION_ERROR)) return false;
    start_again(out, log, logged);
    how->shields_kernels = true;
    return compile(request, pass, *how, out, log);
}

/* Only code that is inlined into its kernel can stop a single lane. So if a function can raise,
 * compile again with everything inlined. */
bool rtc_compile(const kiln_jit_request *request, const rtc_pass *pass, rtc_output *out,
                 kiln_bytes *log) {
    size_t logged = log->size;
    manner how = {0};
    bool ok = compile_any_declarations(request, pass, &how, out, log);
    if (!ok) explain_assembly(log);
    if (!ok || pass->only_names || !out->contents.has_raising_function) return ok;
    start_again(out, log, logged);
    how.inlines_all = true;
    ok = compile(request, pass, how, out, log);
    if (ok && out->contents.has_raising_function)
        kiln_bytes_printf(log, "warning: a function that is recursive or called through a pointer "
                               "can raise; on an AMD GPU the rest of that wavefront's work is then "
                               "undefined\n");
    return ok;
}

bool hiprtc_optimise(const kiln_jit_request *request, const rtc_output *output, kiln_bytes *ir,
                     kiln_bytes *log) {
    return run(request, (manner){0}, ir_to_ir, output->ir.data, ir, log);
}

/* A code object does not show a kernel's reach, so this optimises the IR again. That is worth the
 * time only for index kernels. */
void rtc_inspect(const kiln_jit_request *request, rtc_output *output) {
    rtc_contents *contents = &output->contents;
    bool is_wanted = false;
    for (size_t i = 0; i < contents->kernel_count; i++) is_wanted |= contents->kernels[i].is_index;
    kiln_bytes ir = {0}, log = {0};
    if (is_wanted && hiprtc_optimise(request, output, &ir, &log))
        for (size_t i = 0; i < contents->kernel_count; i++)
            rtc_read_llvm(ir.data, &contents->kernels[i]);
    kiln_bytes_free(&log);
    kiln_bytes_free(&ir);
}
