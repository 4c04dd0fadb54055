// row: `__nv_atomic_*`
__global__ void k(int *p) { __nv_atomic_add(p, __vimax3_s32(p[1], p[2], p[3]), __NV_ATOMIC_RELEASE); }
