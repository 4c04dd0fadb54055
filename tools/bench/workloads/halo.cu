// A stencil through a shared tile, whose edge threads also load the halo.
// grid 64 64
// block 16 16
// args f32[1048576] f32[1052676] i32=1024
extern "C" __global__ void run(float *out, const float *in, int n) {
    __shared__ float tile[18][18];
    int tx = threadIdx.x, ty = threadIdx.y;
    int x = blockIdx.x * 16 + tx, y = blockIdx.y * 16 + ty, i = (y + 1) * (n + 2) + x + 1;
    tile[ty + 1][tx + 1] = in[i];
    if (tx == 0) tile[ty + 1][0] = in[i - 1];
    if (tx == 15) tile[ty + 1][17] = in[i + 1];
    if (ty == 0) tile[0][tx + 1] = in[i - n - 2];
    if (ty == 15) tile[17][tx + 1] = in[i + n + 2];
    __syncthreads();
    out[y * n + x] = tile[ty][tx + 1] + tile[ty + 2][tx + 1] + tile[ty + 1][tx] + tile[ty + 1][tx + 2];
}
