// The size and alignment of every vector type, and the loads and stores with hints.
// grid 1
// block 1
// args u32[54] u32[256]
#define ONE(T) *out++ = sizeof(T) * 100 + alignof(T)
#define ALL(T) ONE(T##1), ONE(T##2), ONE(T##3)

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    ALL(char), ALL(uchar), ALL(short), ALL(ushort), ALL(int), ALL(uint), ALL(long), ALL(ulong);
    ALL(longlong), ALL(ulonglong), ALL(float), ALL(double);
    ONE(char4), ONE(uchar4), ONE(short4), ONE(ushort4), ONE(int4), ONE(uint4), ONE(float4),
        ONE(double4);
    ONE(double4_16a), ONE(double4_32a), ONE(longlong4_32a), ONE(ulong4_16a);
    __stcs(out, __ldca(in) + __ldcg(in + 1) + __ldcs(in + 2));
    __stwt(out + 1, __ldlu(in + 3) + __ldcv(in + 4));
    __stcg((uint2 *)out + 1, __ldg((const uint2 *)in + 3));
    __stwb(out + 4, make_char2(-1, 2).x), out[5] = dim3(4, 5).z;
}
