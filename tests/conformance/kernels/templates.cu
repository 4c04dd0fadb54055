// The C++ that CUDA kernels commonly use: templates, operators, references, a lambda.
// grid 1
// block 32
// args u32[32] u32[256]
struct Pair {
    unsigned a, b;
};
__host__ __device__ inline Pair operator+(const Pair &x, const Pair &y) {
    return {x.a + y.a, x.b ^ y.b};
}

template <typename T, int N> __device__ __forceinline__ T neighbour(T value) {
    __shared__ T s[N];
    s[threadIdx.x] = value;
    __syncthreads();
    T sum = 0;
#pragma unroll
    for (int k = 1; k < 4; k++) sum += s[(threadIdx.x + k) % N];
    return sum;
}

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    auto twice = [&](unsigned k) { return Pair{in[k], 2 * in[k]}; };
    Pair p = twice(threadIdx.x) + twice(5);
    out[threadIdx.x] = neighbour<unsigned, 32>(p.a) + neighbour<unsigned short, 32>(p.b);
}
