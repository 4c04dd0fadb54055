// Shared objects with constructors and destructors, which do not run.
// grid 2
// block 64
// shared 256
// args u32[128] u32[128]
// AMD lacks shared objects with constructors
#pragma nv_diag_suppress static_var_with_dynamic_init

struct Counted {
    unsigned value = 7;
    Counted(unsigned start = 1) { value += start; }
    ~Counted() { value = 0; }
};

struct Plain { unsigned value; };
__shared__ Plain outside[64];

template <class T> unsigned pass(unsigned x) {
    static __shared__ T inside[64], alone;
    inside[threadIdx.x].value = x;
    if (threadIdx.x == 63) alone.value = x;
    __syncthreads();
    return [=] { return inside[63 - threadIdx.x].value ^ alone.value; }();
}

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    extern __shared__ unsigned dynamic[];
    __shared__ unsigned plain[64];
    unsigned t = threadIdx.x, i = blockIdx.x * 64 + t;
    outside[t].value = in[i], dynamic[t] = in[i] / 3, plain[t] = in[i] / 5;
    unsigned passed = pass<Counted>(in[i] / 7);
    out[i] = passed + outside[t ^ 1].value + dynamic[t ^ 32] + plain[t ^ 33];
}
