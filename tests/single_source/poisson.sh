# The conjugate-gradient example on the device in $1.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
need "$1"
export KILN_DEVICE=$1

expect 0 'solved    1 unknowns' "$build_dir/bin/poisson" 3
expect 0 'solved    3205 unknowns' "$build_dir/bin/poisson" 65
[[ $output == *'centre    0.25'* && $output != *warning* ]] || fail "$output"
expect 2 'SIZE is "big"' "$build_dir/bin/poisson" big
