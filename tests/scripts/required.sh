# Each device that KILN_TEST_REQUIRE lists runs kernels, also one that no other test names.
source "${BASH_SOURCE%/*}/common.sh"
required=${KILN_TEST_REQUIRE-}
[[ $required ]] || skip "KILN_TEST_REQUIRE lists no device"

echo '__global__ void run() {}' >k.cu
for name in ${required//,/ }; do
    case $name in
    nvrtc) expect 0 "1 built" "$kiln" build k.cu --target sm_90 ;;
    hiprtc | toolkit) ;; # each of their tests says where they are
    *) expect 0 "passed" "$kiln" selftest "$name" ;;
    esac
done
