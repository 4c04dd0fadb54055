/* Each kernel runs as 2 blocks of 128 threads with 512 bytes of dynamic shared memory. `out` holds
 * 256 zeros, `in` the numbers from 1 to 256, and nothing has written the 256 words of `fresh`. */
#define KERNEL(name) __global__ void name(int *out, const int *in, int *fresh)
#define T ((int)threadIdx.x)
#define ID ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define LANE (T % warpSize)
#define ALL (~decltype(__activemask())())
