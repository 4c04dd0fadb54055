# The Fortran module and its example, on one device.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
need "$1"

run=("$build_dir/bin/test-fortran" "$1" "$source_dir/tests/fortran/kernels.cu")
expect 0 "all passed" "${run[@]}"
# With no `stat`, a failure stops the program, and all of the compiler's log is printed.
expect 1 "ERROR STOP" env ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0" "${run[@]}" stop
says "cannot compile"
says "[host "
((${#output} > 1000)) || fail "the log is cut short: $output"

expect 0 "agrees with the exact solution" env "KILN_DEVICE=$1" "$build_dir/bin/wave" 32 20
