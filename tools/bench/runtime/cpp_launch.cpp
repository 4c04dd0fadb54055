/* What <kiln/kiln.hpp> adds to a launch, as a ratio to the same launch from C.
 *   bench-cpp-launch [DEVICE] */
#include <cstdio>
#include <kiln/kiln.hpp>
extern "C" {
#include "tools/bench/race.h"

kiln_status launch_macro_from_c(kiln_queue *queue, float *y, int times);
kiln_status launch_kernel_from_c(kiln_queue *queue, kiln_kernel *kernel, float *y, int times);
}

enum { macro_in_c, macro_in_cpp, kernel_in_c, kernel_in_cpp, rivals };

struct problem {
    kiln::queue queue;
    kiln::buffer<float> y;
    kiln::kernel kernel;
};

static void run(void *state, int rival, int times) {
    auto &[queue, y, kernel] = *static_cast<problem *>(state);
    KILN_FOR(set, (i), (float *y, float a, int n), { y[i] = a * n; })
    if (rival == macro_in_c) kiln::check(launch_macro_from_c(queue, y, times));
    if (rival == kernel_in_c) kiln::check(launch_kernel_from_c(queue, kernel, y, times));
    for (int k = 0; rival == macro_in_cpp && k < times; k++)
        KILN_LAUNCH(queue, set, kiln_over(1), y, 2.0F, 3);
    for (int k = 0; rival == kernel_in_cpp && k < times; k++)
        kernel.launch(queue, kiln_blocks(1, 1), y, 2.0F, 3);
    queue.wait();
}

int main(int argc, char **argv) try {
    const kiln::queue queue = argc > 1 ? kiln::queue(argv[1]) : kiln::queue();
    const char *text = "__global__ void set(float *y, float a, int n) { *y = a * n; }";
    problem work = {queue, {queue, 1}, kiln::program::from_text(queue.context(), text)["set"]};
    double seconds[rivals];
    race_run({run, &work, rivals, 0.01, 0, 0.5}, seconds);
    std::printf("%s\n", queue.context().device().name);
    for (const int c : {macro_in_c, kernel_in_c})
        std::printf("%-14s C %7.1f ns, C++ %7.1f ns, ratio %.3f\n",
                    c == macro_in_c ? "KILN_LAUNCH" : "kernel.launch", seconds[c] * 1e9,
                    seconds[c + 1] * 1e9, seconds[c + 1] / seconds[c]);
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
