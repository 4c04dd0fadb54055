/* Shows how the CPU's compile time grows with a kernel's statements and barriers. Run it with an
 * empty KILN_CACHE_DIR.
 *
 * usage: bench-compile-growth [DEVICE] */
#include "base/bytes.h"
#include "tools/check.h"

#include <stdio.h>

enum { STATEMENTS_PER_BARRIER = 5 };

/* Each step has arithmetic, a guarded load and a divergent branch. */
static double compile_seconds(kiln_context *context, int barriers) {
    kiln_bytes text = {0};
    kiln_bytes_printf(&text, "__global__ void run(float *out, const float *in, int n) {\n"
                             "__shared__ float s[2][256];\n"
                             "int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;\n"
                             "float a = in[i], b = 1;\n");
    for (int k = 0; k < barriers; k++)
        kiln_bytes_printf(&text,
                          "a = a * %d.5f + b;\n"
                          "if (i + %d < n) b += in[i + %d];\n"
                          "if (a > b) out[i + %d * n] = a - b;\n"
                          "s[%d][t] = a + b;\n"
                          "__syncthreads();\n"
                          "b -= s[%d][255 - t];\n",
                          k, k, k, k, k % 2, k % 2);
    kiln_bytes_printf(&text, "out[i] = a + b;\n}\n");
    double before = kiln_context_stats(context).compile_seconds;
    kiln_program *program;
    check(kiln_program_create(context, &(kiln_source){.text = kiln_bytes_text(&text)}, &program));
    kiln_program_release(program);
    kiln_bytes_free(&text);
    return kiln_context_stats(context).compile_seconds - before;
}

int main(int argc, char **argv) {
    kiln_context *context;
    check(kiln_context_create(&(kiln_context_options){.device = argc > 1 ? argv[1] : "cpu"},
                              &context));
    double last = compile_seconds(context, 1); /* which also starts the compiler */
    if (kiln_context_stats(context).disk_hits) errx(1, "the cache is not empty");
    printf("%10s %10s %10s %10s\n", "statements", "barriers", "ms", "growth");
    for (int barriers = 4; barriers <= 400; barriers *= 10) {
        double seconds = compile_seconds(context, barriers);
        printf("%10d %10d %10.0f", barriers * STATEMENTS_PER_BARRIER, barriers, seconds * 1e3);
        if (barriers > 4) printf(" %9.1fx", seconds / last);
        putchar('\n');
        last = seconds;
    }
    kiln_context_release(context);
    return 0;
}
