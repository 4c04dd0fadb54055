# This build's tests of the CPU's compiler, on the Kiln in the folder $1, which has LLVM $2.
source "${BASH_SOURCE%/*}/common.sh"

expect 0 "libLLVM.so.$2" readelf --dynamic "$(find "$1" -name kiln-llvm -type f)"
library=$(find "$1" -name libkiln.so)
export LD_LIBRARY_PATH=${library%/*}
expect 0 "$LD_LIBRARY_PATH/libkiln.so" ldd "$build_dir/bin/test-conformance"

for executor in vector reference; do
    quietly env "KILN_CPU_EXECUTOR=$executor" "$build_dir/bin/test-edges" cpu
done
quietly env KILN_CPU_EXECUTOR=vector "$build_dir/bin/test-conformance" cpu
for name in executor-choice workloads random; do quietly "$build_dir/bin/test-$name" cpu; done
quietly "$build_dir/bin/test-check-planted" check
