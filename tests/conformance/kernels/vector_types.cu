// Vector types: their sizes, alignments, loads and stores.
// grid 1
// block 16
// args u32[72] u32[256]
extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned t = threadIdx.x;
    uint4 v = __ldg((const uint4 *)in + t);
    float2 f = make_float2(v.x >> 20, v.y >> 20);
    uchar4 c = make_uchar4(v.z, v.z >> 8, 3, 4);
    ((uint4 *)out)[t] = make_uint4(f.x + f.y, c.x + c.y * c.w, v.w, t);
    if (t == 0) {
        out[64] = sizeof(float3), out[65] = alignof(float3), out[66] = alignof(float4),
        out[67] = alignof(double2);
        out[68] = sizeof(dim3), out[69] = alignof(short2), out[70] = sizeof(long),
        out[71] = alignof(int2);
    }
}
