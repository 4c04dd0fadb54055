#include "jit/rtc/compile.h"

#include "jit/rtc/files.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

const char *rtc_strings_add(rtc_strings *list, const char *format, ...) {
    char **items = (char **)reallocarray((void *)list->items, list->count + 2, sizeof *items);
    va_list arguments;
    va_start(arguments, format);
    if (!items || vasprintf(&items[list->count], format, arguments) < 0) abort();
    va_end(arguments);
    items[++list->count] = NULL;
    list->items = items;
    return items[list->count - 1];
}

void rtc_strings_free(rtc_strings *list) {
    while (list->count) free(list->items[--list->count]);
    free((void *)list->items);
    list->items = NULL;
}

bool rtc_fetch(rtc_program program, rtc_result (*size_of)(rtc_program, size_t *),
               rtc_result (*get)(rtc_program, char *), kiln_bytes *out) {
    size_t size;
    if (size_of(program, &size) || !size) return false;
    char *to = kiln_bytes_grow(out, size);
    return to && !get(program, to);
}

static bool has_option(const kiln_jit_request *request, const char *name) {
    for (const char *const *option = request->options; *option; option++)
        if (!strncmp(*option + strspn(*option, "-"), name, strlen(name))) return true;
    return false;
}

static void add_options(const kiln_jit_request *request, const rtc_pass *pass, rtc_strings *out) {
    rtc_strings_add(out, "--gpu-architecture=%s", pass->architecture);
    if (!has_option(request, "std")) rtc_strings_add(out, "--std=c++17");
    rtc_strings_add(out, "--device-as-default-execution-space");
    rtc_strings_add(out, "--device-int128");
    if (rtc.major > 12 || rtc.minor >= 9) {
        if (pass->is_minimal) rtc_strings_add(out, "--minimal");
        /* Its own cache would start the driver, which takes longer than a small compile. */
        rtc_strings_add(out, "--no-cache");
        if (pass->only_names) rtc_strings_add(out, "--fdevice-syntax-only");
    }
    rtc_strings_add(out, "-D__KILN_WARP_SIZE=%u", request->warp_size);

    rtc_strings_add(out, "-I" RTC_MEMORY_FOLDER);
    for (const char *const *folder = request->include_dirs; *folder; folder++)
        rtc_strings_add(out, "-I%s", *folder);
    rtc_strings_add(out, "-I" RTC_BUILTIN_FOLDER "cuda");
    rtc_strings_add(out, "-I" RTC_BUILTIN_FOLDER "common");
    rtc_strings_add(out, "-I" RTC_BUILTIN_FOLDER "launch");
    if (*rtc.include_dir) {
        rtc_strings_add(out, "-I%s", rtc.include_dir);
        rtc_strings_add(out, "-I%s/cccl", rtc.include_dir);
    }
    for (const char *const *option = request->options; *option; option++)
        rtc_strings_add(out, "%s", *option);
    if (request->no_contraction) rtc_strings_add(out, "--fmad=false");
}

/* Writes "file(12): error" as "file:12: error", as Clang does and editors expect. */
static void add_log_line(const char *line, size_t length, kiln_bytes *log) {
    if (!strncmp(line, RTC_MEMORY_FOLDER, strlen(RTC_MEMORY_FOLDER))) {
        size_t folder = strlen(RTC_MEMORY_FOLDER);
        folder += strspn(line + folder, "/");
        line += folder;
        length -= folder;
    }
    const char *close = *line == ' ' ? NULL : memmem(line, length, "): ", 3), *digits = close;
    while (digits && digits > line && digits[-1] >= '0' && digits[-1] <= '9') digits--;
    if (digits == close || digits == line || digits[-1] != '(') {
        kiln_bytes_add(log, line, length);
        return;
    }
    kiln_bytes_printf(log, "%.*s:%.*s%.*s", (int)(digits - 1 - line), line, (int)(close - digits),
                      digits, (int)(line + length - close - 1), close + 1);
}

static void add_log(rtc_program program, kiln_bytes *log) {
    kiln_bytes text = {0};
    const char *line = rtc_fetch(program, rtc.log_size, rtc.log, &text) ? text.data : "";
    for (size_t length; *line; line += length) {
        length = strcspn(line, "\n");
        length += line[length] == '\n';
        /* The closing count names the file that stands in for the source. */
        if (!memmem(line, length, "detected in the compilation of", 30))
            add_log_line(line, length, log);
    }
    kiln_bytes_free(&text);
}

static bool configures_prelude(const char *name, size_t length) {
    static const char *const names[] = {"NDEBUG", "KILN_NO_STDINT"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strlen(names[i]) == length && !memcmp(names[i], name, length)) return true;
    return false;
}

/* As an option, a define such as T=float would rewrite NVRTC's own header and the prelude. */
static void add_defines(const kiln_jit_request *request, bool before_prelude, kiln_bytes *text) {
    kiln_bytes_line_directive(text, 1, "<defines>");
    for (const char *const *define = request->defines; *define; define++) {
        size_t length = strcspn(*define, "=");
        if (configures_prelude(*define, length) != before_prelude) continue;
        kiln_bytes_printf(text, "#define %.*s %s\n\n", (int)length, *define,
                          (*define)[length] ? *define + length + 1 : "1");
    }
}

static rtc_result create(const kiln_jit_request *request, const rtc_pass *pass, rtc_program *out) {
    kiln_bytes text = {0}, path = {0};
    add_defines(request, true, &text);
    kiln_bytes_printf(&text, "#include \"" RTC_BUILTIN_FOLDER "cuda/prelude.h\"\n%s",
                      pass->prologue ? pass->prologue : "");
    add_defines(request, false, &text);
    kiln_bytes_line_directive(&text, 1, request->name);
    kiln_bytes_add(&text, request->source, request->source_size);
    kiln_bytes_printf(&text, "\n\n%s", pass->epilogue ? pass->epilogue : "");
    /* NVRTC looks for quoted includes in the folder of this name. */
    kiln_bytes_printf(&path, "%s/<source>", *request->folder ? request->folder : RTC_EMPTY_FOLDER);
    if (text.failed || path.failed) abort();
    rtc_result result = rtc.create(out, text.data, path.data, 0, NULL, NULL);
    kiln_bytes_free(&text);
    kiln_bytes_free(&path);
    return result;
}

rtc_program rtc_compile(const kiln_jit_request *request, const rtc_pass *pass, kiln_bytes *log) {
    rtc_program program = NULL;
    rtc_strings options = {0};
    add_options(request, pass, &options);
    rtc_result result = create(request, pass, &program);
    for (const char *const *name = pass->names; !result && name && *name; name++)
        result = rtc.add_name(program, *name);
    if (!result)
        result = rtc.compile(program, (int)options.count, (const char *const *)options.items);
    rtc_strings_free(&options);

    size_t logged = log->size;
    if (program) add_log(program, log);
    if (!result) return program;
    if (log->size == logged) kiln_bytes_printf(log, "%s\n", rtc.error_string(result));
    if (program) rtc.destroy(&program);
    return NULL;
}
