// Containers swap their items with the items' own function. Also the searches that give two places.
// grid 1
// block 1
// args u32[8]
#include <algorithm>
#include <array>
#include <tuple>

namespace own {
struct Item {
    unsigned value;
};
__device__ void swap(Item &a, Item &b) { a.value = b.value + 100; }
} // namespace own

template <class T> __device__ unsigned swapped(T a, T b) {
    std::swap(a, b);
    return std::get<0>(a).value;
}

extern "C" __global__ void run(unsigned *out) {
    using own::Item;
    *out++ = swapped(std::pair{Item{1}, 0}, std::pair{Item{2}, 0});
    *out++ = swapped(std::array{Item{1}}, std::array{Item{3}});
    *out++ = swapped(std::tuple{Item{1}}, std::tuple{Item{4}});
    unsigned a[] = {1, 1, 2, 2, 5, 5}, b[] = {3, 4, 2}, odd[6];
    auto [least, most] = std::minmax_element(a, a + 6);
    *out++ = (least - a) * 10 + (most - a);
    auto [first, end] = std::equal_range(a, a + 6, 2u);
    *out++ = (first - a) * 10 + (end - a);
    *out++ = std::is_sorted(a, a + 6) + 2 * std::is_sorted(b, b + 3) + 4 * std::is_sorted(b, b);
    *out++ = std::copy_if(a, a + 6, odd, [](unsigned x) { return x % 2; }) - odd;
    *out++ = odd[2];
}
