/* The launches from C that bench-cpp-launch compares with. */
#include <kiln/kiln.h>

KILN_FOR(set, (i), (float *y, float a, int n), { y[i] = a * n; })

kiln_status launch_macro_from_c(kiln_queue *queue, float *y, int times) {
    kiln_status status = KILN_OK;
    while (!status && times--) status = KILN_LAUNCH(queue, set, kiln_over(1), y, 2.0F, 3);
    return status;
}

kiln_status launch_kernel_from_c(kiln_queue *queue, kiln_kernel *kernel, float *y, int times) {
    kiln_status status = KILN_OK;
    while (!status && times--) {
        const kiln_arg args[] = {KILN_ARG(y), KILN_ARG(2.0F), KILN_ARG(3)};
        status = kiln_launch(queue, kernel, kiln_blocks(1, 1), args, 3);
    }
    return status;
}
