# Fails each allocation in turn on one of two ranks. The arguments are mpiexec and a device.
source "${BASH_SOURCE%/*}/../mpi/common.sh"
KILN_DEVICE=$device "$mpiexec" -n 2 "$build_dir/bin/test-allocation-ranks"
