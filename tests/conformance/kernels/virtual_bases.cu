// A diamond of classes, whose constructors and virtual calls find the one shared base.
// grid 1
// block 4
// args u32[4]
struct Base {
    unsigned value;
    __device__ Base(unsigned value) : value(value) {}
    __device__ virtual unsigned digit() const { return 1; }
};
struct Left : virtual Base {
    unsigned seen;
    __device__ __noinline__ Left() : Base(0), seen(value * 10 + digit()) {}
    __device__ unsigned digit() const override { return 2; }
};
struct Right : virtual Base {
    __device__ Right() : Base(0) { value++; }
};
struct Both : Left, Right {
    __device__ Both(unsigned value) : Base(value) {}
    __device__ unsigned digit() const override { return 3; }
};

extern "C" __global__ void run(unsigned *out) {
    Both both(threadIdx.x + 1);
    Right *volatile right = &both;
    out[threadIdx.x] = both.seen * 100 + right->value * 10 + right->digit();
}
