// row: Named barriers
// refusal: named barriers
__global__ void k() { __barrier_sync_count(1 + threadIdx.x / 64, 64); }
