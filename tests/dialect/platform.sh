# The macros of the compiler, the C library and the CUDA runtime have the values that they have on
# the host, so an #if takes the same branch for every target.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
target=$1 cc=$2
need_compiler "$target"
[[ $("$cc" -dumpmachine) == x86_64* ]] || skip "the host's macros are not those of x86-64"

# agree HEADER FIRST_LINE NAME...: where the host's HEADER defines a NAME, a kernel file that starts
# with FIRST_LINE has the same value or type.
agree() {
    {
        echo "#include <$1>"
        for name in "${@:3}"; do printf '#ifdef %s\n"%s" %s\n#endif\n' "$name" "$name" "$name"; done
    } | "$cc" -E -P -D_GNU_SOURCE -I"$toolkit" -x c - | grep '^"' >hosts
    (($(wc -l <hosts) > ($# - 2) / 2)) || fail "the host knows too few of: ${*:3}"
    {
        echo "$2"
        echo 'template <class, class> constexpr bool same = false;'
        echo 'template <class T> constexpr bool same<T, T> = true;'
        while read -r quoted value; do
            name=${quoted//\"/}
            case $name in
            *_TYPE__) echo "static_assert(same<$name, $value>, $quoted);" ;;
            M_*l | __DBL_*) echo "static_assert($name == ${value//L/}, $quoted);" ;;
            *) echo "static_assert($name == $value, $quoted);" ;;
            esac
        done <hosts
        echo '__global__ void k() {}'
    } >same.cu
    expect 0 "1 built" "$kiln" build same.cu --target "$target"
}
defined_in() { sed -n 's/^#define \(\w*\) .*/\1/p' "$source_dir/kernels/$1"; }
toolkit=${CUDA_HOME:-/usr/local/cuda}/include

agree stddef.h '' $(defined_in glue/kiln_compiler_macros.h)
printf '#include <%s.h>\n' endian limits math stdio >library.h
agree "$PWD/library.h" '#include <kiln_as_nvcc.h>' \
    $(defined_in glue/kiln_system_macros.h | grep -v HUGE_VALL)

# An #error would prove nothing here, since a compile that fails is tried again with more headers.
flags=$(defined_in glue/kiln_runtime_flags.h)
for name in $flags; do printf '#ifndef %s\n#warning %s\n#endif\n' "$name" "$name"; done >flags.h
printf '#include "flags.h"\n__global__ void k() {}\n' >flags.cu
expect 0 "1 built" "$kiln" build flags.cu --target "$target"
never_says warning

[[ -e $toolkit/cuda_runtime_api.h ]] || skip "no CUDA toolkit to compare the runtime's flags with"
agree cuda_runtime_api.h '' $(grep -v 'Legacy\|PerThread' <<<"$flags")
