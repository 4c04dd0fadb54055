// A 5x5 filter whose indices are clamped at the border.
// grid 64 32
// block 16 16
// args f32[524288] f32[524288] f32[25] i32=1024 i32=512
extern "C" __global__ void run(float *out, const float *in, const float *weights, int width, int height) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float sum = 0.0f;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++) {
            int sx = min(max(x + dx, 0), width - 1), sy = min(max(y + dy, 0), height - 1);
            sum += weights[(dy + 2) * 5 + dx + 2] * in[sy * width + sx];
        }
    out[y * width + x] = sum;
}
