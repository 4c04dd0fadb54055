// The __nv_atomic functions, and a value that one block hands to the next through a flag.
// grid 4
// block 64
// args u32[32] u32[256]
#define RELAXED __NV_ATOMIC_RELAXED
#define DEVICE __NV_THREAD_SCOPE_DEVICE
struct alignas(8) Two { int x, y; };

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned t = threadIdx.x, x = in[blockIdx.x * 64 + t];
    __nv_atomic_fetch_add(&out[0], x, RELAXED, DEVICE);
    __nv_atomic_sub((int *)&out[1], int(x % 100), __NV_ATOMIC_SEQ_CST);
    __nv_atomic_fetch_xor(&out[2], x, RELAXED);
    __nv_atomic_or(&out[3], 1u << x % 20, __NV_ATOMIC_RELEASE, DEVICE);
    __nv_atomic_min((int *)&out[4], int(x), RELAXED, DEVICE);
    __nv_atomic_max(&out[5], x, RELAXED, DEVICE);
    __nv_atomic_fetch_min((long long *)&out[6], (long long)int(x) * 9, RELAXED, DEVICE);
    __nv_atomic_fetch_add((float *)&out[8], float(x % 8), RELAXED, DEVICE);
    __nv_atomic_fetch_sub((double *)&out[10], double(x), RELAXED, DEVICE);
    __nv_atomic_add((unsigned long long *)&out[12], (unsigned long long)x, RELAXED, DEVICE);
    for (unsigned old = __nv_atomic_load_n(&out[14], RELAXED);
         !__nv_atomic_compare_exchange_n(&out[14], &old, old + x % 9, true, __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_ACQUIRE);) {
    }

    __shared__ unsigned bits;
    if (!t) __nv_atomic_store_n(&bits, ~0u, RELAXED, __NV_THREAD_SCOPE_BLOCK);
    __syncthreads();
    __nv_atomic_and(&bits, ~(1u << x % 61 % 32 * (x % 4 == 0)), RELAXED, __NV_THREAD_SCOPE_BLOCK);
    __syncthreads();
    if (t) return;

    while (__nv_atomic_load_n(&out[15], __NV_ATOMIC_ACQUIRE, DEVICE) != blockIdx.x) {
    }
    out[16] = out[16] * 31 + bits;
    Two mine = {int(x % 50), int(blockIdx.x)}, before, now;
    __nv_atomic_exchange((Two *)&out[18], &mine, &before, RELAXED, DEVICE);
    __nv_atomic_load((Two *)&out[18], &now, RELAXED, DEVICE);
    out[20 + blockIdx.x] = before.x * 100 + now.y + __nv_atomic_exchange_n(&out[24], x % 3, RELAXED) * 10;
    __nv_atomic_store_n((unsigned char *)&out[25] + blockIdx.x, (unsigned char)x, RELAXED, DEVICE);
    __nv_atomic_thread_fence(__NV_ATOMIC_SEQ_CST, DEVICE);
    __nv_atomic_store_n(&out[15], blockIdx.x + 1, __NV_ATOMIC_RELEASE, DEVICE);
}
