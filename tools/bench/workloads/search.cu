// A binary search per thread: dependent gathers.
// grid 512
// block 256
// args u32[131072] u32[131072] u32[65536] i32=65536
extern "C" __global__ void run(unsigned *out, const unsigned *keys, const unsigned *table, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, low = 0, high = n;
    unsigned key = keys[i];
    while (low < high) {
        int middle = (low + high) / 2;
        if (((unsigned)middle << 16) + (table[middle] >> 16) < key) low = middle + 1;
        else high = middle;
    }
    out[i] = low;
}
