/* Rounds numbers to the two kinds of 16-bit float. */
#pragma once

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

__extension__ typedef _Float16 kiln_half;

static inline uint16_t kiln_half_bits(double value) {
    uint16_t bits;
    memcpy(&bits, &(kiln_half){(kiln_half)value}, sizeof bits);
    return bits;
}

/* A bfloat16 is the upper half of a float. Rounding to its 8 bits of precision first avoids
 * rounding twice. */
static inline uint16_t kiln_bfloat16_bits(long double value) {
    enum { DIGITS = 8 };
    int exponent = 0;
    if (isfinite(value)) frexpl(value, &exponent);
    int step = (exponent < FLT_MIN_EXP ? FLT_MIN_EXP : exponent) - DIGITS;
    uint32_t bits;
    memcpy(&bits, &(float){(float)ldexpl(nearbyintl(ldexpl(value, -step)), step)}, sizeof bits);
    return (uint16_t)(bits >> 16);
}
