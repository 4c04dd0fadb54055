# Inline PTX on the CPU: its errors, and what the checker and a debugger's build make of it. The
# conformance kernels have its results.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
need cpu

# One build reports all of these, each at its own line.
faults=(
    'wgmma.fence.sync.aligned;|the PTX instruction "wgmma.fence.sync.aligned"'
    'add.unheard.u32 %0, %0, 1;|the PTX instruction "add.unheard.u32"'
    'add.u32 %0, 1;|"add.u32" with these operands'
    'add.u32 1, %0, %0;|"add.u32" with these operands'
    'mov.u32 %0, %%pm0;|does not support "%pm0"'
    'mov.u32 %0, 1|ends where ";" should be'
    'ld.u32 %0, [%0 + x];|has "x]" where a number should be'
    'bra away;|a branch out of its asm statement, as to "away"'
    '{ .reg .v4 .f32 v; }|".reg .v4"'
)
for k in "${!faults[@]}"; do
    echo "__global__ void k$k(int *p) { asm volatile(\"${faults[k]%|*}\" : \"+r\"(*p)); }"
done >faults.cu
expect 1 "cannot compile" "$kiln" build faults.cu -t cpu
for k in "${!faults[@]}"; do
    [[ $(grep "^faults.cu:$((k + 1)):" <<<"$output") == *"${faults[k]#*|}"* ]] ||
        fail "line $((k + 1)) should say '${faults[k]#*|}':"$'\n'"$output"
done

cat >k.cu <<'END'
__device__ void unused() { asm volatile("wgmma.fence.sync.aligned;"); }
__device__ unsigned high(unsigned x) {
    asm volatile("addc.u32 %0, %0, 0;" : "+r"(x));
    return x;
}
__global__ void carry(unsigned *p) {
    asm volatile("add.cc.u32 %0, %0, -1;" : "+r"(p[1]));
    p[2] = high(p[2]);
}
__global__ void past_end(unsigned *p) {
    asm volatile("ld.global.u32 %0, [%1+12];" : "=r"(*p) : "l"(p));
}
__global__ void race(unsigned *p) {
    __shared__ unsigned tile[64];
    unsigned base = __cvta_generic_to_shared(tile), t = threadIdx.x;
    asm volatile("st.shared.u32 [%0], %1;" ::"r"(base + 4 * t), "r"(t));
    p[t] = tile[63 - t];
}
END
expect 0 ": 0 0 3" "$kiln" run k.cu carry -d cpu -g 1 -b 1 count:3
expect 0 ": 0 0 3" env KILN_DEBUG=1 "$kiln" run k.cu carry -d cpu -g 1 -b 1 count:3
expect 1 "out-of-bounds read at k.cu:11" "$kiln" run k.cu past_end -d check -g 1 -b 1 count:3
expect 1 "data race" "$kiln" run k.cu race -d check -g 1 -b 64 count:64
says "k.cu:16"

# Clang stores a member function's tokens, and parses them later.
cat >members.cu <<'END'
struct Zero { int n = 0; };
struct Members {
    __device__ int run(int *p) {
        __shared__ Zero zero;
        extern __shared__ int dynamic[];
        asm volatile("st.u32 [%1], %0; st.u32 [%1+4], %laneid;" ::"r"(7) "l"(p) : "memory");
        return zero.n = dynamic[0] = 5;
    }
};
__global__ void k(int *p) { p[2] = Members().run(p); }
END
expect 0 ": 7 0 5" "$kiln" run members.cu k -d check -g 1 -b 1 --shared 4 count:3

echo '__global__ void k(int *p) { asm("shfl.sync.bfly.b32 %0, %0, 1, 31, -1;" : "+r"(*p)); }' >wide.cu
expect 1 "needs warps of 32 lanes" "$kiln" build wide.cu -t cpu --warp-size 64
