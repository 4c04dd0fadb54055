# Each row of the table of features in docs/dialect.md is true for one target.
#
# A file in table/ starts with "// row: WORDS", and uses what the row that starts with those words
# lists. Where the row's cell starts with "no", the build must fail, and say
# the words of its "// refusal: WORDS" line. Otherwise it must succeed. A "// options: OPTIONS" line
# is for kiln build. A file with a "// needs: " line may lack NVIDIA's headers.
source "${BASH_SOURCE%/*}/../scripts/common.sh"
target=$1
need_compiler "$target"
case $target in
cpu) column=2 ;;
sm_90) column=3 ;;
*) column=4 ;;
esac

said() { sed -n "s|^// $1: ||p" "$2"; }

# check_file FILE CELL
check_file() {
    local command=("$kiln" build "$1" --target "$target" $(said options "$1"))
    if [[ $2 != no* ]]; then
        if [[ -n $(said needs "$1") ]]; then
            output=$("${command[@]}" 2>&1) || "$build_dir/bin/test-need" toolkit "$output" || (($? == 77))
            return
        fi
        # One command builds the files that have no options, which saves starting compilers.
        if [[ -z $(said options "$1") ]]; then plain+=("$1"); else expect 0 "1 built" "${command[@]}"; fi
        return
    fi
    expect 1 "cannot compile" "${command[@]}"
    never_says "file not found"
    never_says "cannot open source file"
    [[ -n $(said refusal "$1") ]] || fail "$1 has no refusal line"
    output=${output//"$1"/} # the file's own name does not count
    says "$(said refusal "$1")"
}

files=("$source_dir"/tests/dialect/table/*.cu) plain=() checked=0
while IFS='|' read -r -a cells; do
    row=${cells[1]# } before=$checked
    for file in "${files[@]}"; do
        read -r first <"$file"
        [[ $row == "${first#// row: }"* ]] || continue
        check_file "$file" "${cells[column]# }"
        checked=$((checked + 1))
    done
    ((checked > before)) || fail "no file in tests/dialect/table is for the row: $row"
done < <(sed -n '/^| Feature | CPU | CUDA | HIP |$/,/^$/p' "$source_dir/docs/dialect.md" | sed '1,2d; /^$/d')
((checked == ${#files[@]})) || fail "${#files[@]} files matched rows $checked times"
expect 0 ": ${#plain[@]} built" "$kiln" build "${plain[@]}" --target "$target"
