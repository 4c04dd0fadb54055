// row: `printf`
__global__ void k(int n) {
    printf("%d\n", n);
    assert(n);
    if (n < 0) kiln_raise("%d is negative", n);
}
