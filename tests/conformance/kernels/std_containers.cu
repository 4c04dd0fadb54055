// <array>, <tuple>, <functional>, <iterator>, <algorithm>, <numeric> and the less common traits. It
// is plain C++, so the host's own library can confirm the answers.
// grid 1
// block 32
// args u32[640] u32[256]
#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <functional>
#include <iterator>
#include <numeric>
#include <tuple>
#include <type_traits>
#include <utility>
using namespace std;

struct Empty {};
struct Counter {
    int n;
    constexpr int plus(int k) const { return n + k; }
};
struct Owner {
    Owner(Owner &&) noexcept;
    ~Owner();
};
template <class T, class = void> constexpr bool has_type = false;
template <class T> constexpr bool has_type<T, void_t<typename T::type>> = true;

static_assert(!has_type<common_type<int, Empty>> && !has_type<invoke_result<int>> && !has_type<underlying_type<int>>);
static_assert(is_same_v<invoke_result_t<decltype(&Counter::plus), Counter *, char>, int>);
static_assert(is_same_v<invoke_result_t<int Counter::*, const Counter &>, const int &>);
static_assert(is_invocable_r_v<long, negate<int>, int> && !is_invocable_v<negate<int>, Empty>);
static_assert(is_move_constructible_v<Owner> && !is_copy_constructible_v<Owner> && !is_trivially_destructible_v<Owner>);
static_assert(is_nothrow_copy_assignable_v<Counter> && !is_assignable_v<int, int> && !is_copy_assignable_v<void>);
static_assert(rank_v<int[2][3]> == 2 && extent_v<int[2][3], 1> == 3 && extent_v<int, 2> == 0);
static_assert(is_member_function_pointer_v<decltype(&Counter::plus)> && is_scalar_v<int Counter::*> && is_aggregate_v<Counter>);
static_assert(sizeof(aligned_storage_t<3, 8>) == 8 && alignof(max_align_t) == 16 && sizeof(max_align_t) == 32);
static_assert(is_same_v<make_index_sequence<5>, index_sequence<0, 1, 2, 3, 4>>);
static_assert(sizeof(tuple<Empty, int>) == 4 && sizeof(tuple<char, double, char>) == 24 && sizeof(array<short, 3>) == 6);
static_assert(is_same_v<tuple_element_t<1, const tuple<int, char>>, const char> && tuple_size_v<array<int, 3>> == 3);
static_assert(get<1>(make_tuple(1, 2.5)) == 2.5 && array<int, 3>{1, 2, 3}.back() == 3 && array<int, 0>{}.empty());
static_assert(gcd(-12, 18) == 6 && lcm(4, 6u) == 12 && bit_ceil(5u) == 8 && countr_zero((unsigned char)0) == 8);

__device__ tuple<unsigned, unsigned char, bool> split(unsigned x) { return {x >> 8, x, x & 1}; }

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    out += 20 * threadIdx.x;
    array<unsigned, 7> a, b{};
    transform(in + 8 * threadIdx.x, in + 8 * threadIdx.x + 7, a.begin(), [](unsigned x) { return x % 19; });
    auto digits = [](auto from, auto to) { return accumulate(from, to, 0u, [](unsigned n, unsigned x) { return n * 20 + x; }); };
    *out++ = digits(a.rbegin(), a.rend());
    *out++ = (min_element(a.begin(), a.end()) - a.data()) * 10 + distance(begin(a), max_element(begin(a), end(a)));
    *out++ = count_if(a.cbegin(), a.cend(), [](unsigned x) { return x & 1; }) * 10 + (find(a.begin(), a.end(), 3u) - a.begin());
    iota(b.begin(), prev(b.end()), 5);
    *out++ = inner_product(a.begin(), a.end(), b.begin(), 0u) * 4 + (a < b) * 2 + (a != b);
    b = a;
    sort(a.begin(), a.end());
    sort(b.begin(), b.end(), greater<>());
    *out++ = digits(a.begin(), a.end());
    reverse(b.begin(), b.end());
    *out++ = (a == b) + 2 * binary_search(a.begin(), a.end(), 7u) + 4 * all_of(a.begin(), a.end(), [](unsigned x) { return x > 1; });
    *out++ = (lower_bound(a.begin(), a.end(), 9u) - a.begin()) * 10 + (upper_bound(a.begin(), a.end(), 9u) - a.begin());

    unsigned x = in[threadIdx.x], y = in[32 + threadIdx.x], p, q;
    auto [high, low, is_odd] = split(x);
    *out++ = high + low * 3 + is_odd;
    tie(p, ignore, q) = split(y);
    tie(p, q) = make_pair(q + 1, p);
    *out++ = p * 5 + q;
    auto joined = tuple_cat(make_tuple(ref(p), 'a'), make_pair(x % 3, 2.5f), array<short, 1>{7});
    get<0>(joined) = 9;
    *out++ = p + apply([](auto... each) { return (each + ...); }, joined) * 2 + get<char>(joined);
    *out++ = (tuple(x % 2, y % 3) < tuple(1u, 1u)) + 2 * (tuple(x % 2, 1) == tuple(y % 2, 1L)) + 4 * (pair(x % 2, x) >= pair(y % 2, y));
    tuple<char, short, int> laid_out(1, 2, 3);
    *out++ = ((char *)&get<0>(laid_out) - (char *)&laid_out) * 10 + ((char *)&get<1>(laid_out) - (char *)&laid_out);
    auto [first, second] = array{x % 10, y % 10};
    auto [least, most] = minmax(first, second);
    *out++ = least * 10 + most + get<1>(pair(1, 100));
    const Counter counter{int(x % 100)};
    *out++ = invoke(&Counter::plus, counter, 5) + invoke(&Counter::n, &counter) + invoke(multiplies<>(), 2, 3);
    *out++ = gcd(x % 1000, y % 1000) + exchange(p, 0u) * 1000;
    *out++ = popcount(x) + 100 * countl_zero(x >> y % 32) + 10000 * countr_zero(x << y % 32);
    *out++ = rotl(x, y) ^ bit_floor(y);
    *out++ = bit_cast<unsigned>(float(x % 64));
    *out++ = to_integer<int>(byte(x) >> 1 ^ ~byte(y));
}
