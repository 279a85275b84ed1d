# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Shared by the scripts: the cache, Debian packages, and the tool root.

set -euo pipefail

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=${PAI_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/pai_crypto}
# shellcheck disable=SC2034 # for mkroot and mkkernel
SUITE=trixie
mkdir -p "$CACHE"
CACHE=$(cd "$CACHE" && pwd)

say() { echo "${0##*/}: $*" >&2; }
die() { say "$@"; exit 1; }

# The lines of a list file, less comments.
list() { sed -e 's/#.*//' -e '/^[[:space:]]*$/d' "$@"; }

# A short name for whatever comes on standard input.
digest() { sha256sum | cut -c1-12; }

# cached NAME FUNCTION [ARG...]: print the path of the cache entry NAME. When
# it is missing, FUNCTION DIR ARG... fills it first. An entry counts only once
# it is whole, and two callers never make the same one at once.
cached() {
	local dir=$CACHE/$1 status

	if [ ! -e "$dir/.done" ]; then
		(
			flock 9
			[ ! -e "$dir/.done" ] || exit 0
			say "making $1 (log: $dir.log)"
			rm -rf "$dir"
			mkdir "$dir"
			set +e
			(set -e; "$2" "$dir" "${@:3}") >"$dir.log" 2>&1 </dev/null
			status=$?
			if [ "$status" -ne 0 ]; then
				tail -n 25 "$dir.log" >&2
				die "could not make $1"
			fi
			touch "$dir/.done"
		) 9>"$dir.lock"
	fi
	echo "$dir"
}
shopt -s inherit_errexit

# Install what the scripts need on the host itself. No kernel is among it.
need_host_packages() {
	local missing=() package sudo=()

	command -v dpkg-query >/dev/null || die "the set-up needs Debian's apt and dpkg"
	for package in mmdebstrap debian-archive-keyring uidmap xz-utils; do
		dpkg-query -W -f '${Status}' "$package" 2>/dev/null |
			grep -q 'ok installed' || missing+=("$package")
	done
	[ ${#missing[@]} -gt 0 ] || return 0
	[ "$(id -u)" -eq 0 ] || sudo=(sudo)
	say "installing ${missing[*]}"
	"${sudo[@]}" apt-get update -qq >&2 || true
	"${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
		apt-get install -qq --no-install-recommends "${missing[@]}" >&2
}

# The Debian mirror that this machine's apt uses, unless PAI_MIRROR names one.
mirror() {
	local uri=${PAI_MIRROR:-}

	# shellcheck disable=SC2016 # apt expands the format
	[ -n "$uri" ] || uri=$(apt-get indextargets --format '$(REPO_URI)' \
		'Origin: Debian' 'Label: Debian' | sed -n 1p)
	[ -n "$uri" ] || die "apt knows no Debian mirror: run apt-get update, or set PAI_MIRROR"
	echo "$uri"
}

# debian_tar SUITE MMDEBSTRAP-OPTION...: write a new Debian system's files to standard output.
debian_tar() {
	local dates

	need_host_packages
	# The mirror is this machine's, and so is what apt makes of its dates.
	dates=$(apt-config dump --no-empty Acquire::Check-Valid-Until)
	mmdebstrap --format=tar --skip=output/dev --aptopt='Acquire::Retries "3"' \
		${dates:+"--aptopt=$dates"} --dpkgopt=force-unsafe-io \
		--keyring=/usr/share/keyrings/debian-archive-keyring.gpg "${@:2}" "$1" - "$(mirror)"
}

# apt_in STATE COMMAND...: run an apt command with private lists and no packages installed.
apt_in() { APT_CONFIG=$1/apt.conf "${@:2}"; }

# apt_state DIR SUITE ARCH: set up those private lists.
apt_state() {
	mkdir -p "$1"/{lists/partial,cache,none}
	touch "$1/status"
	echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(mirror) $2 main" \
		>"$1/sources.list"
	cat >"$1/apt.conf" <<-END
		Dir::State::Lists "$1/lists";
		Dir::State::Status "$1/status";
		Dir::Cache "$1/cache";
		Dir::Etc::SourceList "$1/sources.list";
		Dir::Etc::SourceParts "$1/none";
		APT::Architecture "$3";
		APT::Architectures { "$3"; "amd64"; };
		APT::Sandbox::User "$(id -un)";
		Acquire::Retries "3";
	END
	apt_in "$1" apt-get update -qq --error-on=any
}

# unpack STATE DIR PACKAGE...: extract packages into DIR, without installing them.
unpack() {
	local debs deb

	debs=$(mktemp -d "$1/debs.XXXXXX")
	(cd "$debs" && apt_in "$1" apt-get download -qq "${@:3}")
	for deb in "$debs"/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$2"
	done
	rm -r "$debs"
}

# enter ROOT COMMAND...: run a command in ROOT, in the current directory. The
# checkout and the cache are there under their own paths. It gets namespaces
# of its own, so no mount outlives it and it needs no privilege.
enter() {
	local user=()

	[ "$(id -u)" -eq 0 ] || user=(--map-root-user)
	# shellcheck disable=SC2016 # the inner shell expands these
	PAI_CACHE=$CACHE PAI_IN_ROOT=1 LC_ALL=C.UTF-8 TMPDIR=/tmp \
	PATH=/usr/sbin:/usr/bin:/sbin:/bin unshare "${user[@]}" --mount sh -ec '
		root=$1
		for dir in /dev /proc /sys; do
			mount --rbind "$dir" "$root$dir"
		done
		for dir in "$2" "$3"; do
			mkdir -p "$root$dir"
			mount --bind "$dir" "$root$dir"
		done
		shift 3
		cwd=$PWD
		[ -d "$root$cwd" ] || cwd=/
		exec chroot "$root" env -C "$cwd" "$@"' sh "$1" "$TOP" "$CACHE" "${@:2}"
}

# in_tools COMMAND...: run a command among the compilers, linters and QEMU.
in_tools() {
	local root

	if [ -n "${PAI_IN_ROOT:-}" ]; then
		"$@"
	else
		root=$("$TOP/scripts/mkroot" amd64)
		enter "$root/tree" "$@"
	fi
}
