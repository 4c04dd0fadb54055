// <complex>, to two decimal places, at points in each quadrant.
// grid 1
// block 4
// args u32[416]
#include <complex>

template <class T> __device__ void put(unsigned *&out, std::complex<T> z) {
    *out++ = lrint(z.real() * 100), *out++ = lrint(z.imag() * 100);
}

template <class T> __device__ void try_all(unsigned *&out) {
    using namespace std;
    complex<T> z(threadIdx.x & 1 ? -1.3125 : 0.4375, threadIdx.x & 2 ? -0.6875 : 1.75), w(2.5, -0.25);
    const complex<T> all[] = {
        z * w + T(2) * conj(z), z / w, w / z - T(1), T(3) / z, complex<T>(abs(z), arg(z)), polar(norm(z), imag(z)),
        exp(z), log(z), log10(z), sqrt(z), pow(z, w), pow(z, -3), pow(z, T(1.5)), pow(T(2), z),
        sin(z), cos(z), tan(z), sinh(z), cosh(z), tanh(z), asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z)};
    for (complex<T> each : all) put(out, each);
}

static_assert(std::complex<double>(std::complex<float>(1, 2)) != 1.0 && sizeof(std::complex<float>) == 8);

extern "C" __global__ void run(unsigned *out) {
    out += 104 * threadIdx.x;
    try_all<float>(out);
    try_all<double>(out);
}
