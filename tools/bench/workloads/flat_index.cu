// A periodic stencil that gets its row and column by division.
// grid 3907
// block 256
// args f32[1000000] f32[1000000] i32=1000
extern "C" __global__ void run(float *out, const float *in, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n * n) return;
    int y = i / n, x = i % n;
    out[i] = in[y * n + (x + 1) % n] + in[y * n + (x + n - 1) % n] + in[(y + 1) % n * n + x] - 3.0f * in[i];
}
