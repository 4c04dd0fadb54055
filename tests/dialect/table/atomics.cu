// row: Atomics with
__global__ void k(int *p) {
    atomicAdd(p, __ldg(p + 1)), atomicMax_block(p, __ldcg(p + 2)), atomicCAS_system(p, 1, 2);
    __threadfence();
    __stcs(p, 1);
}
