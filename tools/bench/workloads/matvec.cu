// A thread per row of a row-major matrix: lanes are a whole row apart.
// grid 16
// block 128
// args f32[2048] f32[2048000] f32[1000] i32=1000
extern "C" __global__ void run(float *y, const float *a, const float *x, int n) {
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0.0f;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * x[k];
    y[row] = sum;
}
