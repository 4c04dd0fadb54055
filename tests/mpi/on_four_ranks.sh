#   on_four_ranks.sh SOURCE BUILD MPIEXEC DEVICE PROGRAM
source "${BASH_SOURCE%/*}/common.sh"
expect 0 "PASSED" "$mpiexec" -n 4 "$build_dir/bin/$1" "$device"
