# Kiln's headers compile, with all their parts and no warning, under each standard that --std gives.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
target=$1
need_compiler "$target"

{
    # A header that a macro names keeps every part of the others.
    printf '#define HEADER <kiln_as_nvcc.h>\n#include HEADER\n'
    find "$source_dir/kernels/standard" -type f -printf '#include <%P>\n' | sort
    printf '#include <%s.h>\n' cuda_fp16 cuda_bf16 cuComplex kiln/random
    cat <<'END'
typedef std::tuple<int, char, double> triple;
static_assert(triple(1, 2, 3) < triple(1, 3, 0) && !(triple(1, 2, 3) < triple(1, 2, 3)), "");
static_assert(triple(1, 2, 3) == triple(1, 2, 3) && triple(1, 2, 3) != triple(0, 2, 3), "");
static_assert(std::is_convertible<int, long>::value && !std::is_integral<float>::value, "");
static_assert(__cplusplus / 100 == 2000 + YEAR, "");
__global__ void k(triple *t, std::array<int, 4> *a, std::complex<float> *z) {
    t[0] = t[1];
    std::swap(t[2], t[3]);
    std::sort(a->begin(), a->end());
    *z = std::exp(z[1]) * (FLT_EPSILON + fpclassify(z[2].real()));
    z[3] /= z[4] * std::hypot(z[5].real(), 1.f, 2.f);
    (*a)[0] = *std::next(a->begin(), std::distance(t, t + 1));
    static_assert(sizeof std::hypot(1.f, 1.f, 1.f) == 4 && sizeof std::hypot(1.f, 1.f, 1) == 8, "");
}
END
} >all.cu
for year in 14 17 20; do
    expect 0 "1 built" "$kiln" build all.cu --target "$target" -X --std=c++$year -D YEAR=$year
    never_says warning
done

# A context's options also reach single-source kernels, whose reductions and initialisers need C++17.
expect 0 "built" "$kiln" build "$build_dir/bin/particles" --target "$target" -X --std=c++11
never_says warning
