# A login node fills a tier, and a node with no compiler runs from it.
#   tiers.sh SOURCE BUILD DEVICE
source "${BASH_SOURCE%/*}/common.sh"
device=$1
need "$device"
target=$("$kiln" info | awk -v device="$device:0:" '$1 == device { here = 1 } here && $1 == "target" && !done++ { print $2 }')

mkdir project
echo '#define VALUE 7' >project/value.h
kernel run.cu 'VALUE + EXTRA'
echo '#include "value.h"
template <int N> __global__ void times(int *out) { *out = N * VALUE; }' | cat - run.cu >project/k.cu
tier="$scratch/the tier"
expect 0 "compiled now" "$kiln" build "$application" -t "$target" -D EXTRA=2 --tier "the tier"
never_says "main runs"
expect 0 "4 built, of which 4 compiled" "$kiln" build project/k.cu -t "$target" -D EXTRA=2 \
    --instance 'times<2>' --instance 'times<3>' --tier "$tier"
expect 0 "of which 0 compiled" "$kiln" build --run "$application" -t "$target" --tier "$tier" -- EXTRA=2
says "main runs"
never_says "total"
[[ ! -e $KILN_CACHE_DIR ]] || fail "filling a tier wrote to the user's cache"

library=$(copy_kiln node)
rm -r node/libexec
node=(env "LD_LIBRARY_PATH=$library:${LD_LIBRARY_PATH-}" KILN_NVRTC_LIBRARY=/no/libnvrtc.so)
# A GPU with no compiler is still the default device where there are tiers.
[[ $device != cpu ]] || node+=(KILN_DEVICE=cpu)
expect 1 "cannot compile kernel answer" "${node[@]}" KILN_DEVICE="$device" "$application" EXTRA=2
node+=("KILN_CACHE_TIERS=$tier")
before=$(find "$tier" -printf '%p %T@\n')
expect 0 "total 126" "${node[@]}" "$application" EXTRA=2
says "compiles 0 on $device"
expect 0 "value 9" "${node[@]}" "$application" EXTRA=2 project/k.cu
expect 0 "value 21" "${node[@]}" "$application" EXTRA=2 project/k.cu 'times<3>'
mv project moved
expect 0 "value 9" "${node[@]}" "$application" EXTRA=2 moved/k.cu
[[ $(find "$tier" -printf '%p %T@\n') == "$before" ]] || fail "reading a tier changed it"

expect 1 "other defines or options" "${node[@]}" "$application" EXTRA=3
echo '#define VALUE 8' >moved/value.h
expect 1 "moved/value.h has changed" "${node[@]}" "$application" EXTRA=2 moved/k.cu

# With a compiler, what the tier lacks goes to the user's cache.
export KILN_DEVICE=$device KILN_CACHE_TIERS=$scratch/missing:$tier
expect 1 "KILN_NO_COMPILE is set" env KILN_NO_COMPILE=1 "$application" EXTRA=2 moved/k.cu
says "missing, which is not used: No such file"
expect 0 "value 10" "$application" EXTRA=2 moved/k.cu
says "compiles 1"
expect 0 "compiles 0" "$application" EXTRA=2
expect 0 "" "$kiln" cache copy --tier "$tier"
rm -r "$KILN_CACHE_DIR"
expect 0 "value 10" "${node[@]}" "$application" EXTRA=2 moved/k.cu

chmod o+w "$tier"/*.kiln
expect 1 "another user can write it" "${node[@]}" "$application" EXTRA=2
chmod o-w "$tier"/*.kiln
for open in "$tier" "$scratch"; do
    chmod o+w "$open"
    expect 1 "is world-writable" "${node[@]}" "$application" EXTRA=2
    expect 1 "is world-writable" "$kiln" build moved/k.cu -t "$target" -D EXTRA=2 --tier "$tier"
    chmod o-w "$open"
done
