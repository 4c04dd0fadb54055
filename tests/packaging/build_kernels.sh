# kiln_build_kernels, as a step of the build and as a test.
source "${BASH_SOURCE%/*}/common.sh"

quietly cmake --install "$build_dir" --prefix "$scratch/prefix"
cp -r "${BASH_SOURCE%/*}/app" app
quietly cmake -S app -B build -G Ninja "-DCMAKE_PREFIX_PATH=$scratch/prefix" -DDEVICES=cpu \
    "-DHOW=OPTIONS;--tier;$scratch/tier"
expect 0 "compiled now" cmake --build build
# What is left is the part that needs a define, and the text that the program makes.
expect 0 "$answers, after 2 compiles" env "KILN_CACHE_TIERS=$scratch/tier" build/app

# The host compiler accepts both of these.
sed -i 's/put(y)/put(tpyo)/' app/kernels/fill.cu
sed -i 's/y\[i\] = model();/int new = 1; y[i] = new;/' app/physics/physics.c
for attempt in first second; do
    expect 1 "app/kernels/fill.cu:8:" cmake --build build
    says "physics/physics.c:5:"
done
cp "${BASH_SOURCE%/*}/app/kernels/fill.cu" app/kernels
cp "${BASH_SOURCE%/*}/app/physics/physics.c" app/physics

echo '__global__ void nothing() {}' >probe.cu
for gpu in sm_90 gfx942; do
    "$kiln" build probe.cu --target "$gpu" &>/dev/null ||
        { echo "skipped: no compiler for $gpu" && continue; }
    quietly cmake build "-DDEVICES=cpu;$gpu" "-DHOW=TEST;kernels"
    quietly cmake --build build
    expect 0 "100% tests passed" ctest --test-dir build --output-on-failure --no-tests=error
    printf '#ifndef __KILN_CPU__\n#error only on a GPU\n#endif\n' >app/kernels/later.h
    quietly cmake --build build
    expect 8 "app/kernels/later.h:2" ctest --test-dir build --output-on-failure
    rm app/kernels/later.h
done
