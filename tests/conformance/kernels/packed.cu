// The SIMD video instructions, on bytes and on halfwords.
// grid 8
// block 128
// args u32[82] u32[256]
#include "sweep.h"

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    Sweep s{out};
    unsigned a = s.any_integer(32), b = s.any_integer(32);
#define ONE(name) s.put(__v##name##2(a)), s.put(__v##name##4(a))
#define TWO(name) s.put(__v##name##2(a, b)), s.put(__v##name##4(a, b))
#define SIGNS(name) TWO(name##s), TWO(name##u)
    ONE(abs), ONE(absss), ONE(neg), ONE(negss);
    TWO(add), TWO(addss), TWO(addus), TWO(sub), TWO(subss), TWO(subus), TWO(haddu);
    SIGNS(absdiff), SIGNS(sad), SIGNS(avg), SIGNS(min), SIGNS(max);
    TWO(cmpeq), TWO(cmpne), SIGNS(cmplt), SIGNS(cmple), SIGNS(cmpgt), SIGNS(cmpge);
    TWO(seteq), TWO(setne), SIGNS(setlt), SIGNS(setle), SIGNS(setgt), SIGNS(setge);
}
