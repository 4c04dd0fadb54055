# kiln_embed_kernels, under one of CMake's generators.
source "${BASH_SOURCE%/*}/common.sh"
generator=$1

quietly cmake --install "$build_dir" --prefix "$scratch/prefix"
app="$scratch/my app é"
cp -r "${BASH_SOURCE%/*}/app" "$app"
# As editors and version control leave files.
sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' "$app/kernels/fill.cu" "$app/kernels/detail/put.h"
ln -s app "$app/include/link"
echo '#include <link/base.h> // ??/ "; [ \ %s' >>"$app/kernels/detail/put.h"
# The host's CUDA headers must not replace the device's.
mkdir toolkit
echo '#error the host toolkit' | tee toolkit/cuda_runtime.h >toolkit/cuda_fp16.h
echo "target_include_directories(app PRIVATE $scratch/toolkit)" >>"$app/CMakeLists.txt"

quietly cmake -S "$app" -B build -G "$generator" "-DCMAKE_PREFIX_PATH=$scratch/prefix"
rebuild() { quietly cmake --build build; }

# alone STATUS TEXT [COMMAND...]: the binary does that with its sources out of reach.
alone() {
    local status=$1 text=$2
    shift 2
    cp build/app shipped
    mv "$app" away && mv build away/
    expect "$status" "$text" env "${@:-./shipped}"
    mv away/build . && mv away "$app"
}

rebuild
alone 0 "$answers, after 6 compiles"
alone 1 "which are: kernels/fill.cu, generated.cu," ./shipped fill.cu
! grep -q "Prints a number" build/app || fail "the host's source is in the binary"
rebuild
never_says Embedding

# Only the kernels that can reach an edited header compile again.
sed -i 's/29/32/' "$app/kernels/detail/put.h"
rebuild
alone 0 "10 20 33 40 50 60 with Kiln $version, after 3 compiles"
sed -i 's/20/21/' "$app/physics/model.h"
rebuild
alone 0 "10 21 33 40 50 60 with Kiln $version, after 1 compiles"

sed -i 's/y\[0\]/y[6]/' "$app/kernels/detail/put.h"
rebuild
alone 1 "$app/kernels/detail/put.h:5" KILN_DEVICE=check ./shipped kernels/fill.cu

printf '\nint later = tpyo;\n' >"$app/kernels/later.h"
rebuild
alone 1 "$app/kernels/later.h:2:"
says "$app/kernels/fill.cu:5"
fake_gpu=("LD_LIBRARY_PATH=$build_dir/tests/fake" KILN_DEVICE=cuda)
if [[ $(env "${fake_gpu[@]}" "$kiln" info) != *"cuda is unavailable"* ]]; then
    alone 1 "$app/kernels/later.h:2:" "${fake_gpu[@]}" ./shipped
    rm "$app/kernels/later.h"
    rebuild
    alone 0 "with Kiln" "${fake_gpu[@]}" ./shipped
fi

printf 'i\0n\0t\0' >"$app/kernels/later.h"
! output=$(cmake --build build 2>&1) && [[ $output == *NUL* ]] || fail "UTF-16 passed: $output"
