# The example that shares a stream with cuBLAS, with each of the two starting first.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
bin=$2/bin

if ! "$bin/kiln" info | grep '^cuda:0' >/dev/null; then
    echo "skipped: there is no NVIDIA GPU"
    exit 77
fi
KILN_CACHE_DIR=$(mktemp -d)
export KILN_CACHE_DIR
trap 'rm -r "$KILN_CACHE_DIR"' EXIT
"$bin/layer" | grep "right; Kiln started first"
"$bin/layer" cuda-first | grep "right; CUDA started first"
