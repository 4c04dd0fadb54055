// Pair forces in double precision through a shared tile, with a cut-off.
// grid 16
// block 128
// args f64[6144] f64[6144] i32=2048
extern "C" __global__ void run(double *force, const double *position, int n) {
    __shared__ double tile[384];
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + threadIdx.x;
    double x = position[3 * i], y = position[3 * i + 1], z = position[3 * i + 2], fx = 0, fy = 0, fz = 0;
    for (int start = 0; start < n; start += 128) {
        for (int k = t; k < 384; k += 128) tile[k] = position[3 * start + k];
        __syncthreads();
        for (int j = 0; j < 128; j++) {
            double dx = x - tile[3 * j], dy = y - tile[3 * j + 1], dz = z - tile[3 * j + 2];
            double r2 = dx * dx + dy * dy + dz * dz;
            if (r2 < 0.25 && start + j != i) {
                double inverse = 0.01 / (r2 + 0.01), r6 = inverse * inverse * inverse;
                double f = r6 * (r6 - 0.5) * inverse;
                fx += f * dx, fy += f * dy, fz += f * dz;
            }
        }
        __syncthreads();
    }
    force[3 * i] = fx, force[3 * i + 1] = fy, force[3 * i + 2] = fz;
}
