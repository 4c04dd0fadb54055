# What scripts read from kiln info and kiln selftest.
source "${BASH_SOURCE%/*}/common.sh"
command -v jq >/dev/null || skip "jq is not installed"

# holds CONDITION: of the JSON in $output.
holds() { jq --exit-status "$1" <<<"$output" >/dev/null || fail "not $1 in $output"; }

expect 0 "" env "LD_LIBRARY_PATH=$build_dir/tests/fake:${LD_LIBRARY_PATH-}" "$kiln" info --json
holds '.version == 1 and (.backends | map(.name) | contains(["cuda", "hip"]))'
holds 'all(.backends[]; .available == (.reason == null))'
holds '(.backends[] | select(.name == "cuda") | .available | not) or
       any(.devices[]; .selector == "cuda:1" and .name == "Fake GPU 1" and .max_block[0] == 1024)'

need cpu
expect 1 "" "$kiln" selftest --json cpu $'"t\\pu\n\xff'
holds '.passed == false and (.results | map(.passed)) == [true, false]'
holds '.results[0].device == "cpu:0" and .results[1].device == "\"t\\pu\n?"'
holds '.results[1].error | contains("no device")'
