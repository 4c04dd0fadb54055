# FetchContent builds Kiln into an application in the folder $1, with further options for CMake.
source "${BASH_SOURCE%/*}/common.sh"
build=$1
shift

# The repository holds the working tree, so that uncommitted changes are tested.
git=(git --git-dir "$scratch/kiln.git" --work-tree "$source_dir" -c user.name=test -c user.email=)
quietly git init --bare --initial-branch main kiln.git
quietly "${git[@]}" add --all
quietly "${git[@]}" commit --no-gpg-sign --message "The working tree"

rm -rf "$build"
quietly cmake -S "${BASH_SOURCE%/*}/app" -B "$build" -G Ninja -DDEVICES=cpu \
    "-DKILN_URL=file://$scratch/kiln.git" "$@"
quietly cmake --build "$build" --parallel "$(nproc)"
expect 0 "$answers, after 2 compiles" "$build/app"

expect 0 "Total Tests: 0" ctest --test-dir "$build" --show-only
expect 0 "CMAKE_BUILD_TYPE:STRING="$'\n' cat "$build/CMakeCache.txt"
extra=$(find "$build" -name compile_commands.json -o -name 'CPack*' -o -name 'test-*' -o -name heat)
[[ -z $extra ]] || fail "the subproject made $extra"

# The parent's install has what the program needs to run, and no more.
quietly cmake --install "$build" --prefix prefix
[[ ! -e prefix/include && ! -e prefix/bin/kiln ]] || fail "Kiln's development files were installed"
library=$(find "$scratch/prefix" -name 'libkiln.so.*' -type f)
expect 0 "$answers" env "LD_LIBRARY_PATH=${library%/*}" KILN_CACHE_DIR=cold prefix/bin/app
