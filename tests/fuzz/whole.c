/* The reading of a file with host code and of its header, the reaction to a compiler's errors, and
 * the choice of a built-in header's parts. */
#include "jit/whole/whole.h"
#include "jit/whole/parts.h"
#include "jit/whole/preprocess.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static const char *input;
static size_t compiles;

/* Fails the first few attempts, with the input as its log and then errors at some lines. */
static bool compile(const kiln_jit_request *request, kiln_jit_reply *reply) {
    require(strlen(request->source) == request->source_size);
    size_t size = strlen(input);
    kiln_bytes_printf(&reply->log, "%s\n", input);
    for (size_t line = 1 + size % 5; line < 100; line += 1 + size % 11)
        kiln_bytes_printf(&reply->log, "k.cu:%zu: error: 'x'\n", line);
    if (compiles == size % 13) kiln_bytes_printf(&reply->log, WHOLE_WRONG_GUESS "%zu\n", size % 3);
    return ++compiles > size % 7;
}

static void choose_parts(const kiln_jit_request *request) {
    static const kiln_header built_in[] = {
        {"standard/cmath",
         "#include <new>\n#if 1 /* if named: *in* */\n#if A\nint Tp;\n#endif\n#endif\n"},
        {"standard/new", "\n#if 1 /* if named: Tp void */\n#endif\n"},
        {0}};
    kiln_bytes left_out = {0};
    kiln_parts_begin(request, built_in);
    for (const kiln_header *header = built_in; header->name; header++)
        require(strlen(kiln_parts_of(header)) == strlen(header->text));
    kiln_parts_end(&left_out);
    require(!strstr(kiln_bytes_text(&left_out), "new:") || strstr(left_out.data, "cmath:"));
    kiln_bytes_free(&left_out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    kiln_bytes text = exact_copy(data, size);
    const char *none[] = {NULL};
    kiln_jit_request request = {.name = "k.cu",
                                .folder = "/<none>",
                                .target = "sm_90",
                                .source = text.data,
                                .source_size = strlen(text.data),
                                .defines = (const char *[]){"N=4", NULL},
                                .include_dirs = none,
                                .options = none,
                                .instances = size % 3 ? none : (const char *[]){"k<N, T>", NULL},
                                .headers = (kiln_header[]){{"app.cuh", text.data + size / 2}, {0}}};
    choose_parts(&request);
    kiln_jit_reply reply = {0};
    input = text.data;
    compiles = 0;
    require(kiln_compile_whole_file(compile, &request, (kiln_header[]){{"standard/cmath", ""}, {0}},
                                    &reply) ||
            reply.log.size);
    kiln_bytes_free(&reply.records);
    kiln_bytes_free(&reply.log);
    kiln_bytes_free(&text);
    return 0;
}
