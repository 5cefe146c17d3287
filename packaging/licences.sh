#!/usr/bin/env bash
# usage: licences.sh FOLDER [BUNDLED_FILE...]
# Fills FOLDER with the licences of the Debian packages that the programs are compiled against, and
# of those that the bundled files come from.
set -euo pipefail

folder=$1
shift

packages() {
  grep '^build ' "$(dirname "$0")/debian-packages.txt" | grep -oE '[^ ]+-dev\b'
  local file
  for file; do
    # dpkg knows some files of /usr/lib by their place in /lib.
    dpkg-query --search "*$(realpath "$file" | sed 's|^/usr||')" | cut -d: -f1
  done
}

mkdir -p "$folder"
cp -rL /usr/share/common-licenses "$folder"
cat >"$folder/README" <<'TEXT'
QuantLens is built with, or brings files of, the Debian packages below. Each one's licence is in
PACKAGE.copyright; the full texts that those refer to are in common-licenses/. To get a package's
source, run `apt-get source SOURCE=VERSION` on Debian 12. The samples have their own notice, in
share/quantlens/samples/README.md.

TEXT
packages "$@" | sort -u | while read -r package; do
  cp "/usr/share/doc/$package/copyright" "$folder/$package.copyright"
  dpkg-query --show --showformat '${Package;-32} ${source:Package}=${source:Version}\n' \
    "$package" | uniq >>"$folder/README"
done
