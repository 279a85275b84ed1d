# SPDX-License-Identifier: GPL-2.0
# Installing and packaging, for the top Makefile. DESTDIR applies to everything, and
# PREFIX to all but the module, which goes where modprobe looks.

PACKAGE := pai-crypto
PACKAGE_VERSION := $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' dkms.conf)
MODULE_SOURCE := Kbuild dkms.conf drivers include scripts/module.mk
POLICIES := $(patsubst tools/paicrypt/%,%,$(wildcard tools/paicrypt/policies/*.yaml))
TOOL := $(or $(O),build/host)/bin/paicrypt

MODULES_DIR := $(DESTDIR)/lib/modules
SOURCE_DIR := $(DESTDIR)$(PREFIX)/src/$(PACKAGE)-$(PACKAGE_VERSION)
DATA_DIR := $(DESTDIR)$(PREFIX)/share/paicrypt
UNIT := $(DESTDIR)$(PREFIX)/lib/systemd/system/paicrypt-export.service
DEB_DIR ?= build/deb
DEB_TREE := $(DEB_DIR)/$(PACKAGE)-$(PACKAGE_VERSION)
RPM_DIR ?= build/rpm
ALL_SOURCE := $(MODULE_SOURCE) LICENSE Makefile scripts/install.mk tools/paicrypt packaging \
	Documentation
# Whoever hands the packages on should put their own.
MAINTAINER ?= Local build <no-address@invalid>

# Root's PATH has no sbin after a plain su. A staged tree gets its index when it is unpacked.
SBIN := PATH="$$PATH:/usr/sbin:/sbin"
DEPMOD := $(if $(DESTDIR),true,$(SBIN) depmod)

# $(call copy_source,FILES,DIR): without what a build leaves among them.
copy_source = mkdir -p "$(2)" && tar -c --exclude='.*' --exclude='*.o' --exclude='*.ko' \
	--exclude='*.mod' --exclude='*.mod.c' --exclude=modules.order $(1) | \
	tar -x --no-same-owner -C "$(2)"

.PHONY: install install-module install-tools install-source uninstall deb rpm

install: install-module	## install the module, and paicrypt if it is built
	@if [ -e $(TOOL) ]; then $(MAKE) install-tools; else \
		echo "paicrypt is not built, so only the module is installed: see 'make tools'."; fi

install-module: modules
	release=$$($(SBIN) modinfo -F vermagic ./pai_crypto.ko | cut -d' ' -f1) && \
	[ -n "$$release" ] && \
	install -D -m 644 pai_crypto.ko "$(MODULES_DIR)/$$release/updates/pai_crypto.ko" && \
	$(DEPMOD) "$$release"

install-tools:	## install paicrypt alone, as beside DKMS
	$(MAKE) -C tools/paicrypt install
	install -D -m 644 packaging/alerts.yml "$(DATA_DIR)/alerts.yml"
	install -D -m 644 -t "$(DATA_DIR)/policies" $(addprefix tools/paicrypt/,$(POLICIES))
	sed 's|@PROGRAM@|$(PREFIX)/bin/paicrypt|' packaging/paicrypt-export.service.in | \
		install -D -m 644 /dev/stdin "$(UNIT)"

install-source:
	$(call copy_source,$(filter-out dkms.conf,$(MODULE_SOURCE)),$(SOURCE_DIR))
	install -D -t "$(DESTDIR)$(PREFIX)/libexec/$(PACKAGE)" packaging/reload-module

uninstall:	## remove what those installed, for every kernel
	$(MAKE) -C tools/paicrypt uninstall
	rm -f "$(UNIT)" "$(DATA_DIR)/alerts.yml" $(foreach file,$(POLICIES),"$(DATA_DIR)/$(file)")
	for dir in "$(DATA_DIR)/policies" "$(DATA_DIR)"; do \
		[ ! -d "$$dir" ] || rmdir --ignore-fail-on-non-empty "$$dir" || exit; \
	done
	for module in "$(MODULES_DIR)"/*/updates/pai_crypto.ko; do \
		[ -e "$$module" ] || continue; \
		dir=$${module%/updates/*}; \
		rm "$$module" && rmdir --ignore-fail-on-non-empty "$$dir/updates" && \
		$(DEPMOD) "$${dir##*/}" || exit; \
	done

deb:		## build pai-crypto-dkms and paicrypt in build/deb/
	@command -v dpkg-buildpackage >/dev/null || \
		{ echo "No dpkg-buildpackage: install dpkg-dev." >&2; exit 1; }
	rm -rf "$(DEB_TREE)"
	$(call copy_source,$(ALL_SOURCE),$(DEB_TREE))
	mv "$(DEB_TREE)/packaging/debian" "$(DEB_TREE)/"
	sed -i 's|@MAINTAINER@|$(MAINTAINER)|' "$(DEB_TREE)/debian/control"
	printf '%s (%s) unstable; urgency=medium\n\n  * Built from source.\n\n -- %s  %s\n' \
		$(PACKAGE) $(PACKAGE_VERSION) '$(MAINTAINER)' \
		"$$(date -uR $(if $(SOURCE_DATE_EPOCH),-d @$(SOURCE_DATE_EPOCH)))" \
		>"$(DEB_TREE)/debian/changelog"
	cd "$(DEB_TREE)" && env -u MAKEFLAGS -u DESTDIR dpkg-buildpackage --build=binary --no-sign \
		--ignore-builtin-builddeps
	rm -rf "$(DEB_TREE)"

rpm:		## the same as RPMs, in build/rpm/RPMS/
	@command -v rpmbuild >/dev/null || { echo "No rpmbuild: install rpm-build." >&2; exit 1; }
	rm -rf "$(RPM_DIR)"/SOURCES
	$(call copy_source,$(ALL_SOURCE),$(RPM_DIR)/SOURCES/$(PACKAGE)-$(PACKAGE_VERSION))
	cd "$(RPM_DIR)/SOURCES" && \
		tar -czf $(PACKAGE)-$(PACKAGE_VERSION).tar.gz $(PACKAGE)-$(PACKAGE_VERSION)
	env -u MAKEFLAGS -u DESTDIR rpmbuild -bb $(RPM_FLAGS) -D '_topdir $(abspath $(RPM_DIR))' \
		-D 'package_version $(PACKAGE_VERSION)' packaging/$(PACKAGE).spec
