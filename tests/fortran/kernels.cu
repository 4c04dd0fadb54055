#include <cooperative_groups.h>
#include <cuComplex.h>

struct particle {
    double x, v;
    int id;
};
struct table {
    double of[40];
    const double *extra;
};
__constant__ float weights[3];
__device__ double step;

__device__ int place() { return blockIdx.x * blockDim.x + threadIdx.x; }

template <class T> __global__ void axpy(T *y, const T *x, T a) { y[place()] += a * x[place()]; }
__global__ void number(int *y) { y[place()] = place() + 1; }
__global__ void lax(int *y, int *x) { y[place()] = x[place()]; }
__global__ void add_twice(int *a, int *b) { a[place()] += 1, b[place()] += 10; }
__global__ void relay(int *a, int *b) { a[1] = 7, b[1] = b[0] + 1; }
__global__ void turn(cuDoubleComplex *z, cuDoubleComplex by) { z[place()] = cuCmul(z[place()], by); }
__global__ void swap_parts(float4 *z) { *z = make_float4(z->y, z->x, z->w, z->z); }
__global__ void push(particle *all, particle by) {
    all[place()].x += by.x * all[place()].v;
    all[place()].id += by.id;
}
__global__ void look_up(double *y, table t, const double *maybe) {
    y[0] = t.of[39] + t.extra[1] + (maybe ? *maybe : -0.5);
}
__global__ void scalars(double *y, signed char a, short b, long long c, float d, bool e, char f) {
    y[0] = a, y[1] = b, y[2] = c, y[3] = d, y[4] = e, y[5] = f;
}
struct tagged { float x; int id; };
__global__ void take(tagged t) {}
__global__ void negate(bool *flags) { flags[place()] = !flags[place()]; }
__global__ void weigh(float *y) { y[place()] = 2 * weights[place()]; }
__global__ void complain(int *y) {
    y[0] = 5;
    kiln_raise("density %d", -3);
}
__global__ void shape(int *y) {
    extern __shared__ int room[];
    if (threadIdx.x + threadIdx.y + threadIdx.z + blockIdx.x + blockIdx.y + blockIdx.z) return;
    room[y[0]] = gridDim.x * blockDim.x;
    y[0] = room[y[0]], y[1] = gridDim.y * blockDim.y, y[2] = gridDim.z * blockDim.z;
    y[3] = blockDim.x;
}
__global__ void meet(int *y) {
    atomicAdd(y, 1);
    cooperative_groups::this_grid().sync();
    if (!place()) y[1] = y[0];
}

#define SIX(p) int p##1, int p##2, int p##3, int p##4, int p##5, int p##6
__global__ void many(int *y, SIX(a), SIX(b), SIX(c), SIX(d), SIX(e), int last) {
    y[0] = a1, y[1] = c3, y[2] = e6, y[3] = last;
}
