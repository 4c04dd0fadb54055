# Fails each of the library's allocations in turn on the device $1. A GPU's driver is the fake one.
source "${BASH_SOURCE%/*}/../scripts/common.sh"

if [[ $1 == cuda ]]; then export LD_LIBRARY_PATH=$build_dir/tests/fake:${LD_LIBRARY_PATH-}; fi
if [[ $1 == cuda || $1 == hip ]]; then export KERNELS_DO_NOT_RUN=1; fi
need "$1"
KILN_DEVICE=$1 "$build_dir/bin/test-allocation"
