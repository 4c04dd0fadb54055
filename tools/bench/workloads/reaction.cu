// Rate laws in double precision: exp, log, sqrt and division.
// grid 2048
// block 128
// args f64[262144] f64[262144] f64[262144]
extern "C" __global__ void run(double *rate, const double *heat, const double *density) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double t = 300.0 + 900.0 * heat[i], c = 0.1 + density[i];
    rate[i] = exp(1.5 * log(t) - 2400.0 / t) * c / (1.0 + sqrt(c));
}
