# Sourced by each script: a scratch folder to work in, and assertions.
set -euo pipefail

source_dir=$1 build_dir=$2
shift 2
kiln=$build_dir/bin/kiln
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export KILN_CACHE_DIR=$scratch/cache
unset KILN_DEVICE

fail() { echo "FAILED: $*" >&2; exit 1; }
skip() { echo "skipped: $*"; exit 77; }

# expect STATUS TEXT COMMAND...: the command exits with STATUS, and TEXT is in its output.
expect() {
    local status=$1 text=$2 actual=0
    shift 2
    output=$("$@" 2>&1) || actual=$?
    [[ $actual == "$status" && $output == *"$text"* ]] ||
        fail "$* should exit with $status and say '$text', but exited with $actual:"$'\n'"$output"
}

# says TEXT: the last `expect` printed this too.
says() { [[ $output == *"$1"* ]] || fail "expected '$1' in:"$'\n'"$output"; }
never_says() { [[ $output != *"$1"* ]] || fail "did not expect '$1' in:"$'\n'"$output"; }

# need BACKEND [ERROR]: ends the test as skipped if the back end is absent, and as failed if it is
# broken or KILN_TEST_REQUIRE lists it. ERROR is a failure of it that the script has met already.
need() { "$build_dir/bin/test-need" "$@" || exit; }

# need_compiler TARGET: the same for building alone, which needs no device.
need_compiler() {
    case $1 in
    cpu) need cpu ;;
    sm_*) LD_LIBRARY_PATH=$build_dir/tests/fake need cuda ;;
    *) [[ -e $KILN_HIPRTC_LIBRARY ]] || skip "no hipRTC at $KILN_HIPRTC_LIBRARY" ;;
    esac
}
