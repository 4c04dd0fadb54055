# KILN_TRACE and KILN_PROFILE, on one device.
source "${BASH_SOURCE%/*}/common.sh"
need "$1"
command -v jq >/dev/null || skip "jq is not installed"
export KILN_DEVICE=$1
unset OMPI_COMM_WORLD_RANK PMIX_RANK PMI_RANK SLURM_PROCID
watched=$build_dir/bin/watched

# holds FILE CONDITION
holds() {
    jq --exit-status 'def of(c): map(select(.cat == c)); def one(n): of("kernel")[] | select(.name == n);'" $2" \
        "$1" >/dev/null || fail "not $2 in:"$'\n'"$(grep -v '"step"' "$1")"
}

# Perfetto cuts times to whole nanoseconds, and drops a span that then starts inside the one before.
steps_are_apart='[one("step") | [.ts, .dur] | map(. * 1000 | floor)] | [.[:-1], .[1:]] | transpose |
    length == 599 and all(.[1][0] - .[0][0] >= .[0][1])'

expect 0 "kiln: profile" env KILN_TRACE=cold.json KILN_PROFILE=1 "$watched" release
registers=-
[[ $1 != cuda ]] || registers='[1-9][0-9]*'
grep -Eq "^ +600 +[0-9.]+ +[0-9.]+ +$registers +[1-9][0-9.]* +$1:0 +step$" <<<"$output" ||
    fail "no row for 600 steps in $output"
grep -Eq "^ +1 .* \(copy\)$" <<<"$output" || fail "no row for the copy in $output"

holds cold.json '(of("compile") | length >= 2) and (of("kernel") | length == 601)'
holds cold.json 'of("copy")[0].args.bytes == 4000 and of("fill")[0].args.bytes == 4000'
holds cold.json 'of("memory") | map(select(.ph == "i") | .name) == ["allocate", "free"]'
holds cold.json 'of("memory") | map(select(.ph == "C") | .args.bytes) == [4000, 0]'
holds cold.json 'of("range") | map(.name) == ["a \"b\" \\ \n é", "caf?", "", ""]'
holds cold.json 'map(select(.name == "thread_name") | .args.name) | any(startswith("say \"hi\" on "))'
holds cold.json '[one("step").tid] | unique | length == 1'
holds cold.json '[one("step")][0].tid != one("last").tid'
# Device times are in order, and on the host's clock: within the range that waited for them.
holds cold.json "$steps_are_apart"
holds cold.json 'of("range") as $r | of("kernel") | all(.ts > $r[0].ts and .ts < $r[3].ts + 1e6)'
holds cold.json 'of("host function")[0].dur >= 19000'

# Exit with live objects; a warm cache; and a second run replaces the file.
cp cold.json warm.json
expect 0 "" env KILN_TRACE=warm.json "$watched" keep
never_says profile
holds warm.json '(of("cache hit") | length >= 2) and (of("kernel") | length == 601)'

# Times are coarser on a machine that has long been up. A GPU's driver needs the true clock.
if [[ $1 != cuda ]]; then
    expect 0 "" env KILN_TRACE=late.json "$watched-late" release
    holds late.json 'of("kernel")[0].ts > 8e13'
    holds late.json "$steps_are_apart"
fi

expect 0 "profile of rank 7" env PMI_RANK=7 KILN_PROFILE=1 KILN_TRACE=job.json "$watched" release
holds job.7.json '.[0].args.name == "watched, rank 7"'

# A process that finds the file in use leaves it alone.
echo mine >busy.json
expect 0 "" env KILN_TRACE=busy.json flock busy.json "$watched" release
[[ $(<busy.json) == mine ]] || fail "a file in use was overwritten"
holds busy.pid*.json 'of("kernel") | length == 601'

expect 0 "cut short: No space left" env KILN_TRACE=/dev/full "$watched" release
expect 1 'cannot write "no/such.json", for KILN_TRACE' env KILN_TRACE=no/such.json "$watched" release
expect 1 'KILN_PROFILE is "yes"' env KILN_PROFILE=yes "$watched" release
