// The kernels of textures.c.
__device__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }

__global__ void read_rows(float *out, cudaTextureObject_t texture, int width) {
    out[place()] = tex2D<float>(texture, place() % width, place() / width);
}

struct job {
    float *out;
    cudaTextureObject_t texture;
};

__global__ void fetch(job given) { given.out[place()] = tex1Dfetch<float>(given.texture, place()); }

// Each pass reads what the one before wrote.
__global__ void add_one(cudaSurfaceObject_t to, cudaTextureObject_t from, int width, int delay) {
    int x = place() % width, y = place() / width;
    float value = tex2D<float>(from, x, y) + 1;
    while (delay--) value = rintf(value * 1.000001f);
    surf2Dwrite(value, to, 4 * x, y);
}

__global__ void touch(cudaSurfaceObject_t surface, int x, int y) {
    surf2Dwrite(place(), surface, x, y);
}

// `out` is the texture's own memory, which a GPU may read stale.
__global__ void read_own_write(float *out, cudaTextureObject_t texture, int steps) {
    for (int k = 0; k < steps; k++) out[place()] = tex1Dfetch<float>(texture, place()) + 1;
}
