# SPDX-License-Identifier: GPL-2.0
# "make help" lists the targets. Kbuild describes the module itself.

KVERSION ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KVERSION)/build
PREFIX ?= /usr/local
export PREFIX DESTDIR

.DEFAULT_GOAL := modules
.NOTPARALLEL:
.PHONY: modules tools clean demo test test-all matrix bench stress soak coverage fuzz lint ci help

modules:	## build pai_crypto.ko for the running kernel, or for KDIR
	@test -e $(KDIR)/Makefile || { echo "No kernel headers in $(KDIR):" \
		"install linux-headers-$(KVERSION), or set KDIR." >&2; exit 1; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

tools:		## build paicrypt
	$(MAKE) -C tools/paicrypt

clean:		## remove what was built; the cache stays
	rm -rf build
	if [ -e $(KDIR)/Makefile ]; then $(MAKE) -C $(KDIR) M=$(CURDIR) clean; fi

demo:		## stock perf on real dm-crypt, and an audit, in QEMU
	@scripts/guest tools/testing/demo

test:		## unit and host tests, KUnit, and the tests on Debian's 6.12
	@scripts/test unit host kunit 6.12

test-all:	## every suite on every kernel, the slow ones too
	@scripts/test --slow unit host browser kunit debug 6.12 6.1 7.3 6.12-arm64 bookworm \
		stress fuzz

matrix:		## the tests on each of Debian's kernels
	@scripts/test 6.12 6.1 7.3 6.12-arm64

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
