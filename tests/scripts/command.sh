# The kiln command, and what Kiln says of a GPU that it cannot use.
source "${BASH_SOURCE%/*}/common.sh"

expect 0 "kiln 0." "$kiln" --version
expect 0 "selftest" "$kiln" --help
expect 2 'no command "bulid"' "$kiln" bulid
expect 0 "Example:" "$kiln" build --help
expect 2 "give a --target" "$kiln" build k.cu
expect 2 "give a FILE" "$kiln" build --target cpu
expect 1 "k.cu: No such file" "$kiln" build k.cu --target sm_90
expect 1 'no device "tpu"' "$kiln" selftest tpu

with_fake_gpu=(env "LD_LIBRARY_PATH=$build_dir/tests/fake:${LD_LIBRARY_PATH-}")
expect 0 "cuda:1: Fake GPU 1" "${with_fake_gpu[@]}" "$kiln" info
without_nvrtc=("${with_fake_gpu[@]}" KILN_NVRTC_LIBRARY=/no/libnvrtc.so)
expect 0 "cuda is unavailable: no NVRTC: KILN_NVRTC_LIBRARY is /no/" "${without_nvrtc[@]}" "$kiln" info

need cpu
expect 0 "warning: the cuda GPU here is not used: no NVRTC" "${without_nvrtc[@]}" "$build_dir/bin/ramp"
expect 0 "passed" "$kiln" selftest cpu

mkdir include
echo '#define FACTOR 2' >include/factor.h
echo '#include <factor.h>
template <class T> __global__ void scale(T *x) { *x *= FACTOR * N; }' >k.cu
expect 0 "" "$kiln" build k.cu --target cpu -I include -D N=3 --instance 'scale<float>' -o k.so
expect 0 "ELF" head -c 4 k.so
expect 1 "k.cu:2:" "$kiln" build k.cu --target cpu -I include --instance 'scale<float>'
expect 1 'unknown target "vax"' "$kiln" build k.cu --target vax
