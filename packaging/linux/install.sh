#!/bin/sh
# Adds this bundle, where it now is, to the user's menu, and makes it open .stream and .model files.
# With --remove, undoes that.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$data/applications/tree-workbench.desktop
icon=$data/icons/hicolor/scalable/apps/tree-workbench.svg
types=$data/mime/packages/tree-workbench.xml

mkdir -p "${entry%/*}" "${icon%/*}" "${types%/*}"
case "${1-}" in
"")
    # Within quotes a desktop entry reserves " ` $ \ and %, and then doubles each backslash.
    program=$(printf '%s' "${here%/*}/workbench" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    {
        grep -v '^Exec=' "$here/tree-workbench.desktop"
        printf 'Exec="%s" %%f\n' "$program"
    } >"$entry"
    cat "$here/tree-workbench.svg" >"$icon"
    cat "$here/tree-workbench.xml" >"$types"
    ;;
--remove) rm -f "$entry" "$icon" "$types" ;;
*) echo "usage: $0 [--remove]" >&2 && exit 2 ;;
esac
if command -v update-mime-database >/dev/null; then update-mime-database "$data/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$data/applications"; fi
