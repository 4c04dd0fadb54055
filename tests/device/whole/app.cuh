#pragma once

#include <fstream>

#define OPERATION(name, sign)                                                                      \
    __global__ void name(int *out) { *out = 10 sign 4; }                                           \
    inline void launch_##name(int *out) { name<<<1, 1>>>(out); }

#ifdef __GNUC__
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#else
#define ALIGNED(bytes)
#endif

struct ALIGNED(32) aligned {
    char c;
};

#pragma pack(push, 1)
struct packed {
    char c;
    int i;
};
#pragma pack(pop)

typedef struct {
    int first, second;
} pair_of_ints;

inline __host__ __device__ pair_of_ints operator+(pair_of_ints a, pair_of_ints b) {
    return {a.first + b.first, a.second + b.second};
}

class reader {
    std::ifstream file;

  public:
    virtual ~reader() { file.close(); }
    bool operator!() const { return !file; }
};
