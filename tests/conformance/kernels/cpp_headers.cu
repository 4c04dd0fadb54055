// The C++ forms of the C headers, <limits>, <type_traits> and a little more of std.
// grid 1
// block 1
// args u32[18] u32[256]
#include <algorithm>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>
using namespace std;

static_assert(is_same_v<common_type_t<char, long, float>, float> &&
              is_same_v<decay_t<const int (&)[2]>, const int *>);
static_assert(is_same_v<make_unsigned_t<const long>, const unsigned long> &&
              is_same_v<make_signed_t<uint8_t>, int8_t>);
static_assert(is_signed_v<float> && !is_signed_v<size_t> && is_integral_v<const bool> &&
              !is_arithmetic_v<float2>);
static_assert(is_pointer_v<int *const> && is_trivially_copyable_v<float4> &&
              !is_convertible_v<int *, float>);
static_assert(conjunction_v<true_type, is_void<void>> && !disjunction_v<false_type, is_const<int>>);
static_assert(numeric_limits<int>::digits10 == 9 && numeric_limits<uint64_t>::digits10 == 19);
static_assert(numeric_limits<int64_t>::min() == INT64_MIN && numeric_limits<bool>::max());

template <class T> enable_if_t<is_floating_point<T>::value, T> least() {
    return -numeric_limits<T>::infinity();
}
template <class T> enable_if_t<is_integral_v<T>, T> least() { return numeric_limits<T>::lowest(); }

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    typedef numeric_limits<float> limits;
    constexpr float values[] = {limits::max(), limits::min(), limits::epsilon(),
                                limits::denorm_min(), limits::quiet_NaN()};
    for (int k = 0; k < 5; k++) out[k] = __float_as_uint(values[k]);
    out[5] = __float_as_uint(least<float>()), out[6] = least<short>(),
    out[7] = __double2hiint(least<double>());
    std::uint32_t a = in[0], b = in[1];
    std::swap(a, b);
    out[8] = std::min(a, b), out[9] = max(a, b), out[10] = std::clamp(a, 5u, 9u),
    out[11] = make_pair(a, 1).first;
    out[12] = std::abs(-2.5f * (a % 9)) * 2, out[13] = std::floor(std::sqrt(a)),
    out[14] = std::isnan(values[4]) != 0;
    out[15] = sizeof std::exp(1.0f), out[16] = sizeof std::pow(1.0f, 2.0),
    out[17] = sizeof std::log(2);
}
