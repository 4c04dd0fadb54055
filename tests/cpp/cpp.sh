# Builds main.cpp as a user does, and runs it on each device that is present.
#   cpp.sh SOURCE BUILD CXX
source "${BASH_SOURCE%/*}/../single_source/common.sh"
cxx=$1
command -v "$cxx" >/dev/null || skip "$cxx is not installed"
need cpu
export ASAN_OPTIONS=${ASAN_OPTIONS%:detect_leaks=0}

mkdir src
cp "$source_dir"/tests/cpp/*pp src
# This file has one of the kernels of main.cpp's headers, and its own macros before it.
cat >other.cpp <<'END'
#include <kiln/kiln.h>
KILN_COMMON(struct other {};)
#include "src/two_files.hpp"
int doubled_elsewhere(kiln_queue *queue) { return doubled(queue, 4); }
END
expect 0 "" build "$cxx" -std=c++17 -Wall -Wextra -Wpedantic -Werror src/main.cpp other.cpp -o app

# `kiln build` meets every kernel with no run: it reports the hidden ones, and stores the others.
expect 1 'uses "limit"' "$kiln" build ./app --target cpu
says 'uses "T"'
mv src gone
expect 0 "" env KILN_DEVICE=cpu KILN_NO_COMPILE=1 ./app kernels
expect 0 "" env KILN_DEVICE=cpu ./app kernels

# Without the source and the cache, Kiln cannot be sure of a global name.
unsure() { expect 3 'has its own "square"' env KILN_DEVICE=cpu KILN_CACHE_DIR="$PWD/empty" ./app kernels; }
unsure
mv gone src
expect 0 "" env KILN_DEVICE=cpu ./app
if [[ $cxx != clang++-19 ]]; then
    expect 0 "" env KILN_DEVICE=check ./app kernels
    if "$build_dir/bin/test-need" cuda; then expect 0 "" env KILN_DEVICE=cuda ./app; else (($? == 77)); fi
fi
touch src/kernels.hpp
unsure
[[ -z ${KILN_TEST_FLAGS-} ]] || exit 0

# misuse TEXT CODE: the code does not compile, and a short error says the text.
misuse() {
    printf '#include <kiln/kiln.h>\nvoid f(float a) {\n%s\n}\n' "$2" >bad.cpp
    expect 1 bad.cpp:3: "$cxx" -std=c++17 "-I$source_dir/include" -fsyntax-only bad.cpp
    grep -Eq "$1" <<<"$output" && (($(wc -l <<<"$output") <= 35)) || fail "$2: $output"
}
misuse 'variables_as_parameters|enclosing function' 'KILN_FOR(k, (i), (float *y), { y[i] = a; })'
misuse 'outside the function' 'KILN_COMMON(constexpr int n = 1;)'
misuse 'pass a kiln::buffer' 'struct list { float *data(); ~list(); }; KILN_FOR(k, (i), (list y), {})'
