# What a host compiler says of single-source programs, as C and as C++.
source "${BASH_SOURCE%/*}/common.sh"
cc=$1 cxx=$2
command -v "$cc" >/dev/null || skip "$cc is not installed"

cat >good.c <<'END'
#include <kiln/kiln.h>
KILN_DECLARE(fill, (float *y, float x))
KILN_FOR(fill, (i), (float *y, float x), {
    y[i] = x;
})
int run(kiln_queue *queue, float *y, const float *from, double *other) {
    (void)other;
    return KILN_LAUNCH(queue, fill, kiln_over(4), y, 2) ||
           KILN_COPY(queue, y, from, 4);
}
int take(kiln_queue *queue) {
    static float *values, (*rows)[3];
    return KILN_ALLOC(queue, KILN_MEMORY_DEVICE, 2, &rows) ||
           KILN_ALLOC(queue, KILN_MEMORY_DEVICE, 2, &values);
}
END

# refused EDIT LINE: after the sed edit the file does not compile, and the error has that line.
refused() {
    sed "$1" good.c >bad.c
    expect 1 "bad.c:$2:" "${compile[@]}" bad.c
}

# More text than ISO C lets a string hold.
{
    echo '#include <kiln/kiln.h>'
    echo 'KILN_FOR(long_one, (i), (float *y), {'
    for n in {1..400}; do echo "y[i] += $n;"; done
    echo '})'
} >long.c

for language in "$cc -std=c11" "$cxx -std=c++17 -x c++"; do
    read -ra compile <<<"$language -Wall -Wextra -Wpedantic -Werror -fsyntax-only"
    compile+=("-I$source_dir/include")
    for file in good.c long.c "$source_dir/examples/ramp.c"; do expect 0 "" "${compile[@]}" "$file"; done
    refused 's/y\[i\] = x/y[i] = tpyo/' 4
    refused 's/y, 2)/other, 2)/' 8
    refused 's/y, 2)/y)/' 8
    refused 's/y, 2)/y, 2, 3)/' 8
    refused 's/y, from/other, from/' 9
    refused 's/\*values,/values[2],/' 14
    refused '2s/float x/double x/' 3
done
