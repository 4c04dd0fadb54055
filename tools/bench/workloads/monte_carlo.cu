// A random number generator per thread: one long chain of integer operations.
// grid 64
// block 256
// args u32[16384] u32[16384] i32=512
extern "C" __global__ void run(unsigned *hits, const unsigned *seeds, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    unsigned state = seeds[i] | 1u, inside = 0;
    for (int k = 0; k < count; k++) {
        state ^= state << 13, state ^= state >> 17, state ^= state << 5;
        unsigned x = state >> 17, y = state & 32767u;
        if (x * x + y * y < 1073741824u) inside++;
    }
    hits[i] = inside;
}
