// Virtual functions, placement new, destructors, moves and initialiser lists.
// grid 1
// block 48
// args u32[48] u32[256]
struct Shape {
    unsigned &log;
    __device__ Shape(unsigned &log) : log(log) {}
    __device__ virtual unsigned area() const = 0;
    __device__ virtual ~Shape() { log += 1000000; }
};
struct Square : Shape {
    unsigned side;
    __device__ Square(unsigned &log, unsigned side) : Shape(log), side(side) {}
    __device__ unsigned area() const override { return side * side; }
};
struct Strips : Shape {
    unsigned sum = 0;
    __device__ Strips(unsigned &log, std::initializer_list<unsigned> widths) : Shape(log) {
        for (unsigned width : widths) sum += width;
    }
    __device__ unsigned area() const override { return sum; }
};

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    alignas(Strips) char room[sizeof(Strips)];
    unsigned v = in[threadIdx.x] % 500, log = 0;
    Shape *shape = v & 1 ? (Shape *)new (room) Square(log, v) : new (room) Strips(log, {v, 2, 3});
    unsigned area = shape->area();
    shape->~Shape();
    out[threadIdx.x] = std::move(area) + log;
}
