// For kernels that try many PTX instructions on the values of sweep.h.
#pragma once

#include "sweep.h"

typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;

// Each makes an operand's constraint and type from its letter.
#define h(x) "h"(u16(x))
#define r(x) "r"(u32(x))
#define l(x) "l"(u64(x))
#define f(x) "f"(float(x))
#define d(x) "d"(double(x))
typedef u16 type_h;
typedef u32 type_r;
typedef u64 type_l;
typedef float type_f;
typedef double type_d;

// Runs `text`, and records its result %0, whose constraint is `letter`.
#define TRY(letter, text, ...)                                                                     \
    {                                                                                              \
        type_##letter result;                                                                      \
        asm volatile(text : "=" #letter(result) : __VA_ARGS__);                                    \
        s.put(result);                                                                             \
    }
#define TRY1(letter, name, a) TRY(letter, name " %0, %1;", a)
#define TRY2(letter, name, a, b) TRY(letter, name " %0, %1, %2;", a, b)
#define TRY3(letter, name, a, b, c) TRY(letter, name " %0, %1, %2, %3;", a, b, c)

// Likewise for text that sets the predicate p, and may set q.
#define TEST(text, ...)                                                                            \
    TRY(r,                                                                                         \
        "{ .reg .pred p, q; mov.pred q, 0; " text                                                  \
        " selp.u32 %0, 1, 0, p; @q add.u32 %0, %0, 2; }",                                          \
        __VA_ARGS__)
