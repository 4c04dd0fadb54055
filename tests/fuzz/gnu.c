/* The source of a kernel that NVRTC has refused. */
#include "jit/rtc/cuda/gnu.h"
#include "tests/fuzz/fuzz.h"

static size_t count_lines(const char *text) {
    size_t count = 0;
    for (; *text; text++) count += *text == '\n';
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    kiln_bytes text = exact_copy(data, size), rewritten = {0};
    rtc_rewrite_gnu(text.data, &rewritten);
    require(count_lines(text.data) == count_lines(kiln_bytes_text(&rewritten)));
    kiln_bytes_free(&text);
    kiln_bytes_free(&rewritten);
    return 0;
}
