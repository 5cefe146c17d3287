#!/usr/bin/env bash
# usage: check.sh DEB ARCHIVE PREFIX
# As root: tries the .deb, the archive and an installed tree in a minimal Debian 12, which it makes
# from this machine's Debian mirrors. `./dev package --check` runs it.
set -euo pipefail

deb=$1 archive=$2 prefix=$3
root=$(mktemp -d)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

say() { printf '==> %s\n' "$*" >&2; }
debian_sources() { apt-get indextargets --format "$@" 'Origin: Debian' 'Identifier: Packages'; }
# Its mounts and processes end with the command.
inside() {
  unshare --mount --pid --fork --root="$root" --mount-proc \
    env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive "$@"
}
try_as_user() { inside setpriv --reuid=nobody --regid=nogroup --clear-groups /try.sh "$1"; }

say "Making a minimal Debian 12"
debootstrap --variant=minbase bookworm "$root" \
  "$(debian_sources '$(REPO_URI)' 'Codename: bookworm' | head -n 1)" >/dev/null
debian_sources 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' | sort -u >"$root/etc/apt/sources.list"
install "$(dirname "$0")/try.sh" "$root"

say "The archive, with no Qt, LLVM or font beside it"
moved="/opt/unpacked at will"
mkdir "$root$moved"
tar --extract --file "$archive" --directory "$root$moved" --strip-components 1
try_as_user "$moved"
# No display is here, so the plugins for one are only loaded, not run.
if inside find "$moved/lib/quantlens/plugins" -name '*.so' -exec ldd {} + | grep 'not found'; then
  exit 1
fi
rm -r "$root$moved"

say "The .deb, with no more than it depends on"
cp "$deb" "$root/quantlens.deb"
inside apt-get -qq update
inside apt-get -qq install --no-install-recommends /quantlens.deb >"$root/log" 2>&1 ||
  { cat "$root/log" >&2 && exit 1; }
try_as_user /usr
inside dpkg --purge quantlens >/dev/null

say "The install from git, with those libraries"
cp -r "$prefix" "$root/opt/quantlens"
try_as_user /opt/quantlens

say "All three work"
