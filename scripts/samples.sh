# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For tools/testing/samples/NAME ARCH, each of which puts other builds of one library in
# build/ARCH/, where guests see them. With $PAI_ALL_SAMPLES set, that is its whole matrix.

# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

arch=${1:?usage: ${0##*/} amd64|arm64}

fetch_debian() {
	apt_state "$1/apt" "$2" "$arch"
	mkdir "$1/tree"
	unpack "$1/apt" "$1/tree" "${@:3}"
	rm -r "$1/apt"
}

# from_debian SUITE PACKAGE...: print a folder with the files of just these packages.
from_debian() { echo "$(cached "debian-$1-$2-$(digest <<<"$arch $*")" fetch_debian "$@")/tree"; }

fetch_conda() {
	command -v micromamba >/dev/null || die "the matrix of libraries needs micromamba on \$PATH"
	micromamba create -qy -r "$CACHE/conda" -p "$1/tree" --override-channels -c conda-forge "${@:2}"
}

# from_conda SPEC...: print a folder with these packages of conda-forge, for x86-64.
from_conda() { echo "$(cached "conda-${1//[^a-z0-9.]/-}-$(digest <<<"$*")" fetch_conda "$@")/tree"; }

# sample NAME FUNCTION [ARG...]: unless build/ARCH/NAME exists, FUNCTION DIR ARG... fills it.
sample() {
	local out=$TOP/build/$arch/$1

	[ ! -d "$out" ] || return 0
	mkdir -p "$out.$$"
	"$2" "$out.$$" "${@:3}"
	mv -T "$out.$$" "$out" || rm -r "$out.$$"
}
