# The examples, on one device.
source "${BASH_SOURCE%/*}/common.sh"
need "$1"
export KILN_DEVICE=$1

expect 0 "1999" "$build_dir/bin/ramp"
expect 0 "cold start" "$build_dir/bin/heat" 301 25
expect 0 "agrees with the plain C loop" "$build_dir/bin/heat" 64 10
[[ $output != *"cold start"* ]] || fail "the second run compiled: $output"
expect 2 'SIZE is "big"' "$build_dir/bin/heat" big
