/* Finds and loads a texture's texels, as an NVIDIA GPU does.
 *
 * All lanes of a gang usually read one texture, so a branch on its description costs little. Arrays
 * have only constant indices, which keeps them in registers under the checker too. */
#pragma once

#include "kiln_view_abi.h"

namespace __kiln {
/* Each channel is an integer, or the bits of a float. */
template <int n> struct texel {
    unsigned of[n];
};

template <int n, class Step> void each(Step step) {
    if constexpr (n > 1) each<n - 1>(step);
    step(n - 1);
}

inline float as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline unsigned as_bits(float x) { return __builtin_bit_cast(unsigned, x); }

inline unsigned widen_half(unsigned half) {
    unsigned size = half & 0x7fff;
    unsigned bits = size < 0x400 ? as_bits((int)size * 0x1p-24f)
                                 : (size << 13) + (size < 0x7c00 ? 112 << 23 : 224 << 23);
    return bits | (half & 0x8000) << 16;
}

/* Vector code gathers whole words much faster than bytes, but the checker must see the very bytes
 * that are meant. */
inline unsigned load_first_word(const __kiln_view &view, int place) {
    int shift = view.channel_shift, bytes = view.channels << shift;
    if (__kiln_is_checked() && bytes == 1) return ((const unsigned char *)view.texels)[place];
    if (__kiln_is_checked() && bytes == 2)
        return ((const unsigned short *)view.texels)[place >> (1 - shift)];
    return ((const unsigned *)view.texels)[place >> (2 - shift)] >>
           ((unsigned)place << (3 + shift) & 31);
}

/* A channel that the texture lacks is 0. */
template <int n, bool is_float> void load(const __kiln_view &view, int place, texel<n> &out) {
    int shift = view.channel_shift;
    texel<n> words = {load_first_word(view, place)};
    each<n>([&](int k) {
        if (k && 4 * k < view.channels << shift)
            words.of[k] = ((const unsigned *)view.texels + k)[place >> (2 - shift)];
        out.of[k] = words.of[k];
    });
    if (shift == 2) return;
    int unused = 32 - (8 << shift);
    each<n>([&](int c) {
        unsigned top = (shift ? words.of[c / 2] >> 16 * (c % 2) : *words.of >> 8 * c) << unused;
        out.of[c] = c >= view.channels ? 0 : view.is_signed ? (int)top >> unused : top >> unused;
    });
    if (is_float && view.is_half) each<n>([&](int c) { out.of[c] = widen_half(out.of[c]); });
}

/* Where a coordinate lies on its axis, in 512ths of a texel. A normalised one first loses all but
 * 21 to 23 bits after its point. NaNs and subnormals count as 0. */
inline int position(const __kiln_view &view, const __kiln_level &level, int axis, float x) {
    int mode = view.address[axis], size = level.size[axis];
    if (mode >= __KILN_WRAP) x -= 2 * __builtin_truncf(x / 2);
    x = __builtin_fabsf(x) >= __FLT_MIN__ ? x : 0;
    float most = view.has_unit_axes ? 2 : 1 << 20, scale = view.has_unit_axes ? 1 << 23 : 512;
    int fixed = (int)__builtin_floorf((x < -most ? -most : x > most ? most : x) * scale);
    if (!view.has_unit_axes) return fixed;
    fixed &= level.place_mask & (mode == __KILN_WRAP     ? (1 << 23) - 1
                                 : mode == __KILN_MIRROR ? (1 << 24) - 1
                                                         : -1);
    return (fixed >> 14) * size + ((fixed & 16383) * size >> 14);
}

/* Marks a place that is in the border. It stays negative when the other axes' places are added. */
constexpr int IN_BORDER = -0x7fffffff - 1;

inline int add_places(int a, int b) { return (int)((unsigned)a + b) | ((a | b) & IN_BORDER); }

/* The two neighbours on one axis, and the second one's weight in 256ths. */
struct neighbours {
    int low, high, weight = 256;
};

inline void find_neighbours(const __kiln_view &view, const __kiln_level &level, int axis, float x,
                            bool filters, neighbours &out) {
    int mode = view.address[axis], size = level.size[axis], at = position(view, level, axis, x);
    at = filters ? (at - 255) >> 1 : (at >> 1) - 256;
    int low = at >> 8, high = low + 1;
    out.weight = filters ? at & 255 : 256;
    if (filters && mode == __KILN_CLAMP && (unsigned)at >= 256u * (size - 1)) out.weight = 0;
    if (mode == __KILN_WRAP) {
        low = low < 0 ? size - 1 : low;
        high = high < size ? high : 0;
    } else if (mode == __KILN_MIRROR) {
        low = min(low, 2 * size - 1 - low);
        high = min(high, 2 * size - 1 - high);
    }
    out.low = max(min(low, size - 1), 0) * level.stride[axis];
    out.high = max(min(high, size - 1), 0) * level.stride[axis];
    if (mode != __KILN_BORDER) return;
    if ((unsigned)low >= (unsigned)size) out.low = IN_BORDER;
    if ((unsigned)high >= (unsigned)size) out.high = IN_BORDER;
}

/* Four texels, x first. Those that a read does not need are 0. */
template <int n> struct quad {
    texel<n> of[4];
};

/* Loads the corners from `first` on. A loop keeps the code small, since each texture call has its
 * own copy. */
template <int n, bool is_float>
void load_quad(const __kiln_view &view, int start, const neighbours &x, const neighbours &y,
               int first, quad<n> &out) {
    int corner = first;
#pragma nounroll
    do {
        int place =
            add_places(add_places(start, corner & 1 ? x.high : x.low), corner & 2 ? y.high : y.low);
        each<3>([&](int k) { each<n>([&](int c) { out.of[k].of[c] = out.of[k + 1].of[c]; }); });
        each<n>([&](int c) { out.of[3].of[c] = view.border[c]; });
        if (place >= 0) load<n, is_float>(view, place, out.of[3]);
    } while (++corner < 4);
}
} // namespace __kiln
