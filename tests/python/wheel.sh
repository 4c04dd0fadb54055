# Installs the wheel into a fresh environment of the Python $1, and runs the Python tests there.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
need cpu
unset LD_LIBRARY_PATH PYTHONPATH
export PYTHONDONTWRITEBYTECODE=1 PIP_DISABLE_PIP_VERSION_CHECK=1

expect 0 "" "$1" -m venv "an environment"
bin="$scratch/an environment/bin"
expect 0 "Successfully installed" "$bin/python" -m pip install --no-compile "$source_dir" pytest ml_dtypes \
    --config-settings "cmake.define.KILN_PREBUILT=$build_dir" \
    --config-settings "cmake.define.CMAKE_C_FLAGS=-Wall -Wextra -Werror"

expect 0 "$("$kiln" --version)" "$bin/kiln" --version
expect 0 "$("$kiln" --version)" "$bin/python" -c 'import kiln; print("kiln", kiln.__version__)'
# The package must not lean on the build folder.
expect 0 "/site-packages/kiln/lib/libkiln" ldd "$bin"/../lib/python*/site-packages/kiln/_native*.so
expect 0 "/site-packages/kiln/bin/../lib/libkiln" ldd "$bin"/../lib/python*/site-packages/kiln/bin/kiln

"$bin/python" -m pytest -q -rs -p no:cacheprovider "$source_dir"/{tests,examples}/python
expect 0 "100 bodies, 5 steps" "$bin/python" "$source_dir/examples/python/gravity.py" 100 5

# A missing system package is named.
expect 1 "apt-get install libxxhash-dev libjansson-dev libelf-dev" \
    env PKG_CONFIG_LIBDIR="$scratch" PKG_CONFIG_PATH= cmake -S "$source_dir/python" -B lacking \
    "-DPython_EXECUTABLE=$bin/python"
