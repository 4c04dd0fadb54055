// row: The [standard headers]
#include <complex>
#include <tuple>
__global__ void k(std::complex<float> *p, std::tuple<float, uint64_t> t) {
    register unsigned long *count = &std::get<1>(t);
    *p = ({ std::exp(*p) * std::get<0>(t) * (float2){.x = float(*count)}.x; });
}
