# The example that shares a stream with cuBLAS, with each of the two starting first.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
need cuda
expect 0 "right; Kiln started first" "$build_dir/bin/layer"
expect 0 "right; CUDA started first" "$build_dir/bin/layer" cuda-first
