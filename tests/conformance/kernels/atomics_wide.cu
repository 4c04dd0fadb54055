// Atomics on 16 and 64 bits, on shared memory, with scopes, and what they return.
// grid 16
// block 96
// args u32[26] u32[256]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    __shared__ int tickets, low;
    __shared__ float total, swapped;
    unsigned i = blockIdx.x * 96 + threadIdx.x, v = in[i % 256];
    unsigned long long wide = (unsigned long long)v << 32 | i, *o = (unsigned long long *)out;
    atomicMax(&o[0], wide), atomicMin((long long *)&o[1], (long long)wide),
        atomicMax((long long *)&o[2], (long long)wide);
    atomicOr(&o[3], 1ull << v % 61), atomicXor_system(&o[4], wide), atomicExch(&o[5], 1ull << 40);
    atomicCAS(&o[6], 0ull, 7ull << 33), atomicAdd_system((double *)&o[7], 0.25);
    atomicCAS((unsigned short *)&out[16] + 1, (unsigned short)0, (unsigned short)9);
    atomicAdd((float2 *)&out[18], make_float2(1, -2));

    if (threadIdx.x == 0) tickets = low = 0, total = swapped = 0;
    __syncthreads();
    int ticket = atomicAdd_block(&tickets, 1);
    atomicMin_block(&low, (int)v), atomicAdd(&total, v % 100);
    float before = atomicExch(&swapped, (float)threadIdx.x);
    __threadfence_block(), __threadfence_system();
    __syncthreads();
    atomicAdd(&out[20], ticket * ticket), atomicAdd(&out[21], low),
        atomicAdd(&out[22], (unsigned)total);
    atomicAdd(&out[23], (unsigned)(threadIdx.x ? before : before + swapped));
    atomicAdd(&out[24], atomicInc_system(&out[25], 99u));
}
