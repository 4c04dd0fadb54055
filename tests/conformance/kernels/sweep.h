// For kernels that try many functions on many values. Word k of the output is a checksum of what
// the k-th call of put got in every thread.
#pragma once

struct Sweep {
    unsigned *out;
    unsigned thread = blockIdx.x * blockDim.x + threadIdx.x, state = thread * 977 + 1;

    static unsigned mix(unsigned x) {
        x = (x ^ x >> 15) * 0x9e3779b1;
        x = (x ^ x >> 13) * 0x85ebca6b;
        return x ^ x >> 16;
    }
    void put_word(unsigned word) { atomicAdd(out++, mix(word + mix(thread))); }

    template <class T> void put(T x) {
        if (sizeof x == 8) put_word((unsigned long long)x >> 32);
        put_word(x);
    }
    // Devices differ in which NaN they make.
    void put(float x) { put(x != x ? 1 : __float_as_int(x)); }
    void put(double x) { put(x != x ? 1 : __double_as_longlong(x)); }

    unsigned next() { return mix(state += 0x632be5ab); }
    unsigned long long next_wide() {
        unsigned long long high = next();
        return high << 32 | next();
    }

    // Any length, either sign, and often near a power of two.
    unsigned long long any_integer(int bits) {
        unsigned kind = next(), shift = next() % bits;
        unsigned long long x = next_wide() >> (64 - bits);
        if (kind % 4 == 0) x = (1ull << shift) + x % 3 - 1;
        if (kind % 4 == 1) x >>= shift;
        return kind & 4 ? -x : x;
    }

    // Zeros, infinities, NaNs, subnormals, the largest numbers, ties and numbers of like size.
    unsigned long long any_bits(int digits, int top) {
        unsigned kind = next(), place = next();
        unsigned long long fraction = next_wide() >> (64 - digits), exponent = place % top;
        if (kind & 16) fraction &= ~0ull << next() % digits;
        switch (kind % 16) {
        case 0: fraction = 0, exponent = place % 2 * top; break;
        case 1: exponent = place % 4 ? 0 : top; break;
        case 2: exponent = top - 1 - place % 2; break;
        case 3: exponent = place % 30; break;
        case 4:
        case 5: break;
        case 6:
        case 7:
        case 8: exponent = (top / 2 - 30 + place % 98 + top) % top; break;
        default: exponent = top / 2 - 2 + place % 5;
        }
        if (exponent == top && fraction) fraction |= 1ull << (digits - 1);
        return (exponent + (kind >> 31) * (top + 1)) << digits | fraction;
    }
    float any_float() { return __uint_as_float(any_bits(23, 255)); }
    double any_double() { return __longlong_as_double(any_bits(52, 2047)); }
};

#define EACH_MODE(name, ...)                                                                       \
    s.put(name##_rn(__VA_ARGS__)), s.put(name##_rz(__VA_ARGS__)), s.put(name##_ru(__VA_ARGS__)),   \
        s.put(name##_rd(__VA_ARGS__))
