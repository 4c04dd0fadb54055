// A private array of 64 KiB in each thread, live across a barrier.
// grid 2
// block 96
// args u32[192] u32[256]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned mine[16384], t = threadIdx.x, at = in[t];
    for (unsigned k = 0; k < 16384; k++) mine[k] = k * 2654435761u + t + blockIdx.x;
    __syncthreads();
    for (int k = 0; k < 50; k++) at = mine[at % 16384] += at >> 7;
    out[blockIdx.x * 96 + t] = at;
}
