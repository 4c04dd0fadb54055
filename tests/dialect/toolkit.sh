# How the CPU finds NVIDIA's headers, first with made-up ones, and how it runs the real CUB.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
need cpu

put() { mkdir -p "${1%/*}" && echo "$2" >"$1"; }

# gives NUMBER SETTING...: with only these settings, the headers add up to NUMBER.
gives() {
    expect 0 "i32[1]: $1" env -u CUDA_HOME -u CUDA_PATH -u CONDA_PREFIX -u VIRTUAL_ENV "${@:2}" \
        "$kiln" run k.cu k -d cpu -g 1 -b 1 zeros:1
}

cat >k.cu <<'END'
#include <cub/version.cuh>
#include <curand_kernel.h>
#if __has_include(<cublas_v2.h>)
#error "a header for the host is in sight"
#endif
__global__ void k(int *p) { *p = FROM_CUB + FROM_CURAND; }
END
wheels=venv/lib/python3.12/site-packages/nvidia
put toolkit/include/cccl/cub/version.cuh '#define FROM_CUB 10'
put toolkit/include/cublas_v2.h ''
put conda/targets/x86_64-linux/include/cub/version.cuh '#define FROM_CUB 20'
put conda/targets/x86_64-linux/include/curand_kernel.h '#define FROM_CURAND 2'
put $wheels/cuda_cccl/include/cub/version.cuh '#define FROM_CUB 30'
put $wheels/curand/include/curand_kernel.h '#define FROM_CURAND 3'

expect 1 "nvidia-curand" env CUDA_HOME=toolkit "$kiln" build k.cu -t cpu
says "k.cu:2"
never_says "file not found"
put toolkit/include/curand_kernel.h '#define FROM_CURAND 1'
gives 11 CUDA_HOME=toolkit
expect 0 "0 compiled now" env CUDA_HOME=toolkit "$kiln" build k.cu -t cpu

# The cache notices other headers, and a change to the same ones.
gives 22 CONDA_PREFIX="$PWD/conda"
gives 33 VIRTUAL_ENV="$PWD/venv"
put toolkit/include/curand_kernel.h '#define FROM_CURAND 4'
gives 14 CUDA_HOME=toolkit

# A kernel that uses none of them does not depend on them.
echo '__global__ void k() {}' >plain.cu
expect 0 "1 compiled now" env CUDA_HOME=toolkit "$kiln" build plain.cu -t cpu
expect 0 "0 compiled now" env CUDA_HOME=conda "$kiln" build plain.cu -t cpu

output=$("$kiln" run "$source_dir/tools/bench/workloads/block_sum/cub.cu" run -d cpu -g 1 -b 256 \
    zeros:1 count:256 2>&1) || need toolkit "$output"
says "f32[1]: 32640"
never_says "reference executor"
