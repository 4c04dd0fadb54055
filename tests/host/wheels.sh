# This machine's NVRTC, laid out as pip lays out the wheels of CUDA 12 and 13, with made-up headers.
#   wheels.sh SOURCE BUILD NVRTC
source "${BASH_SOURCE%/*}/../scripts/common.sh"
nvrtc=$(realpath "$1")
unset CUDA_HOME CUDA_PATH CONDA_PREFIX KILN_NVRTC_LIBRARY LD_LIBRARY_PATH
export VIRTUAL_ENV=$scratch/venv
wheels=$VIRTUAL_ENV/lib/python3.12/site-packages/nvidia

put() { mkdir -p "$wheels/${1%/*}" && cat >"$wheels/$1"; }

# lay_out NVRTC RUNTIME CCCL CRT: the folders of the library and of the three sets of headers.
lay_out() {
    rm -rf "$wheels"
    put "$1/libnvrtc.so.12" <"$nvrtc"
    ln -s "${nvrtc%/*}"/libnvrtc-builtins.so.*.* "$wheels/$1"
    put "$2/cuda_fp16.h" <<<$'#include <crt/made_up.h>\n#define FROM_RUNTIME 1'
    put "$4/crt/made_up.h" <<<'#define FROM_CRT 2'
    # As CCCL 3.2 and later do round each of their headers.
    put "$3/cuda/std/__cccl/made_up.h" <<'END'
#pragma push_macro("restrict")
#undef restrict
constexpr int restrict = 4, FROM_CCCL = restrict;
#  pragma pop_macro("restrict")
END
}

cat >k.cu <<'END'
#include <cuda/std/__cccl/made_up.h>
#include <cuda_fp16.h>
static_assert(FROM_RUNTIME + FROM_CRT + FROM_CCCL == 7, "");
__global__ void k(int *restrict to, const int *restrict from) { *to = *from; }
END
# The toolkit's own CCCL, before and after Kiln's header for the same types.
for order in "stdint.h cuda/std/cstdint" "cuda/std/cstdint stdint.h"; do
    printf '#include <%s>\n' $order >fast.cu
    cat >>fast.cu <<'END'
static_assert(sizeof(int_fast8_t) == 1 && sizeof(int_fast16_t) == 8, "");
static_assert(sizeof(cuda::std::uint_fast32_t) == 8 && UINT_FAST16_MAX == ~0ULL, "");
static_assert(INT_FAST32_MIN == INT64_MIN && INT_FAST16_MAX == INT64_MAX, "");
__global__ void k(int *restrict to) { *to = 1; }
END
    expect 0 "1 built" env KILN_NVRTC_LIBRARY="$nvrtc" "$kiln" build fast.cu -t sm_90
    never_says warning
done

lay_out cuda_nvrtc/lib cuda_runtime/include cuda_cccl/include cuda_nvcc/include
expect 0 "1 built" "$kiln" build k.cu -t sm_90
never_says warning
lay_out cu13/lib cu13/include cu13/include/cccl cu13/include
expect 0 "1 compiled now" "$kiln" build k.cu -t sm_90
rm "$wheels/cu13/include/cccl/cuda/std/__cccl/made_up.h"
expect 1 "nvidia-cuda-cccl" "$kiln" build k.cu -t sm_90
