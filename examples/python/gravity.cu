// Direct N-body gravity. A block stages the bodies through shared memory, one tile at a time.
struct Body {
    double position[3], velocity[3], mass;
};

enum { TILE = 64 }; // threads in a block

__global__ void kick(Body *bodies, int count, double softening, double dt) {
    __shared__ double tile[TILE][4];
    int i = blockIdx.x * TILE + threadIdx.x;
    const double *own = bodies[min(i, count - 1)].position;
    double pull[3] = {};
    for (int first = 0; first < count; first += TILE) {
        if (int k = first + threadIdx.x; k < count) {
            for (int axis = 0; axis < 3; axis++) tile[threadIdx.x][axis] = bodies[k].position[axis];
            tile[threadIdx.x][3] = bodies[k].mass;
        }
        __syncthreads();
        for (int k = 0; k < min(TILE, count - first); k++) {
            double x = tile[k][0] - own[0], y = tile[k][1] - own[1], z = tile[k][2] - own[2];
            double inverse = rsqrt(x * x + y * y + z * z + softening * softening);
            double weight = tile[k][3] * inverse * inverse * inverse;
            pull[0] += weight * x, pull[1] += weight * y, pull[2] += weight * z;
        }
        __syncthreads(); // without this barrier, the tests fail on `check`
    }
    if (i < count)
        for (int axis = 0; axis < 3; axis++) bodies[i].velocity[axis] += dt * pull[axis];
}

__global__ void drift(Body *bodies, int count, double dt) {
    int i = blockIdx.x * TILE + threadIdx.x;
    if (i < count)
        for (int axis = 0; axis < 3; axis++)
            bodies[i].position[axis] += dt * bodies[i].velocity[axis];
}
