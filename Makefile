# SPDX-License-Identifier: GPL-2.0
# "make help" lists the targets. Kbuild describes the module itself.

PREFIX ?= /usr/local
export PREFIX DESTDIR

.DEFAULT_GOAL := modules
.NOTPARALLEL:
.PHONY: tools clean demo test test-all matrix packaging bench stress soak coverage fuzz lint ci help

include scripts/module.mk

tools:		## build paicrypt
	$(MAKE) -C tools/paicrypt

clean:		## remove what was built; the cache stays
	rm -rf build
	if [ -e $(KDIR)/Makefile ]; then $(MAKE) -C $(KDIR) M=$(CURDIR) clean; fi

demo:		## stock perf on real dm-crypt, and an audit, in QEMU
	@scripts/guest tools/testing/demo

test:		## unit and host tests, KUnit, and the tests on Debian's 6.12
	@scripts/test unit host kunit 6.12

test-all:	## every suite, the slow tests too, on the main kernels
	@scripts/test --slow unit host browser kunit debug 6.12 6.1 7.3 6.12-arm64 cfi:core \
		lockdown bookworm stress fuzz

matrix:		## the core tests on each of Debian's kernels, and the walk on each version
	@scripts/test $$(scripts/mkkernel --list | sed -E 's/$$/:core/; /rt|cloud|16k/!s/core/walk/')

packaging:	## install, upgrade and remove in each way, on clean Debian 12 and 13
	@scripts/test recipes $(foreach way,packages git make,12:$(way) 13:$(way))

bench:		## measure our cost beside the peers'; BENCH= picks some
	@scripts/bench $(BENCH)

stress:		## everything at once on the debug kernel; SEED= and SECONDS= apply
	@scripts/stress $(if $(SEED),--seed $(SEED)) $(if $(SECONDS),--seconds $(SECONDS))

soak:		## the exporter beside real servers for two hours, or SECONDS=
	@scripts/stress $(if $(SEED),--seed $(SEED)) $(if $(SECONDS),--seconds $(SECONDS)) soak

coverage:	## line coverage of the module
	@scripts/coverage

fuzz:		## fuzz the parsers; SECONDS= each
	@scripts/fuzz $(SECONDS)

lint:		## checkpatch, sparse, kernel-doc, shellcheck, flake8, includes
	@scripts/lint

ci:		## lint, "make test", and what else fits in the time
	@scripts/mkroot amd64 >/dev/null
	@# The debug kernel takes longest, so it gets the core that the first suites leave idle.
	@nice -n 19 scripts/mkkernel debug >/dev/null & \
		scripts/test lint unit host builds 6.12 7.3:core kunit stress

-include scripts/install.mk

help:		## this list
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' $(MAKEFILE_LIST) | expand -t 12
