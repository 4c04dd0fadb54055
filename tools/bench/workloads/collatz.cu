// A loop of very uneven length with a branch inside, in blocks of 100.
// grid 1000
// block 100
// args u32[100000]
extern "C" __global__ void run(unsigned *steps) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x, n = i + 1, count = 0;
    while (n != 1 && count < 300) {
        if (n & 1) n = 3 * n + 1;
        else n /= 2;
        count++;
    }
    steps[i] = count;
}
