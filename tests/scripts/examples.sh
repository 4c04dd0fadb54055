# The examples, on one device.
source "${BASH_SOURCE%/*}/common.sh"
need "$1"
export KILN_DEVICE=$1

expect 0 "1999" "$build_dir/bin/ramp"
expect 0 "cold start" "$build_dir/bin/heat" 301 25
expect 0 "agrees with the plain C loop" "$build_dir/bin/heat" 64 10
never_says "cold start"
expect 2 'SIZE is "big"' "$build_dir/bin/heat" big

# colour X Y: the picture's red, green and blue there, after its header of 15 bytes.
colour() { read -r red green blue < <(od -An -tu1 -N3 -j $((15 + 3 * ($2 * 960 + $1))) picture.ppm); }
expect 0 "drew picture.ppm" "$build_dir/bin/spheres" picture.ppm
expect 0 $((15 + 960 * 540 * 3)) stat -c %s picture.ppm
# A sphere's centre is at (480 + 960 x / z, 189 + 960 (1.4 - y) / z).
colour 170 297 && ((red > green + 60 && red > blue + 60)) || fail "no red sphere"
colour 784 317 && ((blue > red + 60 && blue > green + 30)) || fail "no blue sphere"
colour 480 5 && ((blue == 255 && red < green)) || fail "no sky"

expect 0 $'\nconserved, in double' "$build_dir/bin/particles"

expect 0 "as theory says" "$build_dir/bin/wave-packet"

if [[ $1 == check ]]; then
    expect 0 ": conserved" "$build_dir/bin/argon" 7 2
else
    expect 0 "1000 atoms at a temperature of 1.2" "$build_dir/bin/argon" 10 200
    says ": conserved"
fi
