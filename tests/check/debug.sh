# gdb stops in a kernel and shows its variables, and perf is told the kernels' names.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
debuggee=("$build_dir/bin/debuggee" "$source_dir/tests/check/kernels/scale.cu")

KILN_DEBUG=perf "${debuggee[@]}" >/dev/null &
wait $!
mv "/tmp/perf-$!.map" names
expect 0 ' scale [kiln vector]' grep -E '^[0-9a-f]+ [1-9a-f][0-9a-f]* ' names
expect 1 'KILN_DEBUG is "yes"' env KILN_DEBUG=yes "${debuggee[@]}"

command -v gdb >/dev/null || skip "gdb is not installed"
# LeakSanitizer cannot run under a debugger.
export KILN_DEBUG=1 ASAN_OPTIONS=detect_leaks=0
expect 0 'values[70] is 303.5' gdb -q -nx -batch -ex 'set breakpoint pending on' \
    -ex 'break scale.cu:13 if threadIdx.x == 6 && blockIdx.x == 1' -ex run \
    -ex 'print threadIdx' -ex 'print i' -ex 'print mirrored' -ex 'print factor' \
    -ex 'print tile[1]' -ex 'print offset' -ex step -ex 'print blockDim.x' -ex continue \
    --args "${debuggee[@]}"
for text in '$1 = {x = 6, y = 0, z = 0}' '$2 = 70' '$3 = 302.5' '$4 = 2.5' '$5 = 162.5' '$6 = 1' \
    'shifted (x=302.5)' '$7 = 64'; do
    says "$text"
done

line_of() { grep -n -F "$1" "$source_dir/tests/check/debuggee.c" | cut -d: -f1; }
expect 0 'values[70] is 303.5' gdb -q -nx -batch -ex 'set breakpoint pending on' \
    -ex 'tbreak kiln_kernel_halve' -ex run -ex "break debuggee.c:$(line_of 'x /= 2')" \
    -ex "break debuggee.c:$(line_of 'values[i] = before') if i == 1" -ex continue -ex continue \
    -ex 'print i' -ex continue --args "${debuggee[@]}"
for text in 'x /= 2;' 'values[i] = before;' '$1 = 1'; do says "$text"; done
