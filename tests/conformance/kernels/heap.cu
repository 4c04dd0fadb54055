// malloc, new and delete, with memory that one thread allocates for its block.
// grid 3
// block 64
// args u32[192] u32[192]
// needs a heap
struct shape {
    virtual __device__ ~shape() {}
    virtual __device__ unsigned size() const = 0;
};
struct square : shape {
    unsigned side, *ends;
    __device__ square(unsigned side, unsigned *ends) : side(side), ends(ends) {}
    __device__ ~square() { *ends += 1000; }
    __device__ unsigned size() const override { return side * side; }
};
struct row : shape {
    unsigned count, *cells;
    __device__ row(unsigned count) : count(count), cells(new unsigned[count]()) { cells[count - 1] = 5; }
    __device__ ~row() { delete[] cells; }
    __device__ unsigned size() const override { return count + cells[0]; }
};

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    __shared__ unsigned *common;
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (!threadIdx.x) common = (unsigned *)malloc(blockDim.x * sizeof *common);
    __syncthreads();
    shape *own = in[i] & 256 ? (shape *)new square(in[i] % 30, &out[i]) : new row(in[i] % 5 + 1);
    common[threadIdx.x] = own->size() + (size_t)own % 16;
    delete own;
    __syncthreads();
    out[i] += common[63 - threadIdx.x];
    __syncthreads();
    if (threadIdx.x == 63) free(common);
    free(nullptr);
}
