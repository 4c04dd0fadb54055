/* The arithmetic of an NVIDIA GPU's texture filter, as measured on Hopper. Weights are 256ths.
 * Every operation here is exact, apart from those that say how they round. */
#pragma once

#include "texels.h"

namespace __kiln {
inline int share(int weight, int of) { return (weight * of + 128) >> 8; }

/* One channel's weighted sum, of one quad or of several. */
struct weighted_sum {
    int whole = 0;      /* of normalised integers */
    double real = -0.0; /* of floats, times 256 */
    int exponent = 0;   /* the largest among those floats, with its bias */
};

inline int exponent_of(unsigned bits) { return bits >> 23 & 255; }
inline int digits_of(const __kiln_view &view) { return view.is_half ? 11 : 24; }
inline double power_of_two(int n) { return __builtin_bit_cast(double, (long)(n + 1023) << 52); }

/* A quad's floats are cut to four bits below the last digit of its largest. Subnormals, and texels
 * with no weight, count as zeros. The sums of several quads are cut to a common unit too. */
template <bool is_one_quad>
void add_floats(const __kiln_view &view, unsigned (&bits)[4], const int (&weights)[4],
                weighted_sum &sum) {
    int top = view.is_half ? 113 : 0;
    each<4>([&](int k) {
        if (!weights[k]) bits[k] = 1u << 31;
        top = max(top, exponent_of(bits[k]));
    });
    double total = -0.0;
    each<4>([&](int k) {
        int cut = max(top - exponent_of(bits[k]) + 20 - digits_of(view), 0);
        unsigned kept = (cut > 23) | !exponent_of(bits[k]) ? 1u << 31 : ~0u << (cut & 31);
        total += (double)as_float(bits[k] & kept) * weights[k];
    });
    sum.exponent = max(sum.exponent, top);
    if (is_one_quad) {
        sum.real = total;
        return;
    }
    int unit = (sum.exponent & -4) - 130 - digits_of(view);
    double per_unit = power_of_two(-unit);
    sum.real = (__builtin_floor(sum.real * per_unit) + __builtin_floor(total * per_unit)) *
               power_of_two(unit);
}

/* The four weights always add up to `weight`. */
template <bool is_one_quad, int n>
void add_quad(const __kiln_view &view, const quad<n> &corners, int along_x, int along_y, int weight,
              weighted_sum (&sums)[n]) {
    int right = share(along_x, weight), left = weight - right;
    int first = share(256 - along_y, left), last = share(along_y, right);
    const int weights[] = {first, right - last, left - first, last};
    if (view.scale) {
        each<n>([&](int c) {
            each<4>([&](int k) { sums[c].whole += weights[k] * (int)corners.of[k].of[c]; });
        });
        return;
    }
    each<n>([&](int c) {
        unsigned bits[4];
        int own[4];
        each<4>([&](int k) {
            bits[k] = corners.of[k].of[c];
            /* An infinity or a NaN counts even if its weight was rounded to 0. */
            bool is_near =
                (weight > 0) & (along_x != (k & 1 ? 0 : 256)) & (along_y != (k & 2 ? 0 : 256));
            own[k] = weights[k] + (is_near & (exponent_of(bits[k]) == 255));
        });
        add_floats<is_one_quad>(view, bits, own, sums[c]);
    });
}

inline unsigned normalized(int value, int scale) {
    return as_bits((float)max(value, -scale) / (float)scale);
}

/* Filtered integers have 16 bits, whatever their texels have. */
inline unsigned finish_integer(const __kiln_view &view, int sum) {
    int value = view.scale == 127 ? sum + (((sum >> 4) + (sum >> 12) + 4) >> 3)
                                  : ((view.scale == 255 ? 257 : 1) * sum + 128) >> 8;
    return normalized(value, view.is_signed ? 32767 : 65535);
}

/* What leaves the filter has no subnormals, and only one NaN. */
inline unsigned cleaned(unsigned bits) {
    return bits << 1 > 0xff000000 ? 0x7fffffff : exponent_of(bits) ? bits : bits & 1u << 31;
}

/* Rounds to the texels' own type, with ties away from zero. */
inline unsigned finish_float(const __kiln_view &view, double sum) {
    double value = sum / 256;
    /* Small halves have fewer digits. Adding the least normal one gives them its spacing. */
    double lift =
        view.is_half && __builtin_fabs(value) < 0x1p-14 ? __builtin_copysign(0x1p-14, value) : 0;
    unsigned long last_digit = 1ul << (53 - digits_of(view));
    unsigned long rounded =
        (__builtin_bit_cast(unsigned long, value + lift) + last_digit / 2) & -last_digit;
    unsigned size = as_bits((float)(__builtin_bit_cast(double, rounded) - lift)) & 0x7fffffff;
    unsigned sign = as_bits((float)value) & 1u << 31;
    return cleaned(sign | size);
}
} // namespace __kiln
