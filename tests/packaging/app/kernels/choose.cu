#include MODEL

__global__ void run(int *y) { *y = chosen; }
