# An installed prefix, once moved, serves pkg-config and find_package.
source "${BASH_SOURCE%/*}/common.sh"
cmake=$1

"$cmake" --install "$build_dir" --prefix "$scratch/first" >/dev/null
mv first moved
library=$(find "$scratch/moved" -name libkiln.so)
foreign=$(nm -D --defined-only "$library" | grep -v ' kiln_' || true)
[[ -z $foreign ]] || fail "libkiln exports other symbols: $foreign"
expect 0 "hip is unavailable" moved/bin/kiln info

read -ra flags <<<"$(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs kiln)"
cc "$source_dir/examples/ramp.c" -o ramp "${flags[@]}"

mkdir app
cp "$source_dir/examples/ramp.c" app
cat >app/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.16)
project(app C)
find_package(Kiln REQUIRED)
add_executable(ramp ramp.c)
target_link_libraries(ramp Kiln::kiln)
END
"$cmake" -S app -B app/build "-DCMAKE_PREFIX_PATH=$scratch/moved" >/dev/null
"$cmake" --build app/build >/dev/null

need cpu
export KILN_DEVICE=cpu
expect 0 1999 ./ramp

# A warm start needs no compiler process, so it does not matter that none can start.
chmod -x "$(find moved -name kiln-llvm)"
expect 0 1999 ./ramp
# The copy in app/ is the same project in another folder.
expect 0 1999 app/build/ramp
expect 1 "cannot start the compiler" env KILN_CACHE_DIR=cold app/build/ramp
