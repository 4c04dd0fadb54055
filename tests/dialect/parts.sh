# A build for one target skips the parts of Kiln's headers that its source does not name, and finds
# the names wherever they are. A build that had to be repeated with whole headers has no unused.txt.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
target=$1
need_compiler "$target"

# build NAME OPTION...: builds NAME.cu, and leaves the parts that were skipped in $output.
build() {
    rm -rf dump
    KILN_DUMP=dump expect 0 "1 built" "$kiln" build "$1.cu" --target "$target" "${@:2}"
    output=$(find dump -name '*.unused.txt' -exec cat {} +)
}
sorting() { echo "__global__ void k(int *x) { $1(x, x + 3); }"; }
SORT=$'standard/algorithm: sort\n' REVERSE="standard/algorithm: iter_swap reverse"

cat >plain.cu <<'END'
#include <algorithm>
__global__ void k(int *x) { *x = std::min(x[1], x[2]); } // neither sort nor "reverse"
END
build plain
output+=$'\n' && says "$SORT" && says "$REVERSE" && says "standard/type_traits: common_type*"

# Each name is in another kind of place, and after the include. The sort needs iter_swap too.
mkdir -p include/deep
printf '\xef\xbb\xbf#include "deep/inner.h"\r\n' >include/outer.h
{ echo '#pragma once' && echo '#include "../outer.h"' && sorting std::sort; } >include/deep/inner.h
echo 'template <class T> using common = typename std::common_type<T, long>::type;' >beside.h
cat >scattered.cu <<'END'
#include <algorithm>
#include <outer.h>
#include "beside.h"
template <class T> __global__ void t(T *x) { *x = std::BOUND(x, x + 3, common<T>()) - x; }
END
build scattered -I include -D BOUND=lower_bound --instance 't<std::make_signed_t<unsigned>>'
says "standard/algorithm: minmax"
never_says "$REVERSE" && never_says common_type && never_says lower_bound && never_says make_signed

# Kiln's headers need parts of each other, also of those that were included earlier.
cat >nested.cu <<'END'
#include <type_traits>
#include <array>
#include <complex>
#include <functional>
#include <tuple>
__global__ void k(int *x) { *x = std::get<1>(std::make_tuple(1, std::array<int, 2>{2, 3}))[1]; }
END
build nested && says aligned_storage

# Without std::clamp, each of these would call the source's own function.
clamping() {
    printf '#include <algorithm>\nusing namespace std;\n%s\n' "$1"
    echo "template <class... T> __device__ constexpr int $2(T...) { return -1; }"
    echo "__global__ void k() { static_assert($2(9, 1, 3) == 3); }"
}
clamping '#define JOIN(a, b, c) a##b##c' 'JOIN(c, la, mp)' >pasted.cu
build pasted && says "$REVERSE" && never_says clamp
clamping '' $'cla\\\nmp' >spliced.cu
build spliced
printf '#include <algorithm>\n#define INNER <deep/inner.h>\n#include INNER\n' >computed.cu
build computed -I include && never_says standard/algorithm

{ echo '#include <algorithm>' && sorting std::sorted; } >wrong.cu
expect 1 "wrong.cu:2" "$kiln" build wrong.cu --target "$target"
[[ $(grep -c 'wrong.cu:2.*error' <<<"$output") == 1 ]] || fail "the error should come once: $output"

# The prelude has parts too. The CPU parses it only for wide warps.
[[ $target != sm_* ]] || exit 0
[[ $target != cpu ]] || wide=--warp-size=64
cat >prelude.cu <<'END'
__global__ void k(int *x, cudaExtent size) {
    __nv_atomic_add(x, __vimax3_s16x2(x[1], x[2], size.depth), __NV_ATOMIC_RELAXED);
}
END
build prelude ${wide-}
says "tex2D*" && says "*_rn"
never_says dpx.h && never_says ordered_atomics.h && never_says runtime_types.h
