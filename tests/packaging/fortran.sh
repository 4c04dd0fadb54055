# An installed Kiln, once moved, serves Fortran by pkg-config, by find_package, and from the module's
# source. The program is the first listing of docs/fortran.md, and $1 is the compiler.
source "${BASH_SOURCE%/*}/common.sh"
export FC=$1

quietly cmake --install "$build_dir" --prefix first
mv first moved
library=$(find "$scratch/moved" -name libkiln.so)
quietly readelf --dynamic "$library"
never_says ortran

mkdir app
sed -n '/^```fortran$/,/^```$/{/^```$/q;/^```/!p}' "$source_dir/docs/fortran.md" >app/saxpy.f90
read -ra flags < <(PKG_CONFIG_PATH=${library%/*}/pkgconfig pkg-config --cflags --libs kiln-fortran)
quietly "$FC" app/saxpy.f90 "${flags[@]}" -o saxpy
expect 0 2001 ./saxpy

cat >app/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.20)
project(app Fortran)
find_package(Kiln REQUIRED COMPONENTS fortran)
add_executable(saxpy saxpy.f90)
target_link_libraries(saxpy PRIVATE Kiln::fortran)
END
for from_source in OFF ON; do
    quietly cmake -S app -B app/build -G Ninja "-DCMAKE_PREFIX_PATH=$scratch/moved" \
        -DKILN_FORTRAN_FROM_SOURCE=$from_source
    quietly cmake --build app/build
    if [[ $from_source == ON ]]; then says kiln_fortran.c; else never_says kiln_fortran.c; fi
    expect 0 2001 app/build/saxpy
done
