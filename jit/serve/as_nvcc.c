#include "jit/serve/as_nvcc.h"

#include <stdlib.h>
#include <string.h>

#define HEADER "kiln_as_nvcc.h"

static size_t count_errors(const kiln_bytes *log) {
    size_t count = 0;
    for (const char *at = kiln_bytes_text(log); (at = strstr(at, "error")); at++) count++;
    return count;
}

static bool may_help(const kiln_jit_request *request, const kiln_bytes *log) {
    const char *text = kiln_bytes_text(log);
    return !*request->variant && count_errors(log) && !strstr(text, "fatal error: '") &&
           !strstr(text, "catastrophic error") && !strstr(request->source, HEADER);
}

bool kiln_compile_as_nvrtc_or_nvcc(kiln_jit_compile *compile, const kiln_jit_request *request,
                                   kiln_jit_reply *reply) {
    if (compile(request, reply)) return true;
    if (!may_help(request, &reply->log)) return false;

    kiln_bytes source = {0};
    kiln_bytes_printf(&source, "#include <" HEADER ">\n#line 1\n");
    kiln_bytes_add(&source, request->source, request->source_size);
    if (source.failed) abort();
    kiln_jit_request again = *request;
    again.source = source.data;
    again.source_size = source.size;

    kiln_jit_reply second = {0};
    bool ok = compile(&again, &second);
    bool is_better = ok || count_errors(&second.log) < count_errors(&reply->log);
    kiln_jit_reply *dropped = is_better ? reply : &second;
    kiln_bytes_free(&dropped->records);
    kiln_bytes_free(&dropped->log);
    if (is_better) *reply = second;
    kiln_bytes_free(&source);
    return ok;
}
