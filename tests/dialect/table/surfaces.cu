// row: [Textures
// refusal: surfaces
__global__ void k(cudaSurfaceObject_t s) { surf2Dwrite(1.0f, s, 4, 0, cudaBoundaryModeZero); }
