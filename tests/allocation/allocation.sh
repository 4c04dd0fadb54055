# Fails each of the library's allocations in turn on the device $1, whose driver may be `fake`.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
if [[ ${2-} == fake ]]; then
    export LD_LIBRARY_PATH=$build_dir/tests/fake:${LD_LIBRARY_PATH-} KERNELS_DO_NOT_RUN=1
fi
need "$1"

KILN_DEVICE=$1 "$build_dir/bin/test-allocation"
