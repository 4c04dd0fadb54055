# What a host compiler says of single-source programs, as C and as C++.
source "${BASH_SOURCE%/*}/common.sh"
cc=$1 cxx=$2
command -v "$cc" >/dev/null || skip "$cc is not installed"

cat >good.c <<'END'
#include <kiln/complex.h>
KILN_DECLARE(fill, (float *y, float x, int n))
KILN_FOR(fill, (i), (float *y, float x, int n), {
    y[i] = x * (float)n;
})
int run(kiln_queue *queue, float *y, const float *from, double *other) {
    (void)other;
    return KILN_LAUNCH(queue, fill, kiln_over(4), y, 2.5F, 3) ||
           KILN_COPY(queue, y, from, 4);
}
int take(kiln_queue *queue, kiln_context *context, kiln_kernel **kernel) {
    static float *values, (*rows)[3];
    return KILN_ALLOC(queue, KILN_MEMORY_DEVICE, 2, &rows) ||
           KILN_ALLOC(queue, KILN_MEMORY_DEVICE, 2, &values) ||
           KILN_GET(context, fill, kernel);
}
__extension__ typedef double _Complex c_complex;
int mix(kiln_queue *queue, kiln_complex *ours, c_complex *theirs) {
    return KILN_COPY(queue, ours, theirs, 4) || KILN_COPY(queue, theirs, ours, 4);
}
KILN_MACROS(ONE, TWO(a, b))
KILN_INCLUDE("any.h")
END

cat >sums.c <<'END'
#include <kiln/dialect.h>
KILN_FOR(each, (i), (float *y), { float one = 0; one += y[i]; y[i] = one; })
KILN_REDUCE(all, (i), float, KILN_SUM, (float *y), { float two = 0; two += y[i]; return two; })
KILN_KERNEL(block, (float *y), { float three = 0; three += y[threadIdx.x]; *y = three; })
KILN_KERNEL(share, (float *y), {
    __shared__ float first, tile[4];
    if (threadIdx.x == 0) first = *y;
    __syncthreads();
    if (first < 0) kiln_raise("negative");
    y[threadIdx.x] = first + tile[1];
})
END

cat >loop.c <<'END'
#include <kiln/kiln.h>
KILN_COMMON(float only_on_the_device(int k);)
KILN_FOR(each, (i), (float *y, int n), {
    float sum;
    for (int k = 0; k < n; k++) sum += only_on_the_device(k);
    y[i] = sum;
})
END

# refused EDIT LINE PATTERN [MOST]: after the sed edit the file does not compile, even with no warnings
# asked for. The output has that line and at most MOST or 20 lines, and its first error matches.
refused() {
    sed "$1" good.c >bad.c
    expect 1 "bad.c:$2:" "${compile[@]}" -fsyntax-only bad.c
    grep -m1 error <<<"$output" | grep -Eq "$3" || fail "$1: no first error with $3 in: $output"
    (($(wc -l <<<"$output") <= ${4-20})) || fail "$1: more than ${4-20} lines: $output"
}

# More text than ISO C lets a string hold.
{
    echo '#include <kiln/kiln.h>'
    echo 'KILN_FOR(long_one, (i), (float *y), {'
    for n in {1..400}; do echo "y[i] += $n;"; done
    echo '})'
} >long.c

conversion='incompatible|convert|conversion|cannot initialize|from integer|from pointer'
for language in "$cc -std=c11" "$cxx -std=c++17 -x c++"; do
    read -ra compile <<<"$language"
    compile+=("-I$source_dir/include")
    strict=("${compile[@]}" -Wall -Wextra -Wpedantic -Wshadow -Werror -c -o out.o)
    for file in good.c long.c sums.c "$source_dir/examples/ramp.c"; do expect 0 "" "${strict[@]}" "$file"; done
    refused 's/y\[i\] = x/y[i] = tpyo/' 4 tpyo
    refused 's/y, 2.5F/other, 2.5F/' 8 "$conversion"
    refused 's/y, 2.5F/2.5F, y/' 8 "$conversion"
    refused 's/y, 2.5F, 3/3, 2.5F, y/' 8 "$conversion"
    refused 's/, 3) ||/) ||/' 8 'too few'
    refused 's/, 3) ||/, 3, 4) ||/' 8 'too many'
    refused 's/kiln_over(4)/4/' 8 "$conversion|invalid initialization|could not bind"
    refused 's/queue, fill/(kiln_context *)queue, fill/' 8 "$conversion"
    refused 's/kiln_over(4), //' 8 'needs_a_range|kiln_range|too few'
    refused '2d; 6,$d; s/float x/flaot x/' 2 flaot
    refused '2d; s/float x/float/; s/= x/= 2/' 2 'name|identifier|unqualified-id'
    refused '2d; $a KILN_KERNEL(fill, (float *y), { *y = 1; })' 22 'named_fill|fill_as_a_kiln_kernel|already'
    refused 's/fill, (i)/fill, i/' 3 parentheses
    refused 's/fill, (i), /fill, /' 3 'write KILN_FOR'
    refused '$a KILN_REDUCE(sum, (i), int, +, (), { return 1; })' 23 KILN_SUM
    # In C++ the macro has the name twice, and Clang reports both.
    refused 's/queue, fill/queue, fil/' 8 'kernel_[a-z]*_fil|fil_as_a_kiln_kernel' 25
    refused 's/context, fill/context, fil/' 15 'kernel_[a-z]*_fil|fil_as_a_kiln_kernel'
    refused 's/y, from/other, from/' 9 'one type'
    refused 's/double _Complex/float _Complex/; s/ || KILN_COPY(queue, theirs.*/;/' 19 'one type'
    refused 's/\*values,/values[2],/' 14 'not of an array|deleted'
    sed '2s/float x/double x/' good.c >bad.c
    expect 1 "bad.c:3:" "${compile[@]}" -fsyntax-only bad.c

    sed 's/ = 0;/;/' sums.c >unset.c
    for level in -O0 -O2; do
        expect 0 uninitialized "${compile[@]}" -Wall $level -c -o out.o unset.c
        for line in 2 3 4; do says "unset.c:$line:"; done
        never_says first
        expect 0 "" nm out.o
        never_says kiln_raise
    done

    # gcc sees this one only when it optimises. The kernel's code must still not be emitted.
    expect 0 "'sum'" env LC_ALL=C "${compile[@]}" -Wall -O2 -c -o out.o loop.c
    expect 0 "" nm out.o
    never_says only_on_the_device
done

sed 's/float x, int/float \&x, int/' good.c >reference.c
expect 1 "make the parameter const" "${compile[@]}" -fsyntax-only reference.c
sed 's/KILN_COMMON(.*/struct shape { virtual int sides(); };/; s/int n/shape s/; /for\|sum/d' loop.c >virtual.c
expect 1 "cannot call the host's virtual functions" "${compile[@]}" -fsyntax-only virtual.c
