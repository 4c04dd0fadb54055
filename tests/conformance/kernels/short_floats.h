// What the half and bfloat16 sweeps share. NAME puts the type's name into a function's.
#pragma once
#include "sweep.h"

template <class H, class H2> void sweep_short_floats(unsigned *out, int digits, int top) {
    Sweep sweep{out};
    struct {
        Sweep &to;
        void put(H h) { to.put(__hisnan(h) ? 1 : (int)NAME(__, _as_ushort)(h)); }
        void put(H2 v) { put(v.x), put(v.y); }
    } h{sweep};
    auto any = [&] { return NAME(__ushort_as_, )(sweep.any_bits(digits, top)); };
    H a = any(), b = any(), c = any();
    H2 u(a, b), v(c, a);
    float f = sweep.any_float();
    unsigned i = sweep.any_integer(32);
    unsigned long long l = sweep.any_integer(64);

    h.put(a + b), h.put(a - b), h.put(a * b), h.put(a / b), h.put(-a), h.put(__habs(a));
    h.put(__hfma(a, b, c)), h.put(__hfma(a, b, -__hmul_rn(a, b))), h.put(__hfma_relu(a, b, c));
    h.put(__hadd_sat(a, b)), h.put(__hmul_sat(a, b)), h.put(__hfma_sat(a, b, c));
    h.put(__hmin(a, b)), h.put(__hmax(a, b)), h.put(__hmin_nan(a, b)), h.put(__hmax_nan(a, b));
    h.put(hfloor(a)), h.put(hceil(a)), h.put(htrunc(a)), h.put(hrint(a)), h.put(hsqrt(a));
    h.put(u + v), h.put(__hfma2(u, v, u)), h.put(__hlt2(u, v)), h.put(__hcmadd(u, v, u));
    h.put(__lowhigh2highlow(u)), h.put(NAME(__highs2, 2)(u, v)),
        h.put(NAME(__floats2, 2_rn)(f, -f));
    h.put(H(sweep.any_double())), h.put(H((int)i)), h.put(H(l));
    h.put(H((double)NAME(__, 2float)(a) * (1 + 1.0 / (2 << digits)) + 1e-13));
    {
        auto &s = h;
#define FROM(type, x) EXPAND(EACH_MODE, NAME(__##type##2, ), x)
#define TO(type) EXPAND(EACH_MODE, NAME(__, 2##type), a)
#define EXPAND(macro, name, x) macro(name, x)
        FROM(float, f), FROM(short, i), FROM(ushort, i), FROM(int, i), FROM(uint, i), FROM(ll, l),
            FROM(ull, l);
    }
    Sweep &s = sweep;
    TO(short), TO(ushort), TO(int), TO(uint), TO(ll), TO(ull);
    s.put((float)a), s.put((int)a), s.put((int)(short)a), s.put((int)(unsigned char)a),
        s.put(__hisinf(a));
    s.put((a == b) + 2 * (a != b) + 4 * (a < b) + 8 * (a >= b) + 16 * __hne(a, b) +
          32 * __hequ(a, b) + 64 * __hgtu(a, b) + 128 * (u == v) + 256 * (u != v) +
          512 * __hble2(u, v));
    s.put(__hgeu2_mask(u, v));
}
