// row: Inline PTX
// refusal: inline PTX
__global__ void k(float *p) { asm volatile("ex2.approx.f32 %0, %0;" : "+f"(*p)); }
