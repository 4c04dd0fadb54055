/* The reading of a file with host code and of its header, and the reaction to a compiler's errors.
 */
#include "jit/whole/whole.h"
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
