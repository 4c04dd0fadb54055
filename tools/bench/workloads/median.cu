// The median of nine, by insertion sort in a private array.
// grid 1024
// block 128
// args f32[131072] f32[131080]
extern "C" __global__ void run(float *out, const float *in) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sorted[9];
    for (int k = 0; k < 9; k++) {
        float value = in[i + k];
        int at = k;
        while (at > 0 && sorted[at - 1] > value) sorted[at] = sorted[at - 1], at--;
        sorted[at] = value;
    }
    out[i] = sorted[4];
}
