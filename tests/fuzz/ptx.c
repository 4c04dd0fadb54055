/* The translation of inline PTX, and the changes to NVIDIA's headers. */
#include "jit/llvm/ptx/ptx.h"
#include "jit/text/cccl.h"
#include "jit/text/toolkit.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const ptx_operand operands[] = {{PTX_OUTPUT, 32, 0},
                                           {PTX_INPUT, 64, 0},
                                           {PTX_INPUT, 0, 0},
                                           {PTX_INPUT, 16, 0},
                                           {PTX_NUMBER, 32, -4}};
    kiln_bytes text = exact_copy(data, size), out = {0};
    ptx_source source = {.warp_size = 32};
    ptx_statement statement = {text.data, operands, sizeof operands / sizeof *operands, true};
    for (int pass = 0; pass < 2; pass++) {
        bool ok = ptx_translate(&source, &statement, &out);
        require(out.size &&
                (ok ? *out.data == '(' : strstr(out.data, "PTX") || strstr(out.data, "asm")));
        kiln_bytes_free(&out);
    }
    kiln_toolkit_explain(text.data, size, "", &out);
    kiln_adapt_cccl("/cuda/std/__cccl/cub/cub.cuh", text.data, size, true);
    kiln_bytes_free(&out);
    kiln_bytes_free(&source.registers);
    kiln_bytes_free(&text);
    return 0;
}
