// The nearest of 32 centres, for points of four coordinates side by side.
// grid 1024
// block 256
// args u32[262144] f32[1048576] f32[128] i32=32
extern "C" __global__ void run(unsigned *nearest, const float *points, const float *centres, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, best = 0;
    float least = 1e30f;
    for (int c = 0; c < count; c++) {
        float distance = 0.0f;
        for (int d = 0; d < 4; d++) distance += fabsf(points[4 * i + d] - centres[4 * c + d]);
        if (distance < least) least = distance, best = c;
    }
    nearest[i] = best;
}
