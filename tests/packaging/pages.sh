# Follows the README and the tutorial on the device $1, from an empty folder and an installed Kiln.
#
# In the tutorial a listing's first line is a comment with its file's name. In a `console` block each
# command must succeed, and its output must have the lines below it in order, with `...` for any text.
source "${BASH_SOURCE%/*}/common.sh"
need "$1"
export KILN_DEVICE=$1

quietly cmake --install "$build_dir" --prefix "$scratch/prefix"
PKG_CONFIG_PATH=$(find "$scratch/prefix" -name pkgconfig)
export PKG_CONFIG_PATH PATH=$scratch/prefix/bin:$PATH CMAKE_PREFIX_PATH=$scratch/prefix
cc() { command cc -std=c11 -Wall -Wextra -Wpedantic -Werror "$@"; }
mkdir -p home/examples && cd home

sed -n '/^```c$/,/^```$/{/^```$/q;/^```/!p}' "$source_dir/README.md" >examples/ramp.c
expect 0 1999 eval "$(grep -m1 '^cc examples/ramp.c' "$source_dir/README.md")"
rm -r examples a.out

commands=0 language='' file='' rest=''
while IFS= read -ru3 line; do
    if [[ $line == '```'* ]]; then
        language=${line#'```'} file=''
    elif [[ $language == console && $line == '$ '* ]]; then
        typed=${line#'$ '} commands=$((commands + 1))
        quietly eval "$typed"
        rest=$'\n'$output$'\n'
    elif [[ $language == console ]]; then
        pattern=$(sed 's/[][\\.*^$(){}?+|]/\\&/g; s/\\\.\\\.\\\./[^\n]*/g' <<<"$line")
        [[ $rest =~ $'\n'$pattern($'\n'.*) ]] || fail "$typed should say '$line':"$'\n'"$output"
        rest=${BASH_REMATCH[1]}
    elif [[ -n $language ]]; then
        [[ -n $file ]] || read -r _ file _ <<<"$line"
        printf '%s\n' "$line" >>"$file"
    fi
done 3<"$source_dir/docs/tutorial.md"
((commands == $(grep -c '^\$ ' "$source_dir/docs/tutorial.md"))) || fail "only $commands commands ran"
