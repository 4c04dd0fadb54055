// An application as people keep it. Its kernels share names, classes and macros with its host code.
#include <chrono>
#include <cublas_v2.h>
#include <iostream>
#include <map>
#include <mpi.h>
#include <string>
#include <thrust/device_vector.h>
#include <vector>

#include "app.cuh"
#include "app.cuh"

using namespace std;
using namespace std::chrono;
using std::cout;

#if !defined(__linux__) || !defined(__NVCC__)
#error "this application needs nvcc on Linux"
#endif

static vector<int> out(100);
int n = 1 << 20;
float *scale;
const auto start = steady_clock::now();
typedef map<string, duration<double>> timings;
static_assert(sizeof(timings) > 1, "only the host can tell");

__constant__ int offset = 5;
__device__ int only_the_host_names_this;

static void fail(const char *what) { throw runtime_error(what); }
string twice(const string &text) { return text + text; }
steady_clock::time_point twice(steady_clock::time_point at, int) { return at; }
__host__ __device__ int twice(int x) {
#ifndef __CUDA_ARCH__
    if (x < 0) fail("negative");
#endif
    return 2 * x;
}

struct options {
    string name;
    vector<float> weights;
};

struct grid {
    int width = 0;
    vector<float> *on_host;
    FILE *log;
    grid() = default;
    explicit grid(const options &o) : width{(int)o.weights.size()}, on_host(nullptr) { cout << o.name; }
    __host__ grid(int w, int h) try : width(w * h) {} catch (...) {}
    void print() const { cout << width << R"x(}")x"; }
    cudaDeviceProp at(double) const;
    __device__ int at(int row) const;
    friend ostream &operator<<(ostream &to, const grid &g) { return to << g.width; }
};
__device__ int grid::at(int row) const { return row * width; }
cudaDeviceProp grid::at(double) const { return {}; }

template <class T> struct traits { static constexpr int value = 1; };
template <> struct traits<short> { static constexpr int value = 30; };
template <> struct traits<options> { static string name() { return "options"; } };

OPERATION(add, +)
OPERATION(subtract, -)

static __global__ void answer(int *out) {
    int n = 3, scale = 100, start = 1;
    grid g;
    g.width = 7;
    pair_of_ints p = pair_of_ints{1, 2} + pair_of_ints{3, 4};
#pragma unroll
    for (int i = 0; i < 1; i++)
        out[i] = twice(n) + scale * start + g.at(2) + traits<short>::value + p.second + offset +
                 sizeof(packed) + alignof(aligned) + (int)std::min(1, n) + (__LINE__ == 77);
}

namespace physics {
template <class T, int SIZE = 4> __global__ void fill(T *to) { *to = SIZE + offset; }
template <class T, class I> __global__ void copy_one(const T *from, T *to, I at) { *to = from[at]; }
template <class T> __global__ void stated(T *to) { *to = 1; }
template __global__ void stated<char>(char *);
} // namespace physics

namespace physics {
template <class T> void fill(T *to, int blocks) { fill<T, 16><<<blocks, 1>>>(to); }
} // namespace physics

#if CUBLAS_VERSION < 11000
#error "cuBLAS is too old"
#endif

int main(int argc, char **argv) try {
    constexpr int SIZE = 8;
    typedef float real;
    real *a;
    double *b, *c;
    unsigned *d;
    cublasHandle_t handle;
    cublasCreate(&handle);
    physics::fill<real, SIZE><<<dim3(1), 32, 0, 0>>>(a);
    physics::copy_one<<<1, 1>>>(c, b, 0);
    physics::fill(d, 1);
    struct local {};
    physics::stated<local><<<1, 1>>>(nullptr);
    launch_add(nullptr);
    auto each = [&](int i) { cout << grid(options{}) << i << '}' << endl; };
    return 0;
} catch (const exception &e) {
    cerr << e.what();
}
