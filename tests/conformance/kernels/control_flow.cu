// Switch, goto, break, continue and recursion, each lane its own way; a division that only some
// lanes may run. grid 1 block 70 args u32[70] u32[256]
__device__ unsigned gcd(unsigned a, unsigned b) { return b ? gcd(b, a % b) : a; }

extern "C" __global__ void run(unsigned *out, const unsigned *in) {
    unsigned t = threadIdx.x, v = in[t], sum = gcd(v >> 16, 5040);
    for (unsigned k = 0; k < t % 11; k++) {
        switch ((v >> 2 * k) & 3) {
        case 0: continue;
        case 1: sum += k; break;
        case 2:
            if (sum & 4) goto done;
        default: sum *= 3;
        }
        if (v % 3) sum += 1000 / (v % 3);
    }
    sum ^= 0x5500;
done:
    out[t] = sum;
}
