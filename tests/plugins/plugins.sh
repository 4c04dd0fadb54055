# Plug-ins in a program that has Kiln only through them.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
need "$1"

expect 0 "2 -2, 3 -3, 2 -2, 3 -3, " "$build_dir/bin/plugin-host" "$@"
