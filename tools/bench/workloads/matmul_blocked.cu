// A matrix product in which each thread keeps a 4x4 patch in registers.
// grid 8 8
// block 16 16
// args f32[262144] f32[262144] f32[262144] i32=512
extern "C" __global__ void run(float *c, const float *a, const float *b, int n) {
    __shared__ float ta[64][16];
    __shared__ float tb[16][64];
    int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 64, col = blockIdx.x * 64;
    float sum[4][4] = {{0.0f}};
    for (int t = 0; t < n; t += 16) {
        for (int k = 0; k < 4; k++) {
            ta[ty + 16 * k][tx] = a[(row + ty + 16 * k) * n + t + tx];
            tb[ty][tx + 16 * k] = b[(t + ty) * n + col + tx + 16 * k];
        }
        __syncthreads();
        for (int k = 0; k < 16; k++)
            for (int i = 0; i < 4; i++)
                for (int j = 0; j < 4; j++) sum[i][j] += ta[ty * 4 + i][k] * tb[k][tx * 4 + j];
        __syncthreads();
    }
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[(row + ty * 4 + i) * n + col + tx * 4 + j] = sum[i][j];
}
