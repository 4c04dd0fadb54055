// A sorting network per block: partners by exclusive or, swaps under a branch.
// grid 512
// block 256
// args u32[131072] u32[131072]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    __shared__ unsigned s[256];
    unsigned t = threadIdx.x;
    s[t] = in[blockIdx.x * 256 + t];
    __syncthreads();
    for (unsigned k = 2; k <= 256; k *= 2)
        for (unsigned j = k / 2; j > 0; j /= 2) {
            unsigned other = t ^ j;
            if (other > t) {
                unsigned a = s[t], b = s[other];
                if ((a > b) == ((t & k) == 0)) s[t] = b, s[other] = a;
            }
            __syncthreads();
        }
    out[blockIdx.x * 256 + t] = s[t];
}
