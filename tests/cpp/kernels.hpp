/* Kernels where they are launched. Each expected value is worked out by hand, or by the host. */
#include "solver.hpp"
#include "two_files.hpp"
#include <array>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <kiln/dialect.h>

KILN_COMMON(
    template <class T, int N> struct vec { T at[N]; };
    template <class T, int N> vec<T, N> plus(vec<T, N> a, vec<T, N> b) {
        for (int k = 0; k < N; k++) a.at[k] += b.at[k];
        return a;
    } enum class side{left, right};
    struct cell { int value; }; typedef double real; constexpr int limit = 100, N = 1000;
    inline float square(float x) { return x * x; })

namespace physics {
KILN_COMMON(constexpr int limit = 7;)
KILN_FOR(first, (i), (vec<float, 1 << 1> v, const std::array<int, 2> &w, float *y),
         { y[i] = v.at[1] * w[1] + limit; })

inline void in_a_namespace(const kiln::queue &queue) {
    kiln::buffer<float> y(queue, 1);
    KILN_FOR(scaled, (i), (float *y), { y[i] = square(y[i]) + limit; })
    KILN_LAUNCH(queue, first, kiln_over(1), vec<float, 2>{{1, 2}}, {3, 4}, y);
    KILN_LAUNCH(queue, scaled, kiln_over(1), y);
    CHECK(y.to_vector()[0] == 15 * 15 + 7);
}
} // namespace physics

static void in_a_function(const kiln::queue &queue) {
    using complex = std::complex<double>;
    const std::vector<complex> points = {{3, 4}, {-5, 12}};
    const kiln::buffer<complex> z(queue, points);
    kiln::buffer<float> y(queue, 2);
    const int k = 9;
    KILN_FOR(lengths, (i), (const complex *z, float *y, int times), {
        const std::array<complex, 2> both = {z[i], std::conj(z[i])};
        y[i] = 0;
        for (int k = 0; k < times; k++) y[i] += std::sqrt((both[0] * both[1]).real());
    })
    KILN_CONSTANTS(lengths, times)
    KILN_LAUNCH(queue, lengths, kiln_over(2), z, y, k);
    CHECK(y.to_vector() == std::vector<float>{45, 117});
    kiln_kernel *kernel = nullptr;
    kiln::check(KILN_GET(queue.context(), lengths, &kernel));
    CHECK(kiln_kernel_variants(kernel).count == (std::getenv("KILN_NO_COMPILE") ? 0 : 1));

    KILN_LAUNCH(queue, physics::first, kiln_over(1), {{0, 0}}, {0, 0}, y);
    CHECK(y.to_vector()[0] == 7);

    KILN_REDUCE(total, (i), vec<float, 2>, KILN_OPERATOR(plus, {{0, 0}}), (),
                { return {{1, float(i)}}; })
    vec<float, 2> sum;
    KILN_LAUNCH(queue, total, kiln_over(10), &sum);
    CHECK(sum.at[0] == 10 && sum.at[1] == 45);
}

static void with_a_using(const kiln::queue &queue) {
    using std::floor;
    using std::sqrt;
    KILN_REDUCE(sizes, (i), int, KILN_SUM, (float x),
                { return sizeof(sqrt(x)) + 10 * sizeof(floor(x)); })
    int size = 0;
    KILN_LAUNCH(queue, sizes, kiln_over(1), &size, 2);
    CHECK(size == 44);
    {
        using namespace std;
        KILN_REDUCE(last, (i), int, KILN_SUM, (), { return array<int, 2>{{1, 2}}.back(); })
        KILN_LAUNCH(queue, last, kiln_over(1), &size);
        CHECK(size == 2);
    }
}

/* N hides a global, and is unsigned. */
template <class T, unsigned N, side S, class Item>
static T in_a_template(const kiln::queue &queue) {
    kiln::buffer<T> y(queue, 1);
    KILN_KERNEL(gather, (T * y), {
        __shared__ T tile[N];
        const Item item = {-N > 0 ? 1 : 0};
        tile[threadIdx.x] = T(threadIdx.x) / 2;
        __syncthreads();
        if (!threadIdx.x) *y = tile[S == side::left ? 1 : N - 1] + item.value;
    })
    KILN_LAUNCH(queue, gather, kiln_blocks(1, N), y);
    return y.to_vector()[0];
}

template <class T> struct grid {
    kiln::queue queue;
    T width;

    KILN_REDUCE(halves, (i), T, KILN_SUM, (int n), { return T(n) / 2; })
    T half(int n) const {
        T result = 0;
        KILN_LAUNCH(queue, halves, kiln_over(1), &result, n);
        return result;
    }

    template <int Power> T power() const {
        T result = 0;
        KILN_REDUCE(product, (i), T, KILN_MAX, (T width), {
            T value = 1;
            for (int k = 0; k < Power; k++) value *= width;
            return value;
        })
        KILN_LAUNCH(queue, product, kiln_over(3), &result, width);
        return result;
    }
};

/* `real` is the class's float, not the global double. */
float solver::plain(real x) {
    KILN_REDUCE(size, (i), real, KILN_SUM, (real x), { return square(x) + sizeof(real); })
    real sum = 0;
    [&] { KILN_LAUNCH(queue, size, kiln_over(1), &sum, x); }();
    return sum;
}

static void kernels(const kiln::queue &queue) {
    physics::in_a_namespace(queue);
    in_a_function(queue);
    CHECK(in_a_template<float, 4, side::right, cell>(queue) == 2.5F);
    CHECK(in_a_template<int, 6, side::left, cell>(queue) == 1);
    CHECK(grid<double>{queue, 1.5}.power<2>() == 2.25);
    CHECK(grid<double>{queue, 2}.power<3>() == 8);
    CHECK(grid<double>{queue, 0}.half(3) == 1.5 && grid<int>{queue, 0}.half(3) == 1);
    CHECK(solver{{}, queue}.plain(3) == 13);
    CHECK(doubled(queue, 21) == 42 && doubled_elsewhere(queue) == 8);
}
