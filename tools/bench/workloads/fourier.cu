// A direct Fourier sum: sine and cosine in a loop.
// grid 16
// block 128
// args f32[4096] f32[1024] i32=1024
extern "C" __global__ void run(float *out, const float *in, int n) {
    int k = blockIdx.x * blockDim.x + threadIdx.x;
    float re = 0.0f, im = 0.0f;
    for (int j = 0; j < n; j++) {
        float angle = 0.0009765625f * (k * j % 8192);
        re += in[j] * cosf(angle), im += in[j] * sinf(angle);
    }
    out[2 * k] = re, out[2 * k + 1] = im;
}
