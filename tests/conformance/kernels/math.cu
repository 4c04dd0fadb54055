// Library functions, to a thousandth.
// grid 1
// block 8
// args u32[128] u32[256]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    float x = (in[threadIdx.x] >> 8) * 0x1p-24f + 0.25f, s, c;
    sincosf(x, &s, &c);
    double d = x;
    double r[16] = {expf(x),       logf(x), s,         c,         tanhf(x),
                    powf(x, 2.5f), erff(x), rsqrtf(x), __expf(x), __fdividef(1.0f, x),
                    atan2(d, 0.3), cbrt(d), log1p(d),  sinpi(d),  lgamma(d),
                    normcdf(d)};
    for (int k = 0; k < 16; k++) out[threadIdx.x * 16 + k] = (unsigned)(int)floor(r[k] * 1000.0);
}
