// row: The runtime's plain
__global__ void k(cudaPitchedPtr volume, cudaExtent size, cudaStream_t) {
    ((cudaError_t *)volume.ptr)[size.width] = cudaSuccess;
}
