// row: Vector types
__global__ void k(float4 *p, dim3 size) { *p = make_float4(size.x, size.y, size.z, 0); }
