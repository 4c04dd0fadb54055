// cuRAND's streams, and thrust::complex.
// grid 1
// block 32
// args u32[14] u32[1]
// AMD lacks inline PTX
#include <curand_kernel.h>
#include <thrust/complex.h>

#include "sweep.h"

// The math library may round differently from the GPU's.
int roughly(double x) { return lrint(x * 64); }

template <class State> void draw(Sweep &s) {
    State state;
    curand_init(2026, s.thread, 5, &state);
    s.put(curand(&state)), s.put(curand_uniform(&state));
    s.put(roughly(curand_normal(&state))), s.put(roughly(curand_normal_double(&state)));
}

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    draw<curandStateXORWOW>(s), draw<curandStatePhilox4_32_10>(s), draw<curandStateMRG32k3a>(s);
    thrust::complex<double> z(s.thread * 0.125, -1.5);
    z = exp(z) / sqrt(z * conj(z) + z);
    s.put(roughly(z.real())), s.put(roughly(abs(z)));
}
