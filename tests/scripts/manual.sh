# The man page is well formed, and has every command, option and setting.
source "${BASH_SOURCE%/*}/common.sh"
command -v groff >/dev/null || skip "groff is not installed"

page=$(groff -man -ww -Tascii -P-cbou -rLL=500n "$build_dir/kiln.1" 2>warnings)
[[ ! -s warnings ]] || fail "$(<warnings)"
has() { [[ $page == *"$1"* ]] || fail "the man page lacks '$1'"; }

commands=$("$kiln" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
[[ $commands == *selftest* ]] || fail "the help lists no commands"
for command in $commands; do
    has "KILN ${command^^}"
    expect 0 "Example" "$kiln" help "$command"
    for option in $(grep -o -- '--[a-z][a-z-]*' <<<"$output" | grep -v 'help\|usage'); do
        has "$option"
    done
done
for name in $(grep '^| `KILN_' "$source_dir/docs/settings.md" | cut -d'|' -f2 | tr -d '`,'); do
    has "$name"
done
