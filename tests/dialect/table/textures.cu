// row: [Textures
// refusal: textures
__global__ void k(float *p, cudaTextureObject_t image) { *p = tex2D<float>(image, 1, 2); }
