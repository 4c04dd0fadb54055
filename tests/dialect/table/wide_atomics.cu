// row: 128-bit atomics
// refusal: 128-bit atomics
struct alignas(16) Pair { long long a, b; };
__global__ void k(Pair *p) { p[1] = atomicCAS(p, p[1], p[2]); }
