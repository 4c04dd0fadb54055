/* The kernels and variables of an AMD code object. */
#include "jit/rtc/code_object.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rtc_output output = {.binary = exact_copy(data, size)};
    if (rtc_read_code_object(&output, 2)) require(output.symbols.count == 2);
    rtc_output_free(&output);
    return 0;
}
