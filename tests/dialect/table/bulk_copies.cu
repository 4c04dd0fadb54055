// row: Bulk and tensor copies
// refusal: does not support
__global__ void k(int *p, unsigned shared) {
    asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 256;" ::"l"(p), "r"(shared));
}
