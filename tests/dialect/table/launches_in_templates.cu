// row: Launches from
// refusal: launch
template <int N> __global__ void k(int *more) {
    if (*more) k<N><<<1, 1>>>(more + 1);
}
template __global__ void k<2>(int *);
